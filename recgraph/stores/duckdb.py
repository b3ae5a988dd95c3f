"""The store in one DuckDB file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..data.metadata import check_format
from ..errors import RecgraphError
from ..support.files import replacing
from .base import Written
from .local_file import FileStore

# DuckDB and Arrow are imported inside the methods: a cached query needs only the revision.
if TYPE_CHECKING:
    from ..data.schema import Dataset
    from ..data.sql import Connection

_FEW_ROWS = 1000


def is_duckdb(path: Path) -> bool:
    """Whether a file starts as DuckDB's do. DuckDB itself would open a CSV file as a database."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(12)[8:] == b"DUCK"


class DuckDBStore(FileStore):
    """The file is open only during a call, because DuckDB admits no reader beside a writer."""

    def read(self, events: bool = True) -> "tuple[Dataset, str]":
        from . import tables

        with self.reading() as revision, self._session() as connection:
            self._open(connection, read_only=True)
            return tables.read(connection, events), revision

    @contextmanager
    def by_column(self) -> "Iterator[tuple[Dataset, Callable[[str], Any], str]]":
        from . import tables

        with self.reading() as revision, self._session() as connection:
            self._open(connection, read_only=True)
            yield tables.read(connection, False), partial(tables.column, connection), revision

    def write(self, dataset: "Dataset", replace: bool = False) -> Written:
        from . import tables

        with self.writing() as before:
            in_place = bool(before) and not replace
            few = sum(map(len, dataset.tables().values())) <= _FEW_ROWS
            with self._session(reuse=in_place and few) as connection:
                if before:
                    self._open(connection)
                with nullcontext() if in_place else self._rewriting(connection):
                    written = tables.merge(connection, dataset)
            return written._replace(revisions=(before, self.revision()))

    def delete(self, user: str | None, item: str | None) -> int:
        from ..data.schema import SCHEMAS
        from . import tables

        self.revision()
        with self.writing(), self._session() as connection:
            self._open(connection)
            if item is not None:
                return tables.delete(connection, user, item)
            # Deleted rows stay in a file's bytes, so a user is erased by copying all the rest.
            doomed, before = tables.doomed(user, item), tables.count(connection, "events")
            with self._rewriting(connection):
                connection.execute("DELETE FROM recgraph")
                for name in ("recgraph", *SCHEMAS):
                    kept = f"NOT ({doomed.get(name, 'false')})"
                    connection.execute(f"INSERT INTO {name} FROM store.{name} WHERE {kept}")
                return before - tables.count(connection, "events")

    @contextmanager
    def _session(self, reuse: bool = False) -> "Iterator[Connection]":
        import duckdb

        from ..data.sql import connect

        try:
            with connect(reuse) as connection:
                yield connection
        except duckdb.Error as error:
            cause = str(error).splitlines()[0]
            damaged = any(word in cause.lower() for word in ("corrupt", "read", "serializ"))
            problem = "is damaged, and was left as it is" if damaged else "could not be used"
            raise RecgraphError(f"The store {self.shown} {problem}. {cause}") from error

    def _open(self, connection: "Connection", read_only: bool = False) -> None:
        import duckdb

        from ..data.sql import literal

        foreign = RecgraphError(
            f"{self.shown} is not a recgraph store, or is damaged. It was left as it is."
        )
        if not is_duckdb(self.path):
            raise foreign
        mode = "READ_ONLY" if read_only else "READ_WRITE"
        connection.execute(f"ATTACH {literal(self.path)} AS store ({mode}); USE store")
        try:
            [(version,)] = connection.execute("SELECT format_version FROM recgraph").fetchall()
        except (duckdb.CatalogException, duckdb.BinderException):
            raise foreign from None
        check_format(version, self.shown)

    @contextmanager
    def _rewriting(self, connection: "Connection") -> Iterator[None]:
        """Work in an empty draft, which then takes the store's place."""
        from ..data.sql import literal
        from . import tables

        if self.exists():
            connection.execute("CHECKPOINT store")
        # A log that outlived its file must not be replayed into the new one.
        Path(f"{self.path}.wal").unlink(missing_ok=True)
        with replacing(self.path, "new") as draft:
            connection.execute(f"ATTACH {literal(draft)} AS draft (RECOVERY_MODE no_wal_writes)")
            connection.execute("USE draft")
            tables.create(connection)
            yield
            connection.execute("CHECKPOINT draft; USE memory; DETACH draft")
            connection.execute("DETACH DATABASE IF EXISTS store")
