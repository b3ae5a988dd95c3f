"""What every store must do."""

import itertools
from concurrent.futures import ThreadPoolExecutor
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
        {"user": "NA", "item": "b", "kind": "dwell", "count": 2.5, "basket": "=1", "position": 0.5},
    ]
    events += [{"user": n, "item": n, "kind": f"k{KIND_OF[n]}", "text": n} for n in NASTY]
    rec.load(events, scale=(0, 5))
    described = [{"item": n, "title": n, "genres": [n, "Drama"], "odd `key`": n} for n in NASTY]
    described += [{"item": "unseen", "year": 1999, "price": 1.5, "new": True, "sizes": [1, 2]}]
    described += [
        {"item": "a", "actor": ["Zed", "Ann"], "brand": "Acme"},
        {"item": "b", "actor": ["Ann"]},
    ]
    rec.load(described, as_="items", nodes=["actor", "brand"])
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
    assert ("=1", 0.5) in [(event["basket"], event["position"]) for event in found["events"]]
    assert found["metadata"].scale == (0, 5)
    assert found["metadata"].nodes == ("actor", "brand")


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


def test_events_with_baskets_take_the_place_of_the_same_without(rec):
    bare = [{"user": "u", "item": "a", "kind": "buy", "count": 3, "rating": 2}]
    lines = [{"user": "u", "item": "a", "kind": "buy", "count": n, "basket": n} for n in (1, 2)]
    guest = [{"user": None, "item": "a", "kind": "buy", "count": 1, "basket": 9}]
    for rows in (bare, lines + guest, bare, lines):
        [report] = rec.load(rows)
    found = [(e["user"], e["basket"], e["count"], e["rating"]) for e in contents(rec)["events"]]
    assert found == [("(guest) 9", "9", 1, None), ("u", "1", 1, 2), ("u", "2", 2, 2)]
    assert (report.added, report.replaced, report.guests) == (0, 0, 1)


def test_a_merge_gives_one_user_all_that_the_other_had(rec, either_size):
    rows = [("old", "a", 1, 2, None), ("new", "a", 5, 3, None), ("old", "b", 4, 7, 9)]
    rows += [("new", "b", None, 2, 9), ("old", "c", None, 1, None)]
    names = ("user", "item", "rating", "count", "time")
    rec.load([dict(zip(names, row, strict=True)) for row in rows], kind="buy")
    rec.load([{"user": "old", "age": 1, "town": "X"}, {"user": "new", "age": 2}], as_="users")
    rec.load([("old", "new"), ("old", "ann"), ("old", "zed"), ("new", "zed")], as_="friends")
    assert rec.merge("old", "new")[0].events == 3
    found = contents(rec)
    events = [(e["user"], e["item"], e["rating"], e["count"]) for e in found["events"]]
    assert events == [("new", "a", 5, 5), ("new", "b", 4, 7), ("new", "c", None, 1)]
    assert {row["id"]: row["attributes"] for row in found["users"]} == {
        "ann": {},
        "new": {"age": 2, "town": "X"},
        "zed": {},
    }
    assert [tuple(row.values()) for row in found["friends"]] == [("ann", "new"), ("new", "zed")]


def test_a_history_and_the_erasures_are_current(rec):
    rec.load(pairs("u-a v-a v-b w-c"))
    store, erasures = rec._store, rec._store.erasures()
    rec.add("v", "c")
    assert sorted(store.history_of("v").events["item"].to_pylist()) == ["a", "b", "c"]
    assert store.erasures() == erasures
    rec.remove(item="a")
    assert store.erasures() != erasures
    assert [len(store.history_of(user).users) for user in ("u", "nobody")] == [1, 0]
    assert len(store.history_of("u").events) == 0


def test_threads_may_write_to_one_store_at_once(rec):
    rec.load(pairs("u-a"))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: rec.add(f"u{n % 2}", f"new-{n}"), range(12)))
    assert rec.stats()[0].events == 13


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
