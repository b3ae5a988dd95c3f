"""Instants and durations as people type them. Inside, both are whole microseconds, in UTC."""

import re
from datetime import UTC, date, datetime, timedelta

from ..errors import UsageError

NO_TIME = -(2**63)  # older than any time
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
SECOND = 1_000_000
# Microseconds in each unit of epoch time. A number is in the first unit that puts it before
# the year 5138, which is 1e11 seconds.
EPOCH_UNITS = {"seconds": 1e6, "milliseconds": 1e3, "microseconds": 1.0, "nanoseconds": 1e-3}
EPOCH_END = 1e17
# Whole numbers in these ranges are dates in digits, such as 20241231, and no epoch times.
DATE_DIGITS = {
    "%Y%m%d": range(19 * 10**6, 21 * 10**6),
    "%Y%m%d%H%M": range(19 * 10**10, 21 * 10**10),
    "%Y%m%d%H%M%S": range(19 * 10**12, 21 * 10**12),
}
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_SECONDS_IN = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "y": 365.25 * 86400}

Instant = str | float | date
Duration = str | timedelta


def parse_instant(value: Instant) -> int:
    """ISO 8601, a date, a datetime or an epoch number. With no zone it is UTC.

    >>> parse_instant("1970-01-02") == parse_instant(86400) == 86400 * SECOND
    True
    >>> parse_instant(20241231) == parse_instant("20241231") == parse_instant("2024-12-31")
    True
    """
    text = value.isoformat() if isinstance(value, date) else str(value).strip()
    try:
        if isinstance(value, str) and re.fullmatch(r"(19|20)\d\d", text):
            raise ValueError("A year alone is no time.")
        if not _NUMBER.fullmatch(text):
            moment = datetime.fromisoformat(text)
        elif digits := _date_digits(float(text)):
            moment = datetime.fromisoformat(f"{digits[:8]}T{digits[8:] or '00'}")
        else:
            unit = next(u for u in EPOCH_UNITS.values() if abs(float(text)) * u < EPOCH_END)
            moment = to_datetime(round(float(text) * unit))
        moment = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, StopIteration, OverflowError):
        raise UsageError(
            f"{text!r} is not a time. Write it like 2024-12-31, 2024-12-31T18:30:00Z, "
            "or as epoch seconds."
        ) from None
    return (moment - EPOCH) // timedelta(microseconds=1)


def _date_digits(number: float) -> str | None:
    if number.is_integer() and any(int(number) in each for each in DATE_DIGITS.values()):
        return str(int(number))
    return None


def parse_duration(value: Duration) -> float:
    """Seconds in `90m`, `12h`, `30d`, `2w`, `1y` or a timedelta."""
    seconds = 0.0
    if isinstance(value, timedelta):
        seconds = value.total_seconds()
    elif match := re.fullmatch(r"(\d+\.?\d*) ?(s|m|h|d|w|y)", str(value).strip()):
        seconds = float(match[1]) * _SECONDS_IN[match[2]]
    if seconds <= 0:
        raise UsageError(
            f"{value!r} is not a duration. Give a number above 0 and a unit "
            "(s, m, h, d, w or y), as in 30d."
        )
    return seconds


def to_datetime(microseconds: int) -> datetime:
    """The UTC datetime of an instant."""
    return EPOCH + timedelta(microseconds=int(microseconds))


def iso(microseconds: int) -> str:
    """An instant in ISO 8601."""
    return to_datetime(microseconds).isoformat().replace("+00:00", "Z")
