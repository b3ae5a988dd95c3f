"""The loops that numpy and scipy cannot do quickly, compiled by numba.

Importing numba costs more than a whole cached query, so only bulk work imports this package.
"""

import sys
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit
from numba.core import event

from ..support.arrays import Array, Sparse


class _Announcer(event.Listener):  # type: ignore[misc,unused-ignore]
    """Says why there is a pause, when numba finds no compiled copy of one of our loops."""

    said = threading.Event()

    def on_start(self, started: Any) -> None:
        ours = started.data["dispatcher"].py_func.__module__.startswith("recgraph.")
        if ours and not self.said.is_set():
            self.said.set()
            print("Compiling a fast loop. This happens once after installing.", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        """Nothing to add."""


event.register("numba:compile", _Announcer())


def compiled(fast: bool = False) -> Callable[[Any], Any]:
    """Compile once, keep the result on disk, and let threads run it side by side."""
    return njit(cache=True, nogil=True, fastmath=fast, error_model="numpy")


def parts(matrix: Sparse, dtype: type = np.float64) -> tuple[Array, Array, Array]:
    """A matrix's arrays in fixed types, so that each loop is compiled for only one set.

    Unsigned indices spare numba the test for a negative one at every step.
    """
    indptr, indices = (a.astype(np.int32, copy=False) for a in (matrix.indptr, matrix.indices))
    return indptr.view(np.uint32), indices.view(np.uint32), matrix.data.astype(dtype, copy=False)
