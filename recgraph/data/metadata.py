"""What a store knows about its data, and the rule for what it may take in next."""

import json
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from ..errors import InputError, RecgraphError, UsageError, option

Scale = tuple[float, float]
FORMAT_VERSION = 2  # of stores and exports
_USUAL_THRESHOLDS: dict[float, float] = {5: 3.0, 10: 5.0}  # by the top of the scale
_MANY_RATINGS = 20


@dataclass(frozen=True)
class Metadata:
    """The named dataset, the rating scale, and the saved defaults.

    In a change, a default of None clears the saved one.
    """

    name: str | None = None
    scale: Scale | None = None
    defaults: dict[str, Any] = field(default_factory=dict)
    #: Which of "scale" and "defaults" the user set on purpose. Only those replace a store's own.
    insists: tuple[str, ...] = field(default=(), compare=False)
    #: The attributes of items, besides genres, whose values Neo4j keeps as nodes.
    nodes: tuple[str, ...] = ()

    def to_json(self) -> str:
        """The stored form."""
        values = {"name": self.name, "scale": self.scale, "defaults": self.defaults}
        return json.dumps(values | {"nodes": self.nodes})

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Read the stored form."""
        values = json.loads(text)
        scale = values["scale"] and tuple(values["scale"])
        return cls(values["name"], scale, values["defaults"], nodes=tuple(values.get("nodes", ())))

    def admit(self, incoming: "Metadata", ratings: Scale | None, count: int = 1) -> "Metadata":
        """The metadata after a load of `count` ratings, whose lowest and highest are `ratings`."""
        if self.name and incoming.name and self.name != incoming.name:
            raise InputError(
                f"This store holds {self.name}, whose ids are not those of {incoming.name}. "
                f"Use {option('replace', True)} to drop it, or load into another store."
            )
        wanted = incoming.scale if "scale" in incoming.insists else None
        if self.scale and wanted and not _within(self.scale, wanted):
            raise InputError(
                f"This store's ratings run from {scale_in_words(self.scale)}, and a scale of "
                f"{scale_in_words(wanted)} would leave some out. "
                f"Use {option('replace', True)}, or another store."
            )
        scale = wanted or self.scale or incoming.scale or (ratings and usual_scale(ratings, count))
        if ratings and scale and not _within(ratings, scale):
            outlier = ratings[0] if ratings[0] < scale[0] else ratings[1]
            raise InputError(
                f"The rating {outlier:g} is outside the scale of {scale_in_words(scale)}. "
                f"If the scale is wrong, give a wider one with {option('scale', 'LOW:HIGH')}."
            )
        own = self.defaults | incoming.defaults
        if "defaults" not in incoming.insists:
            own |= self.defaults
        defaults = {key: value for key, value in own.items() if value is not None}
        nodes = tuple(sorted({*self.nodes, *incoming.nodes}))
        return Metadata(self.name or incoming.name, scale, defaults, nodes=nodes)


def usual_scale(ratings: Scale, count: int = 1) -> Scale:
    """The smallest customary scale that holds `count` ratings, whose range is `ratings`.

    A few ratings of 1 and 2 are taken for stars. Many, or a 0, show another scale.

    >>> usual_scale((2, 4)), usual_scale((0.5, 7)), usual_scale((0, 2)), usual_scale((-9, 8))
    ((1.0, 5.0), (0.0, 10.0), (0.0, 2.0), (-10.0, 10.0))
    """
    low, high = ratings
    top = _usual_top(high)
    if low < 0:
        # A bottom that is near 0, as where -1 stands for "not rated", does not mirror the top.
        if high > 2 and -low < high / 4:
            return float(math.floor(low)), top
        top = _usual_top(max(high, -low))
        return -top, top
    if 1 < high < 3 and (low == 0 or count >= _MANY_RATINGS):
        top = float(math.ceil(high))
    elif high == 7 and count >= _MANY_RATINGS:
        top = 7.0
    return (1.0 if low >= 1 and 1 < top <= 10 else 0.0), top


def like_threshold(scale: Scale | None) -> float:
    """The lowest rating that is a like, unless `min_rating` says otherwise.

    >>> [like_threshold(scale) for scale in ((1, 5), (0, 10), (1, 7), (0, 20), (0, 100))]
    [3.0, 5.0, 4.0, 10.0, -inf]
    """
    if scale is None:
        return -math.inf
    low, top = scale
    if low == -top or (low, top) == (0, 1):
        return math.ulp(0)
    if -top / 4 <= low <= 1 and top in _USUAL_THRESHOLDS:
        return _USUAL_THRESHOLDS[top]
    if 0 <= low <= 1 and top >= 100:
        return -math.inf  # Such numbers are as often counts of plays as they are marks.
    return (low + top) / 2


def threshold_in_words(threshold: float) -> str:
    """Which ratings are likes, in words."""
    if threshold == -math.inf:
        return "every rating"
    return "ratings above 0" if threshold == math.ulp(0) else f"ratings of {threshold:g} and above"


def _usual_top(high: float) -> float:
    if high <= 5:
        return 1.0 if high <= 1 else 5.0
    return float(10.0 ** min(308, math.ceil(math.log10(high))))


def parse_scale(value: str | Iterable[float]) -> Scale:
    """A pair of numbers, or text such as `1:5`, `0-10` or `-1:1`."""
    parts = re.split(r"(?<=\d) *(?::|-|,|\.\.|to) *", value) if isinstance(value, str) else value
    try:
        low, high = map(float, parts)
    except (TypeError, ValueError):
        low = high = math.nan
    if not -math.inf < low < high < math.inf:
        raise UsageError(f"{value!r} is not a rating scale. Write it as LOW:HIGH, as in 1:5.")
    return low, high


def scale_in_words(scale: Scale) -> str:
    """A scale in words."""
    return f"{scale[0]:g} to {scale[1]:g}"


def _within(inner: Scale, outer: Scale) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def check_format(version: int, store: object) -> None:
    """Refuse a store that a later release wrote."""
    if version > FORMAT_VERSION:
        raise RecgraphError(
            f"{store} has format version {version}, and this recgraph reads up to "
            f"{FORMAT_VERSION}. Upgrade recgraph to open it."
        )
