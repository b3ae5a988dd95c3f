"""The store in memory."""

import secrets
from collections import deque
from typing import TYPE_CHECKING

from ..data.change import Change
from ..data.schema import Dataset
from . import parts
from .base import LocalStore, Touched, Written
from .datasets import changed

if TYPE_CHECKING:
    from .networkx_graph import AnyGraph

_MOST_LOGGED_WRITES = 1_000
_MOST_LOGGED_ROWS = 200_000


class MemoryStore(LocalStore):
    """Empty, or a copy of a networkx graph. It is kept as columns, since methods run on arrays."""

    def __init__(self, graph: "AnyGraph | None" = None) -> None:
        super().__init__()
        self._dataset = Dataset()
        self._revision = self._erasures = secrets.token_hex(16)
        #: The latest small writes, each with the revision before it.
        self._log: deque[tuple[str, Touched]] = deque()
        self._logged_rows = 0
        if graph is not None:
            from .networkx_graph import from_networkx

            self.apply(Change(from_networkx(graph)))

    def revision(self) -> str:
        return self._revision

    def erasures(self) -> str:
        return self._erasures

    def read(self, events: bool = True) -> tuple[Dataset, str]:
        with self._lock:
            return self._dataset, self._revision

    def apply(self, change: Change) -> Written:
        with self._lock:
            before, after = self._revision, secrets.token_hex(16)
            self._dataset, written, touched = changed(self._dataset, change)
            if change.erases:
                self._erasures = after
            self._revision = after
            self._record(before, touched and touched._replace(revision=after))
            return written._replace(revisions=(before, after))

    def changes_since(self, revision: str) -> Touched | None:
        with self._lock:
            changes: list[Touched] = []
            reached = self._revision
            for before, touched in reversed(self._log):
                if reached == revision:
                    break
                changes.append(touched)
                reached = before
            if reached != revision:
                return None
            return parts.combined(changes[::-1], self._dataset.metadata, self._revision)

    def history_of(self, user: str) -> Dataset:
        with self._lock:
            logged = (each.current for _, each in reversed(self._log) if user in each.users)
            source, metadata = next(logged, self._dataset), self._dataset.metadata
        return parts.history(parts.finder(source), user, metadata)

    def _record(self, before: str, touched: Touched | None) -> None:
        if touched is None:
            self._log.clear()
            self._logged_rows = 0
            return
        self._log.append((before, touched))
        self._logged_rows += parts.size(touched.current)
        while len(self._log) > _MOST_LOGGED_WRITES or self._logged_rows > _MOST_LOGGED_ROWS:
            self._logged_rows -= parts.size(self._log.popleft()[1].current)
