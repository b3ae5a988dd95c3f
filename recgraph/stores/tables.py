"""A store as SQL tables: making, reading and migrating them."""

from collections.abc import Collection, Sequence
from typing import Any

import pyarrow as pa

from ..data.metadata import FORMAT_VERSION, Metadata
from ..data.schema import SCHEMAS, Dataset
from ..data.sql import Connection, column_type, create_tables, fetch_events, quoted
from ..support.ids import GUEST
from .base import Written

_NEW_IN_VERSION_2 = ("basket", "position")


class Tables:
    """The store in the database that a connection is using, in any version of the format.

    The file's owner may have added columns of their own, so ours are always named.
    """

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        about = connection.execute("SELECT format_version, metadata, * FROM recgraph")
        names = [column[0] for column in about.description]
        row = dict(zip(names, about.fetchall()[0], strict=True))
        self.version: int = row["format_version"]
        #: Where the store last kept its log of changes.
        self.log_path: str | None = row.get("log_path")
        self._metadata: str = row["metadata"]

    @classmethod
    def create(cls, connection: Connection) -> "Tables":
        """Make an empty store."""
        create_tables(connection)
        connection.execute(
            "CREATE TABLE recgraph (format_version INTEGER, metadata VARCHAR, log_path VARCHAR)"
        )
        connection.execute(
            "INSERT INTO recgraph VALUES (?, ?, NULL)", [FORMAT_VERSION, Metadata().to_json()]
        )
        return cls(connection)

    @property
    def metadata(self) -> Metadata:
        """What the store knows about its data."""
        return Metadata.from_json(self._metadata)

    def set_metadata(self, metadata: Metadata) -> None:
        """Store other metadata."""
        if metadata != self.metadata:
            self._metadata = metadata.to_json()
            self.connection.execute("UPDATE recgraph SET metadata = ?", [self._metadata])

    def set_log_path(self, path: str | None) -> None:
        """Remember where the log of changes is."""
        if path != self.log_path:
            self.log_path = path
            self.connection.execute("UPDATE recgraph SET log_path = ?", [path])

    def migrate(self) -> None:
        """Bring the tables up to today's format, within the caller's transaction."""
        if self.version == FORMAT_VERSION:
            return
        added = [("events", name, column_type("events", name)) for name in _NEW_IN_VERSION_2]
        for table, column, kind in [*added, ("recgraph", "log_path", "VARCHAR")]:
            self.connection.execute(f'ALTER TABLE {table} ADD COLUMN "{column}" {kind}')
        self.connection.execute("UPDATE recgraph SET format_version = ?", [FORMAT_VERSION])
        self.version = FORMAT_VERSION

    def read(self, events: bool = True) -> Dataset:
        """Everything in the store, or all but the events."""
        names = [name for name in SCHEMAS if name != "events"]
        tables = {name: self._select(name, SCHEMAS[name].names) for name in names}
        if events:
            absent = list(filter(self._lacks, _NEW_IN_VERSION_2))
            tables["events"] = fetch_events(self.connection, absent=absent)
        return Dataset(**tables, metadata=self.metadata)

    def column(self, name: str) -> "pa.ChunkedArray[Any]":
        """One column of the events. DuckDB gives every column's rows in the order of the table."""
        any_value = f'WHERE "{name}" IS NOT NULL LIMIT 1'
        if self._lacks(name) or not len(self._select("events", [name], any_value)):
            nulls = pa.nulls(self.count("events")).cast(SCHEMAS["events"].field(name).type)
            return pa.chunked_array([nulls])
        return self._select("events", [name])[name]

    def find(self, name: str, columns: Sequence[str], ids: Collection[str]) -> pa.Table:
        """The rows of a table in which any of these columns holds any of these ids."""
        if not ids:
            return SCHEMAS[name].empty_table()
        condition, values = _naming(columns, ids)
        return self._select(name, SCHEMAS[name].names, f"WHERE {condition}", values)

    def events_since(self, time: object, users: Collection[str]) -> pa.Table:
        """Some users' events from a time on. DuckDB passes over the blocks of older ones."""
        condition, values = _naming(["user"], users)
        rest = f"WHERE time >= $time AND {condition}"
        return self._select("events", SCHEMAS["events"].names, rest, values | {"time": time})

    def has_kind(self, kind: str) -> bool:
        """Whether any stored event is of this kind."""
        query = "SELECT 1 FROM events WHERE kind = ? LIMIT 1"
        return bool(self.connection.execute(query, [kind]).fetchall())

    def delete(self, name: str, column: str, ids: Collection[str]) -> None:
        """Delete the rows of a table in which a column holds any of these ids."""
        condition, values = _naming([column], ids)
        self.connection.execute(f"DELETE FROM {name} WHERE {condition}", values)

    def append(self, name: str, rows: pa.Table) -> None:
        """Insert rows that meet no stored one."""
        if len(rows):
            self.connection.register("incoming", rows)
            filled = [each for each in SCHEMAS[name].names if rows[each].null_count < len(rows)]
            columns = quoted(filled)
            self.connection.execute(
                f"INSERT INTO {name} ({columns}) SELECT {columns} FROM incoming"
            )
            self.connection.unregister("incoming")

    def count(self, name: str) -> int:
        """The number of rows in a table."""
        return int(self.connection.execute(f"SELECT count(*) FROM {name}").fetchall()[0][0])

    def kinds(self) -> set[str]:
        """The kinds of the stored events."""
        found = self.connection.execute("SELECT DISTINCT kind FROM events").fetchall()
        return {kind for (kind,) in found}

    def report(self, added: int, replaced: int) -> Written:
        """What a change did, with what the store holds now."""
        [(users, items, events, guests)] = self.connection.execute(f"""
            SELECT (SELECT count(*) FROM users), (SELECT count(*) FROM items),
                (SELECT count(*) FROM events),
                (SELECT count(*) FROM users WHERE starts_with(id, '{GUEST}'))""").fetchall()
        return Written(added, replaced, users, items, events, self.metadata, guests=guests)

    def _lacks(self, column: str) -> bool:
        return self.version == 1 and column in _NEW_IN_VERSION_2

    def _select(
        self, name: str, columns: Sequence[str], rest: str = "", values: object = None
    ) -> pa.Table:
        listed = ", ".join(
            f'NULL::{column_type(name, each)} AS "{each}"' if self._lacks(each) else f'"{each}"'
            for each in columns
        )
        query = f"SELECT {listed} FROM {name} {rest}"
        rows: pa.Table = self.connection.sql(query, params=values).to_arrow_table()
        return rows


def _naming(columns: Sequence[str], ids: Collection[str]) -> tuple[str, dict[str, object]]:
    """A condition and its parameters. One id is looked for during the scan, which beats a join."""
    test = "= $ids" if len(ids) == 1 else "IN (SELECT unnest($ids))"
    condition = " OR ".join(f'"{column}" {test}' for column in columns)
    return condition, {"ids": next(iter(ids)) if len(ids) == 1 else list(ids)}
