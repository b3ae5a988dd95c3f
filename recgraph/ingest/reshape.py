"""Changes to a table's cells that a description or an option asks for."""

import json
import re
from dataclasses import replace

import pyarrow as pa

from ..data.normalize import cell_text
from ..data.sql import literal
from ..errors import UsageError, option, unknown
from .names import flagged_kind, is_usual
from .raw import check_width
from .roles import ROLES
from .sample import NO, YES
from .table import Table

_IDS = ("user", "item", "friend", "related", "basket", "position", "key")
_CLOCK = re.compile(r"(?i)\d\d?:\d\d(:\d\d(\.\d+)?)? ?([ap]m)?")


def add_constant(table: Table, name: str, value: str) -> None:
    """Add a column that has one value."""
    column, default = f"c{len(table.raw.names)}", f"nullif({literal(value)}, '')"
    rewrite(table, [f"{default} AS {column}"], [name])


def rewrite(table: Table, added: list[str], names: list[str], joined: str = "") -> None:
    """Add columns, given as SQL. The rows keep their order and so their rowids."""
    raw = table.raw
    kept = [f"own.c{n}" for n in range(len(raw.names))]
    cells = ", ".join([*kept, *added, *(["own.part"] if raw.has_parts else [])])
    source = f"{raw.table} AS own {joined} ORDER BY own.rowid" if joined else f"{raw.table} AS own"
    table.connection.execute(f"CREATE OR REPLACE TABLE {raw.table} AS SELECT {cells} FROM {source}")
    raw.names, raw.is_bare = [*raw.names, *names], False
    table.changed()


def fill_gaps(table: Table) -> None:
    """Fill empty cells from another row of the same key, or from another column."""
    raw, execute = table.raw, table.connection.execute
    for key, names in table.spec.fill.items():
        by, found = table.find(key), [table.find(name) for name in names]
        for n in (position for position in found if position is not None and by is not None):
            execute(
                f"""UPDATE {raw.table} SET c{n} = given FROM (
                    SELECT c{by} AS shared, arg_min(c{n}, rowid) AS given FROM {raw.table}
                    WHERE {raw.cell(n)} IS NOT NULL GROUP BY 1)
                WHERE c{by} = shared AND {raw.cell(n)} IS NULL"""
            )
    for name, other in table.spec.fallback.items():
        gapped, spare = table.find(name), table.find(other)
        if gapped is not None and spare is not None:
            gaps = ", ".join(map(literal, ["", *missing_values(table, "item")]))
            is_gap = f"coalesce({raw.cell(gapped)}, '') IN ({gaps})"
            execute(f"UPDATE {raw.table} SET c{gapped} = c{spare} WHERE {is_gap}")
    if table.spec.fill or table.spec.fallback:
        table.changed()


def missing_values(table: Table, role: str) -> list[str]:
    """The values that the description says mean none in a role's column.

    One with no `ROLE=` is for every column, except that digits may be an id.
    """
    found = []
    for entry in table.spec.missing:
        named, equals, value = entry.partition("=")
        if equals and named == role:
            found.append(value)
        elif not equals and not (role in _IDS and entry.isdigit()):
            found.append(entry)
    return found


def check_missing(entries: list[str]) -> None:
    """Refuse a `ROLE=VALUE` whose role does not exist."""
    roles = dict.fromkeys(role for each in ROLES.values() for group in each for role in group)
    for named, equals, _ in (entry.partition("=") for entry in entries):
        if equals and named not in roles:
            raise UsageError(unknown(f"role in {option('missing')}", named, roles))


def replace_values(table: Table) -> None:
    """In the columns that have a role, empty what means none, and put words in place of codes."""
    raw = table.raw
    for role, n in table.roles.items():
        cases = []
        for value in filter(None, missing_values(table, role)):
            same = f"{raw.key(n)} = {literal(value)} OR {raw.cell(n)} = {literal(value)}"
            cases.append(f"WHEN {same} THEN NULL")
        for code, meaning in table.spec.values.get(role, {}).items():
            cases.append(f"WHEN {raw.cell(n)} = {literal(code)} THEN {literal(meaning)}")
        if role in ("rating", "kind") and role not in table.spec.values:
            cases += _verdict_cases(table, role)
        if cases:
            raw.is_bare = False
            value = f"CASE {' '.join(cases)} ELSE c{n} END"
            table.connection.execute(
                f"UPDATE {raw.table} SET c{n} = {value} WHERE {value} IS DISTINCT FROM c{n}"
            )
            table.changed()


