"""The search for subsets, for a block of supersets."""

import numpy as np

from ...support.arrays import Array, Sparse
from . import compiled, csr_pattern


def rows_within(sets: Sparse, filed: Sparse, supersets: Sparse, also: Array) -> tuple[Array, Array]:
    """A 0 and then how many rows lie within each superset, and those rows one after another."""
    patterns = *csr_pattern(sets), *csr_pattern(filed), *csr_pattern(supersets)
    return _rows_within(*patterns, also.astype(np.int64))


@compiled()
def _rows_within(
    indptr: Array,
    indices: Array,
    filed_indptr: Array,
    filed_rows: Array,
    superset_indptr: Array,
    superset_indices: Array,
    also: Array,
) -> tuple[Array, Array]:
    held, sizes = np.zeros(len(filed_indptr) - 1, np.bool_), np.zeros(len(also) + 1, np.int64)
    room = len(also)
    for column in superset_indices:
        room += filed_indptr[column + 1] - filed_indptr[column]
    found, count = np.empty(room, np.int32), 0
    for superset in range(len(also)):
        columns = superset_indices[superset_indptr[superset] : superset_indptr[superset + 1]]
        before = count
        for column in columns:
            held[column] = True
        for column in columns:
            for place in range(filed_indptr[column], filed_indptr[column + 1]):
                row = filed_rows[place]
                inside = row != also[superset] and indptr[row + 1] - indptr[row] <= len(columns)
                for entry in range(indptr[row], indptr[row + 1]):
                    inside = inside and held[indices[entry]]
                    if not inside:
                        break
                if inside:
                    found[count] = row
                    count += 1
        for column in columns:
            held[column] = False
        if also[superset] >= 0:
            found[count] = also[superset]
            count += 1
        sizes[superset + 1] = count - before
    return sizes, found[:count]
