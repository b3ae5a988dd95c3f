"""Catching up with a change gives exactly what reading the store again does."""

from dataclasses import fields

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recgraph import Recommender
from recgraph.graph.bipartite import Graph
from recgraph.graph.log import build_log

from .edits import edits, make, starting_rows
from .graphs import DAY, WEIGHTINGS, items, loaded, pairs, seeds


def plain(log):
    """A log as values that can be compared."""
    sides = log.users, log.items
    texts = [each for nodes in sides for each in (nodes.ids, nodes.titles)]
    return {
        "texts": [list(each.all) for each in (*texts, log.texts, log.baskets)],
        "attributes": [nodes.records for nodes in sides],
        "events": {each.name: getattr(log.events, each.name) for each in fields(log.events)},
        "edges": [entries(log.friends), entries(log.links)],
        "rest": [log.kinds, log.metadata],
    }


def entries(matrix):
    return [matrix.shape, matrix.indptr, matrix.indices, matrix.data]


def check_against_a_fresh_build(rec):
    snapshot, fresh = rec._snapshot(), build_log(rec._store.read()[0])
    np.testing.assert_equal(plain(snapshot.log), plain(fresh))
    for options in [
        *WEIGHTINGS,
        {"half_life": "9d"},
        {"half_life": "1h", "kind_weight": {"view": 0}},
    ]:
        weighting = snapshot.weighting(options)
        found, expected = snapshot.graph(weighting), Graph.of(fresh, weighting)
        for name in ("likes", "liked_by", "seen", "ratings", "baskets"):
            np.testing.assert_equal(*(entries(getattr(g, name)) for g in (found, expected)))
        for name in ("user_degree", "item_degree", "span"):
            np.testing.assert_equal(getattr(found, name), getattr(expected, name))
        together = [np.equal.outer(g.item_component, g.item_component) for g in (found, expected)]
        np.testing.assert_equal(*together)


@pytest.mark.parametrize("writer", ["the same", "another"])
@settings(max_examples=8)
@given(seed=seeds, steps=st.lists(st.lists(edits, min_size=1, max_size=3), min_size=2, max_size=4))
def test_a_patched_log_and_its_graphs_equal_fresh_ones(writer, seed, steps):
    rec = loaded(starting_rows(seed), scale=(1, 5))
    other = Recommender()
    other._store = other._state.store = rec._store
    other._state.close()
    check_against_a_fresh_build(rec)
    for step in steps:
        for edit in step:
            make(rec if writer == "the same" else other, edit)
        with pytest.MonkeyPatch.context() as patch:
            if not {verb for verb, _ in step} & {"remove", "merge"}:
                patch.setattr(rec._store, "by_column", None)
            check_against_a_fresh_build(rec)


def test_an_untimed_log_fades_once_it_gets_times():
    rec = loaded([row | {"time": None} for row in starting_rows(0)[-9:]], scale=(1, 5))
    for day in (0, 3, -5, 4):
        check_against_a_fresh_build(rec)
        rec.add("u0", f"i{day}", time=day * DAY)
    check_against_a_fresh_build(rec)


def test_more_kinds_than_fit_a_byte_keep_their_names():
    rec = loaded([{"user": "u", "item": "a", "kind": f"k{number}"} for number in range(255)])
    rec.stats()
    for kind in ("a", "b", "z"):
        rec.add("v", "b", kind=kind)
        fresh = build_log(rec._store.read()[0])
        np.testing.assert_equal(plain(rec._snapshot().log), plain(fresh))


def test_edits_in_a_row_never_read_the_events(tmp_path, monkeypatch):
    rec = loaded(pairs("u-a:5 v-a:4 v-b:4 w-c:5"), tmp_path / "store.duckdb")
    read = rec._store.read
    with monkeypatch.context() as patch:
        patch.setattr(rec._store, "read", lambda events: read(events))
        patch.setattr(rec._store, "by_column", None)
        assert rec.add("v", "c", 5).notices == []
        assert rec.add("v", "d", 5).notices == ["'d' is a new item."]
        assert rec.add("v", "d", 4).notices == []
        rec.remove("v", "b")
    assert items(rec.recommend("u", fallback=False, method="path-count")) == ["c", "d"]


@pytest.mark.parametrize("kind", ["memory", "duckdb", "graphml"])
def test_an_own_add_is_taken_in_without_asking_the_store(place, kind, monkeypatch):
    with loaded(pairs("u-a v-a v-b w-c w-d"), place(kind)) as rec:
        rec.recommend("u")
        for name in ("read", "by_column", "changes_since"):
            monkeypatch.setattr(rec._store, name, None)
        rec.add("v", "c")
        rec.add("new", "b", kind="view", basket="1")
        rec.add("new", "e")
        assert set(items(rec.recommend("u", method="personal-rank", fallback=False))) == set("bcde")


def test_a_write_that_comes_between_is_not_missed(tmp_path, monkeypatch):
    rec = loaded(pairs("u-a v-a v-b w-c w-d"), tmp_path / "store.duckdb")
    rec.recommend("u")
    apply = rec._store.apply

    def overtaken(change):
        Recommender(tmp_path / "store.duckdb").add("u", "b")
        return apply(change)

    monkeypatch.setattr(rec._store, "apply", overtaken)
    monkeypatch.setattr(rec._store, "by_column", None)
    rec.add("u", "c")
    assert items(rec.recommend("u")) == ["d"]


def test_a_new_process_patches_the_cached_graph_and_leaves_only_the_new_one(tmp_path, monkeypatch):
    monkeypatch.setenv("RECGRAPH_CACHE", str(tmp_path / "cache"))
    store = tmp_path / "store.duckdb"
    loaded(pairs("u-a v-a"), store).recommend("u")
    for item in "bcd":
        Recommender(store).add("v", item)
        for forbidden in (["by_column"], ["by_column", "changes_since"]):
            rec = Recommender(store)
            for name in forbidden:
                setattr(rec._store, name, None)
            assert items(rec.recommend("u", fallback=False))[-1] == item
        assert len(list(tmp_path.glob("cache/stores/*/*"))) == 1
