"""Measures of lists. docs/evaluation.md defines each one."""

import numpy as np

from ..graph.bipartite import Graph
from ..support.arrays import Array, Sparse, from_sorted, gini, row_numbers, row_sums

Figures = dict[str, float | None]
ACCURACY = ("precision", "recall", "ndcg", "map", "mrr", "hit_rate")
_HEAD = 0.2  # the share of items, by popularity, that is not the long tail
_LISTS_FOR_DIVERSITY = 500


def has_entries(matrix: Sparse, rows: Array, columns: Array) -> Array:
    """Whether a matrix with sorted indices stores each (row, column), whatever its value."""
    width = matrix.shape[1]
    keys = np.append(row_numbers(matrix).astype(np.int64) * width + matrix.indices, -1)
    asked = rows.astype(np.int64) * width + columns
    stored: Array = keys[np.searchsorted(keys[:-1], asked)] == asked
    return stored


def accuracy(lists: Array, relevant: Sparse, n: int) -> dict[str, Array]:
    """Each measure for each list. `relevant` has a row a list, with sorted and at least one entry.

    >>> from scipy.sparse import csr_array
    >>> found = accuracy(np.array([[2, 0]]), csr_array([[1, 1, 0]]), 2)
    >>> [round(found[name].item(), 3) for name in ACCURACY]
    [0.5, 0.5, 0.387, 0.25, 0.5, 1.0]
    """
    wanted = np.diff(relevant.indptr)
    hit = has_entries(relevant, np.arange(len(lists))[:, None], lists) & (lists >= 0)
    ranks = np.arange(1, lists.shape[1] + 1)
    hits, ideal = hit.sum(axis=1), np.minimum(wanted, n)
    gains = 1 / np.log2(np.arange(2, max(len(ranks), ideal.max(initial=0)) + 2))
    return {
        "precision": hits / n,
        "recall": hits / wanted,
        "ndcg": hit @ gains[: len(ranks)] / gains.cumsum()[ideal - 1],
        "map": (hit * hit.cumsum(axis=1) / ranks).sum(axis=1) / ideal,
        "mrr": (hit / ranks).max(axis=1, initial=0),
        "hit_rate": (hits > 0).astype(float),
    }


def beyond_accuracy(lists: Array, graph: Graph) -> Figures:
    """How the lists spread over the catalogue. Popularity counts fans in the training graph."""
    fans, listed = np.diff(graph.liked_by.indptr), lists[lists >= 0]
    if not len(listed):
        return {"coverage": 0.0}
    shown = np.bincount(listed, minlength=len(fans))
    tail = np.argsort(-fans, kind="stable")[round(_HEAD * len(fans)) :]
    return {
        "coverage": float((shown > 0).mean()),
        "gini": gini(shown),
        "popularity": float(shown @ np.log1p(fans) / len(listed)),
        "novelty": float(shown @ graph.surprise / len(listed)),
        "diversity": _diversity(lists[:: -(-len(lists) // _LISTS_FOR_DIVERSITY)], graph),
        "long_tail": float(shown[tail].sum() / len(listed)),
    }


def interval(values: Array) -> float | None:
    """Half the width of the 95% confidence interval of the mean (Student's t)."""
    from scipy.special import stdtrit

    count = len(values)
    return float(stdtrit(count - 1, 0.975) * values.std(ddof=1) / count**0.5) if count > 1 else None


def paired_p_value(one: Array, other: Array) -> float | None:
    """The two-sided paired t-test: how often chance alone gives a gap this large."""
    from scipy.special import stdtr

    gaps = one - other
    if len(gaps) < 2:
        return None
    if not gaps.std():
        return float(not gaps.any())
    return float(2 * stdtr(len(gaps) - 1, -abs(gaps.mean()) / gaps.std(ddof=1) * len(gaps) ** 0.5))


def _diversity(lists: Array, graph: Graph) -> float | None:
    """1 − the mean cosine between a list's items, from the length of the sum of their vectors."""
    lists = lists[(lists >= 0).sum(axis=1) > 1]
    if not len(lists):
        return None
    rows, places = np.nonzero(lists >= 0)
    chosen = from_sorted(
        rows, lists[rows, places], np.ones(len(rows)), (len(lists), len(graph.items))
    )
    unit = graph.unit_fans
    sizes, own = row_sums(chosen), chosen @ (np.diff(unit.indptr) > 0)
    return float(1 - ((row_sums(chosen @ unit, 2) - own) / (sizes * (sizes - 1))).mean())
