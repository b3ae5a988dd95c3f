"""The store in a Neo4j database."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ..data.metadata import Metadata
from ..stores.base import ColumnReader, Store, Written
from .connection import Connection, neo4j, retried
from .database import Database
from .interruptions import REMOVING, interrupted
from .layout import Layout
from .other_types import unused_types
from .saving import save_lists
from .schema import Schema

# Arrow is imported inside the methods: a cached query needs only the revision.
if TYPE_CHECKING:
    from ..data.change import Change
    from ..data.schema import Dataset


class Neo4jStore(Store):
    """recgraph's own graph or, with a schema, someone else's, which only `save` changes."""

    def __init__(self, where: str | neo4j.Driver, schema: str | Path | None = None) -> None:
        self.database = Database(Connection(where), Schema.read(schema) if schema else None)
        self.view = self.database.view
        self._last_layout: Layout | None = None

    @property
    def identity(self) -> str:
        """The database itself, at whatever address and through whatever schema it is reached."""
        if self.database.id is None:
            self.database.token()
        return f"neo4j {self.database.id}"

    def close(self) -> None:
        self.database.connection.close()

    def exists(self) -> bool:
        return self.database.find_layout() is not None

    def revision(self) -> str:
        return self.database.token().revision

    def settled_revision(self) -> str | None:
        token = self.database.token()
        layout = self.database.find_layout(token.bookmarks)
        return None if layout and layout.unfinished else token.revision

    def erasures(self) -> str:
        return self.database.token().erasures

    def read(self, events: bool = True) -> "tuple[Dataset, str | None]":
        from .scanning import scan

        return scan(self.database, events, for_lists=not events)

    @contextmanager
    def by_column(self) -> "Iterator[tuple[Dataset, ColumnReader, str | None]]":
        from .scanning import scan

        dataset, revision = scan(self.database, events=True, for_lists=True)
        yield dataset, dataset.events.column, revision

    def notices(self) -> list[str]:
        from .reader import unread_vectors

        database, layout = self.database, self.database.layout()
        if database.foreign:
            return [*layout.notices, *unread_vectors(database, layout.mapping.items)]
        return unused_types(database.connection, layout)

    def history_of(self, user: str) -> "Dataset":
        from .reader import read_history

        layout = self._last_layout
        history, self._last_layout = retried(lambda: read_history(self.database, user, layout))
        return history

    def apply(self, change: "Change") -> Written:
        from .locking import locked, prepare, present_layout
        from .remover import finish_removal, remove, removes
        from .writer import Load

        database = self.database
        if database.foreign:
            return self._save_defaults(change)
        database.writes = True
        loads = not removes(change)
        found = database.find_layout()
        if found is None and not loads:
            database.layout()  # There is nothing to remove from, and this says so.
        # A first load is checked before there is a lock, as one that is refused must leave nothing.
        first = None if found else Load(database, Layout.own({}, Metadata()), change)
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
        self,
        owner: str,
        listed: str,
        method: str,
        lists: Mapping[str, Sequence[Sequence[object]]],
        name: str | None = None,
    ) -> None:
        """Replace the saved lists of one name, by default the method's. See `save_lists`."""
        save_lists(self.database, owner, listed, method, lists, name)

    def _save_defaults(self, change: "Change") -> Written:
        """The one change that someone else's graph takes, since it goes into a file."""
        database, written = self.database, change.written
        has_rows = any(map(len, written.tables().values()))
        if has_rows or change.erases or written.metadata.insists != ("defaults",):
            database.refuse_foreign()
        assert database.defaults
        saved = Metadata(defaults=database.defaults.read())
        database.defaults.write(saved.admit(written.metadata, None).defaults)
        notice = f"The defaults are in {database.defaults.path}, and the graph is unchanged."
        return Written(0, 0, 0, 0, 0, database.settled_layout().metadata, (notice,))
