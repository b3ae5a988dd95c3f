"""The inner step of alternating least squares, and the same solved to the end."""

import numpy as np
from numba import njit

from ...support.arrays import Array, Sparse
from . import compiled, csr_arrays

_LEFT_OVER = 1e-16  # of the first squared residual, which is past what float32 can tell


def least_squares_rows(
    confidence: Sparse, fixed: Array, gram: Array, solved: Array, block: slice
) -> None:
    """Improve a block of `solved` towards the least squares of implicit ALS, in float32."""
    _least_squares(
        *csr_arrays(confidence, np.float32), fixed, gram, solved, block.start, block.stop
    )


@compiled(fast=True)
def _least_squares(
    indptr: Array,
    indices: Array,
    data: Array,
    fixed: Array,
    gram: Array,
    solved: Array,
    start: int,
    stop: int,
) -> None:
    """Three rounds of conjugate gradients from each row's last value (Takács et al., 2011)."""
    size = len(gram)
    residual, direction, change = np.empty((3, size), np.float32)
    one = np.float32(1)
    for row in range(start, stop):
        x, length = solved[row], np.float32(0)
        direction[:] = x
        # Round 0 finds the residual, through the same product as the others.
        for step in range(4):
            for k in range(size):
                change[k] = _dot(gram[k], direction)
            for entry in range(indptr[row], indptr[row + 1]):
                y = fixed[indices[entry]]
                weight = (data[entry] - one) * _dot(y, direction) - (data[entry] if not step else 0)
                _add(change, np.float32(weight), y)
            if step:
                amount = length / _dot(direction, change)
                _add(x, amount, direction)
                _add(residual, -amount, change)
            else:
                for k in range(size):
                    residual[k] = -change[k]
            before, length = length, _dot(residual, residual)
            if length < 1e-20:
                break
            keep = length / before if step else np.float32(0)
            for k in range(size):
                direction[k] = residual[k] + keep * direction[k]


def folded_in(items: Array, histories: Sparse, confidence: float) -> Array:
    """`folding.folded_in`, by conjugate gradients. Whitened factors make them converge quickly."""
    users = np.empty((len(histories.indptr) - 1, len(items)), np.float32)
    _fold_in(items, histories.indptr, histories.indices, histories.data, confidence, users)
    return users


@compiled(fast=True)
def _fold_in(
    items: Array, indptr: Array, indices: Array, data: Array, confidence: float, users: Array
) -> None:
    # With zeros up to a whole number of vector operations, no loop has a slow end.
    size = -(-len(items) // 16) * 16
    for row in range(len(users)):
        own = slice(indptr[row], indptr[row + 1])
        history, weights = indices[own], confidence * data[own]
        factors = np.zeros((len(history), size), np.float32)
        for k in range(len(items)):
            for place in range(len(history)):
                factors[place, k] = items[k, np.uint32(history[place])]
        x, residual, direction, change = np.zeros((4, size))
        for place in range(len(history)):
            _add(residual, weights[place], factors[place])
        length = _dot(residual, residual)
        enough, keep = length * _LEFT_OVER, length * 0
        for _ in range(20 * size):
            if length <= enough:
                break
            for k in range(size):
                change[k] = direction[k] = residual[k] + keep * direction[k]
            for place in range(len(history)):
                y = factors[place]
                _add(change, (weights[place] - 1) * _dot(y, direction), y)
            amount = length / _dot(direction, change)
            _add(x, amount, direction)
            _add(residual, -amount, change)
            before, length = length, _dot(residual, residual)
            keep = length / before
        users[row] = x[: len(items)]


@njit(fastmath=True, inline="always")
def _dot(left: Array, right: Array) -> np.float32:
    total = np.float32(0)
    for k in range(len(left)):
        total += left[k] * right[k]
    return total


@njit(fastmath=True, inline="always")
def _add(target: Array, weight: np.float32, source: Array) -> None:
    for k in range(len(target)):
        target[k] += weight * source[k]
