"""The store in a Neo4j database."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..stores.base import Store, Written
from ..support.parallel import blocks
from .connection import Connection
from .database import Database
from .mapping import Schema
from .statements import shipped

if TYPE_CHECKING:
    from ..data.schema import Dataset

_SCANS = 3


class Neo4jStore(Store):
    """recgraph's own graph or, with a schema, someone else's, which only `save` changes."""

    def __init__(self, where: Any, schema: str | Path | None = None) -> None:
        foreign = Schema.read(schema) if schema else None
        self.database = Database(Connection(where), foreign)
        connection = self.database.connection
        self.identity = f"neo4j {connection.place} {connection.database} {foreign}"

    def close(self) -> None:
        self.database.connection.close()

    def as_neo4j(self, feature: str) -> "Neo4jStore":
        return self

    def check_writable(self) -> None:
        self.database.refuse_foreign()

    def exists(self) -> bool:
        return self.database.find_layout() is not None

    def revision(self) -> str:
        return self.database.token()[0]

    def read(self, events: bool = True) -> "tuple[Dataset, str | None]":
        """A scan is not isolated from writes, so it counts only if the revision held still."""
        from .reader import read_dataset

        database, scans = self.database, 0
        while True:
            revision, bookmarks = database.token()
            layout = database.layout(bookmarks)
            dataset = read_dataset(database, layout, bookmarks, events)
            dataset = replace(dataset, metadata=layout.metadata_for(dataset.rating_range()))
            later, bookmarks = database.token()
            if later == revision:
                return dataset, revision
            # Small writes may never pause. A scan that overlapped a load is never used.
            scans += database.layout(bookmarks).marker == layout.marker
            if scans == _SCANS:
                return dataset, None

    def write(self, dataset: "Dataset", replace: bool = False) -> Written:
        from .writer import write

        return write(self.database, dataset, replace)

    def delete(self, user: str | None, item: str | None) -> int:
        from .writer import delete

        return delete(self.database, user, item)

    def save(self, owner: str, listed: str, method: str, lists: Mapping[str, list[Any]]) -> None:
        """Replace a method's saved lists. `owner` and `listed` are each "user" or "item".

        An entry of a list is [id, rank, score, whether it is from the fallback].
        """
        layout = self.database.layout()
        name = "store/save-similar" if owner == listed else "store/save-recommended"
        text = layout.schema.render(shipped(name).text, transposed=listed == "user")
        stored = layout.stored_id
        rows = [
            [stored(owner, key), [[stored(listed, entry[0]), *entry[1:]] for entry in entries]]
            for key, entries in lists.items()
        ]
        longest = max(map(len, lists.values()), default=0)
        for block in blocks(len(rows), 1 + 10_000 // (longest + 1)):
            self.database.commit([(text, {"method": method, "rows": rows[block]})])
