"""What every store provides."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias
from weakref import WeakSet

from ..data.metadata import Metadata

if TYPE_CHECKING:
    import pyarrow as pa

    from ..data.change import Change
    from ..data.schema import Dataset

#: Gives one column of the events by its name. Each column has its own type.
ColumnReader: TypeAlias = "Callable[[str], pa.ChunkedArray[Any]]"


class Written(NamedTuple):
    """How many events a write added and changed, and what the store holds after it."""

    added: int
    replaced: int
    users: int
    items: int
    events: int
    metadata: Metadata
    notices: tuple[str, ...] = ()
    #: The revisions just before and just after, where the store is sure that nothing came between.
    revisions: tuple[str | None, str | None] = (None, None)
    #: How many of `users` are guests.
    guests: int = 0
    #: The events that each removal or merge took or moved: users, items, pairs and then merges.
    removed: tuple[int, ...] = ()


class Touched(NamedTuple):
    """What has changed in a store since some revision, and the revision that it has now.

    For each of `users`, `current` has all that the store holds now: their row, all of their
    events and their friendships. For each of `items` it has their row and their links. It also
    has a row for every node that those name. A user or an item with no row is gone. Any other
    user's events in it have been added to those that the user had.
    """

    users: tuple[str, ...]
    items: tuple[str, ...]
    current: "Dataset"
    revision: str


class Store(ABC):
    """Keeps one Dataset. Reading never creates a store, and a failed write changes nothing."""

    #: Which reading of the store this is, where there are several, as under a Neo4j schema.
    view: str = ""

    @property
    def identity(self) -> str | None:
        """Names the store in the cache, and holds no password. None where nothing is cached."""
        return None

    def exists(self) -> bool:
        """Whether anything was ever written."""
        return True

    @abstractmethod
    def revision(self) -> str | None:
        """A token that changes whenever the data does, and is cheap to get."""

    def settled_revision(self) -> str | None:
        """The revision, or None while a write is under way for which a read would have to wait."""
        return self.revision()

    @abstractmethod
    def read(self, events: bool = True) -> "tuple[Dataset, str | None]":
        """Everything, or all but the events, and the revision.

        The revision is None if the data would not hold still.
        """

    @contextmanager
    def by_column(self) -> "Iterator[tuple[Dataset, ColumnReader, str | None]]":
        """As `read`, with a function for each column of the events, which the dataset may lack."""
        dataset, revision = self.read()
        yield dataset, dataset.events.column, revision

    def notices(self) -> list[str]:
        """What a read leaves out, where whoever asked for it might not expect that."""
        return []

    def changes_since(self, revision: str) -> Touched | None:
        """What has changed since a revision, or None where only reading it all again can tell."""
        return None

    @abstractmethod
    def history_of(self, user: str) -> "Dataset":
        """One user's row and events as they are now, for far less than a whole read."""

    @abstractmethod
    def erasures(self) -> str | None:
        """A token that is cheap to get, and changes with each change that `erases`.

        It also differs between a store and another that has taken its place.
        """

    @abstractmethod
    def apply(self, change: "Change") -> Written:
        """Make a change, all of it or none."""

    def check_writable(self) -> None:
        """Fail before long work, and not after it, if its result could not be stored."""
        self.revision()

    def close(self) -> None:  # noqa: B027
        """Let go of connections."""


class LocalStore(Store):
    """A store that this process works on itself, one thread at a time.

    A fork waits for that work to end, since the child would inherit it half done.
    """

    def __init__(self) -> None:
        self._lock = threading.RLock()
        with _listing:
            _local_stores.add(self)


_local_stores: WeakSet[LocalStore] = WeakSet()
_listing = threading.RLock()
_held_for_fork: list[LocalStore] = []


def _before_fork() -> None:
    _listing.acquire()
    for store in list(_local_stores):
        store._lock.acquire()
        _held_for_fork.append(store)


def _after_fork() -> None:
    while _held_for_fork:
        _held_for_fork.pop()._lock.release()
    _listing.release()


# Hooks that are registered first run last. So whoever calls a store under a lock of their own, and
# takes that lock at a fork too, takes the two in the same order both times.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork
    )
