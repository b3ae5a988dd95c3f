import random
from dataclasses import make_dataclass

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given

from recgraph import Recommender
from recgraph.data.schema import Dataset, table
from recgraph.graph.bipartite import Graph
from recgraph.graph.fading import TimeSpan
from recgraph.graph.log import build_log
from recgraph.graph.weighting import Weighting
from recgraph.support.clock import NO_TIME
from recgraph.support.packing import pack, unpack

from .graphs import loaded, mixed_events, pairs, seeds


def rows_of(rec):
    """The log's events as the store has them, in the log's order."""
    log = rec._snapshot().log
    events = log.events
    return list(
        zip(
            log.users.ids.take(events.user),
            log.items.ids.take(events.item),
            [None if time == NO_TIME else time for time in events.time.tolist()],
            [None if np.isnan(rating) else rating for rating in events.rating.tolist()],
            [log.kinds[kind] for kind in events.kind],
            events.count.tolist(),
            strict=True,
        )
    )


def stored(rec):
    """The store's rows, sorted one by one."""
    table = rec._store.read()[0].events
    columns = [table["user"], table["item"], table["time"].cast("int64")]
    columns += [table[name] for name in ("rating", "kind", "count")]
    rows = zip(*(column.to_pylist() for column in columns), strict=True)
    return sorted(rows, key=lambda r: (*r[:2], r[2] or NO_TIME, -(r[3] or -9), r[4]))


@given(seed=seeds)
def test_sorting_in_blocks_keeps_each_event_whole(monkeypatch, seed):
    events = mixed_events(seed)
    random.Random(seed).shuffle(events)
    rec = loaded(events, scale=(1, 5))
    monkeypatch.setattr("recgraph.graph.log._EVENTS_A_BLOCK", 7)
    assert rows_of(rec) == stored(rec)


def test_a_large_edited_file_is_read_a_column_at_a_time_without_mixing_rows(tmp_path):
    chance, count = np.random.default_rng(0), 300_000  # DuckDB reads this on several threads
    user, item = np.divmod(chance.choice(10**7, count, replace=False), 1000)
    columns = {"user": user, "item": item, "rating": chance.integers(1, 6, count)}
    rec = loaded(pa.table(columns), tmp_path / "store.duckdb")
    rec.remove(item=7)
    rec.load(pa.table(columns | {"rating": 6 - columns["rating"]})[:5000])
    rec.add(3, 4, 5)
    assert rows_of(rec) == stored(rec)


def test_columns_of_one_value_take_no_room_and_come_back_from_the_cache(tmp_path):
    loaded(pairs("v-b u-a v-a"), tmp_path / "store.duckdb").recommend("u")
    rec = Recommender(tmp_path / "store.duckdb")
    rec._store.by_column = None
    events = rec._snapshot().log.events
    assert [name for name, values in vars(events).items() if values.strides != (0,)] == [
        "user",
        "item",
    ]
    assert rows_of(rec) == stored(rec)


def log_of(rows):
    users, items = (sorted({row[side] for row in rows}) for side in (0, 1))
    nodes = table("users", [(id,) for id in users]), table("items", [(id,) for id in items])
    return build_log(Dataset(table("events", rows), *nodes))


def test_a_pairs_events_go_by_time_and_then_position_and_then_falling_rating():
    ordered = [(1, None, 3), (1, -2, 1), (1, 7, 5), (1, 7, 2), (2, 0, 4)]
    rows = [("u", "a", f"k{r}", r, 1, time, None, None, position) for time, position, r in ordered]
    assert log_of(rows[::-1]).events.rating.tolist() == [3, 1, 5, 2, 4]


def test_a_basket_belongs_to_its_user_and_holds_liked_items_once():
    rows = [
        (user, item, kind, None, count, None, None, basket)
        for user, item, kind, count, basket in [
            ("v", "a", "buy", 1, "1"),
            ("u", "a", "buy", 3, "1"),
            ("u", "a", "view", 1, "1"),
            ("u", "b", "buy", 1, "1"),
            ("u", "c", "dislike", 1, "1"),
            ("u", "a", "buy", -1, "2"),
            ("v", "b", "buy", 1, None),
        ]
    ]
    log = log_of(rows)
    graph = Graph.of(log, Weighting.resolve({}, log.metadata, log.kinds))
    assert graph.baskets.toarray().tolist() == [[1, 1, 0], [1, 0, 0]]
    assert graph.transposed().baskets.shape == (0, 2)


def test_what_is_packed_comes_back_the_same_or_is_refused(tmp_path):
    value = {"span": TimeSpan(1, np.int64(2)), (3, "key"): [np.arange(3), None]}
    pack(value, tmp_path, {})
    back = unpack(tmp_path, {})
    np.testing.assert_equal(back, value)
    assert back["span"].present == 2
    for foreign in (object(), {1}, np.array(["a"], object), make_dataclass("Theirs", [])()):
        with pytest.raises(TypeError):
            pack((foreign,), tmp_path, {})
