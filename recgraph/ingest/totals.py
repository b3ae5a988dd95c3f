"""The row of totals that a person puts under a table."""

import re
from collections.abc import Iterable

from ..data.sql import Connection
from .raw import Raw

_TOTALS = "(grand )?totals?:?"
_LAST_ROWS = 100  # A row of totals is sought among these, since empty rows may follow it.


def is_totals_sql(cell: str) -> str:
    """SQL for a cell such as "Total"."""
    return f"regexp_full_match(lower({cell}), '{_TOTALS}')"


def has_totals(connection: Connection, raw: Raw, cell: str) -> bool:
    """Whether the one id without a digit is like "Total", in a row with no other word."""
    rows = connection.execute(
        f"SELECT lower({cell}), {_columns(raw)} FROM raw "
        f"WHERE NOT regexp_matches({cell}, '\\d') LIMIT 2"
    ).fetchall()
    if len(rows) != 1 or not re.fullmatch(_TOTALS, rows[0][0]):
        return False
    [(ids,)] = connection.execute(f"SELECT count({cell}) FROM raw").fetchall()
    return bool(ids > 1) and _words(rows[0][1:]) == 1


def ends_in_totals(connection: Connection, raw: Raw, cell: str) -> bool:
    """Whether the last id is like "Total", as no other is, in a row with no other word."""
    [(size,)] = connection.execute("SELECT count(*) FROM raw").fetchall()
    rows = connection.execute(
        f"SELECT lower({cell}), {_columns(raw)} FROM raw WHERE rowid >= {size - _LAST_ROWS} "
        f"AND {cell} IS NOT NULL ORDER BY rowid"
    ).fetchall()
    if len(rows) < 2 or not re.fullmatch(_TOTALS, rows[-1][0]) or _words(rows[-1][1:]) != 1:
        return False
    alike = f"SELECT count(*) FROM raw WHERE {is_totals_sql(cell)}"
    return connection.execute(alike).fetchall() == [(1,)]


def _columns(raw: Raw) -> str:
    return ", ".join(f"c{n}" for n in range(len(raw.names)))


def _words(cells: Iterable[str | None]) -> int:
    """How many of a row's cells have a letter."""
    return sum(any(map(str.isalpha, text or "")) for text in cells)
