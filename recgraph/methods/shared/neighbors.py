"""Nearest neighbours, and pruned matrices of them."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from ...kernels.blocks import rows_for_pruning, stacked
from ...kernels.product import Product
from ...ranking.top_k import best
from ...support.arrays import Array, Sparse, inverse, one_each, scaled
from ...support.parallel import blocks, in_threads
from ...support.progress import progress


def nearest(product: Product, k: int, skipped: Sparse) -> Sparse:
    """Each row's `k` largest entries, other than where `skipped` has one."""
    return best(product, k, skipped, ordered=False).sparse(skipped.shape[1])


def neighbor_matrix(
    hops: tuple[Sparse, Sparse],
    factors: tuple[Array, Array | None, Array],
    k: int,
    finish: Callable[[Sparse], Sparse] | None = None,
) -> Sparse:
    """Each item's `k` best steps to other items, a block of rows at a time, on every core.

    A step sums the paths of two `hops`, times a factor each for the first item, the node between
    and the last item. `finish` changes each block, which spares a copy of the whole.
    """
    (there, back), (per_first, per_middle, per_last) = hops, factors
    count, ones = len(per_first), bool((back.data == 1).all())

    def rows(block: slice) -> Sparse:
        first = scaled(there[block], per_first[block], per_middle)
        itself = one_each(np.arange(block.start, block.stop), count)
        found = nearest(Product(first, back, per_last, ones), k, itself)
        return finish(found) if finish else found

    def counted(parts: Iterable[Sparse]) -> Iterator[Sparse]:
        with progress("Finding neighbours", count, "items") as bar:
            for part in parts:
                yield part
                bar.update(part.shape[0])

    parts = in_threads(rows, blocks(count, rows_for_pruning(count, k)))
    return stacked(counted(parts), (count, count))


def damping(degree: Array) -> Array:
    """How much a shared neighbour counts when hubs are damped (IIF and IUF): 1 / ln(1 + degree)."""
    return inverse(np.log1p(degree))
