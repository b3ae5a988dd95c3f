"""Joining tables on a key that they share: lines to their orders, items to their categories."""

import re
from dataclasses import replace

import pyarrow as pa

from ..data.kinds import default_kind_weight
from ..errors import InputError
from .names import is_usual, squeezed, subject, suggests, words
from .refusal import QuestionError, Remedy
from .reshape import rewrite
from .roles import given_roles, roles_by_name
from .sample import Column
from .table import Table

_OF_AN_ORDER = ("user", "time", "kind")


def find_lookups(tables: list[Table]) -> None:
    """Mark each table that only says more about a key of another as a `lookup`."""
    headed = [table for table in tables if table.raw.has_header]
    for table in headed:
        if table.holds not in (None, "items", "users") or table.spec.holds:
            continue
        shared = (_shared_key(table, other) for other in headed if other is not table)
        if found := next(filter(None, shared), None):
            key, on = found
            columns = table.spec.columns | {"key": table.name_of(key.position)}
            table.spec, table.holds = replace(table.spec, columns=columns, on=on), "lookup"


def join_lookups(table: Table, lookups: list[Table]) -> list[Table]:
    """Give a table the columns that lookups have for it, and return those that had any."""
    used = []
    # The table that has an order's user has its time too, where reviews or payments have another.
    for lookup in sorted(
        lookups, key=lambda each: not any(suggests(n, "user") for n in each.raw.names)
    ):
        key = lookup.find(lookup.spec.columns.get("key", 1))
        on = lookup.spec.on or lookup.raw.names[key or 0]
        if key is None or not table.has(on) or (own := table.find(on)) is None:
            continue
        join = _join_order if table.holds == "events" else _join_name
        if join(table, own, lookup, key):
            lookup.roles["key"] = key
            used.append(lookup)
    return used


def _shared_key(table: Table, other: Table) -> tuple[Column, str] | None:
    """The column of `table` that `other` refers to, and the name that it has there."""
    for column in table.columns[:10]:
        about = table.subject if squeezed(column.name) == "id" else subject(column.name)
        if not column.is_unique or is_usual(about, "user") or is_usual(about, "item"):
            continue
        for name in other.raw.names[:100]:
            if not about.endswith(subject(name)) or squeezed(name) in ("", "id"):
                continue
            is_order = suggests(name, "basket") or suggests(name, "session")
            if is_order and other.holds == "events":
                is_useful = bool(_order_roles(table, column.position).keys() & {"user", "time"})
            else:
                is_code = not is_order and subject(name) == about != words(name)
                is_described = other.holds not in ("events", "lookup") and other.subject != about
                is_useful = is_code and is_described and bool(_name_column(table, column.position))
            if is_useful:
                return column, name
    return None


def _order_roles(orders: Table, key: int) -> dict[str, int]:
    """The columns in which a table of orders has their user, their time and their kind."""
    named = {role: c for role, c in orders.spec.columns.items() if role in _OF_AN_ORDER}
    spec = replace(orders.spec, columns=named | {"basket": key + 1, "item": "none"})
    alone = replace(orders, spec=spec)
    vars(alone)["columns"] = orders.columns
    roles = roles_by_name(alone, "events")
    return {role: roles[role] for role in _OF_AN_ORDER if role in roles}


def _join_order(lines: Table, own: int, orders: Table, key: int) -> bool:
    """Give lines what they lack of their order's user, time and kind."""
    given = lines.spec.columns
    wanted = [name for name in given.values() if not lines.has(name) and orders.has(name)]
    gained = [n for name in wanted if (n := orders.find(name)) is not None]
    roles = {}
    for role, n in _order_roles(orders, key).items():
        if role not in given and not any(is_usual(name, role) for name in lines.raw.names):
            roles[role] = orders.raw.names[n]
            gained.append(n)
    if not gained:
        return False
    # A status such as `cancelled` comes along, so that it is asked about.
    for column in orders.columns:
        if 1 < len(column.counts) <= 30 and min(map(default_kind_weight, column.counts)) < 0:
            gained.append(column.position)
    gained = list(dict.fromkeys(gained))
    _recover_overlong(orders, max(key, *gained))
    names = [orders.raw.names[n] for n in gained]
    key_name = lines.raw.names[own].strip()
    matched, total = _join(lines, own, orders, key, gained, names)
    if total and not matched:
        raise QuestionError(
            f"No {key_name} of {lines.label} ({lines.columns[own].examples()}) is in "
            f"{orders.label} ({orders.columns[key].examples()}).",
            Remedy(
                "To load the lines as guests', with no time",
                {"columns": dict.fromkeys(_OF_AN_ORDER, "none")},
            ),
        )
    lines.spec = replace(lines.spec, columns=given | roles)
    lines.raw.broken += orders.raw.broken
    lines.raw.first_broken = lines.raw.first_broken or orders.raw.first_broken
    orders.raw.broken = 0
    rest = f" It lacks the order of {total - matched:,} of them." if matched < total else ""
    lines.raw.notices.append(
        f"{orders.label} gives {', '.join(names)} to the rows of {lines.label}, "
        f"by {key_name}.{rest}"
    )
    return True


