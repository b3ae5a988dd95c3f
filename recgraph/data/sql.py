"""DuckDB connections that download nothing and leave nothing behind."""

import mmap
import tempfile
from collections.abc import Container, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeAlias

import duckdb
import pyarrow as pa

from ..errors import RecgraphError
from ..support.files import scratch_folder
from .schema import NUMBER, SCHEMAS, TEXT, TIME

Connection: TypeAlias = duckdb.DuckDBPyConnection
_TYPES: dict[pa.DataType, str] = {TEXT: "VARCHAR", NUMBER: "DOUBLE", TIME: "TIMESTAMP"}
_MEMORY, _MOST_MEMORY = 1_500_000_000, 5 * 2**30  # bytes
_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "preserve_insertion_order": True,  # the events are read a column at a time
    "memory_limit": f"{_MEMORY} bytes",
}
# Between uses an engine has no file, no folder and no threads, so that a process may fork.
_AT_REST = dict(_CONFIG, threads=1, async_threads=0, temp_directory="")
_MOST_ROWS_HELD = 10_000_000
_QUIET = "SET enable_progress_bar = false"
_resting: dict[str, Connection] = {}


@contextmanager
def connect() -> Iterator[Connection]:
    """An in-memory database. Work that outgrows its memory spills into a temporary folder."""
    with scratch_folder() as spill, duckdb.connect(config=_CONFIG) as connection, _interruptible():
        connection.execute(f"{_QUIET}; SET temp_directory = {literal(spill)}")
        yield connection


def widen(connection: Connection) -> None:
    """Allow it a quarter of the machine's memory, within bounds. Spilling slows a load."""
    connection.execute("SET memory_limit = '25%'")
    query = "SELECT parse_formatted_bytes(current_setting('memory_limit'))"
    [(quarter,)] = connection.execute(query).fetchall()
    connection.execute(f"SET memory_limit = '{min(max(quarter, _MEMORY), _MOST_MEMORY)} bytes'")


@contextmanager
def kept_connection(parallel: bool) -> Iterator[Connection]:
    """A connection for a little work on a database that is attached as `store`, and nothing else.

    Starting one costs as much as a small write, so it is kept for the next. Starting its threads
    costs a third of that, and is worth it only for a large file.
    """
    with ExitStack() as closing, _interruptible():
        connection = _resting.pop("engine", None)
        connection = connection or duckdb.connect(config=_AT_REST).execute(_QUIET)
        closing.enter_context(connection)
        if parallel:
            connection.execute("RESET threads")
        yield connection
        connection.execute("USE memory; DETACH DATABASE IF EXISTS store")
        if parallel:
            connection.execute("SET threads = 1")
        _resting["engine"] = connection
        closing.pop_all()


@contextmanager
def _interruptible() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, duckdb.InterruptException) as error:
        if "interrupted" in str(error).lower():  # This is how DuckDB reports Ctrl-C.
            raise KeyboardInterrupt from None
        raise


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


def fetch_events(
    connection: Connection, query: str = "FROM events", absent: Container[str] = ()
) -> pa.Table:
    """The rows of a query over the table `events`, which lacks the columns in `absent`.

    A column with no value at all is not read. It repeats one chunk, which saves time and memory.
    """
    schema = SCHEMAS["events"]
    filled = [
        name
        for name in schema.names
        if name not in absent
        and connection.execute(f'SELECT 1 FROM events WHERE "{name}" NOTNULL LIMIT 1').fetchall()
    ]
    if not filled:
        return schema.empty_table()
    rows = connection.sql(f"SELECT {quoted(filled)} FROM ({query})")
    [(count,)] = connection.execute("SELECT count(*) FROM events").fetchall()
    found = rows.to_arrow_table() if count <= _MOST_ROWS_HELD else _on_disk(rows.to_arrow_reader())
    lengths = [len(chunk) for chunk in found["user"].chunks]
    columns = dict(zip(filled, found.columns, strict=True))
    for name in {*schema.names} - {*filled}:
        nulls = pa.nulls(max(lengths)).cast(schema.field(name).type)
        columns[name] = pa.chunked_array([nulls[:length] for length in lengths])
    return pa.table(columns, schema=schema)


def _on_disk(batches: pa.RecordBatchReader) -> pa.Table:
    """A table that is mapped from a temporary file, so that memory need not hold it."""
    try:
        with tempfile.TemporaryFile() as file:
            with pa.ipc.new_stream(file, batches.schema) as writer:
                for batch in batches:
                    writer.write_batch(batch)
            file.flush()
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError as error:
        raise RecgraphError(
            f"So many events need room in {tempfile.gettempdir()}: {error.strerror or error}. "
            "TMPDIR can name another folder."
        ) from error
    return pa.ipc.open_stream(pa.py_buffer(mapped)).read_all()


def quoted(names: Iterable[str]) -> str:
    """A list of our own column names, some of which are SQL keywords."""
    return ", ".join(f'"{name}"' for name in names)
