"""The small least squares that gives a history its factors.

The items' factors are taken to be whitened: over all items, with the penalty, their products sum to
the identity. A history then only adds its own items' terms to that.
"""

import numpy as np

from ..support.arrays import Array, Sparse, row
from . import loops
from .warmth import is_warm

_SAVING_A_ROW = 5e-5  # seconds


def system(items: Array, history: Array, confidence: Array) -> tuple[Array, Array]:
    """One history's matrix, and its items' factors. `items` has a column for each item."""
    factors = items.take(history, axis=1).astype(float)
    return np.eye(len(items)) + (factors * (confidence - 1)) @ factors.T, factors


def folded_in(items: Array, histories: Sparse, confidence: float, is_bulk: bool = False) -> Array:
    """Each history's factors, in a row. A like counts `confidence` times its weight."""
    count = len(histories.indptr) - 1
    if is_bulk or is_warm(count * _SAVING_A_ROW):
        return loops.least_squares.folded_in(items, histories, confidence)
    users = np.empty((count, len(items)), np.float32)
    for number in range(count):
        history, weights = row(histories, number)
        matrix, factors = system(items, history, confidence * weights)
        users[number] = np.linalg.solve(matrix, factors @ (confidence * weights))
    return users
