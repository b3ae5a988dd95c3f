"""A product of sparse matrices that is not yet multiplied out."""

from dataclasses import dataclass

import numpy as np

from ..support.arrays import Array, Sparse, entries_of
from . import loops
from .blocks import outgrows_cache
from .warmth import is_warm

# numpy adds up this many entries in the time that scipy needs to set a product up.
_FEW_ENTRIES = 2**14
_FLOAT = np.dtype(float)
_SAVING = 5e-5  # The seconds that a compiled loop saves on one row.


def is_plain(matrix: Sparse) -> bool:
    """Whether a compiled loop can read it as it is. A copy would cost more than a small job."""
    return matrix.indices.itemsize == 4 and matrix.data.dtype == _FLOAT


def times(left: Sparse, right: Sparse) -> Sparse:
    """`left @ right`, where no value is negative."""
    if len(left.indptr) == 2 and is_plain(right) and is_warm(_SAVING):
        return loops.product.row_times(left, right)
    return left @ right


@dataclass(frozen=True, eq=False)
class Product:
    """The scores `left @ right`, each column times its `scale`.

    Ranking can then keep each row's best entries and never hold the rest. No value is negative.
    `ones` promises that every value of `right` is 1, so that none need be read.
    """

    left: Sparse
    right: Sparse
    scale: Array | None = None
    ones: bool = False

    def reach(self) -> float:
        """The share of the entries of `right` that a row reads, on average."""
        rows, width = self.left.shape
        return self.work() / max(1, rows * (self.right.nnz + width))

    def work(self) -> int:
        """How many entries of `right` the rows read in all."""
        indptr, middle = self.right.indptr, self.left.indices
        return int((indptr[middle + 1] - indptr[middle]).sum())

    def dense(self) -> Array:
        """Every score."""
        left, right = self.left, self.right
        scores: Array
        if left.shape[0] == 1 and is_plain(right) and is_warm(_SAVING):
            scores = loops.product.dense_row_times(left, right)
        elif left.shape[0] == 1 and 0 < self.work() <= _FEW_ENTRIES:
            places, sizes = entries_of(right, left.indices)
            values = left.data.repeat(sizes) * right.data[places]
            scores = np.bincount(right.indices[places], values, right.shape[1])[None]
        elif self.reach() > 1 / 8:
            # An entry of a sparse product costs as much as eight of a product with a dense block.
            scores = (right.T @ np.ascontiguousarray(left.toarray().T)).T
        else:
            scores = (left @ right).toarray()
        return scores if self.scale is None else scores * self.scale

    def quickest_form(self) -> "Product | Array":
        """Rows that each read most of a large matrix are quicker when they read it together."""
        return self.dense() if outgrows_cache(self.right) and self.reach() > 0.6 else self
