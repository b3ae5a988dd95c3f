"""Working arrays that each thread keeps, since making them would be most of a small query."""

import threading

import numpy as np

from ...support.arrays import Array


class _Scratch(threading.local):
    arrays: tuple[Array, Array, Array, Array] = (np.zeros(0),) * 4


_OWN = _Scratch()


def scratch(width: int) -> tuple[Array, Array, Array, Array]:
    """Sums, values, columns and a histogram. A loop must leave the first and the last at 0."""
    if len(_OWN.arrays[0]) <= width:
        sums, values = np.zeros(width + 1), np.empty(width + 1)
        _OWN.arrays = sums, values, np.empty(width + 1, np.uint32), np.zeros(2**16, np.int32)
    return _OWN.arrays
