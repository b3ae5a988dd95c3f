"""`max_age`: the graph and the models may be old, and the asker's own events may not."""

import time

import pytest

from recgraph import Recommender
from recgraph.errors import UnknownIdError

from .graphs import items, loaded, pairs

ROWS = pairs("u-a v-a v-b v-c w-d w-e x-f")
NOW = {"method": "item-cf", "fallback": False}
OLD = NOW | {"max_age": "1h"}


@pytest.fixture(params=["one process", "two processes", "a process a call"])
def ways(request, tmp_path):
    """Functions that give the Recommender that asks, and the one that writes."""
    store = tmp_path / "store.duckdb"
    first, second = loaded(ROWS, store), Recommender(store)
    return {
        "one process": (lambda: first, lambda: first),
        "two processes": (lambda: first, lambda: second),
        "a process a call": (lambda: Recommender(store), lambda: Recommender(store)),
    }[request.param]


@pytest.fixture
def later(monkeypatch):
    """Moves the clock on by some seconds."""

    def move(seconds):
        now = time.time
        monkeypatch.setattr(time, "time", lambda: now() + seconds)

    return move


def test_the_askers_own_events_are_current_and_the_model_is_not(rec):
    rec.load(ROWS)
    assert items(rec.recommend("u", **OLD)) == ["b", "c"]
    rec.add("v", "f")
    rec.add("u", "b", kind="dislike")
    rec.add("u", "d", kind="a new kind")
    rec.add("u", "a new item")
    assert set(items(rec.recommend("u", **OLD))) == {"c", "e"}
    rec.add("newcomer", "e")
    assert items(rec.recommend("newcomer", **OLD)) == ["d"]
    with pytest.raises(UnknownIdError):
        rec.recommend("nobody", **OLD)
    assert set(items(rec.recommend("u", **OLD))) == {"c", "e"}
    assert set(items(rec.recommend("u", **NOW))) == {"c", "e", "f"}


def test_an_outside_write_to_neo4j_is_seen_without_a_whole_read(neo4j_uri):
    with loaded(ROWS, neo4j_uri) as rec, Recommender(neo4j_uri) as other:
        rec.recommend("u", **OLD)
        other.add("u", "d")
        other.config(exclude="b")
        rec._store.read = None
        assert set(items(rec.recommend("u", **OLD))) == {"c", "e"}
        with pytest.raises(UnknownIdError):
            rec.recommend("nobody", **OLD)


def test_age_counts_from_when_the_graph_was_last_known_to_be_current(ways, later):
    asker, writer = ways
    asker().recommend("u", **OLD)
    later(5000)
    asker().recommend("u", **OLD)
    writer().add("v", "f")
    later(3000)
    assert "f" not in items(asker().recommend("u", **OLD))
    later(1000)
    assert "f" in items(asker().recommend("u", **OLD))


def test_what_is_hidden_or_erased_goes_at_once(ways):
    asker, writer = ways
    asker().recommend("u", **OLD)
    writer().config(exclude="b")
    assert items(asker().recommend("u", **OLD)) == ["c"]
    writer().remove(user="v")
    assert items(asker().recommend("u", **OLD)) == []


def test_a_model_is_kept_until_a_call_without_max_age_refits_it(ways):
    asker, writer = ways
    asker().recommend("u", **OLD)
    writer().add("v", "a new item")
    writer().recommend("u", method="popular")
    assert items(asker().recommend("u", **OLD)) == ["b", "c"]
    writer().recommend("u", **NOW)
    writer().add("v", "f")
    assert items(asker().recommend("u", **OLD)) == ["a new item", "b", "c"]


def test_a_method_that_has_no_model_yet_is_fitted_on_the_present_graph(ways):
    asker, writer = ways
    asker().recommend("u", method="popular", max_age="1h")
    writer().add("v", "a new item")
    assert "a new item" in items(asker().recommend("u", **OLD))


def test_an_item_that_is_newer_than_the_graph_is_not_unknown(ways):
    asker, writer = ways
    asker().recommend("u", **OLD)
    writer().add("v", "a new item")
    assert items(asker().similar("a new item", **OLD)) == []
    assert items(asker().recommend("u", **OLD)) == ["b", "c"]


def test_lists_for_everyone_have_current_histories_and_the_old_model(ways):
    asker, writer = ways
    asker().recommend("u", **OLD)
    writer().load(pairs("newcomer-d u-b v-f"))
    rows = asker().recommend_all(**OLD)
    assert {(row.user, row.item) for row in rows} == {
        ("u", "c"),
        ("newcomer", "e"),
    }


def test_reasons_come_from_a_model_that_can_give_them(ways):
    asker, writer = ways
    asker().recommend("u", **OLD)
    writer().add("newcomer", "f")
    asker().stats()
    assert all("a" in row.reason for row in asker().recommend("u", explain=True, **OLD))


def test_the_askers_fresh_baskets_stay_apart_and_whole():
    rec = Recommender()
    rec.load([{"user": "u", "item": item, "basket": "old", "time": 1} for item in "abcd"])
    rec.recommend("u", method="popular", reuse_model=True)
    for moment, (item, basket) in enumerate(zip("abcd", ("x", "y", "x", "old"), strict=True), 2):
        rec.add("u", item, time=moment, basket=basket)
        snapshot = rec._state.snapshot(max_age=3600)
    baskets = snapshot.history(snapshot.weighting({}), "u").in_order().basket.tolist()
    assert not snapshot.is_current
    assert [baskets.index(each) for each in baskets] == [0, 0, 0, 0, 4, 5, 4, 0]
