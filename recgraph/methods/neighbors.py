"""Pruned neighbour matrices, and the model that scores with one."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from ..scoring.cut import best
from ..scoring.query import Product, Queries, Scores
from ..support.arrays import Array, Sparse, inverse, one_each, row
from ..support.parallel import blocks, in_threads
from ..support.progress import progress
from .base import LinearModel, Shares


def nearest(product: Product, k: int, own: Array) -> Sparse:
    """Each row's `k` largest entries, other than in its `own` column."""
    width = product.right.shape[1]
    return best(product, k, one_each(own, width), ordered=False).sparse(width)


def neighbor_matrix(product: Product, k: int) -> Sparse:
    """`nearest` for a square product. It holds a block of rows at a time, on every core."""
    count = product.left.shape[0]
    # Enough blocks to share out, each large enough for the compiled loop, none with many cells.
    size = max(64, min(max(count // 16, 2**19 // (count + 1) + 1), 2**21 // min(k, count + 1)))

    def rows(block: slice) -> Sparse:
        part = Product(product.left[block], product.right, product.scale)
        return nearest(part, k, np.arange(block.start, block.stop))

    parts = [csr_array((0, count))]
    with progress("Finding neighbours", count, "items") as bar:
        for part in in_threads(rows, blocks(count, size)):
            parts.append(part)
            bar.update(part.shape[0])
    return vstack(parts, format="csr")


def damping(degree: Array) -> Array:
    """How much a shared neighbour counts when hubs are damped (IIF and IUF): 1 / ln(1 + degree)."""
    return inverse(np.log1p(degree))


@dataclass(frozen=True, eq=False)
class NeighborModel(LinearModel):
    """Scores by `weights`, whose rows are history items and whose columns are candidates."""

    weights: Sparse
    relation: str = "liked"

    def score(self, queries: Queries) -> Scores:
        return Product(queries.history, self.weights)

    def pull(self, item: int) -> Array:
        return self.weights[:, [item]].toarray()[:, 0]

    def explain(self, query: Queries, item: int) -> list[Shares]:
        history, strength = row(query.history, 0)
        return [Shares(self.relation, history, strength * column(self.weights, history, item))]


def column(matrix: Sparse, rows: Array, number: int) -> Array:
    """Some rows' values in one column, without a pass over the other rows."""
    return matrix[rows][:, [number]].toarray()[:, 0]
