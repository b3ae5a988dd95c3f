"""Pruned neighbour matrices, and the model that scores with one."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..graph.bipartite import Graph
from ..ranking.query import Product, Queries, Scores
from ..ranking.top_k import best
from ..support.arrays import Array, Sparse, inverse, one_each, row, scaled
from ..support.parallel import blocks, in_threads
from ..support.progress import progress
from .base import Contributions, LinearModel


def nearest(product: Product, k: int, own: Array) -> Sparse:
    """Each row's `k` largest entries, other than in its `own` column."""
    width = product.right.shape[1]
    return best(product, k, one_each(own, width), ordered=False).sparse(width)


def neighbor_matrix(
    graph: Graph,
    factors: tuple[Array, Array | None, Array],
    k: int,
    finish: Callable[[Sparse], Sparse] | None = None,
) -> Sparse:
    """Each item's `k` best steps to other items, a block of rows at a time, on every core.

    A step sums the paths through shared fans, times a factor each for the first item, the fan and
    the last item. The result may be most of a fit's memory, so it is never copied: `finish`
    changes each block.
    """
    (per_first, per_fan, per_last), count = factors, len(graph.items)
    # Enough blocks to share out, each large enough for the compiled loop, none with many cells.
    size = max(64, min(max(count // 16, 2**19 // (count + 1) + 1), 2**19 // min(k, count + 1)))
    ones = bool((graph.likes.data == 1).all())

    def rows(block: slice) -> Sparse:
        first = scaled(graph.liked_by[block], per_first[block], per_fan)
        part = Product(first, graph.likes, per_last, ones)
        found = nearest(part, k, np.arange(block.start, block.stop))
        return finish(found) if finish else found

    values, columns, sizes = bytearray(), bytearray(), [np.zeros(1, int)]
    with progress("Finding neighbours", count, "items") as bar:
        for part in in_threads(rows, blocks(count, size)):
            values += part.data.data
            columns += part.indices.data
            sizes.append(np.diff(part.indptr))
            bar.update(part.shape[0])
    indptr = np.concatenate(sizes).cumsum()
    indptr = indptr.astype(np.int32) if indptr[-1] < 2**31 else indptr
    return csr_array(
        (np.frombuffer(values), np.frombuffer(columns, np.int32), indptr), (count,) * 2
    )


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

    def item_weights(self, item: int) -> Array:
        return self.weights[:, [item]].toarray()[:, 0]

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        history, strength = row(query.history, 0)
        return [
            Contributions(self.relation, history, strength * column(self.weights, history, item))
        ]


def column(matrix: Sparse, rows: Array, number: int) -> Array:
    """Some rows' values in one column, without a pass over the other rows."""
    return matrix[rows][:, [number]].toarray()[:, 0]
