"""Weights under a half-life when the present has moved on, without folding the events again.

Under the usual weighting, a like weighs what its latest event has faded to. So a graph that has
those moments in the place of its weights can be patched, and then weighed for any present.
"""

import numpy as np

from ..support.arrays import Array, Sparse, with_values
from ..support.clock import NO_TIME
from .fading import TimeSpan, fading
from .log import Events
from .weighting import LEAST_WEIGHT, Weighting

# A moment is a time above 0, since a sparse matrix takes 0 for no entry. An untimed event's is 1.
_EPOCH = 2**62


def weighs_by_moment(weighting: Weighting, kinds: tuple[str, ...]) -> bool:
    """Whether a like's weight depends on nothing but when its latest event was."""
    alike = all(weight == 1 or weight <= 0 for weight in map(weighting.weight_of, kinds))
    usual = weighting.weight_by == "binary" and not weighting.min_count
    return bool(weighting.half_life) and usual and alike


def moments(
    likes: Sparse, seen: Sparse, events: Events, kinds: tuple[str, ...], weighting: Weighting
) -> Sparse:
    """For each of the likes that some events gave, the moment of the latest one in its favour."""
    in_favor = np.array([weighting.weight_of(kind) > 0 for kind in kinds], bool)[events.kind]
    each = np.where(in_favor & (events.time != NO_TIME), events.time + _EPOCH, 1)
    if seen.nnz < len(events):
        each = np.maximum.reduceat(each, events.pair_starts())
    if likes.nnz < seen.nnz:
        return with_values(likes, with_values(seen, each).multiply(likes.astype(bool)).tocsr().data)
    return with_values(likes, each)


def weighed(moments: Sparse, weighting: Weighting, span: TimeSpan | None) -> Sparse:
    """The matrix with weights for its moments."""
    half_life = weighting.half_life
    if span is None or half_life is None:
        return with_values(moments, np.ones(moments.nnz))

    def weights_at(times: Array) -> Array:
        weights: Array = np.maximum(fading(times, half_life, span), LEAST_WEIGHT)
        return weights

    timed = moments.data > 1
    if timed.all():
        return with_values(moments, weights_at(moments.data - _EPOCH))
    weights = np.full(moments.nnz, weights_at(np.array([NO_TIME]))[0])
    weights[timed] = weights_at(moments.data[timed] - _EPOCH)
    return with_values(moments, weights)
