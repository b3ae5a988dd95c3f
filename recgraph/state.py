"""A store, and the graph of it that is current."""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from .cache import Cache, Stamp, unknown_revision
from .errors import UnknownIdError, option
from .snapshots.journal import Journal
from .stores.base import LocalStore
from .stores.opening import as_neo4j
from .support.locks import Lock, Memo

# What needs scipy is imported inside the methods, since a load must not wait for it.
if TYPE_CHECKING:
    from .data.change import Change
    from .neo4j.outline import Outline
    from .snapshots.aged import AgedSnapshot, Backlog
    from .snapshots.snapshot import KeptModel, Snapshot
    from .stores.base import Store, Written

Answer = TypeVar("Answer")
_MODELS_KEPT = 32


class State:
    """Every read and every write of a `Recommender` goes through here.

    One thread at a time catches up with the store, and those who need the result wait for it. A
    snapshot never changes, so a reader keeps the one that it holds.
    """

    _snapshot: Snapshot | None
    _plans: tuple[Snapshot | None, dict[Hashable, object]] = None, {}
    _editing: Snapshot | None
    _backlog: Backlog | None

    def __init__(self, store: Store) -> None:
        self.store = store
        # Those who accept an older graph have their own lock, and so never wait for a new one.
        self._lock, self._backlog_lock = Lock(), Lock()
        self._started = self._finished = 0  # These count the turns at catching up.
        self._has_written = False
        self._cache_change = 0
        self._forget()

    def __reduce__(self) -> tuple[type[State], tuple[Store]]:
        return State, (self.store,)

    def snapshot(self, max_age: float | None = None, for_everyone: bool = False) -> Snapshot:
        """The store as it is now or, given `max_age`, as it was up to that many seconds ago.

        `for_everyone` is for bulk lists, in which every user is the asker, so only models are old.
        """
        return self._current() if max_age is None else self._aged(max_age, for_everyone)

    def answer(self, work: Callable[[Snapshot], Answer], max_age: float | None) -> Answer:
        """Work on as old a snapshot as is allowed, unless that lacks an id, a model or a reason."""
        if max_age is None:
            return work(self._current())
        from .graph.filters import NoSuchValueError
        from .methods.shared.reused import TooOldError

        aged = self._aged(max_age, for_everyone=False)
        try:
            return work(aged)
        except (TooOldError, NoSuchValueError):
            pass
        except UnknownIdError:
            if not aged.may_lack_ids:
                raise
        with suppress(TooOldError):
            return work(self._aged(max_age, for_everyone=True))
        return work(self._current())

    def plans_for(self, snapshot: Snapshot) -> dict[Hashable, object]:
        """Where resolved requests are kept, for as long as their snapshot is the current one.

        A plan refers to its snapshot. If the snapshot held it, that cycle would delay freeing both.
        """
        owner, plans = self._plans
        return plans if owner is snapshot else {}

    def for_editing(self) -> Snapshot:
        """The present users, items and metadata. An edit is not worth reading the events for."""
        from .snapshots.reading import for_editing

        now, revision, backlog = time.time(), self._revision(), self._backlog
        held = [s for s in (self._editing, self._snapshot, backlog and backlog.base) if s]
        for snapshot in held:
            if snapshot.stamp.revision == revision:
                snapshot.confirm(now)
                return snapshot
        earlier = held[0] if held else None
        stamp = self._stamp(now, revision, earlier)
        self._editing = found = for_editing(self.store, stamp, earlier, self._journal, self._kept)
        return found

    def outline(self) -> Outline:
        """What the Cypher engine needs to know of a graph in Neo4j."""
        store = as_neo4j(self.store, "The Cypher engine")
        from .neo4j.outline import Outline

        now, revision = time.time(), self._revision()
        return self._outlines.get(
            revision, lambda: Outline.of(store, self._stamp(now, revision, None))
        )

    def apply(self, change: Change) -> Written:
        """Write a change, and drop every copy of what it erases."""
        written = self.store.apply(change)
        self._has_written = True
        if change.erases:
            self._forget()
            if cache := Cache.of(self.store):
                cache.erase()
        else:
            self._journal.record(change, written)
            self._prepare_history(change, written)
        return written

    def close(self) -> None:
        """Let go of connections and mapped files."""
        self._forget()
        self.store.close()

    def _forget(self) -> None:
        self._journal = Journal(self.store)
        self._kept: Memo[KeptModel] = Memo(_MODELS_KEPT)
        self._outlines: Memo[Outline] = Memo(1)
        self._editing = self._backlog = None
        self._hold(None)

    def _hold(self, snapshot: Snapshot | None) -> None:
        self._plans = snapshot, {}
        self._snapshot = snapshot

    def _revision(self) -> str:
        return self.store.revision() or unknown_revision()

    def _stamp(self, now: float, revision: str, earlier: Snapshot | None) -> Stamp:
        """The stamp of this revision, or of a later one."""
        if earlier and self._journal.covers(earlier.stamp.revision, revision):
            return Stamp(revision, earlier.stamp.erasures, now)
        # In this order, no data can be older than the last erasure that its stamp names.
        erasures = self.store.erasures()
        return Stamp(self._revision(), erasures, now)

    def _missed_erasure(self, stamp: Stamp, reached: str) -> bool:
        """Whether something was erased after a stamp was taken, and before a revision was read."""
        return reached != stamp.revision and self.store.erasures() != stamp.erasures

    def _current(self) -> Snapshot:
        started, now, revision = self._started, time.time(), self._revision()
        snapshot = self._snapshot
        if snapshot and snapshot.stamp.revision == revision:
            snapshot.confirm(now)
            return snapshot
        del snapshot
        with self._lock:
            # A turn that started after this call did has all that this call must see.
            snapshot = self._snapshot
            if snapshot and (self._finished > started or snapshot.stamp.revision == revision):
                return snapshot
            del snapshot
            self._started += 1
            stamp = self._stamp(now, self._revision(), self._snapshot)
            snapshot = self._catch_up(stamp)
            if self._missed_erasure(stamp, snapshot.stamp.revision):
                snapshot.stamp.revision = unknown_revision()  # So the next call catches up again.
            self._hold(snapshot)
            self._finished, self._editing, self._backlog = self._started, None, None
            return snapshot

    def _catch_up(self, stamp: Stamp) -> Snapshot:
        """The current snapshot, by the cheapest way: from memory, the cache, or the store."""
        from .snapshots.reading import from_older_in_cache, read_whole
        from .snapshots.snapshot import Snapshot

        own, self._has_written = self._has_written, False
        cache, earlier = Cache.of(self.store), self._snapshot
        if earlier and earlier.stamp.erasures != stamp.erasures:
            self._forget()
            earlier = None
        older = cache.revisions(stamp.erasures) if cache else []
        if cache and (found := Snapshot.from_cache(cache, stamp, self._kept)):
            found.confirm(stamp.confirmed)
            return found
        if earlier and (patch := self._journal.patch(earlier.stamp.revision, stamp.revision)):
            return earlier.after(patch, replace(stamp, revision=patch.revision), self._kept)
        if cache and (found := from_older_in_cache(cache, older, stamp, self._journal, self._kept)):
            return found
        again = bool(older or earlier)
        del earlier
        if not self._kept.held():
            self._hold(None)  # Nobody accepts an older graph, so memory need not hold two.
        found = read_whole(self.store, stamp, cache, self._kept)
        for notice in self.store.notices():
            found.notify(notice)
        if again and not own and not isinstance(self.store, LocalStore):
            found.notify(
                "The graph in Neo4j had changed, so all of it was read again. "
                f"With {option('max_age', '5m')}, that happens at most every five minutes."
            )
        return found

    def _aged(self, max_age: float, for_everyone: bool) -> AgedSnapshot:
        from .snapshots.aged import AgedSnapshot, Backlog

        backlog = None if for_everyone else self._backlog_within(max_age)
        return AgedSnapshot(backlog or Backlog.of(self._current()), max_age)

    def _backlog_within(self, max_age: float) -> Backlog | None:
        """The newest snapshot and what it lacks, unless it is too old or an erasure came after."""
        from .snapshots.aged import Backlog

        now, revision, snapshot = time.time(), self._revision(), self._snapshot
        if snapshot and snapshot.stamp.revision == revision:
            snapshot.confirm(now)
            return Backlog.of(snapshot)
        with self._backlog_lock:
            backlog = self._newest_backlog()
            if backlog and self._journal.covers(backlog.revision, revision):
                stamp = Stamp(revision, backlog.base.stamp.erasures, now)
            else:
                stamp = self._stamp(now, revision, None)
            if backlog and backlog.base.stamp.erasures != stamp.erasures:
                backlog = None
            backlog = self._newer_in_cache(backlog, stamp) or backlog
            if backlog and backlog.base.stamp.revision == stamp.revision:
                backlog.base.confirm(now)
            elif backlog is None or not backlog.base.stamp.is_within(max_age):
                return None
            backlog = self._advanced(backlog, stamp.revision)
            if self._missed_erasure(stamp, backlog.revision):
                return None
            self._backlog = backlog
            return backlog

    def _newest_backlog(self) -> Backlog | None:
        """The backlog of the newest snapshot in memory."""
        from .snapshots.aged import Backlog

        backlog, snapshot = self._backlog, self._snapshot
        if snapshot and (not backlog or backlog.base.stamp.confirmed < snapshot.stamp.confirmed):
            return Backlog.of(snapshot)
        return backlog

    def _newer_in_cache(self, backlog: Backlog | None, stamp: Stamp) -> Backlog | None:
        """The backlog of a newer graph, if another process has built one."""
        from .snapshots.aged import Backlog
        from .snapshots.snapshot import Snapshot

        cache = Cache.of(self.store)
        if cache is None or (backlog and cache.last_change() == self._cache_change):
            return None
        self._cache_change = cache.last_change()
        for cached in cache.revisions(stamp.erasures):
            if backlog and (
                cached.stamp.revision == backlog.base.stamp.revision
                or cached.stamp.confirmed <= backlog.base.stamp.confirmed
            ):
                break
            if newer := Snapshot.from_cache(cache, cached.stamp, self._kept):
                return Backlog.of(newer)
        return None

    def _advanced(self, backlog: Backlog, revision: str) -> Backlog:
        if backlog.revision == revision:
            return backlog
        patch = self._journal.patch(backlog.revision, revision)
        return backlog.after(patch) if patch else backlog.after_unknown(revision)

    def _prepare_history(self, change: Change, written: Written) -> None:
        """Where older models are in use, spare the next answer the work on a user's new events."""
        kept, (_, revision), users = self._kept.held(), written.revisions, change.written.users
        if not kept or not revision or len(users) != 1:
            return
        with self._backlog_lock:
            backlog = self._newest_backlog()
            if not backlog or not self._journal.covers(backlog.revision, revision):
                return
            self._backlog = backlog = self._advanced(backlog, revision)
        weighting = list(kept.values())[-1].weighting
        if backlog.complete and backlog.base.has(weighting.key):
            backlog.history(weighting, users["id"][0].as_py())
