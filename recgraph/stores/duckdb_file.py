"""Opening, committing to and replacing a DuckDB file that other programs may use too.

Our own writes never go through DuckDB's write-ahead log: each ends in a checkpoint, which takes
effect at once or not at all. So a `.wal` beside the store is always another program's.
"""

import logging
import os
import re
import shutil
import struct
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import duckdb

from ..data.metadata import check_format
from ..data.sql import Connection, connect, kept_connection, literal
from ..errors import RecgraphError, StoreBusyError
from ..support.files import replacing
from .duckdb_copy import copy_database
from .side_files import wait_until
from .tables import Tables

_PATIENCE = 3  # seconds to wait for another program, which may well keep the file for hours
_WRITABLE = "TYPE duckdb, RECOVERY_MODE no_wal_writes"
_DAMAGED = re.compile("corrupt|serializ|could not read", re.IGNORECASE)
_LARGE_BYTES = 16 * 2**20
_HEADER = 4096  # bytes in each of a file's three headers


class DuckDBFile:
    """One call's connection to a store, which is attached as `store`."""

    def __init__(self, connection: Connection, path: Path, shown: Path) -> None:
        self.connection, self._path, self._shown = connection, path, shown
        self._wal = Path(f"{path}.wal")
        self._set_aside = Path(f"{path}.wal.stale")
        self._closing = ExitStack()

    @classmethod
    @contextmanager
    def session(cls, path: Path, shown: Path, brief: bool) -> Iterator["DuckDBFile"]:
        """Connect, for a few rows if `brief`, and turn DuckDB's errors into ours."""
        connecting = kept_connection(path.stat().st_size > _LARGE_BYTES) if brief else connect()
        try:
            with connecting as connection:
                yield cls(connection, path, shown)
        except duckdb.Error as error:
            cause = str(error).splitlines()[0]
            if "not a valid DuckDB" in cause:
                raise _foreign(shown) from None
            is_damaged = _DAMAGED.search(cause.replace(str(path), "").replace(str(path.parent), ""))
            problem = "is damaged, and was left as it is" if is_damaged else "could not be used"
            raise RecgraphError(f"The store {shown} {problem}. {cause}") from error

    def open(self, to_write: bool) -> Tables:
        """Attach the store, and use it."""
        if self._wal.exists():
            self._check_wal()
        self._attach(_WRITABLE if to_write else "TYPE duckdb, READ_ONLY")
        self.connection.execute("USE store")
        try:
            tables = Tables(self.connection)
        except (duckdb.CatalogException, duckdb.BinderException, IndexError):
            raise _foreign(self._shown) from None
        check_format(tables.version, self._shown)
        if to_write and self._wal.exists():
            self.connection.execute("CHECKPOINT store")
        return tables

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Change the store in place."""
        self.connection.begin()
        yield
        self.connection.commit()
        self.connection.execute("CHECKPOINT store")

    @contextmanager
    def replaced(self) -> Iterator[Path]:
        """Work in an empty database, `draft`, which then takes the store's place."""
        with replacing(self._path) as draft, self._closing:
            draft.unlink()  # DuckDB makes its files itself.
            self.connection.execute(f"ATTACH {literal(draft)} AS draft ({_WRITABLE}); USE draft")
            draft.chmod(0o600)
            yield draft
            self.connection.execute("CHECKPOINT draft; USE memory; DETACH draft")
            # A log that outlived its file must not be replayed into the new one.
            self._wal.unlink(missing_ok=True)
            self._set_aside.unlink(missing_ok=True)
            self.connection.execute("DETACH DATABASE IF EXISTS store")

    @contextmanager
    def copied_into(self, draft: Path) -> Iterator[Tables]:
        """Yield a copy of the store to delete from, and then put all that is left into the draft.

        That includes whatever else the file's owner keeps in it.
        """
        copy = draft.with_name("copy")
        copy.touch(0o600)
        # Closing the original would release DuckDB's lock on it, so it stays open to the end.
        original = self._closing.enter_context(self._path.open("rb"))
        with copy.open("wb") as target:
            shutil.copyfileobj(original, target, 2**20)
        self.connection.execute(f"ATTACH {literal(copy)} AS copied ({_WRITABLE}); USE copied")
        # The copy is thrown away, so there is no point in writing the deletions to it.
        self.connection.execute("SET checkpoint_threshold = '1000 TB'")
        yield Tables(self.connection)
        copy_database(self.connection, "copied", "draft")
        self.connection.execute("SET checkpoint_on_detach = 'disabled'; DETACH copied")

    def _attach(self, options: str) -> None:
        holder = ""

        def attempt() -> bool:
            nonlocal holder
            try:
                self.connection.execute(f"ATTACH {literal(self._path)} AS store ({options})")
            except duckdb.Error as error:
                cause = str(error).replace(str(self._path), "")
                if "Unique file handle conflict" in cause:
                    holder = "another connection in this program"
                elif re.search("Could not set lock|being used by another process", cause):
                    named = re.search(r"held in (.+? \(PID \d+\))", cause)
                    holder = named[1] if named else "another program"
                else:
                    raise
                return False
            return True

        if not wait_until(attempt, _PATIENCE, f"another program to close {self._shown}"):
            raise StoreBusyError(
                f"The store {self._shown} is in use by {holder}. Close it there and try again."
            )

    def _check_wal(self) -> None:
        """Keep the log of a crashed program from being replayed into a backup of its file.

        DuckDB refuses a log from after another checkpoint, but not one that fits the backup too.
        Then only the times can tell that the file has been put there since the log was written.
        """
        try:
            self._attach("TYPE duckdb, READ_ONLY")
        except duckdb.IOException as error:
            if not re.search("WAL.*(does not match|not created for)", str(error)):
                raise
            self._put_wal_aside()
            return
        self.connection.execute("DETACH store")
        try:
            file, wal = self._path.stat(), self._wal.stat()
        except FileNotFoundError:  # Its program has ended in good order meanwhile.
            return
        if file.st_ctime_ns <= wal.st_ctime_ns or not wal.st_size or self._was_growing():
            return
        if file.st_mtime_ns <= wal.st_mtime_ns:
            raise self._unclear_wal()
        self._put_wal_aside()

    def _was_growing(self) -> bool:
        """Whether the file is longer than its header says, as when a large write was cut short."""
        with self._path.open("rb") as file:
            headers = file.read(3 * _HEADER)
        newest = max(struct.unpack_from("<8xQ16xQQ", headers, n * _HEADER) for n in (1, 2))
        _, blocks, block_size = newest
        return bool(self._path.stat().st_size > 3 * _HEADER + blocks * block_size)

    def _put_wal_aside(self) -> None:
        if not os.access(self._path, os.W_OK) or not os.access(self._path.parent, os.W_OK):
            raise self._unclear_wal()
        self._wal.replace(self._set_aside)
        logging.getLogger("recgraph").warning(
            "%s was replaced after another program left a log beside it, so that log is now %s.",
            self._shown,
            self._set_aside.name,
        )

    def _unclear_wal(self) -> RecgraphError:
        return RecgraphError(
            f"A program that crashed left its last changes in {self._wal}, and the store has been "
            "altered or replaced since. If you restored a backup, delete that log. If the store is "
            "the same, keep the changes by opening it once with DuckDB itself."
        )


def _foreign(shown: Path) -> RecgraphError:
    return RecgraphError(f"{shown} is not a recgraph store, or is damaged. It was left as it is.")
