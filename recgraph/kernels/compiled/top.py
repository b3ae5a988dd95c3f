"""The best entries of a sparse product, found without holding the product."""

import numpy as np
from llvmlite import ir
from numba import njit, types, uint32
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing.templates import Signature

from ...support.arrays import Array, Sparse
from ..blocks import SHORT_LIST
from . import Intrinsic, Matrix, compiled, csr_arrays, csr_pattern, data_pointer, intrinsic_of
from .scratch import scratch
from .selection import ALL_ALLOWED, bar_of, insert, keep_best, list_best

_AHEAD = 6  # rows
_UNSCALED = np.zeros(0)


def best_of_product(
    left: Sparse,
    right: Sparse,
    scale: Array | None,
    ones: bool,
    n: int,
    hidden: Sparse,
    allowed: Array | None,
) -> tuple[Array, Array]:
    """The columns and values of each row's `n` best positive entries in a `Product`.

    A short list comes in order.
    """
    return _best_of_product(
        *csr_arrays(left),
        *csr_arrays(right),
        ones,
        _UNSCALED if scale is None else scale,
        ALL_ALLOWED if allowed is None else allowed,
        *csr_pattern(hidden),
        hidden.shape[1],
        n,
        *scratch(hidden.shape[1]),
    )


def _prefetch(typing: object, array: types.Array, at: types.Integer) -> Intrinsic:
    """Ask the processor to start loading an entry. A place past the end is harmless."""

    def generate(
        context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: list[ir.Value]
    ) -> None:
        data = data_pointer(context, builder, signature.args[0], values[0])
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])  # read, keep, data

    return types.void(array, types.int64), generate


prefetch = intrinsic_of(_prefetch)


@compiled()
def _best_of_product(
    left_indptr: Array,
    left_indices: Array,
    left_data: Array,
    indptr: Array,
    indices: Array,
    data: Array,
    ones: bool,
    scale: Array,
    allowed: Array,
    hidden_indptr: Array,
    hidden_indices: Array,
    width: int,
    n: int,
    sums: Array,
    values: Array,
    touched: Array,
    counts: Array,
) -> tuple[Array, Array]:
    left, right = (left_indptr, left_indices, left_data), (indptr, indices, data)
    rows = len(left_indptr) - 1
    best_columns, best_values = np.full((rows, n), -1, np.int32), np.full((rows, n), -np.inf)
    work = np.zeros(rows, np.int64)
    for row in range(rows):
        for middle in left_indices[left_indptr[row] : left_indptr[row + 1]]:
            work[row] += indptr[middle + 1] - indptr[middle]
    # Values that are all 1 need not be read, which is worth a look if each is used many times.
    ones = ones or (work.sum() > 4 * len(data) and (data == 1).all())
    for middle in left_indices[:_AHEAD]:
        _ask_for(indices, data, indptr[middle], ones)
    for row in range(rows):
        # A row that reaches most columns is quicker to scan whole than to keep a list for.
        whole = work[row] > width
        size = _accumulate(left, row, right, ones, whole, sums, touched)
        for entry in range(hidden_indptr[row], hidden_indptr[row + 1]):
            sums[hidden_indices[entry]] = 0
        reached = touched[:size]
        if whole:
            _scale_all(sums, width, scale, allowed, values)
            if n <= SHORT_LIST:
                list_best(values[:width], 0.0, best_columns, best_values, row)
                continue
            kept = _positive(values, width, touched)
        elif n <= SHORT_LIST:
            _list_some(sums, reached, scale, allowed, best_columns, best_values, row)
            continue
        else:
            kept = _scale_some(sums, reached, scale, allowed, values)
        size = keep_best(touched, values, kept, n, counts)
        best_columns[row, :size], best_values[row, :size] = touched[:size], values[:size]
    return best_columns, best_values


