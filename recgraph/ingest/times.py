"""A column of times as people write them. A time with no zone is UTC."""

from collections.abc import Callable
from datetime import datetime

import pyarrow as pa

from ..data.sql import Connection, literal
from ..errors import UsageError, option, unknown
from ..support.clock import DATE_DIGITS, EPOCH_END, EPOCH_UNITS, parse_instant, to_datetime
from ..support.dates import CLOCK, is_ambiguous, is_day_first, read_day
from .raw import missing_sql
from .refusal import QuestionError, Remedy

FORMATS = ("day-first", "month-first", "excel", *EPOCH_UNITS)
#: Days from 1982 to 2064 as a spreadsheet counts them. They are also seconds of 1 January 1970.
SPREADSHEET_DAYS = (30_000, 60_000)


def time_sql(
    connection: Connection, cell: str, form: str | None, where: Callable[[int], str]
) -> str:
    """SQL for a cell's instant, which is NULL if it is none."""
    if form and "%" in form:
        moment = f"try_strptime({cell}, {literal(form)})::TIMESTAMP"
    elif form not in (None, *FORMATS):
        raise UsageError(unknown(option("time_format"), str(form), FORMATS))
    else:
        number = f"try_cast({cell} AS DOUBLE)"
        [(low, high, words)] = connection.execute(
            f"""SELECT min(n) FILTER (isfinite(n)), max(n) FILTER (isfinite(n)),
                count(*) FILTER (CASE WHEN n IS NULL THEN NOT {missing_sql("t")} END)
            FROM (SELECT {number} AS n, {cell} AS t FROM raw)"""
        ).fetchall()
        choices = ["NULL::TIMESTAMP"]
        if low is not None:
            choices.append(_from_number(connection, number, (low, high), form, where))
        if words:
            written = _from_words(connection, cell, form, where)
            choices.append(f"CASE WHEN {number} IS NULL THEN {written} END")
        moment = f"coalesce({', '.join(choices)})"
    sane = "BETWEEN TIMESTAMP '0001-01-01' AND TIMESTAMP '9999-12-31 23:59:59.999999'"
    return f"CASE WHEN {moment} {sane} THEN {moment} END"


def _from_number(
    connection: Connection,
    number: str,
    span: tuple[float, float],
    form: str | None,
    where: Callable[[int], str],
) -> str:
    low, high = span
    if form is not None and not form.endswith("first"):
        return _from_epoch(number, form)
    if SPREADSHEET_DAYS[0] <= low and high < SPREADSHEET_DAYS[1]:
        raise QuestionError(
            f"{where(0)}: times such as {low:g} may be spreadsheet days or epoch seconds.",
            Remedy("If they are days", {"time_format": "excel"}),
            Remedy("If they are seconds", {"time_format": "seconds"}),
        )
    moment = _from_epoch(number, None)
    for pattern, digits in DATE_DIGITS.items():
        if low >= digits.stop or high < digits.start:
            continue
        # Seconds that are counted from some start pass through this range too. Then most
        # numbers of this length lie outside it.
        length = len(str(digits.start))
        is_date = f"{number} >= {digits.start} AND {number} < {digits.stop} AND {number} % 1 = 0"
        [(mostly_dates,)] = connection.execute(
            f"""SELECT 2 * count(*) FILTER ({is_date}) >= count(*) FROM raw
            WHERE {number} >= 1e{length - 1} AND {number} < 1e{length}"""
        ).fetchall()
        if mostly_dates:
            date = f"try_strptime({number}::BIGINT::VARCHAR, '{pattern}')"
            moment = f"CASE WHEN {is_date} THEN {date} ELSE {moment} END"
    return moment


def _from_epoch(number: str, form: str | None) -> str:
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
    day = f"trim(regexp_replace({cell}, '{CLOCK}', ''))"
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
        return f"regexp_extract({cell}, '{CLOCK}', {number})"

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
    for text, _ in days:
        if (settled := is_day_first(text)) is not None:
            return settled
    if undecided := [(text, rowid) for text, rowid in days if is_ambiguous(text)]:
        text, rowid = undecided[0]
        raise QuestionError(
            f"{where(rowid)}: in {text!r} and the other dates, day and month cannot be told apart.",
            Remedy("If the day is first", {"time_format": "day-first"}),
            Remedy("If the month is first", {"time_format": "month-first"}),
        )
    return False


def _day(text: str, day_first: bool) -> datetime | None:
    """A day, or a whole time in one of ISO 8601's forms that have no colon."""
    try:
        return to_datetime(parse_instant(text)) if text[:4].isdigit() else read_day(text, day_first)
    except UsageError:
        return read_day(text, day_first)
