"""One row of a sparse product, without the set-up that scipy needs."""

import numpy as np
from numba import uint32

from ...support.arrays import Array, Sparse, as_row
from . import compiled, csr_arrays
from .scratch import scratch


def row_times(left: Sparse, right: Sparse) -> Sparse:
    """`left @ right` for one row. Its entries come in scipy's order, so later sums agree too."""
    width = right.shape[1]
    sums, _, touched, _ = scratch(width)
    return as_row(*_row_times(*csr_arrays(left)[1:], *csr_arrays(right), sums, touched), width)


def dense_row_times(left: Sparse, right: Sparse) -> Array:
    """The same with its zeros."""
    sums = np.zeros((1, right.shape[1]))
    _add_rows(*csr_arrays(left)[1:], *csr_arrays(right), sums[0])
    return sums


@compiled()
def _row_times(
    rows: Array,
    weights: Array,
    indptr: Array,
    indices: Array,
    data: Array,
    sums: Array,
    touched: Array,
) -> tuple[Array, Array]:
    size = uint32(0)
    for place, row in enumerate(rows):
        for entry in range(indptr[row], indptr[row + 1]):
            column = indices[entry]
            touched[size] = column
            size = uint32(size + (sums[column] == 0))
            # A tiny floor keeps an underflow from being listed twice. It is dropped below.
            sums[column] += max(weights[place] * data[entry], 1e-300)
    columns, values, count = np.empty(size, np.int32), np.empty(size), 0
    for column in touched[:size][::-1]:
        columns[count], values[count] = column, sums[column]
        count += sums[column] > 1e-290
        sums[column] = 0
    return columns[:count], values[:count]


@compiled()
def _add_rows(
    rows: Array, weights: Array, indptr: Array, indices: Array, data: Array, sums: Array
) -> None:
    for place, row in enumerate(rows):
        weight = weights[place]
        for entry in range(indptr[row], indptr[row + 1]):
            sums[indices[entry]] += weight * data[entry]
