"""Loading into a store that holds ids, kinds and texts as format version 1 could spell them."""

import pytest

from recgraph import Recommender
from recgraph.data.change import Change
from recgraph.data.metadata import Metadata
from recgraph.ingest import tidy

from ..graphs import contents, loaded

NAMES = ("user", "item", "kind", "rating", "count", "time", "text")
EVENTS = [
    ("17850.0", "a ", "view", None, 1, 5_000_000, None),
    (" bob", "7.0", "view ", None, 1, 5_000_000, "two\r\nlines "),
]


def fill(rec, events):
    rec._state.apply(Change(tidy({"events": events}, Metadata())))
    return [dict(zip(NAMES, event, strict=True)) | {"time": 5} for event in events]


def ids(rec):
    return [[row["id"] for row in contents(rec)[side]] for side in ("users", "items")]


def test_the_original_rows_double_nothing(rec):
    rows, before = fill(rec, EVENTS), contents(rec)
    assert rec.load(rows)[0].added == 0
    assert contents(rec) == before


def test_an_id_in_its_normal_form_finds_the_stored_one(rec):
    fill(rec, EVENTS)
    before = ids(rec)
    rec.load([{"user": 17850, "item": 7, "title": "Up"}, {"user": "bob", "item": "a"}])
    rec.load([{"user": "bob ", "age": 30}], as_="users")
    rec.load([("bob", "17850")], as_="friends")
    assert rec.add("bob", "a").notices == rec.add(17850, " 7").notices == []
    assert ids(rec) == before and len(contents(rec)["events"]) == 6


def test_two_spellings_in_a_store_are_pointed_out():
    rec = Recommender()
    rows = fill(rec, [*EVENTS, ("17850", *EVENTS[0][1:])])
    report = rec.load(rows)
    assert report[0].added == 0
    assert "such as '17850' and '17850.0'" in report.notices[-1]
    rec.merge("17850.0", "17850")
    assert ids(rec)[0] == [" bob", "17850"] and rec.load(rows)[0].added == 0


def test_a_dry_run_of_the_original_rows_shows_that_ids_were_cut():
    rec = Recommender()
    fill(rec, [("10.0.0.", "a", "interacted", None, 2, None, None)])
    [report] = rec.load([("10.0.0.11", "a"), ("10.0.0.12", "a")], dry_run=True)
    assert (rec.stats()[0].users, report.users) == (1, 3)


@pytest.mark.parametrize("name", ["copy.csv", "copy.parquet", "copy.graphml"])
def test_a_copy_keeps_every_spelling(tmp_path, name):
    rec = Recommender(tmp_path / "old.duckdb")
    fill(rec, [*EVENTS, ("17850", *EVENTS[0][1:])])
    rec.export(tmp_path / name)
    assert contents(loaded(tmp_path / name)) == contents(rec)
    assert (
        contents(loaded(tmp_path / "old.duckdb", scale="1:5"))["events"] == contents(rec)["events"]
    )
