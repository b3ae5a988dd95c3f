"""How `learned` finds its weights: it hides some likes, and learns to put them first."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from ...graph.bipartite import Graph
from ...graph.splicing import in_ranges
from ...graph.timeline import by_moment, first_places, in_favor, places_in
from ...kernels.lookup import values_at
from ...ranking.query import Queries
from ...support.arrays import Array, inverse
from ...support.parallel import blocks, in_threads
from .signals import Signals

Weights: TypeAlias = tuple[tuple[str, float], ...]
_SHARE_HIDDEN = 0.2
_ENOUGH_QUERIES = 4000
_MOST_MOMENTS_HIDDEN = 5
_REGULARIZATION = 5.0


class Lessons(NamedTuple):
    """Query q has the `events` from `starts[q]` up to `cuts[q]`, and wants those up to `stops[q]`.

    `events` holds numbers of the log's events.
    """

    events: Array
    starts: Array
    cuts: Array
    stops: Array


def trained(
    graph: Graph, signals_of: Callable[[Graph], Signals], in_order: bool, sample: int
) -> Weights:
    """The weight of each feature. With nothing to learn from, they rank as the first signal."""
    lessons = _lessons(graph, in_order, sample)
    names, features, wanted = examples(graph, signals_of, lessons)
    prior = np.array([name == names[1] for name in names], float)
    weights = softmax_regression(features, wanted, prior) if len(wanted) else prior
    return tuple(zip(names, weights.tolist(), strict=True))


def _lessons(graph: Graph, in_order: bool, sample: int) -> Lessons:
    """Each sampled user's last moment, or last few where users are few, or else a random fifth."""
    chance, log = np.random.default_rng(0), graph.log
    users = np.flatnonzero(np.diff(graph.likes.indptr) > 1)
    # A random fifth is many likes, so that fewer users teach as much.
    users = np.sort(chance.permutation(users)[: sample if in_order else -(-sample // 5)])
    numbers = in_ranges(*log.events.ranges(users))
    events = log.events[numbers]
    like = places_in(graph.likes, events.user, events.item)
    kept = np.flatnonzero((like >= 0) & in_favor(events, graph.weighting, log.kinds))
    if not in_order:
        is_hidden = chance.random(graph.likes.nnz)[like] < _SHARE_HIDDEN
        events = replace(events, time=is_hidden, position=np.zeros(len(events)))
    kept, moment = by_moment(events, kept)
    bounds, starts = np.append(first_places(moment), len(kept)), first_places(events.user[kept])
    first = moment[starts]
    last = np.append(first, len(bounds) - 1)[1:] - 1
    most = np.clip(_ENOUGH_QUERIES // max(1, len(users)), 1, _MOST_MOMENTS_HIDDEN)
    counts = np.minimum(most, np.ceil((last - first) * _SHARE_HIDDEN)).astype(int)
    hidden = in_ranges(last + 1 - counts, last + 1)
    return Lessons(numbers[kept], starts.repeat(counts), bounds[hidden], bounds[hidden + 1])


def examples(
    graph: Graph, signals_of: Callable[[Graph], Signals], lessons: Lessons
) -> tuple[list[str], Array, Array]:
    """The features' names; queries by candidates by features; and which candidates are wanted.

    The signals are fitted without the wanted events. A place with no candidate is wanted -1 times.
    """
    events, is_known = graph.log.events, np.ones(len(graph.log.events), bool)
    is_known[lessons.events[in_ranges(lessons.cuts, lessons.stops)]] = False
    known = Graph.of(graph.log.keeping(is_known), graph.weighting)
    signals = signals_of(known)

    def queries_of(starts: Array, stops: Array) -> Queries:
        rows = np.arange(len(starts), dtype=np.int32).repeat(stops - starts)
        own = replace(events[lessons.events[in_ranges(starts, stops)]], user=rows)
        return Queries.of_events(known, own, events.user[lessons.events[starts]])

    def of_block(block: slice) -> tuple[list[str], Array, Array]:
        starts, cuts, stops = lessons.starts[block], lessons.cuts[block], lessons.stops[block]
        items, features, _ = signals.candidates(queries_of(starts, cuts))
        wanted = values_at(queries_of(cuts, stops).history, np.arange(len(items)), items) > 0
        wanted = np.where(items < 0, -1, wanted).astype(np.int8)
        teaches = (wanted > 0).any(axis=1)
        table = np.stack([each[teaches] for each in features.values()], axis=2, dtype=np.float32)
        return list(features), table, wanted[teaches]

    if not len(lessons.starts):
        names = list(signals.candidates(Queries.of_items(known, np.array([-1]))).features)
        return names, np.zeros(0), np.zeros(0)
    parts = blocks(len(lessons.starts), signals.block_size)
    each_names, tables, wanted = zip(*in_threads(of_block, parts), strict=True)
    return each_names[0], np.concatenate(tables), np.concatenate(wanted)


def softmax_regression(features: Array, wanted: Array, prior: Array) -> Array:
    """The weights under which the wanted candidates are likeliest, drawn towards `prior`.

    `features` is used up.
    """
    from scipy.optimize import minimize

    present, targets = wanted >= 0, (wanted > 0).astype(np.float32)
    # A query with many wanted candidates teaches more, but not as many times more.
    targets /= np.sqrt(targets.sum(axis=1, keepdims=True))
    totals = targets.sum(axis=1, keepdims=True)
    features -= features.mean(axis=1, keepdims=True, where=present[:, :, None])
    features *= present[:, :, None]
    table = features.reshape(-1, len(prior))
    covariance = (table.T @ table).astype(float) / present.sum()
    spread = np.sqrt(covariance.diagonal())
    per_spread = inverse(spread * (spread > 1e-5))
    # The features are much alike. In a basis where they are not, L-BFGS needs few steps.
    curvature = totals.sum() * covariance * np.outer(per_spread, per_spread)
    values, vectors = np.linalg.eigh(curvature + _REGULARIZATION * np.eye(len(prior)))
    basis = vectors * inverse(values, 0.5)

    def loss(point: Array) -> tuple[float, Array]:
        change = basis @ point
        weights = (prior + change * per_spread).astype(np.float32)
        chances = softmax((table @ weights).reshape(wanted.shape), present)
        surprise = -(targets * np.log(chances + 1e-30)).sum(dtype=float)
        slope = (table.T @ (chances * totals - targets).ravel()) * per_spread
        penalty = _REGULARIZATION * change @ change / 2
        return surprise + penalty, basis.T @ (slope + _REGULARIZATION * change)

    found = minimize(loss, np.zeros(len(prior)), jac=True, method="L-BFGS-B", tol=1e-6)
    weights: Array = prior + (basis @ found.x) * per_spread
    return weights


def softmax(logits: Array, present: Array) -> Array:
    """Each row's chances, which are above 0 wherever a candidate is present."""
    largest = logits.max(axis=1, keepdims=True, where=present, initial=-np.inf)
    powers = np.exp((logits - largest).clip(-60, 0)) * present
    chances: Array = powers / powers.sum(axis=1, keepdims=True).clip(min=1)
    return chances
