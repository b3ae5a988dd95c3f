"""What a later write does to what is stored, in every store."""

import duckdb
import pytest

from recgraph import RecgraphError, Recommender
from recgraph.support import limits

from ..graphs import TOY, contents, loaded, pairs


def counts(rec):
    return {(e["user"], e["item"]): e["count"] for e in contents(rec)["events"]}


def plays(count, item="song", **more):
    return [{"user": "u", "item": item, "count": count, **more}]


def test_several_ids_are_removed_at_once(rec):
    rec.load(pairs("a-x a-y b-x c-x c-y c-z d-x d-y d-z d-w"))
    assert [row.events for row in rec.remove(user=["b", "a"])] == [1, 2]
    assert [row.events for row in rec.remove(item=["w", "x"])] == [1, 2]
    assert [row.events for row in rec.remove(user="c", item=["y", "z"])] == [1, 1]
    assert set(counts(rec)) == {("d", "y"), ("d", "z")}
    assert [row["id"] for row in contents(rec)["users"]] == ["c", "d"]


@pytest.mark.parametrize(("first", "later"), [(5, 2), (10, -1)])
def test_another_untimed_count_is_refused_until_told_what_it_means(rec, first, later):
    rec.load(plays(first))
    rec.load(plays(first))
    with pytest.raises(RecgraphError, match=r"'u'.*'song'.*counts='add'.*counts='replace'"):
        rec.load(plays(later) + plays(1, "new"))
    assert counts(rec) == {("u", "song"): first}
    assert len(contents(rec)["items"]) == 1
    rec.load(plays(later), counts="add")
    assert counts(rec) == {("u", "song"): first + later}
    rec.load(plays(later), counts="replace")
    assert counts(rec) == {("u", "song"): later}


def test_the_command_line_names_its_own_flags_for_counts(cli, tmp_path):
    for count in (5, 2):
        (tmp_path / f"{count}.csv").write_text(f"user,item,count\nu,song,{count}\n")
    cli("load 5.csv")
    refusal = cli("load 2.csv", status=1).output
    assert "--counts add" in refusal
    assert "--counts replace" in refusal
    cli("load 2.csv --counts add")
    assert counts(Recommender("recgraph.duckdb")) == {("u", "song"): 7}


@pytest.mark.parametrize("time", [None, "2024-01-01"])
def test_a_blank_rating_leaves_the_stored_one(rec, time):
    row = {"user": "u", "item": "a", "kind": "rated", "time": time}
    rec.load([row | {"rating": 1}, row | {"item": "b", "rating": 5}])
    [report] = rec.load([row | {"rating": None}, row | {"item": "b", "rating": 4}])
    assert [event["rating"] for event in contents(rec)["events"]] == [1, 4]
    assert report.replaced == 1


@pytest.mark.parametrize(
    ("kind", "limit"), [("memory", 1000), ("graphml", 1000), ("duckdb", 1000), ("neo4j", 10)]
)
def test_kinds_are_limited_across_loads(place, monkeypatch, kind, limit):
    monkeypatch.setattr(limits, "KINDS", limit)  # Neo4j compiles a statement for each kind.
    rows = [{"user": "u", "item": "a", "kind": f"k{n}"} for n in range(limit * 12 // 10)]
    with loaded(rows[::2], place(kind)) as rec:
        with pytest.raises(RecgraphError, match=f"{len(rows):,} kinds"):
            rec.load(rows[1::2])
        assert rec.stats()[0].events == len(rows) // 2


def test_counts_that_would_sum_to_infinity_are_refused(rec):
    rec.load(plays(1e308) + plays(1e308, user="v"))
    before = contents(rec)
    for act in (
        lambda: rec.load(plays(1e308, time="2024-01-01")),
        lambda: rec.load(plays(1e308), counts="add"),
        lambda: rec.merge("v", "u"),
    ):
        with pytest.raises(RecgraphError, match="infinity"):
            act()
        assert contents(rec) == before


OWNERS_THINGS = """
    CREATE SCHEMA shop;
    CREATE TYPE tier AS ENUM ('gold', 'plain');
    CREATE SEQUENCE shop.numbers;
    CREATE TABLE shop.stalls (
        id INTEGER PRIMARY KEY DEFAULT nextval('shop.numbers'), tier tier, twice AS (2 * id));
    CREATE TABLE shop.a_sale (stall INTEGER REFERENCES shop.stalls (id));
    INSERT INTO shop.stalls (tier) VALUES ('gold'), ('plain');
    INSERT INTO shop.a_sale VALUES (2);
    CREATE TABLE staff (id INTEGER PRIMARY KEY, boss INTEGER REFERENCES staff (id));
    INSERT INTO staff VALUES (3, NULL);
    INSERT INTO staff VALUES (2, 3);
    INSERT INTO staff VALUES (1, 2);
    CREATE VIEW busy AS SELECT count(*) > 0 AS is_busy FROM events;
    CREATE MACRO shout(x) AS upper(x);
    CREATE INDEX by_item ON events (item);
    ALTER TABLE items ADD COLUMN shelf INTEGER DEFAULT 7;
    COMMENT ON TABLE shop.stalls IS 'ours';
    COMMENT ON COLUMN events.item IS 'a SKU';
    CREATE TRIGGER noted AFTER INSERT ON shop.a_sale FOR EACH STATEMENT
        INSERT INTO shop.stalls (tier) VALUES ('plain')"""
OWNERS_QUERIES = {
    "FROM shop.stalls": [(1, "gold", 2), (2, "plain", 4)],
    "FROM shop.a_sale": [(2,)],
    "FROM staff ORDER BY id": [(1, 2), (2, 3), (3, None)],
    "SELECT nextval('shop.numbers'), shout('a'), is_busy FROM busy": [(3, "A", True)],
    "SELECT DISTINCT shelf FROM items": [(7,)],
    "SELECT index_name FROM duckdb_indexes()": [("by_item",)],
    "SELECT trigger_name FROM duckdb_triggers()": [("noted",)],
    "SELECT count(*) FROM duckdb_constraints() WHERE constraint_type = 'FOREIGN KEY'": [(2,)],
    "SELECT comment FROM duckdb_tables() WHERE comment IS NOT NULL": [("ours",)],
    "SELECT comment FROM duckdb_columns() WHERE comment IS NOT NULL": [("a SKU",)],
}


def check_owners_things(path):
    with duckdb.connect(path) as connection:
        assert {
            query: connection.sql(query).fetchall() for query in OWNERS_QUERIES
        } == OWNERS_QUERIES


@pytest.mark.parametrize("act", ["remove", "replace", "merge"])
def test_a_rewrite_keeps_whatever_else_the_owner_has_in_the_file(place, act):
    rec, twin = loaded(TOY, place("duckdb")), loaded(TOY)
    with duckdb.connect(place("duckdb")) as connection:
        connection.execute(OWNERS_THINGS)
    for each in (rec, twin):
        each.add("A", "new", time=1)
        if act == "remove":
            each.remove(user="A")
        elif act == "replace":
            each.load(pairs("u-a"), replace=True)
        else:
            each.merge("A", "B")
    check_owners_things(place("duckdb"))
    assert contents(rec) == contents(twin)
