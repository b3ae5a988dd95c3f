"""What written rows do to stored ones. These are the rules of `Change`, in SQL.

An event is *bare* if it has neither a basket nor a position.
"""

from collections.abc import Iterable

import pyarrow as pa

from ..data.change import Counts
from ..data.schema import KEYS, SCHEMAS, Dataset
from ..data.sql import Connection, quoted
from .parts import has_huge_count, ids_in
from .refusals import ambiguous_count, check_kinds, infinite_count
from .tables import Tables

_BARE_KEYS = ("user", "item", "kind", "time", "text")
_UPDATES = {
    "links": "old.weight <> new.weight THEN UPDATE SET weight = new.weight"
} | dict.fromkeys(
    ("users", "items"),
    "new.attributes IS NOT NULL THEN UPDATE SET "
    "attributes = json_merge_patch(coalesce(old.attributes, '{}'), new.attributes)",
)


def write(tables: Tables, dataset: Dataset, counts: Counts | None) -> tuple[int, int]:
    """Write a dataset within the caller's transaction. Return the events added and replaced."""
    tables.set_metadata(dataset.admitted_to(tables.metadata).metadata)
    connection, before, replaced = tables.connection, tables.count("events"), 0
    if before and len(dataset.events):
        check_kinds(tables.kinds(), set(ids_in(dataset.events, "kind")))
    for name, rows in dataset.tables().items():
        if not len(rows) or not tables.count(name):
            tables.append(name, rows)
            continue
        connection.register("incoming", rows)
        if name == "events":
            replaced = _write_events(tables, rows, counts)
        else:
            merge_rows(connection, name, _UPDATES.get(name))
        connection.unregister("incoming")
    if has_huge_count(dataset):
        check_sums(connection, ids_in(dataset.users))
    return tables.count("events") - before, replaced


def merge_rows(connection: Connection, name: str, update: str | None) -> None:
    """Insert the rows of `incoming` whose keys are new. `update` says what the others do."""
    matched = f"WHEN MATCHED AND {update}" if update else ""
    connection.execute(f"""
        MERGE INTO {name} AS old USING incoming AS new ON {_same(KEYS[name])}
        {matched} WHEN NOT MATCHED THEN {_insert(name)}""")


def check_sums(connection: Connection, users: Iterable[str]) -> None:
    """Refuse a store in which the counts of one of these users and an item sum to infinity."""
    query = """
        SELECT "user", item FROM events WHERE "user" IN (SELECT unnest(?))
        GROUP BY ALL HAVING NOT isfinite(sum(abs(count))) ORDER BY ALL LIMIT 1"""
    found = connection.execute(query, [list(users)]).fetchall()
    if found:
        raise infinite_count(*found[0])


def _write_events(tables: Tables, events: pa.Table, counts: Counts | None) -> int:
    """Write the events that are registered as `incoming`. Return how many were replaced."""
    connection, before = tables.connection, tables.count("events")
    if counts is None and events["time"].null_count:
        _refuse_other_counts(connection)
    keys, same = quoted(_BARE_KEYS), _same(_BARE_KEYS)
    # Bare stored events give way to fuller ones, unless the write holds them bare as well.
    # Bare written events are covered where the store has fuller ones.
    connection.execute(f"""
        CREATE TEMP TABLE superseded AS
        SELECT old.* FROM (
            SELECT old.*
            FROM (SELECT rowid AS place, {keys}, rating FROM events WHERE {_bare()}) old
            SEMI JOIN (FROM incoming WHERE NOT {_bare()}) new ON {same}) old
        ANTI JOIN (FROM incoming WHERE {_bare()}) new ON {same};
        CREATE TEMP TABLE covered AS
        SELECT new.* FROM (SELECT {keys} FROM incoming WHERE {_bare()}) new
        SEMI JOIN (FROM events WHERE NOT {_bare()}) old ON {same}""")
    source = f"""(
        SELECT new.*, superseded.rating AS inherited,
            {_bare("new.")} AND covered.item IS NOT NULL AS is_covered
        FROM incoming new
        LEFT JOIN superseded ON {_same(_BARE_KEYS, "superseded")}
        LEFT JOIN covered ON {_same(_BARE_KEYS, "covered")})"""
    rating, count = "coalesce(new.rating, old.rating, new.inherited)", "new.count"
    if counts == "add":
        count = f"new.count + if(new.time IS NULL AND {_bare('new.')}, old.count, 0)"
    [(changed,)] = connection.execute(f"""
        MERGE INTO events AS old USING {source} AS new ON {_same(KEYS["events"])}
        WHEN MATCHED AND (old.rating, old.count) IS DISTINCT FROM ({rating}, {count})
            THEN UPDATE SET rating = {rating}, count = {count}
        WHEN NOT MATCHED AND NOT new.is_covered
            THEN {_insert("events", rating="coalesce(new.rating, new.inherited)")}""").fetchall()
    updated = changed - (tables.count("events") - before)
    [(superseded,)] = connection.execute(
        "DELETE FROM events WHERE rowid IN (SELECT place FROM superseded)"
    ).fetchall()
    connection.execute("DROP TABLE temp.superseded; DROP TABLE temp.covered")
    return int(updated + superseded)


def _refuse_other_counts(connection: Connection) -> None:
    untimed = f"time IS NULL AND {_bare()}"
    found = connection.execute(f"""
        SELECT new."user", new.item, new.kind, old.count, new.count
        FROM (FROM events WHERE {untimed}) old
        JOIN (FROM incoming WHERE {untimed}) new ON {_same(("user", "item", "kind", "text"))}
        WHERE old.count <> new.count ORDER BY ALL LIMIT 1""").fetchall()
    if found:
        raise ambiguous_count(*found[0])


def _bare(prefix: str = "") -> str:
    return f'({prefix}basket IS NULL AND {prefix}"position" IS NULL)'


def _same(keys: Iterable[str], stored: str = "old") -> str:
    return " AND ".join(f'{stored}."{key}" IS NOT DISTINCT FROM new."{key}"' for key in keys)


def _insert(name: str, **special: str) -> str:
    columns = SCHEMAS[name].names
    values = ", ".join(special.get(column, f'new."{column}"') for column in columns)
    return f"INSERT ({quoted(columns)}) VALUES ({values})"
