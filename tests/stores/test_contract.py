"""What every store must do."""

import itertools
from datetime import datetime

import pytest

from recgraph import RecgraphError, Recommender
from recgraph.neo4j import changes, writer

from ..graphs import TOY, contents, items, loaded, pairs

NASTY = [
    "a'b",
    'q"q',
    "`x`",
    "$n",
    "two\nlines",
    "\x1b[2J",
    "[bold]x",
    "=1+1",
    "\\u0060",
    " é芹🙂 ",
]
# A kind cannot hold a control character.
KIND_OF = {name: "".join(filter(str.isprintable, name)) for name in NASTY}


def rich(rec):
    """Fill a store with some of everything."""
    events = [
        {"user": "007", "item": "a", "rating": 4.5, "time": "2024-01-02T03:04:05.678901"},
        {"user": "7", "item": "a", "kind": "Tag", "text": "funny", "time": "1960-05-01T00:00:00.5"},
        {
            "user": "7",
            "item": "a",
            "kind": "Tag",
            "text": "long\r\nand 'odd'",
            "time": "1960-05-01",
        },
        {"user": "NA", "item": "b", "kind": "dwell", "count": 2.5},
    ]
    events += [{"user": n, "item": n, "kind": f"k{KIND_OF[n]}", "text": n} for n in NASTY]
    rec.load(events, scale=(0, 5))
    described = [{"item": n, "title": n, "genres": [n, "Drama"], "odd `key`": n} for n in NASTY]
    described += [{"item": "unseen", "year": 1999, "price": 1.5, "new": True, "sizes": [1, 2]}]
    rec.load(described, as_="items")
    rec.load([{"user": "7", "age": 30, "zip": "01234"}], as_="users")
    rec.load([("7", "007"), ("007", "7"), ("7", "loner")], as_="friends")
    rec.load([("a", "b", 0.5), ("b", "unseen", None)], as_="links")
    return rec


@pytest.fixture(params=["one transaction", "batches"])
def either_size(request, monkeypatch):
    if request.param == "batches":
        monkeypatch.setattr(changes, "COMPARED", 3)
        monkeypatch.setattr(changes, "CREATED", 2)
        monkeypatch.setattr(writer, "BATCH", 2)


def test_what_is_written_is_read_back(rec):
    found = contents(rich(rec))
    assert found == contents(rich(Recommender()))
    assert len(found["events"]) == 4 + len(NASTY)
    assert {
        "user": "007",
        "item": "a",
        "kind": "rated",
        "rating": 4.5,
        "count": 1,
        "time": datetime(2024, 1, 2, 3, 4, 5, 678901),
        "text": None,
        "basket": None,
        "position": None,
    } in found["events"]
    assert {"id": "7", "attributes": {"age": 30, "zip": "01234"}} in found["users"]
    assert found["friends"] == [{"user": "007", "friend": "7"}, {"user": "7", "friend": "loner"}]
    assert found["metadata"].scale == (0, 5)


def test_users_text_stays_text_in_every_query(route):
    rec, engine = route
    rec.load(
        [{"user": n, "item": i, "kind": KIND_OF[n], "title": i} for n in NASTY for i in (n, "hub")]
    )
    kinds = KIND_OF.values()
    weights = {"kind_weight": dict.fromkeys(kinds, 2), "min_count": dict.fromkeys(kinds, 1)}
    for name in NASTY:
        rows = rec.recommend(name, method="path-count", exclude=NASTY[0], **weights, **engine)
        assert {(row.item, row.title, row.score) for row in rows} == {
            (other.strip(), other, 8) for other in NASTY[1:] if other != name
        }


def test_loading_twice_changes_nothing(rec, either_size):
    before = contents(rich(rec))
    assert contents(rich(rec)) == before
    assert rec.load([("007", "a", 4.5, "2024-01-02T03:04:05.678901")])[0].added == 0


def test_a_later_load_replaces_values_and_says_how_many(rec, either_size):
    rec.load([("u", "a", 2, None), ("u", "a", 3, 5), ("u", "b", 3, None)])
    [report] = rec.load([("u", "a", 5), ("u", "b", 3), ("v", "b", 1)])
    assert (report.added, report.replaced, report.events) == (1, 1, 4)
    assert sorted(event["rating"] for event in contents(rec)["events"]) == [1, 3, 3, 5]


def test_attributes_are_merged(rec):
    rec.load([{"item": "a", "title": "Old", "year": 1, "genres": "X|Y"}], as_="items")
    rec.load([{"item": "a", "title": "New", "genres": "Z"}], as_="items")
    rec.load([("u", "a")])
    assert contents(rec)["items"][0]["attributes"] == {"title": "New", "year": 1, "genres": ["Z"]}


def test_replace_leaves_only_the_new(rec, either_size):
    new = [("007", "a", 9, "2024-01-02T03:04:05.678901"), ("7", "unseen", 1, None)]
    rich(rec).load(new, replace=True)
    assert contents(rec) == contents(loaded(new))


def test_a_refused_load_changes_nothing(rec, tmp_path):
    (tmp_path / "other.toml").write_text('name = "other"')
    rec.load("demo")
    before = contents(rec)
    with pytest.raises(RecgraphError, match=r"holds demo.*replace=True.*another store"):
        rec.load(TOY, loader=tmp_path / "other.toml")
    with pytest.raises(RecgraphError, match="outside the scale of 1 to 5"):
        rec.add("crime-fan-1", 1, rating=6)
    with pytest.raises(RecgraphError, match="cannot be a kind"):
        rec.load(TOY, kind="Friend", replace=True)
    assert contents(rec) == before


def test_each_change_shows_in_the_next_answer(rec):
    rec.load(pairs("u1-a u2-a u2-b"))
    assert items(rec.recommend("u1")) == ["b"]
    rec.add("u2", "c")
    assert items(rec.recommend("u1")) == ["b", "c"]
    assert rec.remove("u2", "b")[0].events == 1
    assert items(rec.recommend("u1")) == ["c"]
    assert rec.remove(item="c")[0].events == 1
    assert items(rec.recommend("u1")) == []


def test_removing_a_user_or_an_item_takes_all_that_names_it(rec):
    assert rich(rec).remove(user="7")[0].events == 2
    assert rec.remove(item="b")[0].events == 1
    found = contents(rec)
    assert found["friends"] == found["links"] == []
    assert "7" not in [row["id"] for row in found["users"]]
    assert len(found["events"]) == 1 + len(NASTY)
    with pytest.raises(RecgraphError, match="no event"):
        rec.remove("007", "unseen")


def test_add_can_start_a_store(rec):
    rec.add("u", "a", rating=1)
    assert (rec.stats()[0].scale, rec.stats()[0].dislikes) == ("1 to 5", 1)


@pytest.mark.parametrize(
    ("source", "target"), list(itertools.permutations(["graphml", "duckdb", "neo4j"], 2))
)
def test_copying_a_store_loses_nothing(place, source, target):
    there = place(source)
    with rich(Recommender(there)) as original, loaded(there, place(target)) as copy:
        assert contents(copy) == contents(original)
