"""DuckDB connections that download nothing and leave nothing behind."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeAlias

import duckdb

from .dataset import NUMBER, SCHEMAS, TEXT, TIME

Connection: TypeAlias = duckdb.DuckDBPyConnection
_TYPES = {TEXT: "VARCHAR", NUMBER: "DOUBLE", TIME: "TIMESTAMP"}


@contextmanager
def connect() -> Iterator[Connection]:
    """An in-memory database. Work that outgrows its memory spills into a temporary folder."""
    with tempfile.TemporaryDirectory(prefix="recgraph-") as spill:
        config: dict[str, str | bool | int | float | list[str]] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "memory_limit": "1.5GB",
            "temp_directory": spill,
        }
        with duckdb.connect(config=config) as connection:
            connection.execute("SET enable_progress_bar = false")
            try:
                yield connection
            except (RuntimeError, duckdb.InterruptException) as error:
                if "interrupted" in str(error).lower():  # how DuckDB reports Ctrl-C
                    raise KeyboardInterrupt from None
                raise


def literal(text: object) -> str:
    """Text as an SQL string, for the places that take no parameter."""
    return "'" + str(text).replace("'", "''") + "'"


def create_tables(connection: Connection) -> None:
    """A dataset's five tables. They have no keys, which would make a load seven times slower."""
    for name, schema in SCHEMAS.items():
        columns = ", ".join(f'"{column.name}" {_TYPES[column.type]}' for column in schema)
        connection.execute(f"CREATE TABLE {name} ({columns})")


def quoted(names: tuple[str, ...] | list[str]) -> str:
    """A list of our own column names, some of which are SQL keywords."""
    return ", ".join(f'"{name}"' for name in names)
