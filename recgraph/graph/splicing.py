"""Copies of sorted arrays and sparse matrices with a few parts replaced or inserted."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from ..support.arrays import Array, Sparse, row


class Splice(NamedTuple):
    """Each range `old[starts[i]:stops[i]]` gives way to `new[cuts[i]:cuts[i + 1]]`.

    The ranges are in order and do not overlap.

    >>> splice = Splice.of(np.array([0, 2]), np.array([1, 2]), np.array([0, 2]))
    >>> splice(np.arange(3), np.array([7, 8]))
    array([1, 7, 8, 2])
    """

    starts: Array
    stops: Array
    cuts: Array

    @classmethod
    def of(cls, starts: Array, stops: Array, sizes: Array) -> Self:
        """From how many new values each range gets."""
        return cls(starts, stops, np.r_[0, np.cumsum(sizes)])

    def __call__(self, old: Array, new: Array) -> Array:
        """The spliced copy. A view that repeats one value stays one, if no other value comes."""
        repeats = old.strides == (0,) and len(old) > 0
        if repeats and np.array_equal(new, np.broadcast_to(old[:1], len(new)), equal_nan=True):
            return np.broadcast_to(old[:1], len(old) + len(new) - (self.stops - self.starts).sum())
        pieces, done, cuts = [], 0, self.cuts.tolist()
        for number, start in enumerate(self.starts.tolist()):
            pieces += [old[done:start], new[cuts[number] : cuts[number + 1]]]
            done = self.stops[number]
        return np.concatenate([*pieces, old[done:]], dtype=old.dtype, casting="unsafe")


def in_ranges(starts: Array, stops: Array) -> Array:
    """Every position in these ranges."""
    sizes = stops - starts
    positions: Array = (stops - sizes.cumsum()).repeat(sizes)
    positions += np.arange(len(positions))
    return positions


def shifted(numbers: Array, places: Array) -> Array:
    """What numbers become when a new one is put in before each of `places`. -1 stays.

    >>> shifted(np.array([-1, 0, 1, 2]), np.array([1, 1, 2]))
    array([-1,  0,  3,  5])
    """
    if not len(places) or not len(numbers):
        return numbers
    if numbers.strides == (0,):
        return np.broadcast_to(shifted(numbers[:1].copy(), places), len(numbers))
    if len(places) == 1:
        later: Array = numbers + (numbers >= int(places[0]))
    else:
        known = np.arange(int(numbers.max()) + 1)
        table = np.append(known + places.searchsorted(known, "right"), -1)
        later = table.astype(numbers.dtype)[numbers]
    return later


def grown(matrix: Sparse, rows: Array, columns: Array) -> Sparse:
    """The matrix with an empty row and an empty column put in before each of these."""
    if not len(rows) and not len(columns):
        return matrix
    indptr = np.insert(matrix.indptr, rows, matrix.indptr[rows])
    shape = matrix.shape[0] + len(rows), matrix.shape[1] + len(columns)
    return csr_array((matrix.data, shifted(matrix.indices, columns), indptr), shape=shape)


def row_splice(matrix: Sparse, numbers: Array, rows: Sparse) -> Splice:
    """What puts the entries of `rows` in the place of those of the rows with these numbers."""
    return Splice(matrix.indptr[numbers], matrix.indptr[numbers + 1], rows.indptr)


def with_rows(matrix: Sparse, numbers: Array, rows: Sparse) -> Sparse:
    """The matrix with other rows under these sorted numbers."""
    return _spliced(matrix, row_splice(matrix, numbers, rows), numbers, rows.indices, rows.data)


def with_entries(matrix: Sparse, rows: Array, columns: Array, values: Array) -> Sparse:
    """The matrix with these sorted entries set, or taken out where the value is 0."""
    ranges = np.zeros((len(rows), 2), int)
    for place, (number, column) in enumerate(zip(rows, columns, strict=True)):
        held = row(matrix, number)[0]
        wanted = np.array([column, column + 1], held.dtype)
        ranges[place] = matrix.indptr[number] + held.searchsorted(wanted)
    stays = values != 0
    splice = Splice.of(ranges[:, 0], ranges[:, 1], stays)
    return _spliced(matrix, splice, rows, columns[stays], values[stays])


def _spliced(matrix: Sparse, splice: Splice, rows: Array, columns: Array, values: Array) -> Sparse:
    growth = np.zeros_like(matrix.indptr)
    np.add.at(growth, rows + 1, np.diff(splice.cuts) - (splice.stops - splice.starts))
    indptr = matrix.indptr + growth.cumsum(dtype=growth.dtype)
    parts = splice(matrix.data, values), splice(matrix.indices, columns), indptr
    return csr_array(parts, shape=matrix.shape)
