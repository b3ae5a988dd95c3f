"""Removals and merges of users, in SQL."""

import pyarrow as pa

from ..data.change import Change
from ..data.metadata import Metadata
from ..data.schema import KEYS, REFERENCES, SCHEMAS, TEXT, table
from ..data.sql import quoted
from .parts import ids_in
from .tables import Tables
from .writing import check_sums, merge_rows

_COUNT = "if(new.time IS NULL, old.count + new.count, greatest(old.count, new.count))"
_FOLDS = {
    "events": f"true THEN UPDATE SET rating = coalesce(old.rating, new.rating), count = {_COUNT}",
    "users": "new.attributes IS NOT NULL THEN UPDATE SET "
    "attributes = json_merge_patch(new.attributes, coalesce(old.attributes, '{}'))",
}


def remove(tables: Tables, change: Change) -> tuple[int, ...]:
    """Take away all that a change erases, within the caller's transaction.

    Return the events that each removal and merge took or moved, in the order of `Written.removed`.
    """
    removed = _remove_nodes(tables, "users", change.removed_users)
    removed += _remove_nodes(tables, "items", change.removed_items)
    removed += _remove_events(tables, ("user", "item"), change.removed_pairs)
    removed += [_merge(tables, source, target) for source, target in change.merged_users]
    if change.replace:
        for name in SCHEMAS:
            tables.connection.execute(f"DELETE FROM {name}")
        tables.set_metadata(Metadata())
    return tuple(removed)


def _remove_nodes(tables: Tables, side: str, ids: tuple[str, ...]) -> list[int]:
    if not ids:
        return []
    (_, in_events), *others = REFERENCES[side]
    for name, column in [(side, "id"), *others]:
        tables.delete(name, column, ids)
    return _remove_events(tables, (in_events,), tuple((each,) for each in ids))


def _remove_events(
    tables: Tables, columns: tuple[str, ...], targets: tuple[tuple[str, ...], ...]
) -> list[int]:
    """Delete, in one pass, the events that have any target's values in these columns."""
    if not targets:
        return []
    connection, named = tables.connection, quoted(columns)
    if len(targets) == 1:
        same = " AND ".join(f'"{column}" = ?' for column in columns)
        deleted = connection.execute(f"DELETE FROM events WHERE {same}", list(targets[0]))
        return [deleted.fetchall()[0][0]]
    values = [pa.array(column, TEXT) for column in zip(*set(targets), strict=True)]
    connection.register("targets", pa.table(values, names=list(columns)))
    found = connection.execute(
        f"SELECT {named}, count(*) FROM events SEMI JOIN targets USING ({named}) GROUP BY ALL"
    ).fetchall()
    same = " AND ".join(f'events."{column}" = targets."{column}"' for column in columns)
    connection.execute(f"DELETE FROM events USING targets WHERE {same}")
    connection.unregister("targets")
    counts = {row[:-1]: row[-1] for row in found}
    return [counts.pop(target, 0) for target in targets]


def _merge(tables: Tables, source: str, target: str) -> int:
    if source == target:
        return 0
    connection = tables.connection
    events = tables.find("events", ["user"], [source])
    described = tables.find("users", ["id"], [source])["attributes"].to_pylist()
    friendships = tables.find("friends", KEYS["friends"], [source])
    friends = {*ids_in(friendships, "user"), *ids_in(friendships, "friend")} - {source, target}
    moved = {
        "events": events.set_column(0, "user", pa.array([target] * len(events), TEXT)),
        "users": table("users", [(target, attributes) for attributes in described]),
        "friends": table("friends", [(min(target, each), max(target, each)) for each in friends]),
    }
    for name, rows in moved.items():
        connection.register("incoming", rows)
        merge_rows(connection, name, _FOLDS.get(name))
        connection.unregister("incoming")
    check_sums(connection, [target])
    return _remove_nodes(tables, "users", (source,))[0]
