"""The preset of `paths` that avoids hubs."""

from dataclasses import dataclass

from .path_count import PathCount
from .shared.parameters import preset


@dataclass(frozen=True, kw_only=True)
class LowDegree(PathCount):
    """Three-hop paths, each divided by the degrees that it passes through.

    >>> round(toy.recommend("B", method=LowDegree())[0].score, 6)
    0.402778
    """

    name = "low-degree"

    item_penalty: float = preset(PathCount, "item_penalty", 1.0)
    user_penalty: float = preset(PathCount, "user_penalty", 1.0)
