"""Noticing what other programs write to the store."""

import threading
import time
from contextlib import nullcontext

import pyarrow as pa

from ...errors import RecgraphError
from ...stores.base import LocalStore, Store, Written
from ...stores.parts import ids_in, names_any
from .present import WATCHING, WRITING, Present
from .recent import events_in

# A look at a file is two system calls, and one at Neo4j is several statements.
_POLL_SECONDS, _POLL_SECONDS_IN_NEO4J = 0.2, 0.5


class Follower:
    """Takes note of others' writes as far as the store can tell them, and asks for a refresh.

    A local store has a log of its small writes. Of Neo4j it learns the saved defaults, and which
    users and items were erased. Whoever holds `turn` is alone in writing, in following a
    local store, or in noting an erasure.
    """

    def __init__(self, store: Store, present: Present) -> None:
        self._store, self._present = store, present
        self.is_local = isinstance(store, LocalStore)
        self.turn = threading.RLock()
        self.is_writing = False
        stamp = present.views.main.stamp
        self._revision, self._erasures = stamp.revision, stamp.erasures
        if not self.is_local:
            store.history_of("")  # Neo4j takes seconds to plan this, which no write should meet.

    def is_behind(self) -> bool:
        """Whether a local store has a finished write of which there is no note. It is quick."""
        if not self.is_local or self.is_writing or WATCHING in self._present.troubles:
            return False
        try:
            return self._store.settled_revision() not in (None, self._revision)
        except RecgraphError:
            return True

    def run(self, stopped: threading.Event) -> None:
        """Follow, until stopped."""
        while not stopped.wait(_POLL_SECONDS if self.is_local else _POLL_SECONDS_IN_NEO4J):
            self.follow()

    def follow(self) -> None:
        """Look at the store once."""
        try:
            # A look at Neo4j is several round trips, for which no commit should have to wait.
            with self.turn if self.is_local else nullcontext():
                self._follow()
        except Exception as error:  # The thread must outlive it, and answers go on meanwhile.
            self._present.report(WATCHING, error)
        else:
            if WATCHING in self._present.troubles:
                # Writes failed for the same cause, and none may come soon to show that it is over.
                self._present.report(WRITING, None)
            self._present.report(WATCHING, None)

    def passed(self, written: Written) -> None:
        """Our own write has been noted, so it need not be followed. The caller holds `turn`."""
        before, after = written.revisions
        if after and before == self._revision:
            self._revision = after

    def passed_erasure(self) -> None:
        """What we may have erased has been noted. The caller holds `turn`."""
        self._erasures = self._store.erasures()

    def _follow(self) -> None:
        now, revision = time.time(), self._store.settled_revision()
        if revision is None:
            return
        base = self._present.views.main.edition.base
        if revision == base.stamp.revision:
            base.confirm(now)
        else:
            self._present.changed.set()
        if revision != self._revision:
            self._revision = self._take_notes(revision)

    def _take_notes(self, revision: str) -> str:
        """Return the revision up to which they go."""
        store, present = self._store, self._present
        if touched := store.changes_since(self._revision):
            current = touched.current
            present.note_events(events_in(current.events))
            present.note_attributes(
                _named(current.users, touched.users), _named(current.items, touched.items)
            )
            present.note_metadata(current.metadata)
            return touched.revision
        if store.erasures() != self._erasures:
            self._note_erasure()
        present.note_metadata(store.history_of("").metadata)
        return revision

    def _note_erasure(self) -> None:
        """No write may come between the look at the ids and the note, or it would seem erased."""
        with self.turn:
            erasures = self._store.erasures()
            if erasures != self._erasures:
                left = self._store.read(events=False)[0]
                users, items = ids_in(left.users), ids_in(left.items)
                self._present.note_erasure(users, items, are_survivors=True)
                self._erasures = erasures


def _named(rows: pa.Table, ids: tuple[str, ...]) -> pa.Table:
    return rows.filter(names_any(rows, ["id"], ids)) if ids and len(rows) else rows[:0]
