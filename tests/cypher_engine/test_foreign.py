"""Both engines and the explorations on other people's graphs, against recgraph's own stores."""

from datetime import UTC, datetime

import pytest

from recgraph import RecgraphError, Recommender
from recgraph.neo4j.statements import names_in

from .. import oracles
from ..graphs import DAY, TOY, contents, items, loaded, same_list
from ..stores import foreign_graphs
from ..stores.foreign_graphs import START, as_own
from .test_engine import QUICK

REVIEWS = """scale = [1, 5]
user = { label = "Member", id = "memberId", title = "name" }
item = { label = ["Book", "Game"], id = "sku", title = ["title", "name"] }

[[event]]
kind = "review"
match = "(user)<-[:BY]-(value:Review)<-[:HAS_REVIEW]-(item)"
rating = "value.stars"
time = "value.postedAt"

[[event]]
kind = "wished_by"
match = "(user)<-[wish:WISHED_BY]-(item)"
time = "wish.on"

[relation.brand]
match = "(item)<-[:MAKES]-(brand:Brand)"
name = "brand.name"
"""
STORED_TIMES = ["date(e.time)", "localdatetime(e.time)", "toString(e.time)", "e.time.epochMillis"]
AS_OF = datetime.fromtimestamp(START + 150 * DAY, UTC)


def explored(rec, asked):
    """Each exploration's rows. Of the shortest chains, which may be any, only the lengths count."""
    found = {name: rec.cypher(name, given).to_dicts() for name, given in asked.items()}
    if "shortest-paths" in found:
        found["shortest-paths"] = [row["length"] for row in found["shortest-paths"]]
    for row in found.get("similar-users", ()):
        row.pop("title", None)  # Only a schema gives users names.
    return found


def agree_with_own_graph(uri, analyst, schema, own, asked, lists, user):
    with Recommender(uri, schema) as rec:
        found = explored(rec, asked)
        local = as_own(*own)
        for options in lists:
            expected = local.recommend(user, **options)
            for engine in ("arrays", "cypher"):
                rows = rec.recommend(user, engine=engine, **options)
                same_list(rows, expected, rel=1e-6)
                assert rows[0].title == expected[0].title is not None
    analyst.wipe()
    with as_own(*own, uri) as rec:
        assert found == explored(rec, asked)
        assert all(found.values())


def test_purchases_through_orders(neo4j_uri, analyst, data):
    own = foreign_graphs.northwind(analyst, data("northwind"))
    asked = {name: {"item": "chai"} for name in ("bought-with", "what-next", "also-liked")}
    asked |= {name: {"user": "ALFKI"} for name in ("baskets", "similar-users")}
    asked["tastes"] = {"user": "ALFKI", "relation": "category"}
    asked["related"] = {"item": "chai", "relation": "supplier"}
    asked["shortest-paths"] = {"user": "ALFKI", "item": "chai"}
    lists = [{"method": spec} for spec in ("together", "next", "trending")]
    lists.append({"method": "paths", "weight_by": "count", "half_life": "90d"})
    agree_with_own_graph(neo4j_uri, analyst, "northwind", own, asked, lists, "ALFKI")


def test_review_nodes_beside_another_pattern(neo4j_uri, analyst, tmp_path):
    own = foreign_graphs.reviews(analyst)
    (tmp_path / "reviews.toml").write_text(REVIEWS)
    asked = {name: {} for name in ("overview", "degrees")}
    asked |= {"shared": {"user": 1, "other_user": 2}}
    asked |= {"top-values": {"relation": "brand"}, "hidden-gems": {}}
    weighted = {"kind_weight": {"wished_by": 0.5}, "as_of": AS_OF, "where": "brand=Brand 1"}
    lists = [{"method": "personal-rank:tol=1e-9"}, {"method": "user-cf", **weighted}]
    agree_with_own_graph(neo4j_uri, analyst, tmp_path / "reviews.toml", own, asked, lists, 1)


def test_times_that_other_programs_wrote_into_our_own_graph(neo4j_uri, analyst):
    events = foreign_graphs.ratings()
    as_own(events, db=neo4j_uri).close()
    for user, form in enumerate(STORED_TIMES, 1):
        analyst(f"MATCH (:User {{id: $user}})-[e]->() SET e.time = {form}", user=str(user))
    options = {"method": "popular", "half_life": "20d", "as_of": AS_OF}
    since = datetime.fromtimestamp(START + 100 * DAY, UTC)
    likes = [e for e in events if e["rating"] >= 3 and since <= e["time"] <= AS_OF]
    _, fans = oracles.sides({(e["user"], str(e["item"])): 1 for e in likes})
    with Recommender(neo4j_uri) as rec:
        expected = as_own(events).recommend(3, **options)
        for engine in ("arrays", "cypher"):
            same_list(rec.recommend(3, engine=engine, **options), expected)
        rows = rec.cypher("trending", {"since": since, "n": 99}, as_of=AS_OF)
        assert {row.item: row.recent for row in rows} == {i: len(fans[i]) for i in fans} != {}


