"""Where blocks of work run: on this machine's cores, or on a Dask cluster."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Generic, TypeVar

from ..errors import RecgraphError, require
from .parallel import BLAS_LIMIT, blocks, in_threads

if TYPE_CHECKING:
    from distributed import Client, Future

State = TypeVar("State")
Job = TypeVar("Job")
Result = TypeVar("Result")
_MOST_JOBS_A_TASK = 32
_MOST_SENDINGS = 4
_WAIT_FOR_WORKERS = 30  # seconds


class Workers:
    """This machine's cores."""

    def map(
        self, work: Callable[[State, Job], Result], state: State, jobs: Sequence[Job]
    ) -> Iterator[Result]:
        """`work(state, job)` for each job, in order and in bounded memory."""
        return in_threads(partial(work, state), jobs)


class Cluster(Workers):
    """A Dask cluster. Its workers need recgraph, and no shared disk."""

    def __init__(self, client: Client) -> None:
        self.client = client

    def map(
        self, work: Callable[[State, Job], Result], state: State, jobs: Sequence[Job]
    ) -> Iterator[Result]:
        """Dask keeps only one copy of data that lies idle, and cannot compute it again.

        When that copy's worker dies, the state is sent again and the remaining jobs go on.
        """
        from distributed import KilledWorker

        done = sendings = 0
        while done < len(jobs):
            sendings += 1
            try:
                for result in self._send_and_run(work, state, jobs[done:]):
                    done, sendings = done + 1, 0
                    yield result
            except (CancelledError, KilledWorker, TimeoutError) as error:
                if not isinstance(error, CancelledError) or sendings == _MOST_SENDINGS:
                    raise RecgraphError(f"The cluster has no working workers: {error}") from None

    def _send_and_run(
        self, work: Callable[[State, Job], Result], state: State, jobs: Sequence[Job]
    ) -> Iterator[Result]:
        client = self.client
        client.wait_for_workers(1, timeout=_WAIT_FOR_WORKERS)
        threads = sum(client.nthreads().values())  # type: ignore[no-untyped-call]
        sealed = [_Sealed(state)]
        [sent] = client.scatter(sealed, broadcast=True, hash=False)  # type: ignore[no-untyped-call]
        size = max(1, min(_MOST_JOBS_A_TASK, len(jobs) // (4 * max(1, threads))))
        pending: deque[Future[list[Result]]] = deque()
        for block in blocks(len(jobs), size):
            pending.append(client.submit(_each, work, sent, _Sealed(jobs[block]), pure=False))
            if len(pending) > 4 * threads:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()


@contextmanager
def workers_at(cluster: str | Client | None) -> Iterator[Workers]:
    """For None this machine, and otherwise a Dask scheduler's address or a `Client`."""
    if cluster is None:
        yield Workers()
        return
    if not isinstance(cluster, str):
        yield Cluster(cluster)
        return
    distributed = require("distributed", "cluster")
    try:
        client = distributed.Client(cluster, timeout=5, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RecgraphError(f"Cannot reach a Dask scheduler at {cluster}: {error}") from None
    with client:
        yield Cluster(client)


class _Sealed(Generic[State]):
    """Hides a value from Dask, which would search lists and dataclasses for tasks."""

    def __init__(self, value: State) -> None:
        self.value = value


def _each(
    work: Callable[[State, Job], Result], state: _Sealed[State], jobs: _Sealed[Sequence[Job]]
) -> list[Result]:
    # As on one machine, tasks share the cores, and more BLAS threads would change the last digits.
    with BLAS_LIMIT.held():
        return [work(state.value, job) for job in jobs.value]
