"""The networkx stores: a graph in memory, and a GraphML file.

A graph is copied into columns, since every method runs on arrays. Writes go through the same
SQL as the DuckDB file's.
"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from .base import Store, Written
from .local_file import FileStore

if TYPE_CHECKING:
    from ..data.schema import Dataset

T = TypeVar("T")


class MemoryStore(Store):
    """Empty, or a copy of a networkx graph. Nothing of it reaches the disk."""

    def __init__(self, graph: Any = None) -> None:
        import threading

        from ..data.schema import Dataset

        self._lock = threading.Lock()
        self._state = Dataset(), "0"
        if graph is not None:
            from .graphml import from_networkx

            self.write(from_networkx(graph))

    def revision(self) -> str:
        return self._state[1]

    def read(self, events: bool = True) -> "tuple[Dataset, str]":
        return self._state

    def write(self, dataset: "Dataset", replace: bool = False) -> Written:
        from .tables import merge

        return self._change(replace, merge, dataset)

    def delete(self, user: str | None, item: str | None) -> int:
        from .tables import delete

        return self._change(False, delete, user, item)

    def _change(self, replace: bool, change: Callable[..., T], *arguments: Any) -> T:
        with self._lock:
            dataset, revision = self._state
            dataset, result = _changed(None if replace else dataset, change, *arguments)
            self._state = dataset, str(int(revision) + 1)
            return result


class GraphMLStore(FileStore):
    """A GraphML file with one edge an event. Each write replaces the whole file."""

    def read(self, events: bool = True) -> "tuple[Dataset, str]":
        from .graphml import read_graphml

        with self.reading() as revision:
            return read_graphml(self.path), revision

    def write(self, dataset: "Dataset", replace: bool = False) -> Written:
        from .tables import merge

        return self._change(replace, merge, dataset)

    def delete(self, user: str | None, item: str | None) -> int:
        from .tables import delete

        self.revision()
        return self._change(False, delete, user, item)

    def _change(self, replace: bool, change: Callable[..., T], *arguments: Any) -> T:
        from ..support.files import replacing
        from .graphml import read_graphml, write_graphml

        with self.writing():
            stored = read_graphml(self.path, to_rewrite=True) if self.exists() else None
            dataset, result = _changed(None if replace else stored, change, *arguments)
            with replacing(Path(self.path), "new") as draft:
                write_graphml(dataset, draft)
            return result


def _changed(
    stored: "Dataset | None", change: Callable[..., T], *arguments: Any
) -> "tuple[Dataset, T]":
    from ..data.sql import connect
    from . import tables

    with connect() as connection:
        tables.create(connection)
        if stored is not None:
            tables.merge(connection, stored)
        result = change(connection, *arguments)
        return tables.read(connection), result
