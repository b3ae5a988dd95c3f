"""Pruned neighbour matrices, and the model that scores with one."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ..graph.bipartite import Graph
from ..kernels.blocks import rows_for_pruning, stacked
from ..ranking.query import Product, Queries, Scores
from ..ranking.top_k import best
from ..support.arrays import Array, Sparse, inverse, one_each, row, scaled
from ..support.parallel import blocks, in_threads
from ..support.progress import progress
from .base import Contributions, LinearModel


def nearest(product: Product, k: int, skipped: Sparse) -> Sparse:
    """Each row's `k` largest entries, other than where `skipped` has one."""
    return best(product, k, skipped, ordered=False).sparse(skipped.shape[1])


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
    ones = bool((graph.likes.data == 1).all())

    def rows(block: slice) -> Sparse:
        first = scaled(graph.liked_by[block], per_first[block], per_fan)
        part = Product(first, graph.likes, per_last, ones)
        found = nearest(part, k, one_each(np.arange(block.start, block.stop), count))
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
