"""What a store knows about its data, and the rule for what it may take in next."""

import json
import math
import re
from dataclasses import dataclass, field
from typing import Any, Self

from ..errors import RecgraphError, UsageError

Scale = tuple[float, float]
FORMAT_VERSION = 2  # of stores and exports


@dataclass(frozen=True)
class Metadata:
    """The named dataset, the rating scale, and the saved defaults (`method`, `weighting`)."""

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

    def admit(self, incoming: "Metadata", ratings: Scale | None) -> "Metadata":
        """The metadata after a load whose lowest and highest ratings are `ratings`."""
        if self.name and incoming.name and self.name != incoming.name:
            raise RecgraphError(
                f"This store holds {self.name}, whose ids are not those of {incoming.name}. "
                "Use --replace to drop it, or --db to load into another store."
            )
        wanted = incoming.scale if "scale" in incoming.insists else None
        if self.scale and wanted and not _within(self.scale, wanted):
            raise RecgraphError(
                f"This store's ratings run from {spell(self.scale)}, and a scale of "
                f"{spell(wanted)} would leave some out. Use --replace or another --db."
            )
        scale = wanted or self.scale or incoming.scale or (ratings and usual_scale(ratings))
        if ratings and scale and not _within(ratings, scale):
            outlier = ratings[0] if ratings[0] < scale[0] else ratings[1]
            raise RecgraphError(
                f"The rating {outlier:g} is outside the scale of {spell(scale)}. "
                "If the scale is wrong, give a wider one with --scale LOW:HIGH."
            )
        own = self.defaults | incoming.defaults
        defaults = own if "defaults" in incoming.insists else own | self.defaults
        nodes = tuple(sorted({*self.nodes, *incoming.nodes}))
        return Metadata(self.name or incoming.name, scale, defaults, nodes=nodes)


def usual_scale(ratings: Scale) -> Scale:
    """The smallest customary scale that holds these ratings.

    >>> usual_scale((2, 4)), usual_scale((0.5, 7))
    ((1.0, 5.0), (0.0, 10.0))
    """
    low, high = ratings
    top = 1.0 if high <= 1 else 5.0 if high <= 5 else 10.0 ** math.ceil(math.log10(high))
    if low < 0:
        return min(float(low), -top), top
    return (1.0 if low >= 1 and 1 < top <= 10 else 0.0), top


def like_threshold(scale: Scale | None) -> float:
    """The lowest rating that is a like, unless `--min-rating` says otherwise."""
    if scale is None or scale[1] > 10:
        return -math.inf
    return math.ulp(0) if scale[1] <= 1 else 3.0 if scale[1] <= 5 else 5.0


def spell_threshold(threshold: float) -> str:
    """Which ratings are likes, in words."""
    if threshold == -math.inf:
        return "every rating"
    return "ratings above 0" if threshold == math.ulp(0) else f"ratings of {threshold:g} and above"


def parse_scale(value: Any) -> Scale:
    """A pair of numbers, or text such as `1:5`, `0-10` or `-1:1`."""
    parts = re.split(r"(?<=\d) *(?::|-|,|\.\.|to) *", value) if isinstance(value, str) else value
    try:
        low, high = map(float, parts)
    except (TypeError, ValueError):
        low = high = math.nan
    if not -math.inf < low < high < math.inf:
        raise UsageError(f"{value!r} is not a rating scale. Write it as LOW:HIGH, as in 1:5.")
    return low, high


def spell(scale: Scale) -> str:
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
