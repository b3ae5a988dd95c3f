"""The best entries of a sparse product, found without holding the product."""

import numpy as np
from llvmlite import ir
from numba import njit, types, uint32
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing.templates import Signature

from ...support.arrays import Array, Sparse
from ..product import Product
from ..rounding import MARGIN, rounded
from . import Intrinsic, compiled, csr_arrays, csr_pattern, data_pointer, intrinsic_of

_rounded = compiled()(rounded)
_AHEAD = 6  # rows


def best_of_product(product: Product, scale: Array, hidden: Sparse, n: int) -> tuple[Array, Array]:
    """The columns and values of each row's `n` best positive entries, in no order."""
    matrices = *csr_arrays(product.left), *csr_arrays(product.right)
    return _best_of_product(*matrices, product.ones, scale, *csr_pattern(hidden), n)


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
    hidden_indptr: Array,
    hidden_indices: Array,
    n: int,
) -> tuple[Array, Array]:
    rows, width = len(left_indptr) - 1, len(scale)
    best_columns, best_values = np.full((rows, n), -1, np.int32), np.full((rows, n), -np.inf)
    sums, values = np.zeros(width), np.empty(width + 1)
    touched, everything = np.empty(width + 1, np.uint32), np.arange(width).astype(np.uint32)
    counts = np.zeros(2**16, np.int32)
    work = np.zeros(rows, np.int64)
    for row in range(rows):
        for middle in left_indices[left_indptr[row] : left_indptr[row + 1]]:
            work[row] += indptr[middle + 1] - indptr[middle]
    # Values that are all 1 need not be read, which is worth a look if each is used many times.
    ones = ones or (work.sum() > 4 * len(data) and (data == 1).all())
    for row in range(rows):
        # A row that reaches most columns is quicker to scan whole than to keep a list for.
        whole, size = work[row] > 2 * width, uint32(0)
        for outer in range(left_indptr[row], left_indptr[row + 1]):
            middle, weight = left_indices[outer], left_data[outer]
            # On a large graph each row is a wait for memory, unless it was asked for early.
            if outer + 2 * _AHEAD < len(left_indices):
                prefetch(indptr, left_indices[outer + 2 * _AHEAD])
                coming = indptr[left_indices[outer + _AHEAD]]
                prefetch(indices, coming)
                prefetch(indices, coming + 16)
                if not ones:
                    prefetch(data, coming)
                    prefetch(data, coming + 8)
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
                    # The least number that is not 0 keeps an underflow from being listed twice.
                    sums[column] += max(weight if ones else weight * data[entry], 1e-300)
        for entry in range(hidden_indptr[row], hidden_indptr[row + 1]):
            sums[hidden_indices[entry]] = 0
        source, kept = (everything, uint32(0)) if whole else (touched[:size], uint32(0))
        for column in source:
            value = sums[column] * scale[column]
            sums[column] = 0
            touched[kept], values[kept] = column, value
            kept = uint32(kept + (value > 1e-295))
        size = keep_best(touched, values, kept, n, counts)
        best_columns[row, :size], best_values[row, :size] = touched[:size], values[:size]
    return best_columns, best_values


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
def keep_best(columns: Array, values: Array, size: np.uint32, n: int, counts: Array) -> np.uint32:
    """Move the best `n` of `size` positive values to the front, and return how many there are.

    The high bits of a positive float sort as the float does. A histogram of them, in the zeroed
    `counts`, finds the bin of the n-th value, and only that bin needs rounding and sorting.
    """
    if size <= n:
        return uint32(size)
    bits = values.view(np.uint64)
    shift, top, bottom = np.uint64(47), np.uint64(0), np.uint64(len(counts))
    for place in range(size):
        key = bits[place] >> shift
        counts[key] += 1
        top, bottom = max(top, key), min(bottom, key)
    edge, above = np.int64(top), 0
    while above + counts[edge] < n:
        above += counts[edge]
        edge -= 1
    counts[bottom : top + np.uint64(1)] = 0
    bounds = (np.array([edge, edge + 1]) << 47).view(np.float64)
    low, high = bounds[0] * (1 - MARGIN), bounds[1] * (1 + MARGIN)
    near = uint32(0)
    for place in range(size):
        columns[near], values[near] = columns[place], values[place]
        near = uint32(near + (values[place] >= low))
    sure = 0
    for place in range(near):
        if values[place] > high:
            columns[sure], columns[place] = columns[place], columns[sure]
            values[sure], values[place] = values[place], values[sure]
            sure += 1
    _select(columns[sure:near], values[sure:near], n - sure)
    return uint32(n)


@compiled()
def _select(columns: Array, values: Array, n: int) -> None:
    """Quickselect: put the best `n` first, by rounded value and then by column."""
    low, high = 0, len(values) - 1
    while low < high:
        column, value = columns[(low + high) // 2], values[(low + high) // 2]
        left, right = low, high
        while left <= right:
            while _before(columns[left], values[left], column, value):
                left += 1
            while _before(column, value, columns[right], values[right]):
                right -= 1
            if left <= right:
                columns[left], columns[right] = columns[right], columns[left]
                values[left], values[right] = values[right], values[left]
                left, right = left + 1, right - 1
        if n - 1 <= right:
            high = right
        elif n - 1 >= left:
            low = left
        else:
            return


@compiled()
def _before(column: int, value: float, other_column: int, other: float) -> bool:
    if value != other and (
        abs(value - other) > MARGIN * value or _rounded(value) != _rounded(other)
    ):
        return value > other
    return column < other_column
