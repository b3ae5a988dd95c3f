"""The one rule that folds events into edges. docs/weighting.md gives it in words."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypedDict

import numpy as np

from ..data.metadata import Metadata, like_threshold
from ..errors import RecgraphError, UsageError, unknown
from ..support.arrays import Array
from ..support.clock import NO_TIME, SECOND, Duration, Instant, parse_duration, parse_instant
from ..support.parallel import in_threads
from .log import Events

WEIGHT_BY = ("binary", "count", "log-count", "rating")
# No edge weighs less. Old pairs stay edges under any half-life, and a product of ten such
# weights still fits a float64.
LEAST_WEIGHT = 2.0**-100
_NEGATIVE_KIND = re.compile(r"(dislik|down[-_ ]?vot)(e|es|ed|ing)|return(s|ed|ing)?")


class WeightingOptions(TypedDict, total=False):
    """The keywords that every scoring call accepts."""

    min_rating: float | None
    kind_weight: Mapping[str, float] | None
    min_count: Mapping[str, float] | None
    weight_by: str | None
    half_life: Duration | None
    as_of: Instant | None


class Pairs(NamedTuple):
    """Every seen pair, sorted. `weight` is 0 where it is no edge; `rating` is its latest."""

    user: Array
    item: Array
    weight: Array
    disliked: Array
    rating: Array


@dataclass(frozen=True)
class Weighting:
    """The rule's settings, resolved for one store. `half_life` is in seconds."""

    min_rating: float = -math.inf
    kind_weight: dict[str, float] = field(default_factory=dict)
    min_count: dict[str, float] = field(default_factory=dict)
    weight_by: str = "binary"
    half_life: float | None = None
    as_of: int | None = None

    @classmethod
    def resolve(
        cls, options: Mapping[str, Any], metadata: Metadata, kinds: tuple[str, ...]
    ) -> "Weighting":
        """The caller's options, over those saved in the store, over the defaults."""
        for name in options.keys() - WeightingOptions.__annotations__.keys():
            raise UsageError(unknown("option", name, WeightingOptions.__annotations__))
        saved = metadata.defaults.get("weighting", {})
        given = saved | {name: value for name, value in options.items() if value is not None}
        weight_by = given.get("weight_by", "binary")
        if weight_by not in WEIGHT_BY:
            raise UsageError(unknown("--weight-by", weight_by, WEIGHT_BY))

        def by_kind(name: str) -> dict[str, float]:
            values = {kind: value for kind, value in saved.get(name, {}).items() if kind in kinds}
            if not isinstance(options.get(name) or {}, Mapping):
                raise UsageError(f"{name} maps kinds to numbers, as in {{'view': 2}}.")
            for kind, value in (options.get(name) or {}).items():
                if kind.lower() not in kinds:
                    raise RecgraphError(unknown("kind of event", kind, kinds))
                values[kind.lower()] = _finite(value, f"{name} of {kind}")
            return dict(sorted(values.items()))

        usual = {kind: -1.0 if _NEGATIVE_KIND.fullmatch(kind) else 1.0 for kind in kinds}
        half_life = given.get("half_life", "none")
        return cls(
            _finite(given["min_rating"], "min_rating")
            if "min_rating" in given
            else like_threshold(metadata.scale),
            usual | by_kind("kind_weight"),
            by_kind("min_count"),
            weight_by,
            None if half_life == "none" else parse_duration(half_life),
            parse_instant(given["as_of"]) if "as_of" in given else None,
        )

    def fold(self, events: Events, kinds: tuple[str, ...]) -> Pairs:
        """Apply the rule to sorted events, none of which is later than `as_of`.

        It takes some users at a time, since fresh memory for every step costs more than the steps.
        """
        span, parts = self._span(events.time), events.blocks()
        if len(parts) < 2:
            return self._fold(events, kinds, span)
        types, size = (events.user.dtype, events.item.dtype, float, bool, float), 0
        columns = [np.empty(len(events), each) for each in types]
        for pairs in in_threads(lambda part: self._fold(part, kinds, span), parts):
            for column, values in zip(columns, pairs, strict=True):
                column[size : size + len(values)] = values
            size += len(pairs.user)
        return Pairs(*(column[:size] for column in columns))

    def _fold(self, events: Events, kinds: tuple[str, ...], span: tuple[int, int] | None) -> Pairs:
        starts = events.pair_starts()
        alone = len(starts) == len(events)

        def per_pair(combine: np.ufunc, values: Array) -> Array:
            return values if alone else combine.reduceat(values, starts)

        strength = np.array([self.kind_weight[kind] for kind in kinds])[events.kind]
        if self.min_count:
            least = np.array([self.min_count.get(kind, -math.inf) for kind in kinds])
            strength[events.count < least[events.kind]] = 0
        counted = strength != 0
        rating = np.where(counted, events.rating, np.nan)
        if not alone:
            latest = per_pair(np.maximum, np.where(np.isnan(rating), -1, np.arange(len(events))))
            rating = np.where(latest < 0, np.nan, rating[latest])
        active = per_pair(np.logical_or, counted)
        disliked = active & (
            (rating < self.min_rating)
            | per_pair(np.logical_or, strength < 0)
            | (per_pair(np.add, events.count * counted) <= 0)
        )
        if self.half_life and span:
            # An untimed event fades as much as the oldest timed one.
            oldest, now = span
            strength *= np.exp2((events.time.clip(min=oldest) - now) / (self.half_life * SECOND))
        if self.weight_by in ("count", "log-count"):
            weight = per_pair(np.add, strength * events.count).clip(min=0)
            weight = np.log1p(weight) if self.weight_by == "log-count" else weight
        else:
            weight = per_pair(np.maximum, strength)
            weight = weight * np.nan_to_num(rating, nan=1) if self.weight_by == "rating" else weight
        np.maximum(weight, LEAST_WEIGHT, out=weight)
        weight *= active & ~disliked
        first = slice(None) if alone else starts
        return Pairs(events.user[first], events.item[first], weight, disliked, rating)

    def _span(self, times: Array) -> tuple[int, int] | None:
        """The oldest time and the present, if events fade and any has a time."""
        known = times[times != NO_TIME] if self.half_life else times[:0]
        if not len(known):
            return None
        return known.min(), known.max() if self.as_of is None else self.as_of


def _finite(value: Any, name: str) -> float:
    try:
        if math.isfinite(float(value)):
            return float(value)
    except (TypeError, ValueError):
        pass
    raise UsageError(f"The {name.replace('_', ' ')} must be a number, not {value!r}.")
