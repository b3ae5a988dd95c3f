"""Running blocks of work on every core."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from .locks import Lock, after_fork

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController

Job = TypeVar("Job")
Result = TypeVar("Result")
_SPARED_CORES = ContextVar("spared cores", default=0)


def cores() -> int:
    """How many cores this thread's work may use."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, (count or 1) - _SPARED_CORES.get())


def spare_a_core() -> None:
    """Have this thread's work leave one core to the others, from now on."""
    _SPARED_CORES.set(1)


def blocks(count: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `count`."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


@cache
def _native_pools(has_scipy_blas: bool) -> "ThreadpoolController":
    """The libraries that are loaded. They are sought again once scipy has brought its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def blas_threads(most: int) -> Iterator[None]:
    """Limit the threads of BLAS in the whole process. Any thread may end this."""
    pools = _native_pools("scipy.linalg" in sys.modules).select(user_api="blas")
    limit = pools.limit(limits=min([most, *(pool["num_threads"] for pool in pools.info())]))
    # Until one of its blocks has ended, threadpoolctl lets only this thread change the limit.
    with pools.limit():
        pass
    try:
        yield
    finally:
        with limit:  # Its end restores the earlier limit.
            pass


class _BlasLimit:
    """Holds BLAS to one thread until the last of any overlapping calls has ended."""

    def __init__(self) -> None:
        self._lock, self._limit = Lock(), ExitStack()
        self._holders: set[object] = set()
        after_fork(self._lift)

    @contextmanager
    def held(self) -> Iterator[None]:
        holder = object()
        with self._lock:
            if not self._holders:
                self._limit.enter_context(blas_threads(1))
            self._holders.add(holder)
        try:
            yield
        finally:
            with self._lock:
                self._holders.discard(holder)
                if not self._holders:
                    self._lift()

    def _lift(self) -> None:
        self._holders.clear()
        self._limit.close()


BLAS_LIMIT = _BlasLimit()


def in_threads(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    """Results in order. Threads run only a little ahead of the consumer, so memory is bounded."""
    if len(jobs) < 2:
        yield from map(work, jobs)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pending: deque[Future[Result]] = deque()
    with BLAS_LIMIT.held(), ThreadPoolExecutor(cores()) as pool:
        for job in jobs:
            pending.append(pool.submit(work, job))
            if len(pending) > 2 * cores():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
