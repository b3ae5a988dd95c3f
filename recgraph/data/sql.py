"""DuckDB connections that download nothing and leave nothing behind."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TypeAlias

import duckdb

from ..support.files import scratch_folder
from .schema import NUMBER, SCHEMAS, TEXT, TIME

Connection: TypeAlias = duckdb.DuckDBPyConnection
_TYPES = {TEXT: "VARCHAR", NUMBER: "DOUBLE", TIME: "TIMESTAMP"}
_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "preserve_insertion_order": True,  # the events are read a column at a time
    "memory_limit": "1.5GB",
}
# Between uses an engine has no file, no folder and no threads, so that a process may fork.
_REST = """USE memory; DETACH DATABASE IF EXISTS store;
    SET threads = 1; SET async_threads = 0; SET temp_directory = ''; """
_WAKE = "RESET threads; RESET async_threads; SET enable_progress_bar = false; "
_resting: dict[str, Connection] = {}


@contextmanager
def connect(reuse: bool = False) -> Iterator[Connection]:
    """An in-memory database. Work that outgrows its memory spills into a temporary folder.

    Starting one costs as much as a small write. `reuse` keeps it for the next, and suits work
    that touches nothing but a database attached as `store`.
    """
    with scratch_folder() as spill, ExitStack() as closing:
        kept = _resting.pop("engine", None) if reuse else None
        connection = closing.enter_context(kept or duckdb.connect(config=_CONFIG))
        connection.execute(f"{_WAKE}SET temp_directory = {literal(spill)}")
        try:
            yield connection
        except (RuntimeError, duckdb.InterruptException) as error:
            if "interrupted" in str(error).lower():  # how DuckDB reports Ctrl-C
                raise KeyboardInterrupt from None
            raise
        if reuse:
            with suppress(duckdb.Error):  # one that has spilled is tied to its folder, and closes
                connection.execute(_REST)
                _resting["engine"] = connection
                closing.pop_all()


def literal(text: object) -> str:
    """Text as an SQL string, for the places that take no parameter."""
    return "'" + str(text).replace("'", "''") + "'"


def column_type(name: str, column: str) -> str:
    """The SQL type of a column of one of the five tables."""
    return _TYPES[SCHEMAS[name].field(column).type]


def create_tables(connection: Connection) -> None:
    """A dataset's five tables. They have no keys, which would make a load seven times slower."""
    for name, schema in SCHEMAS.items():
        columns = ", ".join(f'"{column}" {column_type(name, column)}' for column in schema.names)
        connection.execute(f"CREATE TABLE {name} ({columns})")


def quoted(names: Iterable[str]) -> str:
    """A list of our own column names, some of which are SQL keywords."""
    return ", ".join(f'"{name}"' for name in names)
