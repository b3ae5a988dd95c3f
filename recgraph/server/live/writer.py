"""Committing writes in order, and events in groups."""

import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from ...api.add import change_of
from ...api.remove import remove
from ...data.change import Change
from ...data.normalize import Event
from ...data.schema import Dataset
from ...errors import InputError, RecgraphError, StoreBusyError, UnknownIdError, UsageError
from ...graph.lookup import find_id
from ...state import State
from .follower import Follower
from .present import WRITING, Present
from .recent import identity
from .repeats import REPEAT_WINDOW, Unconfirmed, timed

MOST_WAITING_WRITES = 1000
MOST_WAITING_EVENTS = 50_000
_EVENTS_A_GROUP = 1000
# After a commit, its senders get this share of its time to send again and so join the next one.
_LINGER = 0.4
# After a commit comes a rest of so many times the time that answers took during it.
_REST, _LONGEST_REST = 3, 0.5
# These are the sender's fault, and mean that nothing was written.
_REFUSALS = InputError, UsageError, UnknownIdError


@dataclass(eq=False)
class _Job:
    """Events, which may share a commit, or else some other work. `done` gets the events' count."""

    events: Sequence[Event] = ()
    work: Callable[[], int] | None = None
    done: Future[int] = field(default_factory=Future)


class Writer:
    """The one thread that writes. A write's future is done when it is durable, and counts.

    `answering` gives the seconds that answers have taken so far. Commits give way to them, since
    both need the interpreter, and a rest only makes the next group larger.
    """

    def __init__(
        self, state: State, present: Present, follower: Follower, answering: Callable[[], float]
    ) -> None:
        self._state, self._present, self._follower = state, present, follower
        self._answering = answering
        self._jobs: deque[_Job] = deque()
        self._arrival = threading.Condition()
        self._waiting_events = self._last_time = 0
        self._is_closed = False
        self._unconfirmed = Unconfirmed()
        #: How many commits and events there have been.
        self.commits = self.events = 0

    @property
    def waiting(self) -> int:
        """How many writes have not begun."""
        return len(self._jobs)

    def add(self, events: Sequence[Event]) -> Future[int]:
        """Store all of these events, or none."""
        return self._submit(_Job(events))

    def describe(self, nodes: Dataset) -> Future[int]:
        """Set attributes of users or items."""
        return self._submit(_Job(work=partial(self._describe, nodes)))

    def erase(self, noun: str, name: str) -> Future[int]:
        """Erase a user or an item."""
        return self._submit(_Job(work=partial(self._erase, noun, name)))

    def close(self) -> None:
        """Make `run` return once all that is waiting has been written."""
        with self._arrival:
            self._is_closed = True
            self._arrival.notify()

    def run(self) -> None:
        """Write, until closed."""
        while group := self._next_group():
            start, answered = time.monotonic(), self._answering()
            self._settle([job for job in group if job.done.set_running_or_notify_cancel()])
            took, expected = time.monotonic() - start, len(group) + len(self._jobs)
            time.sleep(min(_LONGEST_REST, _REST * (self._answering() - answered)))
            self._linger(expected, min(_LONGEST_REST, _LINGER * took))

    def _submit(self, job: _Job) -> Future[int]:
        with self._arrival:
            if self.waiting >= MOST_WAITING_WRITES or self._waiting_events >= MOST_WAITING_EVENTS:
                raise StoreBusyError("Too many writes are waiting. Send this one again shortly.")
            self._jobs.append(job)
            self._waiting_events += len(job.events)
            self._arrival.notify()
        return job.done

    def _linger(self, expected: int, seconds: float) -> None:
        with self._arrival:
            self._arrival.wait_for(lambda: len(self._jobs) >= expected, seconds)

    def _next_group(self) -> list[_Job]:
        with self._arrival:
            self._arrival.wait_for(lambda: self._jobs or self._is_closed)
            group: list[_Job] = []
            size = 0
            while self._jobs and size < _EVENTS_A_GROUP:
                if group and (group[0].work or self._jobs[0].work):
                    break
                group.append(self._jobs.popleft())
                size += len(group[-1].events)
            self._waiting_events -= size
            return group

    def _settle(self, group: list[_Job]) -> None:
        """Commit a group. If the store refuses it, find by halving whose events are at fault."""
        if not group:
            return
        try:
            with self._turn():
                work = group[0].work
                counts = [work()] if work else self._add([job.events for job in group])
        except _REFUSALS as refusal:
            if len(group) == 1:
                group[0].done.set_exception(refusal)
                return
            self._settle(group[: len(group) // 2])
            self._settle(group[len(group) // 2 :])
        except Exception as error:  # The thread must outlive it, and the senders must hear of it.
            self._present.report(WRITING, error)
            is_expected = isinstance(error, RecgraphError | OSError)
            for job in group:
                job.done.set_exception(StoreBusyError(str(error)) if is_expected else error)
        else:
            self.commits += 1
            self._present.report(WRITING, None)
            for job, count in zip(group, counts, strict=True):
                job.done.set_result(count)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        follower = self._follower
        with follower.turn:
            if follower.is_local:
                follower.follow()
            follower.is_writing = True
            try:
                yield
            except RecgraphError:
                # A file cannot tell a failed write from an erasure, but we can.
                if follower.is_local:
                    follower.passed_erasure()
                raise
            finally:
                follower.is_writing = False

    def _add(self, requests: list[Sequence[Event]]) -> list[int]:
        view = self._present.views.main
        since = time.time_ns() // 1000 - REPEAT_WINDOW
        events: dict[tuple[object, ...], Event] = {}
        of_group: dict[str, list[Event]] = defaultdict(list)
        for sent in requests:
            spelt = [self._as_stored(event) for event in sent]
            users = {event.user for event in spelt if event.time is None}
            stored: list[Event] = []
            for user in users:
                stored += view.histories.events(user, since) + of_group[user]
                stored += self._unconfirmed.of(user, since)
            now = max(time.time_ns() // 1000, self._last_time)
            self._last_time = now + len(spelt)
            for event in timed(spelt, stored, now):
                events[identity(event)] = event
                of_group[event.user].append(event)
        try:
            written = self._state.apply(change_of(list(events.values()), view.log.metadata))
        except _REFUSALS:
            raise
        except Exception:
            self._unconfirmed.add(events.values(), self._last_time)
            raise
        self._present.note_events(events.values())
        self._follower.passed(written)
        self.events += len(events)
        return [len(sent) for sent in requests]

    def _as_stored(self, event: Event) -> Event:
        """A store of format version 1 may spell an id in another way."""
        histories = self._present.views.main.histories
        items = histories.log.items
        number = None if items.ids.find(event.item) is not None else find_id(items, event.item)
        item = event.item if number is None else items.ids[number]
        return event._replace(user=histories.find(event.user)[0], item=item)

    def _describe(self, nodes: Dataset) -> int:
        written = self._state.apply(Change(nodes))
        self._present.note_attributes(nodes.users, nodes.items)
        self._follower.passed(written)
        return 0

    def _erase(self, noun: str, name: str) -> int:
        log = self._state.for_editing().log
        if find_id(log.users if noun == "user" else log.items, name) is None:
            raise UnknownIdError(f"Unknown {noun} {name!r}.")
        users, items = ([name], None) if noun == "user" else (None, [name])
        rows = remove(self._state, users, items)
        gone = [row[noun] for row in rows]
        self._present.note_erasure(gone if users else (), gone if items else ())
        self._follower.passed_erasure()
        return sum(row.events for row in rows)
