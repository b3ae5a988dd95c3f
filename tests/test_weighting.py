import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from recgraph import RecgraphError, UsageError
from recgraph.graph.bipartite import components
from recgraph.graph.log import Events, event_order
from recgraph.support.clock import NO_TIME

from . import weighting_oracle
from .graphs import DAY, WEIGHTINGS, edges_of, items, loaded, mixed_events, pairs, seeds


@given(seed=seeds)
def test_the_rule_matches_its_oracle(seed):
    events = mixed_events(seed)
    rec, kinds = loaded(events, scale=(1, 5)), {event["kind"] for event in events}
    for options in WEIGHTINGS:
        if not kinds >= options.get("kind_weight", {}).keys():
            continue
        folded = weighting_oracle.fold(events, **options)
        expected = {pair: w for pair, w in folded.items() if not isinstance(w, str)}
        assert edges_of(rec, **options) == pytest.approx(expected, rel=1e-12, abs=0)
        [stats] = rec.stats(**options)
        assert stats.pairs == len(folded)
        assert stats.disliked_pairs == list(folded.values()).count("dislike")


def test_a_dislike_is_not_recommended_and_attracts_nothing(route):
    rec, engine = route
    rec.load(pairs("u1-a:1 u1-b:5 u2-a:5 u2-c:5 u3-b:5 u3-d:5"))
    assert items(rec.recommend("u1", fallback=False, **engine)) == ["d"]
    assert "a" not in items(rec.recommend("u1", include_seen=True, **engine))


def test_the_latest_rating_counts_and_of_two_at_once_the_lower():
    rows = [("u", "a", 2, 10), ("u", "a", 5, 20), ("u", "b", 5, None), ("u", "b", 1, 10)]
    rec = loaded(rows)
    rec.add("u", "c", rating=5, kind="review", time=10)
    rec.add("u", "c", rating=3, time=10)
    assert edges_of(rec, weight_by="rating") == {("u", "a"): 5, ("u", "c"): 3}


def test_a_half_life_counts_from_the_newest_event_or_as_of():
    rec = loaded([("u", "old", None, 100 * DAY), ("u", "new", None, 130 * DAY)])
    assert edges_of(rec, half_life="30d") == {("u", "old"): 0.5, ("u", "new"): 1}
    assert edges_of(rec, half_life="30d", as_of=160 * DAY) == {
        ("u", "old"): 0.25,
        ("u", "new"): 0.5,
    }
    assert edges_of(rec, as_of=110 * DAY) == {("u", "old"): 1}


def test_one_event_today_leaves_the_old_pairs_as_edges(ml100k):
    rec = loaded(ml100k._store.path)
    rec.add(196, 50, rating=5)
    assert rec.stats(half_life="1d")[0].edges == 82_521
    for spec in ("personal-rank", "user-cf", "item-cf", "short-path"):
        for user in (196, 1):
            rows = rec.recommend(user, method=spec, half_life="1d", fallback=False)
            assert len(rows) == 10
            assert all(0 < row.score < math.inf for row in rows)


@pytest.mark.parametrize("kind", ["return", "Returned", "dislikes", "downvoted"])
def test_a_purchase_and_then_a_negative_kind_is_a_dislike(kind):
    rec = loaded([{"user": "u", "item": "a", "kind": k} for k in ("purchase", kind)])
    assert (edges_of(rec), rec.stats()[0].disliked_pairs) == ({}, 1)


@pytest.mark.parametrize(
    ("ratings", "likes"),
    [((0, 0.5, 1), 2), ((1, 2, 3), 1), ((4, 5, 10), 2), ((1, 20, 90), 3), ((-1, 0, 1), 1)],
)
def test_the_scale_sets_the_like_threshold(ratings, likes):
    assert len(edges_of(loaded([("u", n, rating) for n, rating in enumerate(ratings)]))) == likes


def test_bad_options_are_named():
    rec = loaded([{"user": "u", "item": "a", "kind": "view"}])
    with pytest.raises(RecgraphError, match="Did you mean 'view'"):
        rec.recommend("u", kind_weight={"veiw": 2})
    for options in (
        {"half_life": "30"},
        {"as_of": "soon"},
        {"min_rating": math.nan},
        {"minrating": 1},
    ):
        with pytest.raises(UsageError):
            rec.recommend("u", **options)


@given(seed=seeds)
def test_events_are_sorted_by_every_key_in_turn(seed):
    chance = np.random.default_rng(seed)
    user, item, kind, text, count = chance.integers(3, size=(5, 200))
    rating, time = chance.choice([1, 4.5, np.nan], 200), chance.choice([NO_TIME, -5, 7], 200)
    events = Events(
        user, item, kind, rating, count, time, text - 1, np.full(200, -1), np.full(200, np.nan)
    )
    found = events[event_order(events, 3)]
    falling = np.nan_to_num(-found.rating, nan=np.inf)
    keys = list(
        zip(found.user, found.item, found.time, falling, found.kind, found.text, strict=True)
    )
    assert keys == sorted(keys) and sorted(found.count) == sorted(count)


@given(seed=seeds)
def test_folding_in_blocks_gives_the_same_edges(monkeypatch, seed):
    whole, in_blocks = (loaded(mixed_events(seed), scale=(1, 5)) for _ in range(2))
    for options in ({}, {"weight_by": "count"}, {"half_life": "20d"}):
        expected = edges_of(whole, **options)
        with monkeypatch.context() as patch:
            patch.setattr("recgraph.graph.log._EVENTS_A_BLOCK", 7)
            assert edges_of(in_blocks, **options) == expected


@given(seed=seeds, shape=st.tuples(st.integers(0, 30), st.integers(0, 30)))
def test_components_are_those_of_networkx(seed, shape):
    edges = csr_array(np.random.default_rng(seed).random(shape) < 0.06)
    graph = nx.empty_graph(sum(shape))
    graph.add_edges_from((row, shape[0] + column) for row, column in np.argwhere(edges.toarray()))
    labels = components(edges)
    found = {frozenset(np.flatnonzero(labels == n)) for n in range(labels.max(initial=-1) + 1)}
    assert found == set(map(frozenset, nx.connected_components(graph)))
