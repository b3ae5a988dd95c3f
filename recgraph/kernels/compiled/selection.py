"""Choosing the best of some scores, by nine significant digits and then by column."""

import numpy as np
from numba import njit, uint32

from ...support.arrays import Array, Sparse
from ..rounding import MARGIN, rounded
from . import compiled, csr_pattern

_rounded = compiled()(rounded)
_RUN = 64  # So many scores are compared with the bar at once.
ALL_ALLOWED = np.zeros(0, bool)


def best_of_block(
    scores: Array, n: int, hidden: Sparse, allowed: Array | None, min_score: float
) -> tuple[Array, Array]:
    """The columns and values of each row's short list above `min_score`. It changes the block."""
    allowed = ALL_ALLOWED if allowed is None else allowed
    return _best_of_block(scores, allowed, *csr_pattern(hidden), n, float(min_score))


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
        list_best(own, min_score, best_columns, best_values, row)
    return best_columns, best_values


@compiled()
def list_best(
    own: Array, min_score: float, best_columns: Array, best_values: Array, row: int
) -> None:
    """Fill a short list from a score for every column. Most runs have none above the bar."""
    length, bar = 0, min_score
    for start in range(0, len(own), _RUN):
        stop, passing = min(start + _RUN, len(own)), False
        for column in range(uint32(start), uint32(stop)):
            passing |= own[column] > bar
        for column in range(uint32(start), uint32(stop if passing else start)):
            if own[column] > bar:
                value = np.float64(own[column])
                length = insert(best_columns, best_values, row, length, column, value)
                bar = max(min_score, bar_of(best_values[row, -1]))


@njit(inline="always")
def insert(columns: Array, values: Array, row: int, length: int, column: int, value: float) -> int:
    """Put an entry into its place in one short list, and return that list's new length."""
    n, place = values.shape[1], length
    while place and _before(int(column), value, columns[row, place - 1], values[row, place - 1]):
        if place < n:
            columns[row, place], values[row, place] = (
                columns[row, place - 1],
                values[row, place - 1],
            )
        place -= 1
    if place < n:
        columns[row, place], values[row, place] = column, value
    return min(length + 1, n)


@njit(inline="always")
def bar_of(last: float) -> float:
    """What a value must exceed to tie with a list's last, or to beat it."""
    return last - abs(last) * MARGIN - 1e-300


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
