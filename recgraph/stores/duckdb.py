"""The store in one DuckDB file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from .base import ColumnReader, Touched, Written
from .local_file import FileStore

# DuckDB and Arrow are imported inside the methods: a cached query needs only the revision.
if TYPE_CHECKING:
    from ..data.change import Change
    from ..data.schema import Dataset
    from .tables import Tables


def is_duckdb(path: Path) -> bool:
    """Whether a file is DuckDB's, by its name or else by how it starts."""
    if not path.is_file():
        return False
    if path.suffix == ".duckdb":  # Opening it would release the lock of a connection of our own.
        return True
    with path.open("rb") as file:
        return file.read(12)[8:] == b"DUCK"


class DuckDBStore(FileStore):
    """The file is open only during a call, because DuckDB admits no reader beside a writer."""

    def read(self, events: bool = True) -> "tuple[Dataset, str]":
        with self._tables() as tables:
            return tables.read(events), self.revision()

    @contextmanager
    def by_column(self) -> "Iterator[tuple[Dataset, ColumnReader, str]]":
        with self._tables() as tables:
            yield tables.read(events=False), tables.column, self.revision()

    def _read_history(self, user: str) -> "Dataset":
        from .parts import history

        with self._tables(brief=True) as tables:
            return history(tables.find, user, tables.metadata)

    @contextmanager
    def _tables(self, brief: bool = False) -> "Iterator[Tables]":
        from .duckdb_file import DuckDBFile

        with self._reading(), DuckDBFile.session(self.path, self.shown, brief) as file:
            yield file.open(to_write=False)

    def _companion(self) -> os.stat_result | None:
        try:
            return os.stat(f"{self.path}.wal")
        except OSError:
            return None

    def _apply(self, change: "Change") -> tuple[Written, Touched | None]:
        from . import parts
        from .duckdb_file import DuckDBFile
        from .removing import remove
        from .tables import Tables
        from .writing import write

        exists = self.exists()
        is_small = exists and not change.erases and parts.is_small(change.written)
        with DuckDBFile.session(self.path, self.shown, brief=is_small) as file:
            if not exists:
                with file.replaced():
                    tables = Tables.create(file.connection)
                    return tables.report(*write(tables, change.written, change.counts)), None
            tables = file.open(to_write=True)
            self._beside.drop_earlier_log(tables.log_path)
            # Deleted rows stay in a file's bytes, so erasing a user takes a new file.
            if change.replace or change.removed_users or change.merged_users:
                with file.replaced() as draft:
                    with file.copied_into(draft) as copy:
                        copy.migrate()
                        copy.set_log_path(None)
                        removed = remove(copy, change)
                    tables = Tables(file.connection)
                    added, replaced = write(tables, change.written, change.counts)
                    return tables.report(added, replaced, removed), None
            with file.transaction():
                tables.migrate()
                if is_small:
                    tables.set_log_path(self._beside.log_path)
                    return _write_small(tables, change)
                removed = remove(tables, change)
                added, replaced = write(tables, change.written, change.counts)
                return tables.report(added, replaced, removed), None


def _write_small(tables: "Tables", change: "Change") -> tuple[Written, Touched | None]:
    """Most small writes only append, and then one scan of the events serves them and the log."""
    from . import parts
    from .refusals import check_kinds
    from .writing import write

    written = change.written.admitted_to(tables.metadata)
    held = parts.part_of(tables.find, written, written.metadata)
    new = parts.additions(held, written)
    if new is None:
        added, replaced = write(tables, change.written, change.counts)
        held = parts.part_of(tables.find, written, written.metadata)
    else:
        kinds = set(parts.ids_in(new.events, "kind"))
        if not kinds.issubset(parts.ids_in(held.events, "kind")):
            check_kinds(tables.kinds(), kinds)
        tables.set_metadata(written.metadata)
        for name, rows in new.tables().items():
            tables.append(name, rows)
        added, replaced, held = len(new.events), 0, parts.joined([held, new])
    return tables.report(added, replaced), parts.touched_by(written, held, tables.find)
