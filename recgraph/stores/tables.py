"""Reading, merging and deleting in SQL tables. Every local store does so through these."""

from typing import Any

from ..data.metadata import FORMAT_VERSION, Metadata
from ..data.schema import KEYS, REFERENCES, SCHEMAS, Dataset
from ..data.sql import Connection, create_tables, literal
from .base import Written

_UPDATES = {
    "events": "(old.rating, old.count) IS DISTINCT FROM (new.rating, new.count) "
    "THEN UPDATE SET rating = new.rating, count = new.count",
    "links": "old.weight <> new.weight THEN UPDATE SET weight = new.weight",
} | dict.fromkeys(
    ("users", "items"),
    "new.attributes IS NOT NULL THEN UPDATE SET "
    "attributes = json_merge_patch(coalesce(old.attributes, '{}'), new.attributes)",
)


def create(connection: Connection) -> None:
    """Make an empty store."""
    create_tables(connection)
    connection.execute("CREATE TABLE recgraph (format_version INTEGER, metadata VARCHAR)")
    connection.execute("INSERT INTO recgraph VALUES (?, ?)", [FORMAT_VERSION, Metadata().to_json()])


def read(connection: Connection, events: bool = True) -> Dataset:
    """Everything in the store, or all but the events."""
    names = [name for name in SCHEMAS if events or name != "events"]
    tables = {name: connection.sql(f"FROM {name}").to_arrow_table() for name in names}
    return Dataset(**tables, metadata=_metadata(connection))


def column(connection: Connection, name: str) -> Any:
    """One column of the events. DuckDB gives every column's rows in the order of the table."""
    return connection.sql(f'SELECT "{name}" FROM events').to_arrow_table()[name]


def merge(connection: Connection, dataset: Dataset) -> Written:
    """Add a dataset in one transaction."""
    held = _metadata(connection)
    metadata = dataset.admitted_to(held).metadata
    before, changed = count(connection, "events"), {}
    connection.begin()
    for name, table in dataset.tables().items():
        if not len(table):
            continue
        connection.register("incoming", table)
        statement = _merge(name) if count(connection, name) else f"INSERT INTO {name} FROM incoming"
        [(changed[name],)] = connection.execute(statement).fetchall()
        connection.unregister("incoming")
    if metadata != held:
        connection.execute("UPDATE recgraph SET metadata = ?", [metadata.to_json()])
    users, items, events = (count(connection, name) for name in ("users", "items", "events"))
    connection.commit()
    added = events - before
    return Written(added, changed.get("events", 0) - added, users, items, events, metadata)


def delete(connection: Connection, user: str | None, item: str | None) -> int:
    """Remove rows in one transaction, and return how many were events."""
    before = count(connection, "events")
    connection.begin()
    for name, condition in doomed(user, item).items():
        connection.execute(f"DELETE FROM {name} WHERE {condition}")
    connection.commit()
    return before - count(connection, "events")


def doomed(user: str | None, item: str | None) -> dict[str, str]:
    """For each table, the condition on its rows that go when a user, an item or a pair does."""
    if user is not None and item is not None:
        return {"events": f'"user" = {literal(user)} AND item = {literal(item)}'}
    side, value = ("users", user) if user is not None else ("items", item)
    conditions: dict[str, list[str]] = {}
    for name, key in ((side, "id"), *REFERENCES[side]):
        conditions.setdefault(name, []).append(f'"{key}" = {literal(value)}')
    return {name: " OR ".join(each) for name, each in conditions.items()}


def count(connection: Connection, name: str) -> int:
    """The number of rows in a table."""
    return connection.execute(f"SELECT count(*) FROM {name}").fetchall()[0][0]


def _metadata(connection: Connection) -> Metadata:
    return Metadata.from_json(connection.execute("SELECT metadata FROM recgraph").fetchall()[0][0])


def _merge(name: str) -> str:
    same = " AND ".join(f'old."{key}" IS NOT DISTINCT FROM new."{key}"' for key in KEYS[name])
    update = f"WHEN MATCHED AND {_UPDATES[name]}" if name in _UPDATES else ""
    return (
        f"MERGE INTO {name} AS old USING incoming AS new ON {same} "
        f"{update} WHEN NOT MATCHED THEN INSERT"
    )
