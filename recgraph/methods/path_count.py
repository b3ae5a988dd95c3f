"""The preset of `paths` that only counts them."""

from dataclasses import dataclass

from .paths import Paths
from .shared.parameters import preset


@dataclass(frozen=True, kw_only=True)
class PathCount(Paths):
    """The number of three-hop paths.

    >>> [(row.item, row.score) for row in toy.recommend("B", method=PathCount())]
    [('f', 4.0), ('b', 3.0), ('a', 2.0), ('d', 2.0)]
    """

    name = "path-count"

    item_penalty: float = preset(Paths, "item_penalty", 0.0)
    user_penalty: float = preset(Paths, "user_penalty", 0.0)
    beta: float = preset(Paths, "beta", 0.0)
    neighbors: int | None = preset(Paths, "neighbors", None)
