"""Each row's best scores: of a dense block, or of a sparse product that is never held."""

import numpy as np
from llvmlite import ir
from numba import njit, types, uint32
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing.templates import Signature

from ...support.arrays import Array, Sparse
from ..blocks import SHORT_LIST
from ..rounding import MARGIN, rounded
from . import Intrinsic, compiled, csr_arrays, csr_pattern, data_pointer, intrinsic_of
from .scratch import scratch

_rounded = compiled()(rounded)
_AHEAD = 6  # rows
_RUN = 64  # So many scores are compared with the bar at once.
_UNSCALED, _ALL_ALLOWED = np.zeros(0), np.zeros(0, bool)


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
        _ALL_ALLOWED if allowed is None else allowed,
        *csr_pattern(hidden),
        hidden.shape[1],
        n,
        *scratch(hidden.shape[1]),
    )


def best_of_block(
    scores: Array, n: int, hidden: Sparse, allowed: Array | None, min_score: float
) -> tuple[Array, Array]:
    """The same for a short list of dense scores above `min_score`. It changes the block."""
    allowed = _ALL_ALLOWED if allowed is None else allowed
    return _best_of_block(scores, allowed, *csr_pattern(hidden), n, float(min_score))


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
    rows = len(left_indptr) - 1
    best_columns, best_values = np.full((rows, n), -1, np.int32), np.full((rows, n), -np.inf)
    work = np.zeros(rows, np.int64)
    for row in range(rows):
        for middle in left_indices[left_indptr[row] : left_indptr[row + 1]]:
            work[row] += indptr[middle + 1] - indptr[middle]
    # Values that are all 1 need not be read, which is worth a look if each is used many times.
    ones = ones or (work.sum() > 4 * len(data) and (data == 1).all())
    for row in range(rows):
        # A row that reaches most columns is quicker to scan whole than to keep a list for.
        whole, size = work[row] > width, uint32(0)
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
                    # A column that is listed again has been cleared by the time it is read again.
                    touched[size], size = column, uint32(size + 1)
                    sums[column] += weight if ones else weight * data[entry]
        for entry in range(hidden_indptr[row], hidden_indptr[row + 1]):
            sums[hidden_indices[entry]] = 0
        kept = uint32(0)
        if whole:
            for column in range(width):
                value = sums[column] * scale[column] if len(scale) else sums[column]
                values[column] = value if len(allowed) == 0 or allowed[column] else 0
                sums[column] = 0
        else:
            for column in touched[:size]:
                value = sums[column] * scale[column] if len(scale) else sums[column]
                sums[column] = 0
                touched[kept], values[kept] = column, value
                kept = uint32(kept + ((value > 0) & (len(allowed) == 0 or allowed[column])))
        if n <= SHORT_LIST:
            found = values[:width] if whole else values[:kept]
            _list_best(found, touched[:kept], 0.0, best_columns[row], best_values[row])
            continue
        for column in range(width if whole else 0):
            touched[kept], values[kept] = column, values[column]
            kept = uint32(kept + (values[column] > 0))
        size = keep_best(touched, values, kept, n, counts)
        best_columns[row, :size], best_values[row, :size] = touched[:size], values[:size]
    return best_columns, best_values


@compiled()
def _best_of_block(
    scores: Array,
    allowed: Array,
    hidden_indptr: Array,
    hidden_indices: Array,
    n: int,
    min_score: float,
) -> tuple[Array, Array]:
    rows = len(scores)
    best_columns, best_values = np.full((rows, n), -1, np.int32), np.full((rows, n), -np.inf)
    for row in range(rows):
        own = scores[row]
        for entry in range(hidden_indptr[row], hidden_indptr[row + 1]):
            own[hidden_indices[entry]] = -np.inf
        for column in range(len(allowed)):
            own[column] = own[column] if allowed[column] else -np.inf
        _list_best(own, hidden_indices[:0], min_score, best_columns[row], best_values[row])
    return best_columns, best_values


@compiled()
def _list_best(
    values: Array, columns: Array, min_score: float, best_columns: Array, best_values: Array
) -> None:
    """Fill an empty short list, best first. With no `columns`, a value's place is its column.

    Few values pass the bar that the list's last sets, so most runs need only one comparison each.
    """
    n, size, bar = len(best_values), 0, min_score
    for start in range(0, len(values), _RUN):
        run, passing = values[start : start + _RUN], False
        for value in run:
            passing |= value > bar
        for step in range(len(run) if passing else 0):
            value = np.float64(run[step])
            if not value > bar:
                continue
            column = int(columns[start + step]) if len(columns) else start + step
            place = size
            while place and _before(column, value, best_columns[place - 1], best_values[place - 1]):
                if place < n:
                    best_columns[place] = best_columns[place - 1]
                    best_values[place] = best_values[place - 1]
                place -= 1
            if place < n:
                best_columns[place], best_values[place] = column, value
                size = min(size + 1, n)
            if size == n:
                last = best_values[n - 1]
                bar = max(min_score, last - abs(last) * MARGIN - 1e-300)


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


@njit(inline="always")
def _before(column: int, value: float, other_column: int, other: float) -> bool:
    if value != other and (
        abs(value - other) > MARGIN * abs(value) or _rounded(value) != _rounded(other)
    ):
        return value > other
    return column < other_column
