"""The loops that numpy and scipy cannot do quickly, compiled by numba."""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec, TypeAlias, TypeVar

import numpy as np
from llvmlite import ir
from numba import njit
from numba.core import config, event
from numba.core.base import BaseContext
from numba.core.dispatcher import Dispatcher
from numba.core.typing.templates import Signature
from numba.extending import intrinsic

from ...support.arrays import Array, Sparse
from ...support.resources import cache_root

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
# A hand-written operation is its signature, and the function that writes its machine code.
Intrinsic: TypeAlias = tuple[Signature, Callable[..., None]]

#: A matrix's `indptr`, `indices` and `data`.
Matrix: TypeAlias = tuple[Array, Array, Array]
_INDEX = np.dtype(np.uint32)


class _Announcer(event.Listener):
    """Says why there is a pause, when numba finds no compiled copy of one of our loops."""

    said = threading.Event()

    def on_start(self, started: event.Event) -> None:
        dispatcher = started.data["dispatcher"]
        if dispatcher.py_func.__module__.startswith("recgraph.") and not self.said.is_set():
            self.said.set()
            if dispatcher.stats.cache_path:
                note = "This happens once after installing."
            else:
                note = "To keep it for next time, set RECGRAPH_CACHE to a writable folder."
            print(f"Compiling a fast loop. {note}", file=sys.stderr)

    def on_end(self, ended: event.Event) -> None:
        """There is nothing to add."""


event.register("numba:compile", _Announcer())  # type: ignore[no-untyped-call]


def compiled(
    fast: bool = False,
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Compile once, keep the result on disk if there is a place, and let threads share it."""

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        dispatcher = njit(nogil=True, fastmath=fast, error_model="numpy")(function)
        if isinstance(dispatcher, Dispatcher):  # NUMBA_DISABLE_JIT leaves the function as it is.
            _keep_on_disk(dispatcher)
        return dispatcher

    return decorate


def _keep_on_disk(dispatcher: Dispatcher) -> None:
    """numba's own places are beside the package and in the home folder. Ours is the third."""
    try:
        dispatcher.enable_caching()
    except RuntimeError:
        settings = vars(config)  # numba adds its settings to this module as it starts.
        usual = settings["CACHE_DIR"]
        with suppress(RuntimeError):
            settings["CACHE_DIR"] = str(cache_root() / "kernels")
            dispatcher.enable_caching()
        settings["CACHE_DIR"] = usual


def intrinsic_of(definition: Callable[..., Intrinsic]) -> Callable[..., None]:
    """A hand-written operation, which only compiled loops can call."""
    operation: Callable[..., None] = intrinsic(definition)
    return operation


def data_pointer(
    context: BaseContext, builder: ir.IRBuilder, kind: object, array: ir.Value
) -> ir.Value:
    """Within such an operation, the address of an array's first element."""
    return context.make_array(kind)(context, builder, array).data  # type: ignore[no-untyped-call]


def csr_pattern(matrix: Sparse) -> tuple[Array, Array]:
    """A matrix's `indptr` and `indices` in one fixed type, so that each loop is compiled once.

    Unsigned indices spare numba the test for a negative one at every step.
    """
    indptr, indices = matrix.indptr, matrix.indices
    if indptr.itemsize + indices.itemsize > 8:
        indptr, indices = indptr.astype(np.int32), indices.astype(np.int32)
    return indptr.view(_INDEX), indices.view(_INDEX)


def csr_arrays(matrix: Sparse, dtype: type = np.float64) -> tuple[Array, Array, Array]:
    """The pattern, and the values in a fixed type too."""
    return *csr_pattern(matrix), np.asarray(matrix.data, dtype)
