"""Which rows of one matrix have all their columns within a row of another."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ..support.arrays import Array, Sparse, one_each, row_numbers
from ..support.locks import cached_property
from ..support.parallel import blocks
from .blocks import KERNEL_CELLS, KERNEL_ROWS

_CELLS_A_BLOCK = 2**19


@dataclass(frozen=True, eq=False)
class SubsetIndex:
    """A row of `sets` can lie only within rows that have its `first` and its `last` column."""

    sets: Sparse
    first: Array
    last: Array

    @classmethod
    def of(cls, sets: Sparse) -> Self:
        """An empty row gets the column -1, and is never found."""
        start, stop = sets.indptr[:-1], sets.indptr[1:]
        columns = sets.indices if sets.nnz else np.zeros(1, np.int32)
        ends = (
            np.where(start < stop, columns.take(at, mode="clip"), -1) for at in (start, stop - 1)
        )
        return cls(sets, *ends)

    def within(self, supersets: Sparse, also: Array) -> Sparse:
        """For each row of `supersets`, an entry for each row of `sets` that lies within it.

        Each also gets the row that `also` names, unless that is -1.
        """
        count, width = supersets.shape
        if count >= KERNEL_ROWS and count * width >= KERNEL_CELLS:
            from .compiled.subsets import rows_within

            sizes, rows = rows_within(self.sets, self._by_end, supersets, also)
        else:
            step = max(1, _CELLS_A_BLOCK // max(1, len(self.first)))
            found = [
                self._within_block(supersets if step >= count else supersets[part], also[part])
                for part in blocks(count, step)
            ]
            sizes = np.concatenate([[0], *(each[0] for each in found)])
            rows = np.concatenate([self.first[:0], *(each[1] for each in found)])
        parts = np.ones(len(rows)), rows.astype(np.int32), sizes.cumsum(dtype=np.int32)
        return csr_array(parts, shape=(count, len(self.first)))

    def _within_block(self, supersets: Sparse, also: Array) -> tuple[Array, Array]:
        """How many rows lie within each superset, and those rows."""
        count, width = supersets.shape
        held = np.zeros((count, width + 1), bool)
        held[row_numbers(supersets), supersets.indices] = True
        owners, rows = np.divmod(
            held.take(self.first, axis=1).ravel().nonzero()[0], len(self.first)
        )
        likely = held[owners, self.last[rows]] & (rows != also[owners])
        owners, rows = owners[likely], rows[likely]
        start, stop = self.sets.indptr[rows], self.sets.indptr[rows + 1]
        # Nearly all that are left fail on a column between, and need not be read whole.
        likely = held[owners, self.sets.indices[start + (stop - start) // 2]]
        likely &= stop - start <= np.diff(supersets.indptr)[owners]
        owners, rows, start, stop = owners[likely], rows[likely], start[likely], stop[likely]
        if len(rows):
            sizes = stop - start
            ends = sizes.cumsum()
            columns = self.sets.indices[np.arange(ends[-1]) + (stop - ends).repeat(sizes)]
            inside = np.logical_and.reduceat(held[owners.repeat(sizes), columns], ends - sizes)
            owners, rows = owners[inside], rows[inside]
        named = (also >= 0).nonzero()[0]
        owners, rows = np.concatenate([owners, named]), np.concatenate([rows, also[named]])
        return np.bincount(owners, minlength=count), rows[owners.argsort(kind="stable")]

    @cached_property
    def _by_end(self) -> Sparse:
        """Each row under the one of its two ends that has fewer rows."""
        width = self.sets.shape[1]
        uses = np.bincount(np.r_[self.first, self.last] + 1, minlength=width + 1)
        ends = np.where(uses[self.first + 1] < uses[self.last + 1], self.first, self.last)
        return one_each(ends, width).T.tocsr()
