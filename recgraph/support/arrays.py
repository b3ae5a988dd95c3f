"""Small helpers for numpy and scipy arrays."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..kernels.assembly import assembled

# The type of the elements is left open, since one loop often serves float32 and float64, or int32
# and int64.
Array: TypeAlias = NDArray[Any]
if TYPE_CHECKING:
    Sparse: TypeAlias = csr_array[Any, tuple[int, int]]
else:
    Sparse = csr_array  # Before scipy 1.16, only the stubs take type arguments.


def from_sorted(rows: Array, columns: Array, values: Array, shape: tuple[int, int]) -> Sparse:
    """A CSR matrix of entries that are already in row order."""
    index = np.int32 if len(columns) < 2**31 else np.int64
    indptr = np.searchsorted(rows, np.arange(shape[0] + 1, dtype=rows.dtype)).astype(index)
    return csr_array((values, columns.astype(index, copy=False), indptr), shape=shape)


def one_row(values: Mapping[int, float], width: int) -> Sparse:
    """A matrix of one row, with these values in these columns."""
    columns = sorted(values)
    data = np.array([values[column] for column in columns], float)
    return as_row(np.array(columns, np.int32), data, width)


def as_row(columns: Array, values: Array, width: int) -> Sparse:
    """A matrix of one row, which shares these entries."""
    return assembled(values, columns, np.array([0, len(columns)], columns.dtype), (1, width))


def with_values(matrix: Sparse, values: Array) -> Sparse:
    """A matrix with the same entries, which it shares, and other values."""
    return assembled(values, matrix.indices, matrix.indptr, matrix.shape)


def keeping(matrix: Sparse, which: Array) -> Sparse:
    """The matrix with only the entries of a mask."""
    [others] = (~which).nonzero()
    if not len(others):
        return matrix
    dropped = others.searchsorted(matrix.indptr).astype(matrix.indptr.dtype)
    indptr = matrix.indptr - dropped
    return assembled(matrix.data[which], matrix.indices[which], indptr, matrix.shape)


def transposed(matrix: Sparse) -> Sparse:
    """The transpose, by rows. Where all values are equal, the two share them."""
    if (matrix.data != matrix.data[:1]).any():
        return matrix.T.tocsr()
    return with_values(with_values(matrix, np.ones(matrix.nnz, bool)).T.tocsr(), matrix.data)


def row_numbers(matrix: Sparse) -> Array:
    """The row of each stored entry."""
    return np.arange(matrix.shape[0], dtype=np.int32).repeat(row_sizes(matrix))


def row_sizes(matrix: Sparse) -> Array:
    """How many entries each row has."""
    sizes: Array = matrix.indptr[1:] - matrix.indptr[:-1]
    return sizes


def row(matrix: Sparse, number: int) -> tuple[Array, Array]:
    """The columns and the values of one row."""
    span = slice(matrix.indptr[number], matrix.indptr[number + 1])
    return matrix.indices[span], matrix.data[span]


def entries_of(matrix: Sparse, rows: Array) -> tuple[Array, Array]:
    """The places in `data` of some rows' entries, row after row, and how many each row has."""
    stop = matrix.indptr[rows + 1]
    sizes = stop - matrix.indptr[rows]
    shift = (stop - sizes.cumsum()).repeat(sizes)
    return np.arange(len(shift)) + shift, sizes


def dense_row(matrix: Sparse, number: int) -> Array:
    """One row, with its zeros."""
    columns, values = row(matrix, number)
    return np.bincount(columns, values, matrix.shape[1]).astype(float, copy=False)


def column(matrix: Sparse, rows: Array, number: int) -> Array:
    """Some rows' values in one column, without a pass over the other rows."""
    return matrix[rows][:, [number]].toarray()[:, 0]


def take_rows(matrix: Sparse, numbers: Array) -> Sparse:
    """`matrix[numbers]`."""
    return take_row(matrix, numbers[0]) if len(numbers) == 1 else matrix[numbers]


def take_row(matrix: Sparse, number: int) -> Sparse:
    """A copy of one row, as a matrix."""
    columns, values = row(matrix, number)
    return as_row(columns.copy(), values.copy(), matrix.shape[1])


def scaled(matrix: Sparse, rows: Array | None = None, columns: Array | None = None) -> Sparse:
    """The matrix with each row and each column multiplied by its factor."""
    values = matrix.data
    if rows is not None:
        values = values * rows.repeat(row_sizes(matrix))
    if columns is not None:
        values = values * columns[matrix.indices]
    return with_values(matrix, values)


def inverse(values: Array, power: float = 1.0) -> Array:
    """`values ** -power`, and 0 where a value is 0."""
    result = np.zeros(np.shape(values))
    np.power(values, -power, out=result, where=values > 0)
    return result


def one_each(columns: Array, width: int) -> Sparse:
    """A matrix with a single 1 in each row, at that row's column. Column -1 leaves a row empty."""
    rows = np.flatnonzero(columns >= 0)
    return from_sorted(rows, columns[rows], np.ones(len(rows)), (len(columns), width))


def column_sums(matrix: Sparse) -> Array:
    """The sum of each column's values."""
    sums: Array = matrix.T @ np.ones(matrix.shape[0])
    return sums


def row_sums(matrix: Sparse, power: int = 1) -> Array:
    """The sum of each row's values, or of their squares."""
    matrix = matrix if power == 1 else with_values(matrix, matrix.data**power)
    sums: Array = matrix @ np.ones(matrix.shape[1])
    return sums


def gini(values: Array) -> float:
    """0 where all values are equal, and near 1 where one has everything.

    >>> gini(np.array([5, 5])), gini(np.array([0, 0, 0, 8]))
    (0.0, 0.75)
    """
    count, total = len(values), values.sum()
    balance = 2.0 * np.arange(1, count + 1) - count - 1
    return float(balance @ np.sort(values) / count / total) if total else 0.0
