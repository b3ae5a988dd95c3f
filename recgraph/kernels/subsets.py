"""Which rows of one matrix have all their columns within a row of another."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..support.arrays import Array, Sparse, one_each, row_numbers


@dataclass(frozen=True, eq=False)
class SubsetIndex:
    """Each row of `sets` is filed under one of its columns, which a superset must have too.

    A search therefore looks only at the rows that are filed under the superset's own columns.
    """

    sets: Sparse
    filed: Sparse

    @classmethod
    def of(cls, sets: Sparse, frequency: Array) -> Self:
        """A rare column has few rows under it. The rarer of a row's two ends is quick to find."""
        rows = np.flatnonzero(np.diff(sets.indptr))
        first, last = sets.indices[sets.indptr[rows]], sets.indices[sets.indptr[rows + 1] - 1]
        under = np.full(sets.shape[0], -1, np.int32)
        under[rows] = np.where(frequency[first] < frequency[last], first, last)
        return cls(sets, one_each(under, sets.shape[1]).astype(bool).T.tocsr())

    def within(self, supersets: Sparse, skipped: Array) -> tuple[Array, Array]:
        """Each pair of a row of `supersets` and a row of `sets` that lies within it.

        `skipped` has, for each superset, a row that is not worth the test.
        """
        sets, width = self.sets, self.sets.shape[1]
        owners = row_numbers(supersets).astype(np.int64)
        entry, rows = _entries(self.filed, supersets.indices)
        asked = owners[entry]
        others = rows != skipped[asked]
        asked, rows = asked[others], rows[others]
        held = np.sort(owners * width + supersets.indices)

        def holds(superset: Array, columns: Array) -> Array:
            keys = superset * width + columns
            found: Array = held.take(held.searchsorted(keys), mode="clip") == keys
            return found

        # Nearly all rows fail on their middle column, and need not be read whole.
        start, stop = sets.indptr[rows], sets.indptr[rows + 1]
        likely = holds(asked, sets.indices[start + (stop - start) // 2])
        asked, rows = asked[likely], rows[likely]
        if not len(rows):
            return asked, rows
        pair, columns = _entries(sets, rows)
        whole = np.ones(len(rows), bool)
        whole[pair[~holds(asked[pair], columns)]] = False
        return asked[whole], rows[whole]


def _entries(matrix: Sparse, rows: Array) -> tuple[Array, Array]:
    """For each entry of some rows: the place of its row among them, and its column."""
    start, stop = matrix.indptr[rows], matrix.indptr[rows + 1]
    sizes = stop - start
    places = np.arange(len(rows)).repeat(sizes)
    return places, matrix.indices[np.arange(len(places)) + (stop - sizes.cumsum())[places]]
