"""What to say of a table whose user or item cannot be found."""

import re
from dataclasses import replace

from .headerless import likely_readings
from .matrices import TICKS, is_blank
from .names import is_known, is_other_number, is_usual, squeezed
from .questions import doubtful_columns, namings
from .refusal import QuestionError, Remedy
from .sample import ENOUGH, Column, listed
from .table import Table


def lacking_roles(table: Table, lacking: list[str]) -> QuestionError:
    """The refusal, with each reading that the values allow."""
    problem = (
        f"{table.label}: no column looks like the {' or the '.join(lacking)}. "
        f"It has {listed(table.columns)}."
    )
    remedies = []
    if table.holds != "events":
        ids = [column for column in table.columns if column.is_unique] or table.columns
        remedies += _naming(table, dict(zip(lacking, ids, strict=False)))
    elif not table.raw.has_header:
        remedies += likely_readings(table)
    elif "basket" not in lacking:
        remedies += _other_shapes(table, lacking)
        ids = _spare_ids(table)
        if len(ids) >= len(lacking) and not _is_matrix(table):
            named = _naming(table, dict(zip(lacking, ids, strict=False)))
            remedies = named + remedies if _is_likely(table, ids[0]) else remedies + named
    return QuestionError(problem, *remedies)


def repeated_ids(table: Table) -> QuestionError:
    """The refusal of a table that was taken for users or items, but has an id twice."""
    other = "user" if table.holds == "items" else "item"
    remedies = [Remedy(f"If it describes {table.holds}", {"as_": table.holds})]
    for column in _spare_ids(table)[:1]:
        options = {"as_": "events", "columns": {other: table.name_of(column.position)}}
        events = Remedy(f"If it holds events, and {column} the {other}s", options)
        remedies.insert(0 if _is_likely(table, column) else 1, events)
    return QuestionError(
        f"{table.label} looks like a table of {table.holds}, but its ids repeat. "
        f"It has {listed(table.columns)}.",
        *remedies,
    )


def _other_shapes(table: Table, lacking: list[str]) -> list[Remedy]:
    """The readings of a table that is not a row for each event of a named user."""
    remedies, roles = [], table.roles
    if _is_matrix(table):
        remedies.append(Remedy("If it is users by items", {"loader": "matrix"}))
    lists = [column for column in table.unused if column.is_lists]
    if lacking == ["item"] and lists:
        named = {"columns": {"items": table.name_of(lists[0].position)}}
        remedies.append(Remedy(f"If {lists[0]} is a list of items, oldest first", named))
    if lacking == ["item"] and "user" in roles and table.column("user").is_unique and not lists:
        remedies.append(Remedy("If it describes users", {"as_": "users"}))
    if lacking == ["user"]:
        own = [Remedy("If these are one person's events", {"user": "me"})]
        catalog = [Remedy("If it describes items", {"as_": "items"})]
        remedies += own + catalog if roles.keys() & {"rating", "time"} else catalog + own
    return remedies


def _is_likely(table: Table, column: Column) -> bool:
    """Whether a column is more likely to hold the users or the items than to describe them."""
    if any(each.is_lists for each in table.unused):
        return False
    is_personal = "item" in table.roles and table.column("item").is_unique
    if is_personal and column.is_unique and len(column.cells) >= ENOUGH:
        return False
    is_first = column.position < table.roles.get("item", 0)
    is_coded = column.share(re.compile(r"\S*[\d@]\S*").fullmatch) > 0.5
    has_events = bool(table.roles.keys() & {"rating", "count", "time", "kind"})
    return (
        is_first
        or (is_coded and not is_other_number(column.name))
        or (has_events and "user" in table.roles)
    )


def _is_matrix(table: Table) -> bool:
    first, *cells = table.columns
    if (
        len(cells) < 2
        or not first.is_unique
        or 2 * sum(is_known(c.name) for c in cells) > len(cells)
    ):
        return False
    sizes = (c.numbers[-1] < 1e5 if c.numbers else _is_ticked(c) for c in cells)
    has_gaps = any(is_blank(cell) for column in cells for cell in column.cells)
    return all(sizes) and (has_gaps or len(cells) > 3)


def _is_ticked(column: Column) -> bool:
    return all(is_blank(value) or value.lower() in TICKS for value in column.counts)


def _spare_ids(table: Table) -> list[Column]:
    """The unused columns that could hold users or items, the likeliest first."""
    found = [c for c in table.unused if c.could_be_ids and not c.is_lists and c.name.strip()]
    found = [c for c in found if not re.search(r"\b(year|price|age)\b", c.name.lower())]
    if "item" in table.roles:
        found = [column for column in found if not is_usual(column.name, "item")]
    has_dates = any(column.is_dates for column in table.columns)
    return sorted(
        found,
        key=lambda c: (
            c.is_times and not has_dates,
            squeezed(c.name) in ("id", "index", "unnamed0"),
            c.is_stars and not c.name.lower().endswith("id"),
            len(c.counts) == 1,
        ),
    )


def _naming(table: Table, roles: dict[str, Column]) -> list[Remedy]:
    """The remedies that name the ids, and with them what would be asked about next."""
    positions = {role: column.position for role, column in roles.items()}
    doubts = []
    if table.holds == "events":
        doubts = doubtful_columns(replace(table, roles=table.roles | positions))
    return namings(table, roles, doubts)