def _verdict_cases(table: Table, role: str) -> list[str]:
    """SQL that makes a yes and a no ratings of 1 and 0, or a yes under `returned` that kind."""
    column = table.column(role)
    if role == "rating" and column.is_verdicts:
        meanings = "'1'", "'0'"
    elif role == "kind" and column.is_flags and (kind := flagged_kind(column.name)):
        meanings = literal(kind), "NULL"
    else:
        return []
    cell = f"lower({table.raw.key(column.position)})"
    return [
        f"WHEN {cell} IN ({', '.join(map(literal, spellings))}) THEN {meaning}"
        for spellings, meaning in zip([(*YES, "1"), (*NO, "0")], meanings, strict=True)
    ]


def join_clock(table: Table) -> None:
    """Add the time of day to the dates, where a column of its own has it."""
    if "time" not in table.roles or len(table.roles) == len(table.raw.names):
        return
    days = table.column("time")
    for clock in table.unused:
        is_clock = is_usual(clock.name, "time") and clock.share(_CLOCK.fullmatch) > 0.9
        if is_clock and days.is_dates and not any(":" in day for day in days.counts):
            day, hour = table.raw.cell(days.position), table.raw.cell(clock.position)
            table.connection.execute(
                f"UPDATE {table.raw.table} SET c{days.position} = {day} || ' ' || {hour} "
                f"WHERE {hour} IS NOT NULL AND c{days.position} <> {literal(days.name)}"
            )
            table.raw.notices.append(f"{table.label}: {clock} gives the time of day to {days}.")
            table.spec = replace(table.spec, ignore=[*table.spec.ignore, clock.name])
            return


def expand(table: Table, position: int) -> bool:
    """Give each entry of a column of lists a row, and say whether the entries were plain ids.

    An id takes the list's place, and a new column `position` numbers it. The fields of an object
    become new columns, as `items.quantity`. A row whose list is empty goes.
    """
    raw, connection = table.raw, table.connection
    query = f"SELECT rowid, c{position} FROM {raw.table} WHERE c{position} IS NOT NULL"
    cells = connection.execute(query).fetchall()
    mark = next((each for each in "|;," if any(each in cell for _, cell in cells)), None)
    origins: list[int] = []
    places: list[str | None] = []
    fields: dict[str, dict[int, str | None]] = {}
    for rowid, cell in cells:
        if raw.has_header and cell == raw.names[position]:
            continue
        for place, entry in enumerate(_entries(cell, mark), 1):
            for key, value in entry.items() if isinstance(entry, dict) else [("", entry)]:
                if not isinstance(value, dict):
                    fields.setdefault(key, {})[len(origins)] = cell_text(value)
            origins.append(rowid)
            places.append(str(place))
    are_ids = fields.keys() <= {""}
    ids, rows = fields.pop("", {}), range(len(origins))
    names = ["position"] if are_ids else [f"{raw.names[position]}.{key}" for key in fields]
    check_width(len(raw.names) + len(names), table.label)
    values = [places] if are_ids else [[each.get(n) for n in rows] for each in fields.values()]
    columns = {f"c{len(raw.names) + n}": each for n, each in enumerate(values)}
    columns["entry"] = [ids.get(n) for n in rows]
    arrays = {name: pa.array(each, pa.string()) for name, each in columns.items()}
    connection.register("entries", pa.table({**arrays, "origin": origins, "turn": rows}))
    kept = ["entry AS c" + str(n) if n == position else f"c{n}" for n in range(len(raw.names))]
    selected = ", ".join([*kept, *list(columns)[:-1], *(["part"] if raw.has_parts else [])])
    connection.execute(
        f"""CREATE OR REPLACE TABLE {raw.table} AS SELECT {selected}
        FROM {raw.table} AS own JOIN entries ON origin = own.rowid ORDER BY turn"""
    )
    connection.unregister("entries")
    place_before = raw.place
    raw.names, raw.place = [*raw.names, *names], lambda rowid: place_before(origins[rowid])
    table.changed()
    return are_ids


def _entries(cell: str, mark: str | None) -> list[object]:
    """The entries of a list in JSON, as Python prints one, or with a mark or spaces between."""
    text = cell.strip()
    if text.startswith("[") and text.endswith("]"):
        try:
            return list(json.loads(text, parse_int=str, parse_float=str))
        except (ValueError, RecursionError):
            quoted = re.findall(r"""'([^']*)'|"([^"]*)"|([^\s,]+)""", text[1:-1])
            return ["".join(groups) for groups in quoted]
    return [entry for entry in text.split(mark) if entry.strip()]
