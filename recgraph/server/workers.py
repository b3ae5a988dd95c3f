"""Where an answer is worked out, and when there are too many."""

import asyncio
import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import TypeVar

from ..errors import StoreBusyError
from ..support.parallel import cores
from .live.view import NotFittedError

Answer = TypeVar("Answer")
MOST_WAITING_ANSWERS = 512
LONGEST_WAIT = 2.0
_QUICK = 0.005
_KINDS_KEPT = 1000


class Workers:
    """Answers in threads, and keeps the processor time that each kind of request has lately taken.

    A kind that is known to be quick is answered in the event loop, since a turn in another thread
    would cost more than the answer. The same figures tell how long the queue would take.
    """

    def __init__(self) -> None:
        self._threads = max(2, cores())
        self._pool = ThreadPoolExecutor(self._threads, "answer")
        self._costs: dict[Hashable, float] = {}
        self._queued_seconds = 0.0
        #: How many answers are waiting or under way, and the seconds that all so far have taken.
        self.waiting, self.seconds = 0, 0.0

    @contextmanager
    def place(self) -> Iterator[None]:
        """Count a request as waiting, or refuse it if too many are."""
        if self.waiting >= MOST_WAITING_ANSWERS:
            raise _overloaded()
        self.waiting += 1
        try:
            yield
        finally:
            self.waiting -= 1

    async def run(
        self, kind: Hashable, at_once: Callable[[], Answer] | None, in_thread: Callable[[], Answer]
    ) -> Answer:
        """`at_once` is the form of the work that waits for nothing, if there is one."""
        cost = self._costs.get(kind, _QUICK)
        if at_once and cost < _QUICK:
            with suppress(NotFittedError):
                return self._measured(kind, at_once)
        return await self._in_thread(kind, cost, in_thread)

    def close(self) -> None:
        """Let the threads go."""
        self._pool.shutdown(wait=False, cancel_futures=True)

    async def _in_thread(self, kind: Hashable, cost: float, work: Callable[[], Answer]) -> Answer:
        if self._queued_seconds > LONGEST_WAIT * self._threads:
            raise _overloaded()
        deadline = time.monotonic() + 2 * LONGEST_WAIT

        def unless_late() -> Answer:
            if time.monotonic() > deadline:
                raise _overloaded()
            return self._measured(kind, work)

        # One long answer must not by itself turn the others away.
        cost = min(cost, LONGEST_WAIT / 2)
        self._queued_seconds += cost
        try:
            return await asyncio.get_running_loop().run_in_executor(self._pool, unless_late)
        finally:
            self._queued_seconds -= cost

    def _measured(self, kind: Hashable, work: Callable[[], Answer]) -> Answer:
        start = time.thread_time()
        try:
            return work()
        finally:
            took = time.thread_time() - start
            self.seconds += took
            if len(self._costs) > _KINDS_KEPT:
                self._costs.clear()
            self._costs[kind] = 0.8 * self._costs.get(kind, took) + 0.2 * took


def _overloaded() -> StoreBusyError:
    return StoreBusyError("The server has more requests than it can answer. Try again shortly.")
