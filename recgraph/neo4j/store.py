"""The store in a Neo4j database."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..stores.base import Store, Written
from .connection import Connection, neo4j, retried
from .database import Database, chunks
from .interruptions import REMOVING, interrupted
from .layout import Layout
from .mapping import Schema
from .statements import shipped

# Arrow is imported inside the methods: a cached query needs only the revision.
if TYPE_CHECKING:
    from ..data.change import Change
    from ..data.schema import Dataset


class Neo4jStore(Store):
    """recgraph's own graph or, with a schema, someone else's, which only `save` changes."""

    def __init__(self, where: str | neo4j.Driver, schema: str | Path | None = None) -> None:
        foreign = Schema.read(schema) if schema else None
        self.database = Database(Connection(where), foreign)
        self.view = repr(foreign) if foreign else ""

    @property
    def identity(self) -> str:
        """The database itself, at whatever address and through whatever schema it is reached."""
        if self.database.id is None:
            self.database.token()
        return f"neo4j {self.database.id}"

    def close(self) -> None:
        self.database.connection.close()

    def check_writable(self) -> None:
        self.database.refuse_foreign()

    def exists(self) -> bool:
        return self.database.find_layout() is not None

    def revision(self) -> str:
        return self.database.token().revision

    def erasures(self) -> str:
        return self.database.token().erasures

    def read(self, events: bool = True) -> "tuple[Dataset, str | None]":
        from .scanning import scan

        return scan(self.database, events)

    def history_of(self, user: str) -> "Dataset":
        from .reader import read_history

        return retried(lambda: read_history(self.database, self.database.layout(), user))

    def apply(self, change: "Change") -> Written:
        from .locking import locked, prepare, present_layout
        from .remover import finish_removal, remove, removes
        from .writer import Load

        database = self.database
        database.refuse_foreign()
        loads = not removes(change)
        found = database.find_layout()
        if found is None and not loads:
            database.layout()  # There is nothing to remove from, and this says so.
        # A first load is checked before there is a lock, as one that is refused must leave nothing.
        first = None if found else Load(database, Layout(Schema(), {}), change)
        prepare(database, found)
        with locked(database) as layout:
            if not loads:
                return remove(database, layout, change)
            if layout.unfinished == REMOVING:
                if not change.replace:
                    raise interrupted(database.shown, layout.marker)
                finish_removal(database, layout)
                layout = present_layout(database)
            still_blank = "metadata" not in layout.marker and not layout.unfinished
            return (first if first and still_blank else Load(database, layout, change)).run()

    def save(
        self, owner: str, listed: str, method: str, lists: Mapping[str, Sequence[Sequence[object]]]
    ) -> None:
        """Replace a method's saved lists. `owner` and `listed` are each "user" or "item".

        An entry of a list is [id, rank, score, whether it is from the fallback].
        """
        layout = self.database.layout()
        name = "store/save-similar" if owner == listed else "store/save-recommended"
        text = layout.schema.render(shipped(name).text, transposed=listed == "user")
        stored = layout.stored_id
        rows = [
            [stored(owner, key), [[stored(listed, str(entry[0])), *entry[1:]] for entry in entries]]
            for key, entries in lists.items()
        ]
        longest = max(map(len, lists.values()), default=0)
        for chunk in chunks(rows, 1 + 10_000 // (longest + 1)):
            self.database.commit([(text, {"method": method, "rows": chunk})])
