"""A product of sparse matrices that is not yet multiplied out."""

from dataclasses import dataclass

import numpy as np

from ..support.arrays import Array, Sparse

_CACHED_ENTRIES = 2**22  # The processor's cache holds about this many.


def outgrows_cache(matrix: Sparse) -> bool:
    """Whether each pass over a matrix has to wait for main memory."""
    return matrix.nnz > _CACHED_ENTRIES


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
        left, right = self.left, self.right
        work = np.diff(right.indptr)[left.indices].sum()
        return float(work / max(1, left.shape[0] * (right.nnz + left.shape[1])))

    def dense(self) -> Array:
        """Every score."""
        left, right = self.left, self.right
        scores: Array
        # An entry of a sparse product costs as much as about eight of a product with a dense block.
        if self.reach() > 1 / 8:
            scores = (right.T @ np.ascontiguousarray(left.toarray().T)).T
        else:
            scores = (left @ right).toarray()
        return scores if self.scale is None else scores * self.scale

    def quickest_form(self) -> "Product | Array":
        """Rows that each read most of a large matrix are quicker when they read it together."""
        return self.dense() if outgrows_cache(self.right) and self.reach() > 0.6 else self
