"""What written rows do to stored ones. These are the rules of `Change`, in SQL.

An event is *bare* if it has neither a basket nor a position.
"""

import json
from collections.abc import Iterable

import duckdb

from ..data.change import Change, Counts
from ..data.schema import KEYS, SCHEMAS
from ..data.sql import Connection, quoted
from .base import Written
from .parts import has_huge_count, ids_in
from .refusals import ambiguous_count, check_kinds, infinite_count
from .tables import Tables

_EXAMPLE = "counts differ: "
_BARE_KEYS = ("user", "item", "kind", "time", "text")
_UPDATES = {
    "links": "old.weight <> new.weight THEN UPDATE SET weight = new.weight"
} | dict.fromkeys(
    ("users", "items"),
    "new.attributes IS NOT NULL THEN UPDATE SET "
    "attributes = json_merge_patch(coalesce(old.attributes, '{}'), new.attributes)",
)


def write(tables: Tables, change: Change) -> Written:
    """Write a change's rows, within the caller's transaction."""
    dataset = change.written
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
            replaced = _write_events(tables, change.counts)
        else:
            merge_rows(connection, name, _UPDATES.get(name))
        connection.unregister("incoming")
    if has_huge_count(dataset):
        check_sums(connection, ids_in(dataset.users))
    return tables.report(tables.count("events") - before, replaced)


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


def _write_events(tables: Tables, counts: Counts | None) -> int:
    """Write the events that are registered as `incoming`. Return how many were replaced."""
    connection, before = tables.connection, tables.count("events")
    has_fuller = any(
        connection.execute(f"SELECT 1 FROM {name} WHERE NOT {_bare()} LIMIT 1").fetchall()
        for name in ("incoming", "events")
    )
    if has_fuller:
        source, keys = _match_bare_with_fuller(connection), KEYS["events"]
    else:
        source = "(SELECT *, NULL::DOUBLE AS inherited, false AS is_covered FROM incoming)"
        keys = _BARE_KEYS
    rating, count = "coalesce(new.rating, old.rating, new.inherited)", "new.count"
    # A count of the other sign is a return under the purchase's own order or date.
    is_total = f"((new.time IS NULL AND {_bare('new.')}) OR sign(new.count) * sign(old.count) < 0)"
    refusal = ""
    if counts == "add":
        count = f"new.count + if({is_total}, old.count, 0)"
    elif counts is None:
        # Stopping the merge itself spares a second join, which would double the time of a load.
        refusal = f"""WHEN MATCHED AND {is_total} AND old.count <> new.count THEN ERROR
            '{_EXAMPLE}' || json_array(new."user", new.item, new.kind, old.count, new.count)"""
    try:
        [(changed,)] = connection.execute(f"""
            MERGE INTO events AS old USING {source} AS new ON {_same(keys)}
            {refusal}
            WHEN MATCHED AND (old.rating, old.count) IS DISTINCT FROM ({rating}, {count})
                THEN UPDATE SET rating = {rating}, count = {count}
            WHEN NOT MATCHED AND NOT new.is_covered
                THEN {_insert("events", rating="coalesce(new.rating, new.inherited)")}
            """).fetchall()
    except duckdb.ConstraintException as error:
        example = str(error).partition(_EXAMPLE)[2]
        if not example:
            raise
        raise ambiguous_count(*json.JSONDecoder().raw_decode(example)[0]) from None
    replaced: int = changed - (tables.count("events") - before)
    if has_fuller:
        deleting = "DELETE FROM events WHERE rowid IN (SELECT place FROM superseded)"
        replaced += connection.execute(deleting).fetchall()[0][0]
        connection.execute("DROP TABLE temp.superseded; DROP TABLE temp.covered")
    return replaced


def _match_bare_with_fuller(connection: Connection) -> str:
    """The incoming events, with the rating that each inherits and whether it is covered.

    A bare stored event is `superseded` by fuller ones, unless the write holds it bare as well.
    A bare written event is `covered`, and adds nothing, where the store has fuller ones.
    """
    keys, same = quoted(_BARE_KEYS), _same(_BARE_KEYS)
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
    return f"""(
        SELECT new.*, superseded.rating AS inherited,
            {_bare("new.")} AND covered.item IS NOT NULL AS is_covered
        FROM incoming new
        LEFT JOIN superseded ON {_same(_BARE_KEYS, "superseded")}
        LEFT JOIN covered ON {_same(_BARE_KEYS, "covered")})"""


def _bare(prefix: str = "") -> str:
    return f'({prefix}basket IS NULL AND {prefix}"position" IS NULL)'


def _same(keys: Iterable[str], stored: str = "old") -> str:
    return " AND ".join(f'{stored}."{key}" IS NOT DISTINCT FROM new."{key}"' for key in keys)


def _insert(name: str, **special: str) -> str:
    columns = SCHEMAS[name].names
    values = ", ".join(special.get(column, f'new."{column}"') for column in columns)
    return f"INSERT ({quoted(columns)}) VALUES ({values})"