@compiled()
def _accumulate(
    left: Matrix, row: int, right: Matrix, ones: bool, whole: bool, sums: Array, touched: Array
) -> np.uint32:
    """Add up one row of a product. Unless it is `whole`, list its columns, and count them."""
    left_indptr, left_indices, left_data = left
    indptr, indices, data = right
    size = uint32(0)
    for outer in range(left_indptr[row], left_indptr[row + 1]):
        middle, weight = left_indices[outer], left_data[outer]
        # On a large graph each row is a wait for memory, unless it was asked for early.
        if outer + 2 * _AHEAD < len(left_indices):
            prefetch(indptr, left_indices[outer + 2 * _AHEAD])
        if outer + _AHEAD < len(left_indices):
            _ask_for(indices, data, indptr[left_indices[outer + _AHEAD]], ones)
        if whole and ones:
            _add_at(sums, indices[indptr[middle] : indptr[middle + 1]], weight)
        elif whole:
            for entry in range(indptr[middle], indptr[middle + 1]):
                sums[indices[entry]] += weight * data[entry]
        else:
            for entry in range(indptr[middle], indptr[middle + 1]):
                column = indices[entry]
                touched[size] = column
                size = uint32(size + (sums[column] == 0))
                # A column that underflows is listed twice, and cleared before its second turn.
                sums[column] += weight if ones else weight * data[entry]
    return size


@njit(inline="always")
def _ask_for(indices: Array, data: Array, start: int, ones: bool) -> None:
    """Have the processor load the start of a row. It goes on from there by itself."""
    prefetch(indices, start)
    prefetch(indices, start + 16)
    if not ones:
        for step in range(0, 32, 8):
            prefetch(data, start + step)


@njit(inline="always")
def _add_at(sums: Array, columns: Array, weight: float) -> None:
    """Four at a time, loads before stores: the compiler cannot know that the columns differ."""
    rest = len(columns) % 4
    for k in range(rest):
        sums[columns[k]] += weight
    for k in range(uint32(rest), uint32(len(columns)), 4):
        a, b = columns[uint32(k)], columns[uint32(k + 1)]
        c, d = columns[uint32(k + 2)], columns[uint32(k + 3)]
        sums[a], sums[b], sums[c], sums[d] = (
            sums[a] + weight,
            sums[b] + weight,
            sums[c] + weight,
            sums[d] + weight,
        )


@compiled()
def _scale_all(sums: Array, width: int, scale: Array, allowed: Array, values: Array) -> None:
    """Move every sum into `values`, as its column's score."""
    for column in range(width):
        value = sums[column] * scale[column] if len(scale) else sums[column]
        values[column] = value if len(allowed) == 0 or allowed[column] else 0
        sums[column] = 0


@compiled()
def _positive(values: Array, width: int, touched: Array) -> np.uint32:
    """Move the scores above 0 to the front, note their columns, and count them."""
    kept = uint32(0)
    for column in range(width):
        value = values[column]
        touched[kept], values[kept] = column, value
        kept = uint32(kept + (value > 0))
    return kept


@compiled()
def _scale_some(
    sums: Array, touched: Array, scale: Array, allowed: Array, values: Array
) -> np.uint32:
    """Both of those steps, for only the touched columns."""
    kept = uint32(0)
    for column in touched:
        value = sums[column] * scale[column] if len(scale) else sums[column]
        sums[column] = 0
        touched[kept], values[kept] = column, value
        kept = uint32(kept + ((value > 0) & (len(allowed) == 0 or allowed[column])))
    return kept


@compiled()
def _list_some(
    sums: Array,
    touched: Array,
    scale: Array,
    allowed: Array,
    best_columns: Array,
    best_values: Array,
    row: int,
) -> None:
    """Fill a short list straight from the touched columns' sums, and clear those."""
    length, bar = 0, 0.0
    for column in touched:
        value = sums[column] * scale[column] if len(scale) else sums[column]
        sums[column] = 0
        if value > bar and (len(allowed) == 0 or allowed[column]):
            length = insert(best_columns, best_values, row, length, column, value)
            bar = max(0.0, bar_of(best_values[row, -1]))
