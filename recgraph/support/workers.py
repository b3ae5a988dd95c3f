"""Where blocks of work run: on this machine's cores, or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from ..errors import RecgraphError, require
from .parallel import blocks, in_threads

State = TypeVar("State")
Job = TypeVar("Job")
Result = TypeVar("Result")
_MOST_JOBS_A_TASK = 32


class Workers:
    """This machine's cores."""

    def map(
        self, work: Callable[[State, Job], Result], state: State, jobs: Sequence[Job]
    ) -> Iterator[Result]:
        """`work(state, job)` for each job, in order and in bounded memory."""
        return in_threads(partial(work, state), jobs)


class Cluster(Workers):
    """A Dask cluster. Its workers need recgraph, and no shared disk."""

    def __init__(self, client: Any) -> None:
        self.client = client

    def map(
        self, work: Callable[[State, Job], Result], state: State, jobs: Sequence[Job]
    ) -> Iterator[Result]:
        client, threads = self.client, sum(self.client.nthreads().values())
        # Each worker gets the state once, so any that survives can pass it on to a new one.
        [sent] = client.scatter([_Sealed(state)], broadcast=True, hash=False)
        size = max(1, min(_MOST_JOBS_A_TASK, len(jobs) // (4 * max(1, threads))))
        pending: deque[Any] = deque()
        for block in blocks(len(jobs), size):
            pending.append(client.submit(_each, work, sent, _Sealed(jobs[block]), pure=False))
            if len(pending) > 4 * threads:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()


@contextmanager
def workers_at(cluster: Any) -> Iterator[Workers]:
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
        try:
            client.wait_for_workers(1, timeout=30)
            yield Cluster(client)
        except (TimeoutError, distributed.KilledWorker, distributed.CancelledError) as error:
            raise RecgraphError(
                f"The cluster at {cluster} has no working workers: {error}"
            ) from None


class _Sealed:
    """Hides a value from Dask, which would search lists and dataclasses for tasks."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _each(work: Callable[[Any, Any], Any], state: _Sealed, jobs: _Sealed) -> list[Any]:
    return [work(state.value, job) for job in jobs.value]