def _join_name(table: Table, own: int, lookup: Table, key: int) -> bool:
    """Put names in the place of an attribute's codes."""
    roles, _ = given_roles(lookup, "lookup")
    column = lookup.columns[roles["title"]] if "title" in roles else _name_column(lookup, key)
    if column is None or lookup.raw.broken or own in table.roles.values():
        return False
    code = table.raw.names[own]
    name = subject(code) if not table.has(subject(code)) else f"{subject(code)} name"
    matched, total = _join(table, own, lookup, key, [column.position], [name])
    if matched == total:
        table.spec = replace(table.spec, ignore=[*table.spec.ignore, code])
    if is_usual(name, "genres") and table.holds == "items":
        table.roles.setdefault("genres", len(table.raw.names) - 1)
    lookup.roles["title"] = column.position
    if matched:
        notice = f"{lookup.label} gives {name} to the rows of {table.label}, by {code.strip()}."
        table.raw.notices.append(notice)
    return bool(matched)


def _name_column(lookup: Table, key: int) -> Column | None:
    """The column that has a name for each key."""
    texts = [c for c in lookup.columns if c.position != key and c.counts and not c.numbers]
    about = subject(lookup.raw.names[key])
    named = [
        c for c in texts if re.search("name|title|名", c.name.lower()) or words(c.name) == about
    ]
    return named[0] if named else texts[0] if len(texts) == 1 else None


def _join(
    table: Table, own: int, lookup: Table, key: int, gained: list[int], names: list[str]
) -> tuple[int, int]:
    """Add a lookup's columns. The result counts the rows that it matched, and those with a key."""
    connection, raw, width = table.connection, lookup.raw, len(table.raw.names)
    cells = ", ".join(f"{raw.cell(n)} AS gained{n}" for n in gained)
    connection.execute(
        f"""CREATE OR REPLACE TABLE lookup AS SELECT DISTINCT {raw.key(key)} AS shared, {cells}
        FROM {raw.table} WHERE {raw.cell(key)} IS NOT NULL"""
    )
    twice = "SELECT shared FROM lookup GROUP BY 1 HAVING count(*) > 1 ORDER BY 1 LIMIT 1"
    if found := connection.execute(twice).fetchone():
        raise InputError(
            f"{lookup.label} has the {raw.names[key].strip()} {found[0][:60]!r} twice, with "
            f"different values of {', '.join(names)}. So it cannot be joined to {table.label}."
        )
    joined = f"LEFT JOIN lookup ON shared = {table.raw.key(own)}"
    [(matched, total)] = connection.execute(
        f"SELECT count(shared), count({table.raw.cell(own)}) FROM {table.raw.table} {joined}"
    ).fetchall()
    if matched:
        rewrite(table, [f"gained{n} AS c{width + k}" for k, n in enumerate(gained)], names, joined)
    connection.execute("DROP TABLE lookup")
    return matched, total


def _recover_overlong(orders: Table, last: int) -> None:
    """Keep the rows with too many fields in which a date shows that the first ones are in place."""
    raw = orders.raw
    dates = [column for column in orders.columns[last:] if column.is_dates]
    if not raw.overlong or not dates:
        return
    anchor = dates[0].position
    rows = [row for row in raw.overlong if Column(anchor, "", [row[anchor].strip()]).is_dates]
    if rows:
        cells = pa.table({f"c{n}": [row[n] for row in rows] for n in range(anchor + 1)})
        orders.connection.register("recovered", cells)
        orders.connection.execute(f"INSERT INTO {raw.table} BY NAME FROM recovered")
        orders.connection.unregister("recovered")
        raw.broken, raw.overlong = raw.broken - len(rows), []
        raw.notices.append(
            f"{len(rows):,} rows of {orders.label} have too many fields, but only after "
            f"{dates[0]}. No later column is used, so they were kept."
        )
