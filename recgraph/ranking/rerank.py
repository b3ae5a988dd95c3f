"""Trading some relevance for variety: `--diversity` and `--novelty`."""

import numpy as np

from ..graph.bipartite import Graph
from ..kernels.rounding import rounded
from ..support.arrays import Array
from .top_k import Best

MOST_RERANKED = 500


def pool_size(n: int) -> int:
    """How many of the best items a list of `n` is chosen from."""
    return max(50, min(5 * n, n + 200))


def rerank(pool: Best, n: int, graph: Graph, diversity: float, novelty: float) -> Best:
    """Choose `n` of each row's pool, one at a time (maximal marginal relevance).

    Scores and surprise are each scaled to run from 0 to 1 over the pool, and mixed by `novelty`.
    That worth is then mixed by `diversity` with the item's distance from the nearest one chosen:
    1 − the cosine of their fans. The chosen items keep the model's scores.
    """
    chosen = Best(np.full_like(pool.columns[:, :n], -1), np.full_like(pool.scores[:, :n], -np.inf))
    for row, (items, scores) in enumerate(zip(*pool, strict=True)):
        items, scores = items[items >= 0], scores[items >= 0]
        if not len(items):
            continue
        worth = (1 - novelty) * _spread(rounded(scores)) + novelty * _spread(graph.surprise[items])
        if diversity:
            fans = graph.unit_fans[items]
            order = _greedy(worth, (fans @ fans.T).toarray(), diversity, min(n, len(items)))
        else:
            order = np.argsort(-worth.round(9), kind="stable")[:n]
        chosen.columns[row, : len(order)], chosen.scores[row, : len(order)] = (
            items[order],
            scores[order],
        )
    return chosen


def _greedy(worth: Array, cosines: Array, diversity: float, n: int) -> Array:
    order, nearest = [int(worth.argmax())], np.zeros(len(worth))
    while len(order) < n:
        np.maximum(nearest, cosines[order[-1]], out=nearest)
        merit = ((1 - diversity) * worth + diversity * (1 - nearest)).round(9)
        merit[order] = -np.inf
        order.append(int(merit.argmax()))
    return np.array(order)


def _spread(values: Array) -> Array:
    spread: Array = (values - values.min()) / (np.ptp(values) or 1)
    return spread
