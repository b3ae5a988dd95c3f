"""An analyst's own Cypher as a method, and as a filter."""

import json
from pathlib import Path

import pytest

from recgraph import RecgraphError, UsageError
from recgraph.neo4j.statements import names_in

from ..graphs import items, loaded, same_list
from ..stores.foreign_graphs import as_own, ratings

# This is `path-count` over the events up to $as_of, so the default engine is its oracle.
PATHS = """// Three-hop paths
:param {least: 3};
MATCH (mine:Item)<-[e:RATED]-(peer:User)
WHERE mine.id IN $items AND e.rating >= $least AND e.time <= $as_of
WITH peer, count(*) AS shared
MATCH (peer)-[e:RATED]->(item:Item) WHERE e.rating >= $least AND e.time <= $as_of
RETURN item, sum(shared) AS score, count(peer) + " {people}" AS reason;
"""


@pytest.fixture
def rec(neo4j_uri, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.cypher").write_text(PATHS)
    described = [{"item": n, "title": f"Film {n}", "year": 1990 + n} for n in range(1, 15)]
    with as_own(ratings(), described, neo4j_uri) as rec:
        yield rec


def written(text):
    Path("other.cypher").write_text(text)
    return "other.cypher"


def pairs_of(rows):
    return [(row.item, row.title, pytest.approx(row.score)) for row in rows]


@pytest.mark.parametrize("engine", ["arrays", "cypher"])
def test_a_file_is_masked_cut_filled_and_blended_like_any_method(rec, engine):
    first = rec.recommend(3, method="path-count")[0].item
    for ask in (
        lambda **how: rec.recommend(3, n=4, exclude=first, **how),
        lambda **how: rec.recommend(3, items=[1], where="year>1995", include_seen=True, **how),
        lambda **how: rec.recommend(new_user=True, **how),
        lambda **how: rec.similar(2, **how),
        lambda **how: rec.recommend_all(2, **how),
    ):
        found = ask(method="mine.cypher", engine=engine)
        assert pairs_of(found) == pairs_of(ask(method="path-count")) != []
    blend = rec.recommend(3, method="hybrid:./mine.cypher=2,popular=1", engine=engine)
    assert pairs_of(blend) == pairs_of(rec.recommend(3, method="hybrid:path-count=2,popular=1"))
    strict = {"items": [2], "fallback": False}
    for spec in ("mine.cypher:least=5", "hybrid:mine.cypher=1,mine.cypher.least=5"):
        found = rec.recommend(method=spec, engine=engine, **strict)
        assert items(found) == items(rec.recommend(method="path-count", min_rating=5, **strict))
        assert found[0].method == spec


@pytest.mark.parametrize("engine", ["arrays", "cypher"])
def test_a_file_gets_the_history_oldest_first_and_may_return_ids(rec, engine):
    echo = written(
        """UNWIND range(0, size($items) - 1) AS k WITH k WHERE $user = "3" AND $as_of.year = 2030
        UNWIND [[$items[k], -k], [$items[k], -99], ["gone", 1], [null, 1]] AS row
        RETURN row[0] AS item, row[1] AS score"""
    )
    likes = sorted((e["time"], e["item"]) for e in ratings() if e["user"] == 3 and e["rating"] >= 3)
    cart = [
        n for n in range(1, 15) if not any(e["user"] == 3 and e["item"] == n for e in ratings())
    ]
    options = {"include_seen": True, "fallback": False, "as_of": "2030-01-01", "n": 99}
    found = rec.recommend(3, items=cart[1::-1], method=echo, engine=engine, **options)
    assert items(found) == [str(n) for n in [*(item for _, item in likes), *cart[1::-1]]]


def test_its_reason_is_shown_and_an_edit_is_noticed(rec):
    [row] = rec.recommend(3, n=1, method="mine.cypher", explain=True, timeout=30)
    assert row.reason.endswith(" {people}")
    Path("mine.cypher").write_text(PATHS.replace("sum(shared)", "2 * sum(shared)"))
    assert rec.recommend(3, n=1, method="mine.cypher")[0].score == 2 * row.score
    shown = rec.cypher(rec.show_recommend(items=[2], method="mine.cypher"))
    assert sorted(shown.columns["score"])[-2] == rec.similar(2, method="mine.cypher")[0].score


def test_what_cannot_be_a_method_is_refused_with_the_cause(rec, analyst, demo):
    for text, words in {
        "MATCH (item:Item) SET item.x = 1 RETURN item, 1 AS score": "writes",
        "MATCH (item:Item) RETURN item": "returns no score",
        "MATCH (item:User) RETURN item, 1 AS score": r"a \(:User\) as its item",
        "MATCH (item:Item) RETURN item.title AS item, 1 AS score": "no item has that id",
        "MATCH (item:Item) RETURN item, item.title AS score": "no number",
        "MATCH (item:Item RETURN item": "other.cypher: Neo4j",
        "// Mine\n:param {k: 1};\n\nMATCH (item:Item RETURN item": "line 4, column 18",
        "MATCH (item:Item) RETURN item, $k AS score": "other.cypher:k=",
    }.items():
        with pytest.raises(RecgraphError, match=words):
            rec.recommend(3, method=written(text))
    assert analyst("MATCH (item:Item) RETURN count(item.x)") == [(0,)]
    mistyped = written("MATCH (item:Item)<-[:RATD]-() RETURN item, 1 AS score")
    assert "RATD" in rec.recommend(3, method=mistyped).notices[0]
    for act, words in (
        (lambda: rec.recommend(3, method="nowhere.cypher"), "shipped examples"),
        (lambda: rec.recommend(3, method="mine.cypher:lest=4"), "Did you mean 'least'"),
        (lambda: rec.similar(user=3, method="mine.cypher"), "similar users"),
        (lambda: rec.config(method="mine.cypher"), "saved as a default"),
        (lambda: rec.config(similar="hybrid:mine.cypher=1,paths=1"), "saved as a default"),
        (lambda: rec.tune("mine.cypher", trials=1), "cannot be tuned"),
        (lambda: demo.recommend("crime-fan-1", method="mine.cypher"), "needs Neo4j"),
    ):
        with pytest.raises(RecgraphError, match=words):
            act()


def test_evaluate_scores_a_file_beside_ours_unless_it_could_see_the_test(rec, cli, neo4j_uri):
    line = f"evaluate -m mine.cypher -m path-count --format json --db {neo4j_uri}"
    ndcg = {row["method"]: row["ndcg"] for row in json.loads(cli(line).stdout)}
    assert ndcg["mine.cypher"] == pytest.approx(ndcg["path-count"]) != 0
    leaky = written(PATHS.replace(" AND e.time <= $as_of", ""))
    for spec in (leaky, f"hybrid:{leaky}=1,paths=1"):
        with pytest.raises(UsageError, match="could see the test events"):
            rec.evaluate(spec)
    with pytest.raises(UsageError, match="split='time'"):
        rec.evaluate("mine.cypher", split="random")


def test_the_shipped_examples_give_reasons_and_can_be_evaluated(neo4j_uri):
    with loaded("demo", neo4j_uri, nodes="director") as rec:
        specs = [f"{name}.cypher" for name in names_in("examples")]
        assert len(specs) == 3
        for spec in specs:
            [row] = rec.recommend("scifi-fan-1", n=1, method=spec, as_of="2024-12-01", explain=True)
            assert row.method.startswith(spec) and row.reason.startswith("because")
        assert set(specs) < {row.method for row in rec.evaluate(specs, sample=10)}
        [row] = rec.similar("alien", n=1, method="cast-and-genres.cypher", explain=True)
        assert row.reason == "because of Ridley Scott"


@pytest.mark.parametrize("engine", ["arrays", "cypher"])
def test_a_predicate_keeps_what_it_holds_for(rec, engine):
    for spec in ("path-count", "hybrid:path-count=1,popular=1"):
        how = {"method": spec, "engine": engine}
        found = rec.recommend(3, where_cypher="item.year > 1999 // late", **how)
        same_list(found, rec.recommend(3, where="year>1999", method=spec))
    how = {"method": "path-count", "engine": engine}
    beyond = "toInteger(item.id) > toInteger(user.id)"
    everyone = rec.recommend_all(3, where_cypher=beyond, **how)
    for user in (3, 11):
        expected = items(rec.recommend(user, n=3, where=f"year>{1990 + user}", method="path-count"))
        assert items(rec.recommend(user, n=3, where_cypher=beyond, **how)) == expected != []
        assert [row.item for row in everyone if row.user == str(user)] == expected
    # The engine's statement has variables of these names too.
    rated = "COUNT { (me)-[score:RATED]->(item) } > 0"
    same_list(rec.recommend(3, where_cypher=rated, **how), rec.recommend(3, **how))
    assert "yaer" in rec.recommend(3, where_cypher="item.yaer > 0", **how).notices[0]
    peers = rec.similar(user=3, where_cypher="user.id IN ['4', '5']", **how)
    assert {row.user for row in peers} == {"4", "5"}


def test_an_exact_title_is_found_without_reading_the_nodes_out(rec, analyst, monkeypatch):
    how = {"method": "mine.cypher", "engine": "cypher"}
    analyst('MATCH (item:Item {id: "9"}) SET item.title = "Film 8"')
    with monkeypatch.context() as patch:
        patch.delattr(type(rec._store), "read")
        same_list(rec.similar("Film 2", exclude="Film 1", **how), rec.similar(2, exclude=1, **how))
        by_title, by_id = (rec.cypher("also-liked", {"item": each}) for each in ("Film 2", 2))
        assert by_title.to_dicts() == by_id.to_dicts() != []
        with pytest.raises(RecgraphError, match="2 items are called"):
            rec.similar("Film 8", **how)
    same_list(rec.similar("film 2", **how), rec.similar(2, **how))


def test_a_predicate_is_one_expression_that_only_reads(rec, demo):
    for predicate, words in {
        "item.year > 0) DETACH DELETE item WITH 1 AS item WHERE (true": "closes nothing",
        "EXISTS { MATCH (item) SET item.x = 1 }": "may only read",
        "year > 1990": "a predicate over `item`",
    }.items():
        for engine in ("arrays", "cypher"):
            with pytest.raises(UsageError, match=words):
                rec.recommend(3, method="popular", where_cypher=predicate, engine=engine)
    with pytest.raises(RecgraphError, match="needs Neo4j"):
        demo.recommend("crime-fan-1", method="popular", where_cypher="item.year > 0")
