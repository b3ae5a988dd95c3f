"""Writes to Neo4j that were rejected half way, or interrupted and then taken for whole."""

import json
import shlex

import duckdb
import pytest

from recgraph import RecgraphError, Recommender

from ..graphs import contents, items, loaded, pairs
from ..interruptions import kill


@pytest.fixture
def rec(neo4j_uri):
    with Recommender(neo4j_uri) as recommender:
        recommender.load(pairs("u-a v-a v-b"))
        yield recommender


def everything(analyst):
    nodes = analyst("MATCH (n) RETURN labels(n), properties(n) ORDER BY elementId(n)")
    return nodes, analyst("MATCH ()-[r]->() RETURN type(r), properties(r) ORDER BY elementId(r)")


def large(prefix):
    """More events than one transaction takes."""
    return [(f"{prefix}{user}", f"i{item}") for user in range(130) for item in range(200)]


def test_a_genre_that_cannot_be_indexed_is_refused_before_the_first_write(rec, analyst):
    rows = [{"item": f"i{n}", "genres": "g" * 9000 if n == 25_000 else "ok"} for n in range(26_000)]
    before = everything(analyst)
    with pytest.raises(RecgraphError, match=r"genres.*i25000.*9,000 bytes"):
        rec.load(rows, as_="items")
    assert everything(analyst) == before
    assert items(rec.recommend("u")) == ["b"]


def described(attributes):
    return "UPDATE items SET attributes = ?", [json.dumps(attributes)]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (("UPDATE events SET kind = ?", ["a\0b"]), "NUL"),
        (("UPDATE events SET kind = ?", [""]), "from 1 to"),
        (("UPDATE events SET kind = ?", ["k" * 20_000]), "from 1 to"),
        (("UPDATE events SET kind = ?", ["frıend"]), "the graph uses that name"),
        (("UPDATE events SET item = ?", ["nowhere"]), "not among the items"),
        (("INSERT INTO users VALUES (?, NULL)", ["é" * 4500]), "9,000 bytes"),
        (described({"a\0b": 1}), "NUL"),
        (described({"": 1}), "from 1 to"),
        (described({"id": "other"}), "that name is for the id"),
        (described({"sizes": [1, "a"]}), "a list of one of those"),
        (described({"maker": {"name": "Acme"}}), "a list of one of those"),
        (described({"stock": 2**70}), "a list of one of those"),
        (described({"note": "\ud800"}), "a list of one of those"),
    ],
    ids=range(13),
)
def test_what_neo4j_would_reject_in_a_copied_store_is_refused_first(
    rec, analyst, tmp_path, edit, cause
):
    source = tmp_path / "source.duckdb"
    loaded(pairs("x-y"), source).close()
    with duckdb.connect(source) as connection:
        connection.execute(*edit)
    before = everything(analyst)
    with pytest.raises(RecgraphError, match=cause):
        rec.load(source, replace=True)
    assert everything(analyst) == before


def test_only_the_same_content_completes_an_interrupted_load(rec, analyst, tmp_path):
    def written(name, rows):
        lines = "".join(f"{user},{item},Title of {item}\n" for user, item in rows)
        (tmp_path / name).write_text("user,item,title\n" + lines)
        return tmp_path / name

    def has_begun():
        return analyst("RETURN COUNT { ()-->() } > 3") == [(True,)]

    kill(lambda: rec.load(written("first.csv", large("a"))), has_begun)
    with pytest.raises(RecgraphError, match="interrupted"):
        rec.load(written("other.csv", large("b")))
    with pytest.raises(RecgraphError, match="interrupted"):
        rec.recommend("u")
    assert rec.load(written("reversed.csv", large("a")[::-1]))[0].events == 26_003
    assert items(rec.recommend("u", n=1, method="item-cf")) == ["b"]


