"""The store in one DuckDB file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from .base import ColumnReader
from .local_file import FileStore, Outcome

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
        log = self._name + b".wal"
        try:
            # There is seldom one, and an exception would cost more than a look.
            return os.stat(log) if os.access(log, os.F_OK) else None
        except OSError:
            return None

    def _apply(self, change: "Change") -> Outcome:
        from .duckdb_changes import apply, create, is_small
        from .duckdb_file import DuckDBFile

        exists = self.exists()
        with DuckDBFile.session(self.path, self.shown, exists and is_small(change)) as file:
            if not exists:
                return Outcome(create(file, change), None, None, self._fingerprint())
            tables = file.open(to_write=True)
            found = self._fingerprint()
            self._beside.drop_earlier_log(tables.log_path)
            written, touched = apply(file, tables, change, self._beside.log_path)
            return Outcome(written, touched, found, self._fingerprint())
