"""Running blocks of work on every core."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from .locks import Lock, after_fork

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController

Job = TypeVar("Job")
Result = TypeVar("Result")


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def blocks(count: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `count`."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


@cache
def _native_pools() -> "ThreadpoolController":
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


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
                self._limit.enter_context(_native_pools().limit(limits=1, user_api="blas"))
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


_BLAS_LIMIT = _BlasLimit()


def in_threads(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    """Results in order. Threads run only a little ahead of the consumer, so memory is bounded."""
    if len(jobs) < 2:
        yield from map(work, jobs)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pending: deque[Future[Result]] = deque()
    with _BLAS_LIMIT.held(), ThreadPoolExecutor(cores()) as pool:
        for job in jobs:
            pending.append(pool.submit(work, job))
            if len(pending) > 2 * cores():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