def test_an_interrupted_removal_of_a_hub_is_reported_and_finished_by_running_it_again(rec, analyst):
    analyst(
        """CREATE (hub:Item {id: "hub"}) WITH hub MATCH (user:User) UNWIND range(1, 25500) AS n
        CREATE (user)-[:INTERACTED {count: 1, time: datetime.fromEpoch(n, 0)}]->(hub)"""
    )
    kill(lambda: rec.remove(item="hub"), lambda: analyst("RETURN COUNT { ()-->() }")[0][0] < 51_000)
    acts = [rec.stats, lambda: rec.recommend("u", engine="cypher"), lambda: rec.add("u", "hub")]
    for act in acts:
        with pytest.raises(RecgraphError, match=r"interrupted \(removing item 'hub'\)"):
            act()
    assert rec.remove(item="hub")[0].events == 51_000
    assert contents(rec) == contents(loaded(pairs("u-a v-a v-b")))
    assert "hub" not in repr(everything(analyst))


def stuck(analyst, **marker):
    """Leaves the marker as 0.1.0 did when Neo4j rejected a part of a load."""
    analyst("MATCH (m:Recgraph) SET m += $marker", marker=marker | {"format_version": 1})


NUL_KIND = {"kinds": ["a\0b", "interacted"], "types": ["A\0B", "INTERACTED"], "state": "adding"}


def test_a_graph_that_a_nul_in_a_kind_left_stuck_takes_the_mended_load(rec, analyst):
    stuck(analyst, load="1 events of 1 users", **NUL_KIND)
    assert "earlier version" in rec.load([("v", "c")], kind="ab").notices[-1]
    assert items(rec.recommend("u")) == ["b", "c"]


def test_a_graph_that_a_nul_in_a_kind_left_stuck_can_be_replaced(rec, analyst):
    stuck(analyst, load="30,000 events of 9 users", **NUL_KIND)
    rec.load(pairs("x-y"), replace=True)
    assert contents(rec) == contents(loaded(pairs("x-y")))


def test_the_report_names_a_way_out_that_needs_no_data_and_loses_none(rec, analyst, cli, neo4j_uri):
    before = contents(rec)
    stuck(analyst, load="30,000 events of 9 users", **NUL_KIND)
    # A load leaves an event's new values beside its old ones until the sweep.
    analyst('MATCH (u {id: "u"})-[e]->(i) CREATE (u)-[twin:INTERACTED]->(i) SET twin = e {.*}')
    report = cli(f"recommend u --db {neo4j_uri}", status=1).stderr
    statement = report.rpartition("--write: ")[2].strip()
    cli(f"cypher --write -f {shlex.quote(statement)} --db {neo4j_uri}")
    assert contents(rec) == before
    rec.add("v", "c")
    assert items(rec.recommend("u")) == ["b", "c"]


def test_a_schema_does_not_show_half_of_a_load(rec, analyst, neo4j_uri, tmp_path):
    (tmp_path / "same.toml").write_text('event = { types = ["INTERACTED"] }')
    stuck(analyst, state="adding", load="30,000 events of 9 users")
    with (
        Recommender(neo4j_uri, schema=tmp_path / "same.toml") as viewer,
        pytest.raises(RecgraphError, match="interrupted"),
    ):
        viewer.recommend("u")


def test_erasing_an_item_takes_the_genres_that_were_its_alone(rec, analyst):
    rec.load([{"item": "a", "genres": "Both"}, {"item": "b", "genres": "Both|Own"}], as_="items")
    rec.remove(item="b")
    assert analyst("MATCH (genre:Genre) RETURN genre.name") == [("Both",)]


@pytest.mark.parametrize("by", ["remove", "replace"])
def test_a_user_whose_id_another_program_wrote_as_an_integer_is_erased(rec, analyst, by):
    analyst('MATCH (a:Item {id: "a"}) CREATE (:User {id: 7, name: "x"})-[:INTERACTED]->(a)')
    if by == "remove":
        assert rec.remove(user=7)[0].events == 1
    else:
        rec.load(pairs("u-a v-a"), replace=True)
    assert analyst("MATCH (user:User) RETURN user.id ORDER BY user.id") == [("u",), ("v",)]
