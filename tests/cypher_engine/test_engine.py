"""The Cypher engine against the array engine, on recgraph's own graph."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from recgraph import RecgraphError
from recgraph.methods import parse_spec
from recgraph.neo4j import live
from recgraph.neo4j.returns import index_counts
from recgraph.neo4j.statements import names_in

from ..graphs import DAY, TOY, WEIGHTINGS, items, loaded, mixed_events, pairs, same_list

QUICK = ["personal-rank", "popular", "path-count", "short-path", "low-degree", "paths", "user-cf"]
QUICK += ["item-cf:neighbors=all,normalize=false"]
# The methods of one group differ only in parameters, and so the server plans them once.
GROUPS = [
    ["popular"],
    ["path-count"],
    ["short-path"],
    ["low-degree", "paths:beta=0"],
    ["paths", "paths:item_penalty=0.2"],
    ["user-cf", "user-cf:neighbors=3"],
    ["personal-rank:tol=1e-13,beta=0.5", "personal-rank:tol=1e-13,alpha=0.3"],
    ["personal-rank:steps=5", "personal-rank:steps=4"],
    ["paths:length=7,beta=0.5"],
    ["paths:neighbors=3,length=5"],
    ["filtered-walk:length=7"],
    [f"item-cf:neighbors=all,normalize=false,{each}" for each in ("hot=0.5", "hot=0.3,shrink=2")],
    ["item-cf:neighbors=all,normalize=true", "item-cf:neighbors=3,normalize=false,shrink=2"],
    ["item-cf:neighbors=3,side=candidate,normalize=true,hot=0.7,damp=false"],
    ["next", "next:recent=3,window=2,visits=2,backward=0.6"],
    ["trending", "trending:half_life=3d"],
    ["together", "together:beta=1,size_penalty=0"],
]
# These share a statement too. A user with no cart has one of their own.
WITH_CARTS = [
    {"user": "u1", "items": {"i3": 2}},
    {"items": ["i5", "i1"]},
    {"user": "u2", "items": "i0", "include_seen": True},
]


def same_scores(found, expected, key="item"):
    # Edges at the least weight give scores near 1e-30, which are only rounding to a walk.
    found, expected = ({row[key]: row.score for row in rows} for rows in (found, expected))
    assert found == pytest.approx(expected, rel=1e-8, abs=1e-12)


def agree(rec, specs, queries, **weighting):
    for spec in specs:
        for query in queries:
            options = {"method": spec, "n": 20, **query, **weighting}
            print(options)
            same_scores(rec.recommend(engine="cypher", **options), rec.recommend(**options))


def events_of_every_sort(repeats):
    chance, events = random.Random(1), mixed_events(5)
    for event in events:
        event |= {"basket": chance.choice([None, "a", "b"]), "position": chance.choice([None, 1])}
    return events if repeats else list({(e["user"], e["item"]): e for e in events}.values())


@pytest.fixture
def unsurveyed(monkeypatch):
    """Every graph counts as too large and too busy to be surveyed."""
    monkeypatch.setattr(live, "SMALL", -1)
    monkeypatch.setattr(live, "_SURVEYED_A_SECOND", 1e-9)


@pytest.mark.parametrize("known", ["repeats", "no repeats", "nothing"])
def test_the_engines_agree_under_the_whole_weighting_rule(neo4j_uri, request, known):
    """The rule is written once, so each weighting meets every piece and not every method."""
    if known == "nothing":
        request.getfixturevalue("unsurveyed")
    with loaded(events_of_every_sort(known != "no repeats"), neo4j_uri) as rec:
        for weighting in WEIGHTINGS:
            # This has the history, both lists and their sums. The list's end is from popular.
            agree(rec, GROUPS[5], [{"user": "u1"}, {"user": "u3"}], **weighting)
            if known == "no repeats":  # Only here is a hop more than a walk over a list.
                agree(rec, GROUPS[1], [{"user": "u1", "include_seen": True}], **weighting)
        if known != "nothing":
            for weighting in WEIGHTINGS[2::3] if known == "no repeats" else WEIGHTINGS:
                kept = {k: weighting.get(k) for k in ("kind_weight", "min_count", "as_of")}
                for spec in ("user-knn", "item-knn:similarity=msd,center=mean"):
                    found, expected = (
                        rec.predict("u1", ["i1", "i2"], spec, engine=e, **kept).columns["rating"]
                        for e in ("cypher", "arrays")
                    )
                    assert found == pytest.approx(expected)


@pytest.mark.parametrize(
    ("repeats", "weighting"), [(True, {}), (False, WEIGHTINGS[2] | {"half_life": "30d"})], ids=str
)
def test_the_engines_agree_on_every_method(neo4j_uri, repeats, weighting):
    with loaded(events_of_every_sort(repeats), neo4j_uri) as rec:
        for specs in GROUPS:
            agree(rec, specs, WITH_CARTS, **weighting)


def test_the_engines_agree_on_which_events_order_and_baskets_come_from(neo4j_uri):
    weighting = WEIGHTINGS[3] | {"as_of": 170 * DAY}
    with loaded(events_of_every_sort(True), neo4j_uri) as rec:
        for specs in GROUPS[-3:]:
            agree(rec, specs, [{"user": "u1"}, {"user": "u4"}], fallback=False, **weighting)
        rec.load(TOY, replace=True)  # It has no times and no baskets.
        agree(rec, ["next", "trending", "together"], [{"user": "B"}])


def test_a_blend_a_page_and_filters_go_through_the_same_ranker(neo4j_uri):
    with loaded(mixed_events(3, 30, 40), neo4j_uri) as rec:
        for spec in ("user-cf", "hybrid:user-cf=2,popular=1"):
            whole = items(rec.recommend("u1", n=99, method=spec))
            for options in (
                {"offset": 2},
                {"exclude": whole[:2]},
                {"only": whole[1::9], "items": "i1"},
            ):
                asked = {"n": 4, "method": spec, **options}
                same_list(
                    rec.recommend("u1", engine="cypher", **asked), rec.recommend("u1", **asked)
                )


def test_no_answer_reads_every_node_or_every_event(neo4j_uri, analyst, unsurveyed, monkeypatch):
    """And each still reflects the writes that first bring a repeat, a return or a dislike."""
    rows = [(u, i) for u in "uvw" for i in "ab"] + [("v", "c"), ("w", "c"), ("v", "d"), ("w", "e")]
    with loaded([(*pair, 5) for pair in rows], neo4j_uri) as rec:
        monkeypatch.delattr(type(rec._store), "read")
        monkeypatch.delattr(live.LiveGraph, "survey")

        def counts():
            found = rec.recommend("u", n=1, method="path-count", engine="cypher", exclude="e")
            explored = rec.cypher("path-counts", {"user": "u"})
            assert (found[0].item, found[0].score) == (explored[0].item, explored[0].paths)
            return {row.item: row.paths for row in explored}

        pair = 'MATCH (user:User {id: "%s"})-[e]->(item:Item {id: "%s"}) '
        assert counts() == {"c": 4, "d": 2, "e": 2}
        analyst(pair % ("v", "c") + "CREATE (user)-[:RATED {rating: 4, time: date()}]->(item)")
        assert counts() == {"c": 4, "d": 2, "e": 2}
        analyst(pair % ("w", "c") + "SET e.count = -1")
        assert counts() == {"c": 2, "d": 2, "e": 2}
        analyst(pair % ("v", "c") + 'SET e.rating = "1"')
        assert counts() == {"d": 2, "e": 2}
        assert items(rec.similar("a", n=1, method="path-count", engine="cypher")) == ["b"]


def test_an_index_spares_reading_counts_until_there_is_a_return(neo4j_uri, analyst, unsurveyed):
    with loaded(pairs("u-a v-a v-c w-a w-c w-d"), neo4j_uri) as rec:
        index_counts(rec._store.database, ["INTERACTED"])
        analyst("CALL db.awaitIndexes()")

        def counts():
            found = rec.recommend("u", method="path-count", engine="cypher", fallback=False)
            least = rec._state.outline().live.facts().least_count
            return {row.item: row.score for row in found}, least > 0

        pair = 'MATCH (user:User {id: "w"})-[e]->(item:Item {id: "c"}) '
        assert counts() == ({"c": 2, "d": 1}, True)
        for count in ("-1", '"-1"'):
            analyst(f"{pair} SET e.count = {count}")
            assert counts() == ({"c": 1, "d": 1}, False)
        analyst(f"{pair} SET e.count = 2 CREATE (user)-[:INTERACTED]->(item)")
        assert counts() == ({"c": 2, "d": 1}, True)
        analyst("DROP INDEX recgraph_counts_INTERACTED")


def test_a_graph_that_holds_still_is_surveyed_meanwhile(neo4j_uri, monkeypatch):
    monkeypatch.setattr(live, "SMALL", -1)
    with loaded(TOY, neo4j_uri) as rec:
        graph, started = rec._state.outline().live, []
        monkeypatch.setattr(live.Thread, "start", lambda thread: started.append(thread))
        assert graph.facts().repeats is graph.facts().repeats is None
        [thread] = started
        thread.run()
        assert graph.facts().repeats is False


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
        for spec in ["personal-rank:tol=1e-13", *QUICK[1:]]:
            both = (rec.similar(user="u1", method=spec, engine=e) for e in ("arrays", "cypher"))
            same_scores(*both, key="user")
        both = (rec.recommend_all(3, "user-cf", engine=e) for e in ("arrays", "cypher"))
        same_list(*both)


def test_the_engines_agree_with_the_local_store_on_ml100k(neo4j_uri, ml100k):
    users = random.Random(0).sample(range(1, 944), 5)
    with loaded(ml100k._store.path, neo4j_uri) as rec:
        shown = {spec: rec.show_cypher(spec).splitlines() for spec in ("user-cf", "personal-rank")}
        assert len(shown["user-cf"]) <= 30 and len(shown["personal-rank"]) <= 50
        for lines in shown.values():
            assert max(map(len, lines)) <= 100
            assert any("WHERE e.rating >= 3 " in line for line in lines)
        for spec in [*QUICK, "personal-rank:alpha=0.5,beta=0.5", "item-cf", "next", "trending"]:
            # These take seconds a list, or give everyone the same scores.
            is_slow = spec in ("item-cf", "next", "trending") or spec.startswith("personal-rank")
            for user in users[: 1 if spec == "item-cf" else 2] if is_slow else users:
                expected = ml100k.recommend(user, method=spec)
                same_list(rec.recommend(user, method=spec), expected, rel=0)
                if spec.startswith("personal-rank"):  # The engines err differently within tol.
                    exact = parse_spec(spec).varied({"tol": 1e-12})
                    found = rec.recommend(user, method=spec, engine="cypher")
                    expected = ml100k.recommend(user, method=exact)
                    assert items(found) == items(expected)
                    assert found.columns["score"] == pytest.approx(expected.columns["score"], 1e-6)
                else:
                    same_list(rec.recommend(user, method=spec, engine="cypher"), expected)
        for spec in ("user-knn", "item-knn"):
            for user in users[:3]:
                found = rec.predict(user, [50, 1500], spec, engine="cypher").columns["rating"]
                expected = ml100k.predict(user, [50, 1500], spec).columns["rating"]
                assert found == pytest.approx(expected, rel=1e-6)
        firsts = {"popular": "50", "item-knn": "50", "also-liked": "181", "overview": 943}
        for name in {*firsts, *names_in("explore")} - {"baskets", "bought-with"}:
            first = next(iter(rec.cypher(name).columns.values()))[0]
            assert first == firsts.get(name, first) is not None, name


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
