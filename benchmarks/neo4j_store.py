"""Loading, reading and traversing in Neo4j, beside the usual Cypher and GDS, on one warm server."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from neo4j import GraphDatabase

from recgraph import Recommender
from recgraph.kernels.warmth import warm_up

from . import common
from .common import RECGRAPH, SCRATCH, faster, per_call, race, run, seconds, within
from .server import running

WALK: dict[str, Any] = {"method": "personal-rank:alpha=0.8", "min_rating": 0}
LOAD_CSV = """LOAD CSV WITH HEADERS FROM "file:///events.csv" AS row
CALL (row) {
  MERGE (user:User {id: row.user})
  MERGE (item:Item {id: row.item})
  MERGE (user)-[e:%s]->(item)
  SET e.rating = toFloat(row.rating), e.count = 1, e.time = datetime(row.time)
} IN TRANSACTIONS OF 10000 ROWS"""
RECORDS = "MATCH (u:User)-[e:%s]->(i:Item) RETURN u.id, i.id, e.rating, e.count, e.time"
PROJECT = 'CALL gds.graph.project("g", ["User", "Item"], {%s: {orientation: "UNDIRECTED"}})'
# 62 iterations reach an L1 error of 1e-6 at alpha 0.8; the default of 20 is 5e-3 off.
PAGE_RANK = """MATCH (me:User {id: $user})
CALL gds.pageRank.stream("g", {sourceNodes: [me], dampingFactor: 0.8, maxIterations: 62,
  tolerance: 1e-12}) YIELD nodeId, score
