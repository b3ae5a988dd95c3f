"""The one rule that folds events into edges. docs/weighting.md gives it in words."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..data.kinds import default_kind_weight, is_glance
from ..data.metadata import Metadata, like_threshold
from ..errors import RecgraphError, UsageError, option, unknown
from ..support.arrays import Array
from ..support.clock import NO_TIME, parse_duration, parse_instant
from ..support.locks import own_property
from ..support.parallel import in_threads
from .fading import TimeSpan, fading, late_at_most, present_of
from .log import Events

# No edge weighs less. Old pairs stay edges under any half-life, and a product of ten such
# weights still fits a float64.
LEAST_WEIGHT = 2.0**-100


class Pairs(NamedTuple):
    """Every seen pair, sorted. `weight` is 0 where it is no edge; `rating` is its latest."""

    user: Array
    item: Array
    weight: Array
    disliked: Array
    rating: Array


@dataclass(frozen=True)
class Weighting:
    """The rule's settings, resolved for one store. `half_life` is in seconds.

    `kind_weight` holds only the weights that were saved or given, so that a new kind of event
    leaves a weighting what it was.
    """

    min_rating: float = -math.inf
    kind_weight: dict[str, float] = field(default_factory=dict)
    min_count: dict[str, float] = field(default_factory=dict)
    weight_by: str = "binary"
    half_life: float | None = None
    as_of: int | None = None

    @classmethod
    def resolve(
        cls, options: Mapping[str, object], metadata: Metadata, kinds: tuple[str, ...] | None
    ) -> "Weighting":
        """The caller's options, over those saved in the store, over the defaults.

        A kind that the caller names must be one of `kinds`, unless that is None.
        """
        saved = metadata.defaults.get("weighting", {})
        given = saved | {name: value for name, value in options.items() if value is not None}

        def by_kind(name: str) -> dict[str, float]:
            values = saved.get(name, {}) | _numbers_by_kind(name, options.get(name) or {}, kinds)
            return dict(sorted(values.items()))

        half_life = given.get("half_life", "none")
        return cls(
            _finite(given["min_rating"], "min_rating")
            if "min_rating" in given
            else like_threshold(metadata.scale),
            by_kind("kind_weight"),
            by_kind("min_count"),
            given.get("weight_by", "binary"),
            None if half_life == "none" else parse_duration(half_life),
            parse_instant(given["as_of"]) if "as_of" in given else None,
        )

    @own_property
    def key(self) -> str:
        """Text that is equal for equal weightings."""
        return repr(self)

    def weight_of(self, kind: str) -> float:
        """What one event of a kind weighs."""
        return self.kind_weight.get(kind, default_kind_weight(kind))

    def present(self, events: Events) -> TimeSpan | None:
        """The span over which these events fade, or None where they do not."""
        if not self.half_life:
            return None
        times = events.time[events.time != NO_TIME]
        if not len(times):
            return None
        first = len(times) - late_at_most(len(times)) - 1
        times.partition(first)
        oldest, newest = int(times.min()), np.sort(times[first:])
        return TimeSpan(oldest, present_of(newest, oldest, len(times), self.half_life, self.as_of))

    def fold(self, events: Events, kinds: tuple[str, ...], span: TimeSpan | None = None) -> Pairs:
        """Apply the rule to sorted events, none of which is later than `as_of`.

        Where these are only some of a graph's events, `span` is the `present` of them all.
        It takes some users at a time, since fresh memory for every step costs more than the steps.
        """
        span, parts = span or self.present(events), events.blocks()
        if len(parts) < 2:
            return self._fold(events, kinds, span)
        types, size = (events.user.dtype, events.item.dtype, float, bool, float), 0
        columns = [np.empty(len(events), each) for each in types]
        for pairs in in_threads(lambda part: self._fold(part, kinds, span), parts):
            for column, values in zip(columns, pairs, strict=True):
                column[size : size + len(values)] = values
            size += len(pairs.user)
        return Pairs(*(column[:size] for column in columns))

    def _fold(self, events: Events, kinds: tuple[str, ...], span: TimeSpan | None) -> Pairs:
        starts = events.pair_starts()
        alone = len(starts) == len(events)

        def per_pair(combine: np.ufunc, values: Array) -> Array:
            return values if alone else combine.reduceat(values, starts)

        strength = np.array([self.weight_of(kind) for kind in kinds])[events.kind]
        if self.min_count:
            least = np.array([self.min_count.get(kind, -math.inf) for kind in kinds])
            strength[events.count < least[events.kind]] = 0
        counted = strength != 0
        rating = np.where(counted, events.rating, np.nan)
        if not alone:
            latest = per_pair(np.maximum, np.where(np.isnan(rating), -1, np.arange(len(events))))
            rating = np.where(latest < 0, np.nan, rating[latest])
        active = per_pair(np.logical_or, counted)
        refused = per_pair(np.logical_or, strength < 0)
        refused |= per_pair(np.add, events.count * counted) <= 0
        refused &= active
        if not alone and refused.any():
            refused &= ~_taken_back(events, kinds, strength, starts)
        disliked = refused | (rating < self.min_rating)
        if self.half_life and span:
            strength *= fading(events.time, self.half_life, span)
        if self.weight_by in ("count", "log-count"):
            amount = strength * np.where(strength < 0, np.abs(events.count), events.count)
            weight = per_pair(np.add, amount)
            if (weight <= 0).any():
                # Returns can outweigh a pair that is liked again, which keeps its least purchase.
                least = per_pair(np.minimum, np.where(amount > 0, amount, np.inf))
                weight = np.where(weight > 0, weight, np.nan_to_num(least, posinf=0))
            weight = np.log1p(weight) if self.weight_by == "log-count" else weight
        else:
            weight = per_pair(np.maximum, strength)
            weight = weight * np.nan_to_num(rating, nan=1) if self.weight_by == "rating" else weight
        np.maximum(weight, LEAST_WEIGHT, out=weight)
        weight *= active & ~disliked
        first = slice(None) if alone else starts
        return Pairs(events.user[first], events.item[first], weight, disliked, rating)


def _taken_back(events: Events, kinds: tuple[str, ...], strength: Array, starts: Array) -> Array:
    """For each pair, whether more than a glance follows its last return or dislike."""
    positions = np.nan_to_num(events.position, nan=-np.inf)
    later = (events.time[1:] != events.time[:-1]) | (positions[1:] != positions[:-1])
    moment = np.r_[0, later.cumsum()]
    against = (strength < 0) | ((strength > 0) & (events.count <= 0))
    glance = np.array([is_glance(kind) for kind in kinds])[events.kind]
    in_favor = (strength > 0) & ~against & ~glance
    last_in_favor = np.maximum.reduceat(np.where(in_favor, moment, -1), starts)
    taken_back: Array = last_in_favor > np.maximum.reduceat(np.where(against, moment, -1), starts)
    return taken_back


def _numbers_by_kind(name: str, given: object, kinds: tuple[str, ...] | None) -> dict[str, float]:
    if not isinstance(given, Mapping):
        raise UsageError(f"{option(name)} maps kinds to numbers, as in {{'view': 2}}.")
    values: dict[str, float] = {}
    for written, value in given.items():
        kind = str(written).lower()
        if kinds is None or kind not in kinds:
            kind = kind.strip()
        if kinds is not None and kind not in kinds:
            raise RecgraphError(unknown("kind of event", kind, kinds))
        if kind in values:
            raise UsageError(f"{option(name)} names the kind {kind!r} twice.")
        values[kind] = _finite(value, f"{name} of {kind}")
    return values


def _finite(value: object, name: str) -> float:
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise UsageError(f"The {name.replace('_', ' ')} must be a number, not {value!r}.")
    return number
