"""Copying all of one DuckDB database into another, whoever made its tables.

`COPY FROM DATABASE` alone would drop triggers, and fail on a table that refers to itself.
"""

from collections.abc import Iterable, Sequence
from graphlib import TopologicalSorter
from typing import NamedTuple

from ..data.sql import Connection

_Table = tuple[str, str]  # its schema and its name


class _ForeignKey(NamedTuple):
    table: _Table
    columns: list[str]
    referenced_table: _Table
    referenced_columns: list[str]


def copy_database(connection: Connection, source: str, target: str) -> None:
    """Copy an attached database into an empty one, which the connection then uses."""
    connection.execute(f"COPY FROM DATABASE {source} TO {target} (SCHEMA); USE {target}")
    columns = _stored_columns(connection, source)
    keys = _foreign_keys(connection, source, columns)
    referenced = {
        table: {key.referenced_table for key in keys if key.table == table} - {table}
        for table in columns
    }
    for table in TopologicalSorter(referenced).static_order():
        old, new = f"{source}.{_names(table, '.')}", f"{target}.{_names(table, '.')}"
        listed = _names(columns[table], ", ")
        insert = f"INSERT INTO {new} ({listed}) SELECT {listed} FROM {old} AS child"
        own_keys = [key for key in keys if key.table == key.referenced_table == table]
        if own_keys:
            _insert_parents_first(connection, insert, old, new, own_keys)
        else:
            connection.execute(insert)
    triggers = "SELECT sql FROM duckdb_triggers() WHERE database_name = ?"
    for (statement,) in connection.execute(triggers, [source]).fetchall():
        connection.execute(statement)


def _insert_parents_first(
    connection: Connection, insert: str, old: str, new: str, keys: list[_ForeignKey]
) -> None:
    """Insert a generation at a time, since DuckDB wants a row's parent to be there already."""
    conditions = []
    for key in keys:
        own = [f"child.{_names([column], '')}" for column in key.columns]
        has_none = " OR ".join(f"{column} IS NULL" for column in own)
        parents = f"SELECT ({_names(key.referenced_columns, ', ')}) FROM {new}"
        conditions.append(f"({has_none} OR ({', '.join(own)}) IN ({parents}))")
    connection.execute(f"CREATE TEMP TABLE waiting AS SELECT rowid AS place FROM {old}")
    ready = f"""CREATE OR REPLACE TEMP TABLE ready AS SELECT rowid AS place FROM {old} AS child
        WHERE rowid IN (FROM temp.waiting) AND {" AND ".join(conditions)}"""
    while connection.execute(ready).fetchall()[0][0]:
        connection.execute(f"{insert} WHERE rowid IN (FROM temp.ready)")
        connection.execute("DELETE FROM temp.waiting WHERE place IN (FROM temp.ready)")
    # Any rows that are left refer to each other in a circle. They fail here, and are not lost.
    connection.execute(f"{insert} WHERE rowid IN (FROM temp.waiting)")
    connection.execute("DROP TABLE temp.waiting; DROP TABLE temp.ready")


def _stored_columns(connection: Connection, database: str) -> dict[_Table, list[str]]:
    query = """
        SELECT schema_name, table_name, list(column_name ORDER BY column_index)
        FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (database_name, table_oid)
        WHERE database_name = ? AND NOT is_generated GROUP BY ALL"""
    found = connection.execute(query, [database]).fetchall()
    return {(schema, table): columns for schema, table, columns in found}


def _foreign_keys(
    connection: Connection, database: str, tables: Iterable[_Table]
) -> list[_ForeignKey]:
    query = """
        SELECT schema_name, table_name, constraint_column_names,
            referenced_table, referenced_column_names
        FROM duckdb_constraints() WHERE database_name = ? AND constraint_type = 'FOREIGN KEY'"""
    found = connection.execute(query, [database]).fetchall()
    # A key stays within its schema, and may spell the table's name in another case.
    spelt = {(schema, name.lower()): (schema, name) for schema, name in tables}
    return [
        _ForeignKey((schema, table), columns, spelt[schema, other.lower()], other_columns)
        for schema, table, columns, other, other_columns in found
    ]


def _names(names: Sequence[str], between: str) -> str:
    return between.join('"' + name.replace('"', '""') + '"' for name in names)
