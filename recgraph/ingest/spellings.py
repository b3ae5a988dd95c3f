"""A column of ids, baskets, kinds or texts, as `data.normalize` reads its different values."""

from collections.abc import Callable, Container
from typing import NamedTuple

import pyarrow as pa

from ..data import normalize
from ..data.sql import Connection, literal
from ..errors import InvalidValueError
from ..support import limits
from .raw import missing_sql


class Spelled(NamedTuple):
    """SQL for a cell's value and for what is wrong with it, and the join that they need, if any."""

    value: str
    problem: str = "NULL"
    join: str = ""
    #: Whether some value was written with spaces or line breaks that are not kept.
    trimmed: bool = False


def spelled(
    connection: Connection,
    role: str,
    column: str,
    stored: Container[str] = (),
    is_bare: bool = False,
) -> Spelled:
    """How to read a column of `raw`. A value that is among `stored` stays as it is written."""
    read, odd = _reader(role)
    if is_bare and role in ("user", "item"):
        odd = f"suffix(cell, '.0') OR strlen(cell) > {limits.ID_BYTES}"
    query = f"SELECT DISTINCT cell FROM (SELECT {column} AS cell FROM raw) WHERE {odd}"
    changed: dict[str, str | None] = {}
    problems: dict[str, str] = {}
    for (cell,) in connection.execute(query).fetchall():
        try:
            if cell not in stored and (value := read(cell)) != cell:
                changed[cell] = value
        except InvalidValueError as error:
            changed[cell], problems[cell] = cell, str(error)
    if not changed:
        return Spelled(column)
    name = f"{role}_spellings"
    columns = list(changed), list(changed.values()), [problems.get(cell) for cell in changed]
    arrays = [pa.array(each, pa.string()) for each in columns]
    connection.register(name, pa.table(arrays, names=["written", "normal", "problem"]))
    return Spelled(
        f"CASE WHEN {name}.written IS NULL THEN {column} ELSE {name}.normal END",
        f"{name}.problem",
        f"LEFT JOIN {name} ON {name}.written = {column}",
        any(value and value not in (cell, cell.lower()) for cell, value in changed.items()),
    )


def _reader(role: str) -> tuple[Callable[[str], str | None], str]:
    """The function that reads a role's values, and SQL for each `cell` that it might change."""
    if role == "kind":
        return normalize.event_kind, "cell IS NOT NULL"
    if role == "text":
        return normalize.event_text, f"regexp_matches(cell, {literal(normalize.ODD_TEXT)})"
    odd = f"regexp_matches(cell, {literal(normalize.ODD_ID)}) OR strlen(cell) > {limits.ID_BYTES}"
    if role == "basket":
        return normalize.basket_id, f"{odd} OR {missing_sql('cell')}"
    return normalize.optional_id, odd
