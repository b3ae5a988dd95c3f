"""Baskets, positions and guests, and attributes that are gathered from several rows."""

import csv
import gzip

import pytest

from recgraph import Recommender
from recgraph.errors import InputError, UsageError

from ..graphs import contents, loaded


def table(text):
    header, *rows = (line.split(",") for line in text.split())
    return [dict(zip(header, row, strict=True)) for row in rows]


def events(rec, *names):
    return [tuple(event[name] for name in names) for event in contents(rec)["events"]]


@pytest.mark.parametrize(
    ("text", "columns", "expected"),
    [
        ("CustomerID,sku,InvoiceNo u,a,7.0", {}, ("u", "7", None)),
        ("user,item,order_id,position u,a,7,2", {}, ("u", "7", 2)),
        ("session_id,uid,item s,u,a", {}, ("u", "s", None)),
        ("session_id,user,item s,,a", {}, ("(guest) s", "s", None)),
        ("order_id,item,title 7,a,Up", {}, ("(guest) 7", "7", None)),
        ("session,item,position s,a,2", {}, ("s", None, 2)),
        ("session,order_id,item s,7,a", {}, ("s", "7", None)),
        ("session,item s,a", {"user": "none"}, ("(guest) s", "s", None)),
        ("user,item,order u,a,7", {"basket": "none"}, ("u", None, None)),
        ("user,item,order u,a,NA", {}, ("u", None, None)),
        ("user,item,basket u,a,7", {"position": "basket"}, ("u", "7", 7)),
        ("user,item,order_no u,a,7", {"position": "basket"}, ("u", "7", 7)),
        ("user,item,position u,a,sidebar", {}, ("u", None, None)),
    ],
)
def test_users_baskets_and_positions_are_found(text, columns, expected):
    assert events(loaded(table(text), columns=columns), "user", "basket", "position") == [expected]


@pytest.mark.parametrize(
    ("text", "columns", "words"),
    [
        ("user,item,order u,a,1 ,b,", {}, "row 2.*the user is empty"),
        ("item,order_id a,1 b,", {}, "row 2.*the basket is empty"),
        ("user,item u,a", {"position": "basket"}, "no column looks like the basket"),
        ("user,item,order u,a,C1", {"position": "basket"}, "'C1' is not a number"),
    ],
)
def test_a_row_needs_a_user_or_a_basket(text, columns, words):
    with pytest.raises(InputError, match=words):
        loaded(table(text), columns=columns)


def test_the_report_tells_users_from_guests(rec):
    rows = table("user,item,order u,a,1 u,a,2 v,a,1 ,a,3 ,b,3 ,a,4")
    for dry_run in (True, False, True, False):
        [report] = rec.load(rows, dry_run=dry_run)
        assert (report.users, report.guests, report.events) == (2, 2, 6)
    added = rec.add(None, "c", basket=4.0, position=2)
    assert (added[0].user, added[0].basket, added[0].position) == ("(guest) 4", "4", 2)
    assert ("(guest) 4", "c", "4", 2) in events(rec, "user", "item", "basket", "position")


def test_a_year_of_invoices_loads_with_no_option(data):
    with gzip.open(data("online-retail-year") / "invoices.csv.gz", "rt", encoding="utf-8") as file:
        _, *rows = csv.reader(file)
    rec = Recommender()
    [report] = rec.load(data("online-retail-year"))
    assert (report.rows_read, report.rows_skipped) == (541_909, 0)
    assert report.users == len({row[6] for row in rows if row[6]})
    assert report.guests == len({row[0] for row in rows if not row[6]})
    stored = rec._store.read()[0].events
    found = zip(stored["basket"].to_pylist(), stored["item"].to_pylist(), strict=True)
    assert set(found) == {(row[0], row[1]) for row in rows}


def test_rows_that_repeat_an_id_gather_their_values():
    text = """item,title,year,actor,genres
        1,Bog,1988,Hanks,A|B 1,Big,1988,Perkins,C 1,,,Hanks, 2,Up,,Asner,"""
    assert [row["attributes"] for row in contents(loaded(table(text), as_="items"))["items"]] == [
        {"title": "Big", "year": 1988, "actor": ["Hanks", "Perkins"], "genres": ["A", "B", "C"]},
        {"title": "Up", "actor": "Asner"},
    ]
    [user] = contents(loaded(table("user,size u,9 u,10"), as_="users"))["users"]
    assert user["attributes"] == {"size": [9, 10]}


def test_nodes_names_an_attribute_of_short_texts(rec):
    films = table(f"item,actor,year,plot,studio 1,Hanks,1988,{'x' * 1001},Fox")
    for name, error, words in (
        ("actr", UsageError, "Did you mean 'actor'"),
        ("year", InputError, "one is 1988"),
        ("plot", InputError, "at most 1,000 bytes"),
    ):
        with pytest.raises(error, match=words):
            rec.load(films, as_="items", nodes=name)
    rec.load(films, as_="items", nodes=["Actor", "actor"])
    rec.load([("u", "1")], nodes="studio")
    assert contents(rec)["metadata"].nodes == ("actor", "studio")


def test_neither_totals_nor_a_catalog_pass_for_a_guests_order(tmp_path):
    (tmp_path / "log.csv").write_text("order,user,item\n1,7,10\n2,8,20\nTotal,,30\n")
    with pytest.raises(InputError, match="row of totals"):
        loaded(tmp_path / "log.csv")
    assert events(loaded(table("item,title,order_code a,Tent,T1"))) == []
