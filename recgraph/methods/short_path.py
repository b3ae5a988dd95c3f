"""The preset of `paths` that counts longer ones for less."""

from dataclasses import dataclass

from .path_count import PathCount
from .shared.parameters import preset


@dataclass(frozen=True, kw_only=True)
class ShortPath(PathCount):
    """Paths of three and five hops, the longer ones worth a tenth.

    >>> round(toy.recommend("B", method=ShortPath())[0].score, 6)
    8.3
    """

    name = "short-path"

    length: int = preset(PathCount, "length", 5)
    decay: float = preset(PathCount, "decay", 0.1)
