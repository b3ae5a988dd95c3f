"""Which rows of one matrix have all their columns within a row of another."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..support.arrays import Array, Sparse, entries_of, one_each, row_numbers
from ..support.locks import cached_property
from .blocks import KERNEL_CELLS, KERNEL_ROWS


@dataclass(frozen=True, eq=False)
class SubsetIndex:
    """Each row of `sets` is filed under a rare column of its own, which a superset must have."""

    sets: Sparse
    column_sizes: Array

    def within(self, supersets: Sparse, also: Array) -> Sparse:
        """For each row of `supersets`, an entry for each row of `sets` that lies within it.

        Each also gets the row that `also` names, unless that is -1.
        """
        count, width = supersets.shape
        if count >= KERNEL_ROWS and count * width >= KERNEL_CELLS:
            from .compiled.subsets import rows_within

            sizes, rows = rows_within(self.sets, self._filed, supersets, also)
        else:
            owners, rows = self._others_within(supersets, also)
            if not len(rows):
                return one_each(also, self.sets.shape[0])
            named = np.flatnonzero(also >= 0)
            owners, rows = np.concatenate([owners, named]), np.concatenate([rows, also[named]])
            sizes = np.bincount(owners + 1, minlength=count + 1)
            rows = rows[owners.argsort(kind="stable")]
        parts = np.ones(len(rows)), rows.astype(np.int32), sizes.cumsum(dtype=np.int32)
        return csr_array(parts, shape=(count, self.sets.shape[0]))

    def _others_within(self, supersets: Sparse, also: Array) -> tuple[Array, Array]:
        """Each pair of a superset and a row within it, but for the row that `also` names."""
        held, owners = np.zeros(supersets.shape, bool), row_numbers(supersets)
        held[owners, supersets.indices] = True
        places, sizes = entries_of(self._filed, supersets.indices)
        owners, rows = owners.repeat(sizes), self._filed.indices[places]
        # Nearly all fail on their size or on one of three columns, and need not be read whole.
        start, stop = self.sets.indptr[rows], self.sets.indptr[rows + 1]
        likely = (stop - start <= np.diff(supersets.indptr)[owners]) & (rows != also[owners])
        likely &= held[owners, self.sets.indices[stop - 1]]
        owners, rows, start, stop = owners[likely], rows[likely], start[likely], stop[likely]
        likely = held[owners, self.sets.indices[start + (stop - start) // 2]]
        likely &= held[owners, self.sets.indices[start + (stop - start) * 3 // 4]]
        owners, rows = owners[likely], rows[likely]
        if not len(rows):
            return owners, rows
        places, sizes = entries_of(self.sets, rows)
        is_held = held[owners.repeat(sizes), self.sets.indices[places]]
        inside = np.logical_and.reduceat(is_held, sizes.cumsum() - sizes)
        return owners[inside], rows[inside]

    @cached_property
    def _filed(self) -> Sparse:
        """For each column, the rows that are filed under it: the rarest of three that they have."""
        start, stop = self.sets.indptr[:-1], self.sets.indptr[1:]
        rows = np.flatnonzero(start < stop)
        start, stop = start[rows], stop[rows]
        three = self.sets.indices[np.stack([start, start + (stop - start) // 2, stop - 1])]
        columns = np.full(self.sets.shape[0], -1)
        columns[rows] = three[self.column_sizes[three].argmin(axis=0), np.arange(len(rows))]
        return one_each(columns, self.sets.shape[1]).T.tocsr()
