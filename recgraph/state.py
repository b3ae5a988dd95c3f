"""A store, and the graph of it that is current."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .stores.base import Store, Written

if TYPE_CHECKING:
    from .data.change import Change
    from .neo4j.outline import Outline
    from .snapshot import Snapshot


class State:
    """Every read and every write of a `Recommender` goes through here."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._snapshot: Snapshot | None = None
        self._outline: Outline | None = None
        self._kept: dict[str, object] = {}

    def snapshot(self, max_age: float | None = None, for_everyone: bool = False) -> Snapshot:
        """The store as it is now or, given `max_age`, as it was up to that many seconds ago.

        `for_everyone` is for bulk lists, in which every user is the asker.
        """
        from .snapshot import Snapshot

        revision = self.store.revision()
        if self._snapshot is None or revision is None or self._snapshot.revision != revision:
            self._snapshot = None
            self._snapshot = Snapshot(self.store, revision, self._kept)
        return self._snapshot

    def for_editing(self) -> Snapshot:
        """The present users, items and metadata. An edit is not worth reading the events for."""
        from .snapshot import Snapshot

        revision = self.store.revision()
        if self._snapshot and revision and self._snapshot.revision == revision:
            return self._snapshot
        return Snapshot(self.store, revision, self._kept, events=False)

    def outline(self) -> Outline:
        """What the Cypher engine needs to know of a graph in Neo4j."""
        self.store.as_neo4j("The Cypher engine")
        from .neo4j.outline import Outline

        revision = self.store.revision()
        if self._outline is None or revision is None or self._outline.revision != revision:
            self._outline = Outline(self.store, revision, self._kept)
        return self._outline

    def apply(self, change: Change) -> Written:
        """Write a change, and drop every copy of what it erases."""
        from .cache import Cache

        anew = not self.store.exists()
        written = self.store.apply(change)
        if anew or change.erases:
            self._snapshot = self._outline = None
            self._kept.clear()
            if self.store.identity:
                Cache(self.store.identity).drop()
        return written

    def close(self) -> None:
        """Let go of connections and mapped files."""
        self._snapshot = self._outline = None
        self.store.close()
