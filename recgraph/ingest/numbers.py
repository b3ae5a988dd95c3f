"""A column of numbers as people write them: 4.5, 4,5, 1,234.5 or 1 234."""

from collections.abc import Callable

from ..data.sql import Connection
from .refusal import QuestionError, Remedy

# Values that show which mark is the decimal one. Thousands come only in whole threes.
_SHOWS = r"{m}(\d\d?|\d{{4,}})$|^[-+]?(0|\d{{4,}}){m}\d|\d{o}\d{{3}}[.,]\d"
_EITHER = r"^[-+]?[1-9]\d?\d?{m}\d{{3}}$"
_GROUPED = r"[-+]?\d{{1,3}}({o}\d{{3}})+({m}\d*)?"


def number_sql(
    connection: Connection,
    cell: str,
    decimal: str | None,
    point_may_group: bool,
    where: Callable[[int], str],
) -> str:
    """SQL for a cell's number, which is NULL for anything else.

    `point_may_group` says that 1.234 could be over a thousand here, as in a semicolon file.
    """
    odd = f"try_cast({cell} AS DOUBLE) IS NULL AND {cell} IS NOT NULL"
    if point_may_group or decimal == ",":
        odd += f" OR contains({cell}, '.')"
    if not connection.execute(f"SELECT 1 FROM raw WHERE {odd} LIMIT 1").fetchall():
        return plain_number_sql(cell)
    bare = f"regexp_replace(replace({cell}, '−', '-'), '[ ''’\u00a0\u202f](\\d{{3}})', '\\1', 'g')"
    decimal = decimal or _decimal_mark(connection, bare, point_may_group, where)
    other = "." if decimal == "," else ","
    grouped = _GROUPED.format(m=f"[{decimal}]", o=f"[{other}]")
    sound = f"NOT contains({bare}, '{other}') OR regexp_full_match({bare}, '{grouped}')"
    text = f"replace(replace({bare}, '{other}', ''), ',', '.')"
    return plain_number_sql(f"CASE WHEN {sound} THEN {text} END")


def plain_number_sql(cell: str) -> str:
    """SQL for a number as a program writes it, which is NULL for anything else."""
    number = f"try_cast({cell} AS DOUBLE)"
    return f"CASE WHEN isfinite({number}) THEN {number} END"


def _decimal_mark(
    connection: Connection, cell: str, point_may_group: bool, where: Callable[[int], str]
) -> str:
    def first(pattern: str, mark: str, other: str) -> list[tuple[int, str]]:
        pattern = pattern.format(m=f"[{mark}]", o=f"[{other}]")
        found = f"regexp_matches({cell}, '{pattern}')"
        return connection.execute(f"SELECT rowid, {cell} FROM raw WHERE {found} LIMIT 1").fetchall()

    point, comma = first(_SHOWS, ".", ","), first(_SHOWS, ",", ".")
    if point or comma:
        return "." if point and (not comma or point < comma) else ","
    ambiguous = first(_EITHER, ",", ".")
    if not ambiguous and point_may_group:
        ambiguous = first(_EITHER, ".", ",")
    if ambiguous:
        [(rowid, value)] = ambiguous
        thousands, mark = (",", ".") if "," in value else (".", ",")
        raise QuestionError(
            f"{where(rowid)}: {value!r} may have a decimal mark or a thousands separator.",
            Remedy(f"If it is {value.replace(thousands, '')}", {"decimal": mark}),
            Remedy(f"If {thousands!r} is the decimal mark", {"decimal": thousands}),
        )
    return "."
