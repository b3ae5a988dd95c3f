"""Which rows of one matrix have all their columns within a row of another."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from ..support.arrays import Array, Sparse, one_each, row
from ..support.locks import cached_property
from .blocks import KERNEL_CELLS, KERNEL_ROWS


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
            found = [self._within_one(row(supersets, n)[0], also[n]) for n in range(count)]
            sizes, rows = np.array([0, *map(len, found)]), np.concatenate([self.first[:0], *found])
        parts = np.ones(len(rows)), rows.astype(np.int32), sizes.cumsum(dtype=np.int32)
        return csr_array(parts, shape=(count, len(self.first)))

    def _within_one(self, columns: Array, also: int) -> Array:
        held = np.zeros(self.sets.shape[1] + 1, bool)
        held[columns] = True
        rows = held.take(self.first).nonzero()[0]
        rows = rows[held.take(self.last[rows]) & (rows != also)]
        start, stop = self.sets.indptr[rows], self.sets.indptr[rows + 1]
        # Nearly all that are left fail on a column between, and need not be read whole.
        likely = (stop - start <= len(columns)) & held.take(
            self.sets.indices[start + (stop - start) // 2]
        )
        rows, start, stop = rows[likely], start[likely], stop[likely]
        if len(rows):
            sizes = stop - start
            ends = sizes.cumsum()
            entries = np.arange(ends[-1]) + (stop - ends).repeat(sizes)
            rows = rows[np.logical_and.reduceat(held[self.sets.indices[entries]], ends - sizes)]
        return rows if also < 0 else np.append(rows, also)

    @cached_property
    def _by_end(self) -> Sparse:
        """Each row under the one of its two ends that has fewer rows."""
        width = self.sets.shape[1]
        uses = np.bincount(np.r_[self.first, self.last] + 1, minlength=width + 1)
        ends = np.where(uses[self.first + 1] < uses[self.last + 1], self.first, self.last)
        return one_each(ends, width).T.tocsr()
