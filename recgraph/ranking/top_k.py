"""The cut: each row's n best scores, compared at nine significant digits and then by id."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..errors import RecgraphError
from ..kernels import loops
from ..kernels.blocks import KERNEL_CELLS, KERNEL_ROWS, SHORT_LIST
from ..kernels.product import Product, is_plain
from ..kernels.rounding import MARGIN, rounded
from ..kernels.warmth import is_warm
from ..support.arrays import Array, Sparse, row_numbers
from .query import Scores, dense

_SAVING = 1e-4  # The seconds that a compiled cut saves on a few rows.


class Best(NamedTuple):
    """A row a query. A row with too few entries is padded with column -1 and score -inf."""

    columns: Array
    scores: Array

    def sparse(self, width: int) -> Sparse:
        """The entries as a matrix."""
        present = self.columns >= 0
        indptr = np.r_[0, present.sum(axis=1).cumsum()].astype(np.int32)
        parts = self.scores[present], self.columns[present].astype(np.int32, copy=False), indptr
        return csr_array(parts, shape=(len(present), width))


def best(
    scores: Scores,
    n: int,
    hidden: Sparse,
    allowed: Array | None = None,
    min_score: float = 0.0,
    ordered: bool = True,
) -> Best:
    """The best `n` scores above `min_score` in each row, in columns allowed and not hidden.

    A matrix of scores is used up: the caller must not read it again.
    """
    rows, columns = hidden.shape
    n = min(n, columns)
    if not n or not rows:
        return Best(np.full((rows, n), -1), np.full((rows, n), -np.inf))
    if not isinstance(scores, Product):
        if np.shape(scores) not in ((columns,), (rows, columns)):
            raise RecgraphError(
                f"The model gave scores of shape {np.shape(scores)}. It must give a score for "
                f"each item, in a row for each query: {(rows, columns)}."
            )
        if len(np.shape(scores)) == 1:
            return _best_shared(dense(scores, 1)[0], n, hidden, allowed, min_score)
        return _best_dense(dense(scores, rows), n, hidden, allowed, min_score)
    is_bulk = rows >= KERNEL_ROWS and rows * columns >= KERNEL_CELLS
    is_compiled = is_bulk or (is_plain(scores.right) and is_warm(_SAVING))
    if not is_compiled or min_score or scores.right.shape[1] != columns:
        return _best_dense(scores.dense(), n, hidden, allowed, min_score)
    parts = scores.left, scores.right, scores.scale, scores.ones
    found = Best(*loops.top.best_of_product(*parts, n, hidden, allowed))
    if n <= SHORT_LIST or (is_bulk and not ordered):
        return found
    order = np.lexsort((found.columns, -rounded(found.scores.clip(min=0))))
    return Best(*(np.take_along_axis(part, order, axis=1) for part in found))


def _best_dense(
    scores: Array, n: int, hidden: Sparse, allowed: Array | None, min_score: float
) -> Best:
    if not (scores.flags.carray and scores.flags.owndata):  # A view may be of what a model keeps.
        scores = scores.copy()
    if n <= SHORT_LIST and scores.dtype.char in "fd" and is_warm(_SAVING):
        return Best(*loops.selection.best_of_block(scores, n, hidden, allowed, min_score))
    scores[row_numbers(hidden), hidden.indices] = -np.inf
    if allowed is not None:
        scores[:, ~allowed] = -np.inf
    # The n-th best of some groups' largest scores is a bar that the n best all pass.
    groups = max(256, 8 * n)
    whole = scores[:, : scores.shape[1] // groups * groups].reshape(len(scores), -1, groups)
    largest = whole.max(axis=1) if whole.shape[1] > 1 else scores
    last = np.partition(np.fmax(largest, -np.inf), -n, axis=1)[:, -n]  # NaN is no score.
    bar = np.maximum(last - np.abs(last) * MARGIN, np.nextafter(scores.dtype.type(min_score), 1))
    rows, columns = np.divmod(np.flatnonzero(scores >= bar[:, None]), scores.shape[1])
    values = scores[rows, columns].astype(float)
    order = np.lexsort((-rounded(values), rows))  # stable, so ties stay in the order of ids
    place = np.arange(len(rows)) - np.searchsorted(rows, rows)
    kept = place < n
    found = Best(np.full((len(scores), n), -1), np.full((len(scores), n), -np.inf))
    found.columns[rows[kept], place[kept]] = columns[order[kept]]
    found.scores[rows[kept], place[kept]] = values[order[kept]]
    return found


def _best_shared(
    scores: Array, n: int, hidden: Sparse, allowed: Array | None, min_score: float
) -> Best:
    """Every row has the same scores, so only the few best columns need a look."""
    enough = n + int(np.diff(hidden.indptr).max())
    nothing = csr_array((1, len(scores)))
    short = best(scores[None].astype(float), enough, nothing, allowed, min_score).columns[0]
    short = np.sort(short[short >= 0])
    found = best(dense(scores[short], hidden.shape[0]), n, hidden[:, short], None, min_score)
    padding = (0, 0), (0, n - found.columns.shape[1])
    columns = np.pad(np.append(short, -1)[found.columns], padding, constant_values=-1)
    return Best(columns, np.pad(found.scores, padding, constant_values=-np.inf))