def test_people_are_not_recommended_to_themselves(neo4j_uri, analyst, tmp_path):
    analyst(
        """UNWIND $rows AS row MERGE (a:Person {id: row[0]}) MERGE (b:Person {id: row[1]})
        CREATE (a)-[:FOLLOWS]->(b)""",
        rows=[list(pair) for pair in ("ab", "cb", "ca", "cd", "db", "da", "de")],
    )
    (tmp_path / "people.toml").write_text(
        'user = { label = "Person" }\nitem = { label = "Person" }\nevent = { types = ["FOLLOWS"] }'
    )
    with Recommender(neo4j_uri, tmp_path / "people.toml") as rec:
        for options in ({}, {"items": "e"}, {"method": "hybrid:user-cf=1,popular=1"}):
            options = {"method": "user-cf", **options}
            found = rec.recommend("a", engine="cypher", **options)
            same_list(found, rec.recommend("a", **options))
            assert "d" in items(found) and "a" not in items(found)
        assert items(rec.cypher("path-counts", {"user": "a"})) == ["d", "e"]


@pytest.fixture
def movies(neo4j_uri, analyst, demo):
    """The demo's ratings in the shape of Neo4j's example graph, with integer ids."""
    tables = contents(demo)
    users = {row["id"]: number for number, row in enumerate(tables["users"], 100)}
    rows = [
        (users[e["user"]], int(e["item"]), e["rating"], int(e["time"].timestamp()))
        for e in tables["events"]
        if e["rating"]
    ]
    analyst("CREATE INDEX movie IF NOT EXISTS FOR (m:Movie) ON m.movieId")
    analyst(
        """UNWIND $items AS row
        CREATE (m:Movie {movieId: toInteger(row.id), title: row.attributes.title, plot: [0.5]})
        FOREACH (name IN row.attributes.genres |
          MERGE (g:Genre {name: name}) CREATE (m)-[:IN_GENRE]->(g))""",
        items=tables["items"],
    )
    analyst(
        """UNWIND $rows AS row MERGE (u:User {userId: row[0]})
        WITH u, row MATCH (m:Movie {movieId: row[1]})
        CREATE (u)-[:RATED {rating: row[2], timestamp: row[3]}]->(m)""",
        rows=rows,
    )
    local = loaded(rows, time_format="seconds")
    local.load([{"id": row["id"]} | row["attributes"] for row in tables["items"]], as_="items")
    with Recommender(neo4j_uri, "movies") as rec:
        yield rec, local


def test_someone_elses_graph_answers_through_both_engines(movies):
    rec, local = movies
    options = {"where": "genre=Drama", "half_life": "90d", "exclude": "fargo"}
    for spec in QUICK:
        expected = local.recommend(196, method=spec, **options)
        for engine in ("arrays", "cypher"):
            found = rec.recommend(196, method=spec, engine=engine, **options)
            same_list(found, expected, rel=1e-6)
            assert found[0].title == expected[0].title
    assert items(rec.cypher("path-counts", {"user": "196"})) == items(
        local.recommend(196, method="path-count")
    )
    for name in set(names_in("explore")) - {"baskets", "bought-with"}:
        given = {"since": "2024-06-01"} if name == "trending" else {}
        given = {"by": "userId", "min_people": "1"} if name == "taste-by-group" else given
        given = {"other_user": "197"} if name == "shared" else given
        assert rec.cypher(name, given), name


def test_only_save_writes_to_someone_elses_graph(movies, analyst):
    rec, _ = movies
    state = (
        "MATCH (n) RETURN labels(n), properties(n), COUNT { (n)-[:RATED]-() } ORDER BY elementId(n)"
    )
    before = analyst(state)
    for act in (
        lambda: rec.add(196, 1),
        lambda: rec.remove(196),
        lambda: rec.load(TOY, replace=True),
    ):
        with pytest.raises(RecgraphError, match="except by save=True"):
            act()
    rec.recommend(196, n=3, method="paths", save=True)
    assert analyst("RETURN COUNT { (:User {userId: 196})-[:RECOMMENDED]->(:Movie) }") == [(3,)]
    assert analyst(state) == before


def test_odd_names_in_a_schema_are_escaped(neo4j_uri, analyst, tmp_path):
    analyst(
        """UNWIND $rows AS row MERGE (u:`Odd ``User` {`the id`: row[0]}) MERGE (i:User {id: row[1]})
        CREATE (u)-[:`IS // FOND`]->(i)""",
        rows=TOY,
    )
    (tmp_path / "odd.toml").write_text(
        '[user]\nlabel = "Odd `User"\nid = "the id"\n[item]\nlabel = "User"\n'
        '[event]\ntypes = ["IS // FOND", "OTHER"]'
    )
    walk = {"method": "personal-rank:tol=1e-9"}
    with Recommender(neo4j_uri, tmp_path / "odd.toml") as rec:
        for engine in ("arrays", "cypher"):
            same_list(
                rec.recommend("B", **walk, engine=engine),
                loaded(TOY).recommend("B", **walk),
                rel=1e-6,
            )
    with Recommender(neo4j_uri, "movies") as rec, pytest.raises(RecgraphError, match="'userId'"):
        rec.recommend("B")
