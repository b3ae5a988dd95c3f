import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from recgraph import Recommender

from .graphs import DAY, WEIGHTINGS, edges_of, items, loaded, mixed_events, pairs, same_list, seeds

event = st.fixed_dictionaries(
    {
        "user": st.sampled_from(["u0", "u1", "u9", "far"]),
        "item": st.sampled_from(["i0", "i1", "i7", "x"]),
        "rating": st.sampled_from([None, 1, 5]),
        "kind": st.sampled_from(["rated", "view", "returned"]),
        "time": st.sampled_from([None, 100 * DAY, 175 * DAY]),
    }
)


@given(seed=seeds, added=st.lists(event, min_size=1, max_size=4))
def test_an_added_event_gives_what_a_rebuild_does(tmp_path, seed, added):
    kinds = ("view", "returned", "dwell", "purchase")
    events = mixed_events(seed) + [
        {"user": "far", "item": "x", "kind": kind} for kind in kinds if kind != "returned"
    ]
    events += [
        {"user": u, "item": i, "kind": k}
        for u, i, k in zip(("u0", "u1", "u9"), ("i0", "i1", "i7"), kinds[:3], strict=True)
    ]
    rec = loaded(events, tmp_path / "store.duckdb", replace=True, scale=(1, 5))
    for each in added:
        for options in WEIGHTINGS[:4]:
            rec.recommend("u1", **options)
        rec.add(**each)
    fresh = Recommender(tmp_path / "store.duckdb")
    for column, values in vars(fresh._snapshot().log.events).items():
        np.testing.assert_array_equal(getattr(rec._snapshot().log.events, column), values)
    for options in WEIGHTINGS:
        assert edges_of(rec, **options) == edges_of(fresh, **options)
        assert rec.stats(**options) == fresh.stats(**options)
        for user in ("u1", "far"):
            asked = {"user": user, "include_seen": True, "n": 20, **options}
            same_list(rec.recommend(**asked), fresh.recommend(**asked))


def test_edits_in_a_row_never_read_the_events(tmp_path, monkeypatch):
    rec = loaded(pairs("u-a:5 v-a:4 v-b:4 w-c:5"), tmp_path / "store.duckdb")
    read = rec._store.read
    with monkeypatch.context() as patch:
        patch.setattr(rec._store, "read", lambda events: read(events))
        patch.setattr(rec._store, "by_column", None)
        assert rec.add("v", "c", 5).notices == []
        assert rec.add("v", "d", 5).notices == ["'d' is a new item."]
        rec.remove("v", "b")
    assert items(rec.recommend("u", fallback=False, method="path-count")) == ["c", "d"]


def test_the_store_is_read_again_only_if_someone_else_wrote(tmp_path, monkeypatch):
    rec = loaded(pairs("u-a v-a v-b w-c w-d"), tmp_path / "store.duckdb")
    rec.recommend("u")
    with monkeypatch.context() as patch:
        patch.setattr(rec._store, "read", None)
        patch.setattr(rec._store, "by_column", None)
        rec.add("v", "c")
        assert items(rec.recommend("u", fallback=False)) == ["b", "c", "d"]
    write = rec._store.write

    def overtaken(dataset):
        Recommender(tmp_path / "store.duckdb").add("u", "b")
        return write(dataset)

    monkeypatch.setattr(rec._store, "write", overtaken)
    rec.add("u", "c")
    assert items(rec.recommend("u")) == ["d"]