WITH me, gds.util.asNode(nodeId) AS item, score ORDER BY score DESC
WHERE item:Item AND NOT EXISTS { (me)-->(item) }
RETURN item.id, score LIMIT 10"""
TEXTBOOK = """MATCH (me:User {id: "1"})-[:RATED]->()<-[:RATED]-()-[:RATED]->(item)
WHERE NOT (me)-[:RATED]->(item)
RETURN item.id AS id, count(*) AS paths ORDER BY paths DESC, id LIMIT 10"""
TRAVERSALS = (
    "short-path",
    "low-degree",
    "paths",
    "user-cf",
    "item-cf:neighbors=all,normalize=false",
)
PRUNED = ("item-cf", "paths:neighbors=100", "item-cf:side=candidate")

Run = Callable[..., list[Any]]


def store(name: str, uri: str, cypher: Run, kind: str, repeats: int) -> None:
    """Loading into an empty database, and reading back. It leaves the dataset loaded."""
    events = Recommender(common.store(name))._store.read()[0].events.to_pandas()
    events["time"] = events["time"].dt.strftime("%Y-%m-%dT%H:%M:%SZ")
    events.to_csv(SCRATCH / "neo4j/import/events.csv", index=False)

    def empty() -> None:
        cypher(f"DROP INDEX recgraph_counts_{kind} IF EXISTS")
        cypher("MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS OF 50000 ROWS")
        cypher("MATCH (n) CALL (n) { DELETE n } IN TRANSACTIONS OF 50000 ROWS")

    with Recommender(uri) as rec:
        ours, theirs = [], []
        for _ in range(repeats):
            empty()
            theirs.append(seconds(lambda: cypher(LOAD_CSV % kind)))
            empty()
            ours.append(seconds(lambda: rec.load(SCRATCH / "neo4j/import/events.csv")))
        faster(f"{name}: load", min(ours), {"`LOAD CSV` with `MERGE`": min(theirs)}, 2)
        index = seconds(lambda: cypher("CALL db.awaitIndexes()"))
        common.line(f"{name}: our index, built after the load", common.spell(index), "", "", "")
        times = race({"ours": rec._store.read, "records": lambda: cypher(RECORDS % kind)}, 3)
        faster(
            f"{name}: read back", times["ours"], {"a record a relationship": times["records"]}, 10
        )


def walks(name: str, rec: Recommender, cypher: Run, kind: str) -> None:
    """PersonalRank through both engines, beside GDS."""
    users = common.sample((row[0] for row in cypher("MATCH (u:User) RETURN u.id")), 15)

    def project() -> None:
        cypher('CALL gds.graph.drop("g", false)')
        cypher(PROJECT % kind)

    race({"": project}, 3)
    rec.show_cypher("popular")  # This surveys the graph, as happens by itself on a quiet server.
    warm_up()
    for user in users[:3]:
        theirs = [score for _, score in cypher(PAGE_RANK, user=user)]
        for engine in ("arrays", "cypher"):
            assert np.allclose(
                rec.recommend(user, engine=engine, **WALK).columns["score"], theirs, 0, 1e-6
            )
    runners = {
        "projection": lambda _: project(),
        "gds": lambda user: cypher(PAGE_RANK, user=user),
        "inside": lambda user: rec.recommend(user, engine="cypher", **WALK),
    }
    # They take turns, so that a slow spell hits them all.
    laps = [[seconds(partial(work, user)) for work in runners.values()] for user in users]
    projection, gds, inside = np.median(laps, axis=0)
    arrays = per_call(lambda user: rec.recommend(user, **WALK), users * 4)
    faster(f"{name}: PersonalRank", arrays, {"GDS on a ready projection": gds}, 15)
    beside_gds(f"{name}: `--engine cypher`", inside, gds + projection)
    # On some machines GDS has spells at twice its usual speed, which a median hides.
    projection, gds, inside = np.min(laps, axis=0)
    beside_gds(f"{name}: the same, quickest turns", inside, gds + projection)


def beside_gds(work: str, ours: float, theirs: float) -> None:
    """A row with no target: PersonalRank in Cypher is there to be read and changed."""
    peer, ratio = f"GDS with its projection, {common.spell(theirs)}", ours / theirs
    common.line(work, common.spell(ours), peer, f"{ratio:.2f}x the time", "")


def traversals(rec: Recommender, cypher: Run) -> None:
    """The methods in Cypher for ML-100k's user 1, beside a three-hop MATCH."""
    rows: list[Any] = []
    textbook = {"the textbook `MATCH`": seconds(lambda: rows.extend(cypher(TEXTBOOK)))}

    def timed(method: str, repeats: int = 7, **options: Any) -> float:
        return race(
            {"": lambda: rec.recommend(1, method=method, engine="cypher", **options)}, repeats
        )[""]

    counted = rec.recommend(1, method="path-count", engine="cypher", min_rating=0)
    assert [(row.item, row.score) for row in counted] == list(map(tuple, rows))
    faster("Cypher: `path-count`", timed("path-count", min_rating=0), textbook, 500)
    for method in TRAVERSALS:
        faster(f"Cypher: `{method}`", timed(method, min_rating=0), textbook, 100)
        weighted = timed(method, weight_by="rating", half_life="90d")
        faster(f"Cypher: `{method}`, weighted", weighted, textbook, 100)
    for method in ("user-knn", "item-knn"):
        time = race({"": lambda method=method: rec.predict(1, 300, method, engine="cypher")})[""]
        faster(f"Cypher: `{method}`", time, textbook, 100)
    for method in PRUNED:
        common.line(f"Cypher: `{method}`", common.spell(timed(method, 1, min_rating=0)), "", "", "")


def whole_process(uri: str) -> None:
    """The command line from a cold start, with the cache warm."""
    imports = [sys.executable, "-c", "import numpy, scipy.sparse, click, neo4j"]
    ask = [*RECGRAPH, "recommend", 196, "--db", uri]
    times = race({"ours": lambda: run(*ask), "imports": lambda: run(*imports)}, 9)
    within("`recommend 196`, cached", times["ours"], "the imports", times["imports"], 1.5)


def main() -> None:
    """Run everything, or the datasets that are named."""
    with (
        running(SCRATCH / "neo4j") as server,
        GraphDatabase.driver(
            server.uri, auth=("neo4j", server.password), notifications_min_severity="OFF"
        ) as driver,
        Recommender(server.uri) as rec,
    ):

        def cypher(text: str, **parameters: Any) -> list[Any]:
            with driver.session() as session:
                return list(session.run(text, parameters))

        rec.load("demo")  # makes the constraints, which LOAD CSV needs too
        common.ratio_header()
        for name in sys.argv[1:] or ("ml-100k", "gowalla"):
            small, kind = name == "ml-100k", "RATED" if name == "ml-100k" else "INTERACTED"
            store(name, server.uri, cypher, kind, 4 if small else 3)
            walks(name, rec, cypher, kind)
            if small:
                whole_process(server.uri)
                traversals(rec, cypher)


if __name__ == "__main__":
    main()
