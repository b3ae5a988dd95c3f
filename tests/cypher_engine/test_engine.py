"""The Cypher engine against the array engine, on recgraph's graph and on someone else's."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from recgraph import RecgraphError, Recommender

from ..graphs import TOY, WEIGHTINGS, items, loaded, mixed_events, same_list

QUICK = ["personal-rank", "popular", "path-count", "short-path", "low-degree", "paths", "user-cf"]
QUICK += ["item-cf:neighbors=all,normalize=false"]
SPECS = [
    *QUICK[1:],
    "personal-rank:tol=1e-13,beta=0.5",
    "personal-rank:steps=5",
    "personal-rank:steps=4",
    "paths:length=7,beta=0.5",
    "paths:neighbors=3,length=5",
    "user-cf:neighbors=3,damp=true",
    "filtered-walk:length=7",
    "item-cf:neighbors=all,normalize=false,hot=0.3",
    "item-cf:neighbors=all,normalize=true",
    "item-cf:neighbors=3,damp=true,normalize=true",
    "item-cf:neighbors=3,side=candidate,normalize=true,hot=0.7",
]


def same_scores(found, expected, key="item"):
    # Edges at the least weight give scores near 1e-30, which are only rounding to a walk.
    found, expected = ({row[key]: row.score for row in rows} for rows in (found, expected))
    assert found == pytest.approx(expected, rel=1e-8, abs=1e-12)


@pytest.mark.parametrize("weighting", WEIGHTINGS, ids=str)
@pytest.mark.parametrize("repeats", [True, False])
def test_the_engines_agree_under_the_whole_weighting_rule(neo4j_uri, weighting, repeats):
    events = mixed_events(5)
    events = events if repeats else list({(e["user"], e["item"]): e for e in events}.values())
    asked = [
        {"user": "u1"},
        {"items": ["i1", "i5"]},
        {"user": "u2", "items": "i0", "include_seen": True},
    ]
    with loaded(events, neo4j_uri) as rec:
        # Planning a statement takes seconds, so each method meets every other weighting.
        for spec in SPECS[WEIGHTINGS.index(weighting) % 2 :: 2] if repeats else SPECS[3:8:2]:
            for query in asked:
                options = {"method": spec, "n": 20, **query, **weighting}
                same_scores(rec.recommend(engine="cypher", **options), rec.recommend(**options))
        for spec in ("user-knn", "item-knn:similarity=msd,center=mean"):
            events = {k: weighting.get(k) for k in ("kind_weight", "min_count", "as_of")}
            both = (
                rec.predict("u1", ["i1", "i2"], spec, engine=e, **events)
                for e in ("arrays", "cypher")
            )
            assert next(both).columns["rating"] == pytest.approx(next(both).columns["rating"])


@pytest.mark.parametrize("weighting", [{"half_life": "1h"}, {"weight_by": "rating"}], ids=str)
def test_a_like_that_would_weigh_nothing_keeps_the_least_weight(neo4j_uri, weighting):
    events = [
        {"user": "a", "item": "faint", "rating": 0, "time": "2001-01-01"},
        {"user": "b", "item": "fresh", "rating": 1, "time": "2020-01-01"},
    ]
    with loaded(events, neo4j_uri) as rec:
        rows = rec.recommend(
            new_user=True, method="popular", engine="cypher", min_rating=0, **weighting
        )
        assert {row.item: row.score for row in rows} == {"fresh": 1, "faint": 2.0**-100}


def test_a_short_list_is_the_start_of_the_whole_one(neo4j_uri):
    with loaded(mixed_events(3, 30, 40), neo4j_uri) as rec:
        for spec in ("personal-rank", "personal-rank:beta=2", "personal-rank:alpha=0.1"):
            whole = items(rec.recommend("u1", n=99, method=spec, fallback=False))
            for n, left_out in ((1, 0), (3, 0), (3, 9), (3, len(whole) - 4)):
                asked = {"n": n, "exclude": whole[:left_out], "fallback": False}
                found = rec.recommend("u1", method=spec, engine="cypher", **asked)
                assert items(found) == whole[left_out : left_out + n]


def test_the_engines_agree_where_nobody_likes_anything(neo4j_uri):
    with loaded(mixed_events(5), neo4j_uri) as rec:
        rec.load([{"user": "u1", "item": "i1", "kind": "dislike"}], replace=True)
        assert len(rec.recommend("u1", engine="cypher")) == len(rec.recommend("u1")) == 0


@pytest.mark.parametrize("shape", ["tree", "ring"])
def test_the_time_limit_stops_a_walk_between_its_rounds(neo4j_uri, shape):
    # A tree is reached at once and spends its time in the rounds, and a ring in being reached.
    other = {"tree": lambda n: n // 2, "ring": lambda n: (n + 1) % 10_000}[shape]
    rows = [{"user": n, "item": item} for n in range(10_000) for item in {n, other(n)}]
    with loaded(rows, neo4j_uri) as rec, ThreadPoolExecutor(1) as pool:
        rec.recommend(new_user=True, method="popular", engine="cypher")
        # Left alone, these rounds take about a minute.
        slow = {"method": "personal-rank:steps=10000", "engine": "cypher", "timeout": 1}
        with pytest.raises(RecgraphError, match="time limit"):
            pool.submit(rec.recommend, 1, **slow).result(30)


def test_the_engines_agree_on_similar_users_and_on_everyone(neo4j_uri):
    with loaded(mixed_events(2), neo4j_uri) as rec:
        for spec in QUICK:
            both = (rec.similar(user="u1", method=spec, engine=e) for e in ("arrays", "cypher"))
            same_scores(*both, key="user")
        both = (rec.recommend_all(3, "user-cf", engine=e) for e in ("arrays", "cypher"))
        same_list(*both)


def test_the_engines_agree_with_the_local_store_on_ml100k(neo4j_uri, ml100k):
    users = random.Random(0).sample(range(1, 944), 20)
    with loaded(ml100k._store.path, neo4j_uri) as rec:
        for spec in [*QUICK, None, "item-cf"]:
            for user in users:
                expected = ml100k.recommend(user, method=spec)
                same_list(rec.recommend(user, method=spec), expected, rel=0)
                same_list(rec.recommend(user, method=spec, engine="cypher"), expected, rel=1e-6)
        for spec in ("user-knn", "item-knn"):
            for user in users:
                found = rec.predict(user, [50, 1500], spec, engine="cypher").columns["rating"]
                expected = ml100k.predict(user, [50, 1500], spec).columns["rating"]
                assert found == pytest.approx(expected, rel=1e-6)


def test_a_local_store_says_how_to_get_to_neo4j(demo):
    for act in (
        lambda: demo.cypher("hubs"),
        lambda: demo.recommend("crime-fan-1", engine="cypher"),
        lambda: demo.recommend("crime-fan-1", save=True),
    ):
        with pytest.raises(RecgraphError, match=r"recgraph load .*demo\.duckdb --db bolt://"):
            act()


def test_saving_replaces_that_methods_earlier_lists(neo4j_uri, analyst):
    def saved(kind):
        return analyst(
            f"""MATCH (a)-[r:{kind}]->(b) RETURN r.method, a.id, r.rank, b.id, r.score
            ORDER BY r.method, a.id, r.rank"""
        )

    with loaded(TOY, neo4j_uri) as rec:
        rec.recommend("B", method="popular", n=1, save=True)
        rec.recommend_all(method="path-count", n=2, save=True)
        rec.recommend("B", method="path-count", n=1, save=True, exclude="f")
        assert len(saved("RECOMMENDED")) == 12
        assert [row for row in saved("RECOMMENDED") if row[1] == "B"] == [
            ("path-count", "B", 1, "b", 3),
            ("popular", "B", 1, "b", 3),
        ]
        list(rec.similar_blocks(n=2, method="path-count", save=True))
        rec.similar("a", n=1, method="path-count", save=True)
        [peer] = rec.similar(user="A", n=1, method="user-cf", save=True)
        assert len(saved("SIMILAR")) == 14
        assert saved("SIMILAR")[-1] == ("user-cf", "A", 1, "D", peer.score)
        rec.remove(user="B")
        assert len(saved("RECOMMENDED")) == 10


@pytest.fixture
def movies(neo4j_uri, analyst, demo):
    """The demo's ratings in the shape of Neo4j's example graph, with integer ids."""
    from ..graphs import contents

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
    for row in rec.cypher():
        given = {"since": "2024-06-01"} if row.name == "trending" else {}
        given = {"by": "userId", "min_people": "1"} if row.name == "taste-by-group" else given
        given = {"other_user": "197"} if row.name == "shared" else given
        assert rec.cypher(row.name, given), row.name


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
    rec.recommend(196, n=3, save=True)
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
    with Recommender(neo4j_uri, tmp_path / "odd.toml") as rec:
        for engine in ("arrays", "cypher"):
            same_list(rec.recommend("B", engine=engine), loaded(TOY).recommend("B"), rel=1e-6)
    with Recommender(neo4j_uri, "movies") as rec, pytest.raises(RecgraphError, match="'userId'"):
        rec.recommend("B")
