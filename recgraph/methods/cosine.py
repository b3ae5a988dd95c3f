"""The preset of `item-cf` for similar items."""

from dataclasses import dataclass

from .item_cf import ItemCF
from .shared.parameters import preset


@dataclass(frozen=True, kw_only=True)
class Cosine(ItemCF):
    """The overlap of two items' fans, with thin evidence shrunk. It needs no fit.

    >>> toy.similar("a", n=1, method=Cosine())[0].item
    'b'
    """

    name = "cosine"

    neighbors: int | None = preset(ItemCF, "neighbors", None)
    shrink: float = preset(ItemCF, "shrink", 5.0)
    normalize: bool = preset(ItemCF, "normalize", False)
