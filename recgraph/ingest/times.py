"""A column of times as people write them. A time with no zone is UTC."""

import re
from collections.abc import Callable
from datetime import datetime

import pyarrow as pa

from ..data.sql import Connection, literal
from ..errors import RecgraphError, UsageError, unknown
from ..support.clock import EPOCH_END, EPOCH_UNITS
from .numbers import MISSING

FORMATS = ("day-first", "month-first", "excel", *EPOCH_UNITS)
_CLOCK = (
    r"(?i)[ T,]*(?:at )?(\d\d?):(\d\d)(:\d\d(?:[.,]\d+)?)? ?([ap]\.?m\.?)?"
    r" ?(z|utc|gmt)? ?([-+]\d\d(?::?\d\d)?)?"
)
_NUMERIC_DATE = re.compile(r"(\d\d?)\W+(\d\d?)\W+(\d\d|\d{4})")


def time_sql(
    connection: Connection, cell: str, form: str | None, where: Callable[[int], str]
) -> str:
    """SQL for a cell's instant, which is NULL if it is none."""
    if form and "%" in form:
        moment = f"try_strptime({cell}, {literal(form)})::TIMESTAMP"
    elif form not in (None, *FORMATS):
        raise UsageError(unknown("--time-format", str(form), FORMATS))
    else:
        number = f"try_cast({cell} AS DOUBLE)"
        [(low, high, words)] = connection.execute(
            f"""SELECT min(n) FILTER (isfinite(n)), max(n) FILTER (isfinite(n)),
                count(*) FILTER (CASE WHEN n IS NULL THEN lower(t) NOT IN {MISSING} END)
            FROM (SELECT {number} AS n, {cell} AS t FROM raw)"""
        ).fetchall()
        choices = ["NULL::TIMESTAMP"]
        if low is not None:
            choices.append(_from_number(cell, number, low, high, form, where))
        if words:
            written = _from_words(connection, cell, form, where)
            choices.append(f"CASE WHEN {number} IS NULL THEN {written} END")
        moment = f"coalesce({', '.join(choices)})"
    sane = "BETWEEN TIMESTAMP '0001-01-01' AND TIMESTAMP '9999-12-31'"
    return f"CASE WHEN {moment} {sane} THEN {moment} END"


def _from_number(
    cell: str, number: str, low: float, high: float, form: str | None, where: Callable[[int], str]
) -> str:
    if form is None or form.endswith("first"):
        for digits, pattern in ((8, "%Y%m%d"), (12, "%Y%m%d%H%M"), (14, "%Y%m%d%H%M%S")):
            if 19 * 10 ** (digits - 2) <= low and high < 21 * 10 ** (digits - 2):
                return f"try_strptime({cell}, '{pattern}')"
        if low >= 30_000 and high < 60_000:  # the years 1982 to 2064, or hours of 1 January 1970
            raise RecgraphError(
                f"{where(0)}: times such as {low:g} may be spreadsheet days or epoch seconds. "
                "Say which with --time-format excel or --time-format seconds."
            )
    if form == "excel":
        microseconds = f"round(({number} - 25569) * 86400) * 1e6"
    else:
        units = [EPOCH_UNITS[form]] if form in EPOCH_UNITS else EPOCH_UNITS.values()
        cases = (f"WHEN abs({number}) < {EPOCH_END / u} THEN {number} * {u}" for u in units)
        microseconds = f"CASE {' '.join(cases)} END"
    return f"make_timestamp(CASE WHEN abs({microseconds}) < 1e18 THEN ({microseconds})::BIGINT END)"


def _from_words(
    connection: Connection, cell: str, form: str | None, where: Callable[[int], str]
) -> str:
    """ISO 8601 is cast. Otherwise each distinct day is read in Python, and the clock in SQL."""
    # DuckDB would cast 03/04/24 to a day in the year 3.
    iso = f"CASE WHEN regexp_matches({cell}, '^\\d{{4}}-') THEN try_cast({cell} AS TIMESTAMP) END"
    zoned = f"regexp_matches({cell}, ':\\d\\d(\\.\\d+)? ?[-+A-Ya-y]')"
    iso = f"CASE WHEN NOT {zoned} THEN {iso} END"
    day = f"trim(regexp_replace({cell}, '{_CLOCK}', ''))"
    days = connection.execute(
        f"""SELECT {day}, min(rowid) FROM raw
        WHERE {iso} IS NULL AND try_cast({cell} AS DOUBLE) IS NULL AND {cell} IS NOT NULL
        GROUP BY ALL ORDER BY 2 LIMIT 100000"""
    ).fetchall()
    if not days:
        return iso
    day_first = form == "day-first" or (form != "month-first" and _day_first(days, where))
    texts = [text for text, _ in days]
    read = pa.array([_day(text, day_first) for text in texts], pa.timestamp("us"))
    connection.register("days", pa.table({"written": texts, "midnight": read}))

    def group(number: int) -> str:
        return f"regexp_extract({cell}, '{_CLOCK}', {number})"

    def amount(text: str) -> str:
        return f"coalesce(try_cast({text} AS DOUBLE), 0)"

    hour, half, zone = amount(group(1)), f"lower({group(4)})[1]", f"replace({group(6)}, ':', '')"
    hour = f"CASE {half} WHEN 'a' THEN {hour} % 12 WHEN 'p' THEN {hour} % 12 + 12 ELSE {hour} END"
    minute, second = amount(group(2)), amount(f"replace({group(3)}[2:], ',', '.')")
    ahead = f"{amount(f'{zone}[1:3]')} * 60 + {amount(f'{zone}[1] || {zone}[4:5]')}"
    seconds = f"(({hour}) * 60 + {minute} - ({ahead})) * 60 + {second}"
    since = f"to_microseconds((({seconds}) * 1e6)::BIGINT)"
    since = f"CASE WHEN {hour} <= 24 AND {minute} < 60 THEN {since} END"
    return f"coalesce({iso}, (SELECT midnight FROM days WHERE written = {day}) + {since})"


def _day_first(days: list[tuple[str, int]], where: Callable[[int], str]) -> bool:
    """Whether the day comes before the month, going by the first date that settles it."""
    undecided = []
    for text, rowid in days:
        if match := _NUMERIC_DATE.fullmatch(text):
            first, second = int(match[1]), int(match[2])
            if max(first, second) > 12:
                return first > 12
            undecided += [(text, rowid)] * (first != second)
    for text, rowid in undecided[:1]:
        raise RecgraphError(
            f"{where(rowid)}: in {text!r} and the other dates, day and month cannot be told apart. "
            "Use --time-format day-first or --time-format month-first."
        )
    return False


def _day(text: str, day_first: bool) -> datetime | None:
    from dateutil.parser import parse

    try:
        if match := _NUMERIC_DATE.fullmatch(text):
            day, month = (match[1], match[2]) if day_first else (match[2], match[1])
            year = "%Y" if len(match[3]) == 4 else "%y"
            return datetime.strptime(f"{day} {month} {match[3]}", f"%d %m {year}")
        text = re.sub("[年月日]", " ", text)
        # dateutil fills what is missing from its default, so two defaults expose a partial date.
        one, other = (parse(text, default=datetime(2000 + n, n, n)) for n in (1, 3))
    except (ValueError, OverflowError):
        return None
    return one if one == other and not one.tzinfo else None
