"""What every store provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from ..errors import RecgraphError
from ..metadata import Metadata

if TYPE_CHECKING:
    from ..dataset import Dataset
    from .neo4j.store import Neo4jStore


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


class Store(ABC):
    """Keeps one Dataset. Reading never creates a store, and a failed write changes nothing."""

    #: Names the store in the cache, and holds no password. None where nothing is cached.
    identity: str | None = None

    def exists(self) -> bool:
        """Whether anything was ever written."""
        return True

    @abstractmethod
    def revision(self) -> str | None:
        """A token that changes whenever the data does, and is cheap to get."""

    @abstractmethod
    def read(self, events: bool = True) -> "tuple[Dataset, str | None]":
        """Everything, or all but the events, and the revision.

        The revision is None if the data would not hold still.
        """

    @contextmanager
    def by_column(self) -> "Iterator[tuple[Dataset, Callable[[str], Any], str | None]]":
        """As `read`, with a function for each column of the events, which the dataset may lack."""
        dataset, revision = self.read()
        yield dataset, dataset.events.column, revision

    @abstractmethod
    def write(self, dataset: "Dataset", replace: bool = False) -> Written:
        """Add a dataset, whose values replace those stored under the same keys."""

    @abstractmethod
    def delete(self, user: str | None, item: str | None) -> int:
        """Remove a user, an item, or the events between the two. Return how many events went."""

    def check_writable(self) -> None:
        """Fail before long work, and not after it, if its result could not be stored."""
        self.revision()

    def as_neo4j(self, feature: str) -> "Neo4jStore":
        """This store if it is in Neo4j, or else an error that says how to get there."""
        raise RecgraphError(
            f"{feature} needs Neo4j, and this store is local. Start a server (`make neo4j`), then "
            f"copy the graph into it:\n  recgraph load {self.identity or 'FILE'} "
            "--db bolt://localhost:7687"
        )

    def close(self) -> None:  # noqa: B027
        """Let go of connections."""
