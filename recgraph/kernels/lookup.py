"""Many entries of a sparse matrix at once."""

import numpy as np

from ..support.arrays import Array, Sparse, row


def values_at(matrix: Sparse, rows: Array, columns: Array) -> Array:
    """For each of `rows`, its values in that row of `columns`. The matrix need not be sorted.

    scipy would search a row for each entry. This writes the row out once.
    """
    found, written = np.zeros(columns.shape), np.zeros(matrix.shape[1])
    for place, number in enumerate(rows.ravel().tolist()):
        held, values = row(matrix, number)
        written[held] = values
        found[place] = written[columns[place]]
        written[held] = 0
    return found
