"""The order that queries carry."""

from dataclasses import replace

import numpy as np
import pytest

from recgraph import Recommender
from recgraph.graph.history import NOBODY, History
from recgraph.ranking.query import Queries, UserProfile


def graph_of(rows, **weighting):
    rec = Recommender()
    for user, item, values in rows:
        rec.add(user, item, **values)
    snapshot = rec._state.snapshot()
    return snapshot.graph(snapshot.weighting(weighting))


def moments(graph, queries):
    """For each query, its moments as texts of item ids."""
    timeline, found = queries.timeline, [{} for _ in queries.users]
    assert (queries.history.indices[timeline.like] == timeline.item).all()
    for row, moment, item in zip(timeline.row, timeline.moment, timeline.item, strict=True):
        found[row].setdefault(moment, []).append(graph.items.ids[item])
    return [["".join(sorted(items)) for items in own.values()] for own in found]


@pytest.fixture(scope="module")
def graph():
    rows = [
        ("ann", "e", {"time": 10, "position": 99}),
        ("ann", "d", {"time": 100, "position": 2}),
        ("ann", "a", {"time": 100, "position": 10}),
        ("ann", "c", {"time": 100}),
        ("ann", "b", {"time": 100}),
        ("ann", "d", {"time": 200, "position": 1}),
        ("ann", "f", {"time": 300, "kind": "dislike"}),
        ("ann", "a", {"time": 400, "kind": "view"}),
        ("bob", "b", {"time": 50}),
        ("bob", "a", {"time": 60}),
    ]
    return graph_of(rows, kind_weight={"view": 0})


def test_likes_are_ordered_by_time_and_then_position_and_ties_stay_ties(graph):
    queries = Queries.of_users(graph, np.array([1, 0]))
    assert moments(graph, queries) == [["b", "a"], ["e", "bc", "d", "a", "d"]]


def test_a_cart_keeps_its_order_after_the_history(graph):
    cart = {4: 1.0, 1: 2.0, 2: 1.0}
    both = Queries.of_one(graph, History.of(graph, 1), cart, False, UserProfile())
    assert moments(graph, both) == [["b", "a", "e", "b", "c"]]
    alone = Queries.of_one(graph, None, cart, False, UserProfile())
    assert moments(graph, alone) == [["e", "b", "c"]]


def test_queries_from_events_have_their_own_likes_and_order(graph):
    events = graph.log.events[::-1]
    events = events[events.time <= 100e6]
    queries = Queries.of_events(graph, replace(events, user=1 - events.user), np.array([NOBODY, 0]))
    assert moments(graph, queries) == [["b", "a"], ["e", "bc", "d", "a"]]
    assert queries.hidden.indices.tolist() == [0, 1, 0, 1, 2, 3, 4]


def test_renumbered_queries_keep_their_order(graph):
    queries = Queries.of_users(graph, np.array([0])).renumbered(np.array([5, 4, 3, -1, 1, 0]), 6)
    assert moments(graph, queries) == [["b", "de", "f"]]


def test_traits_tell_times_order_baskets_and_repeats(graph):
    assert graph.traits == (True, False, 7 / 8, 1 / 10)
    orders = graph_of([("ann", item, {"basket": n, "time": 5}) for n, item in enumerate("aab")])
    assert orders.traits == (False, True, 0, 1 / 3)
    assert graph.traits.has_order
    assert not orders.traits.has_order
