"""Dates as people write them, such as `31/12/2024 6:30 PM` or `February 3, 2024`."""

import re
from datetime import datetime, timedelta

# A time of day, for both Python and SQL: hour, minute, second, half of the day, UTC, offset.
CLOCK = (
    r"(?i)[ T,]*(?:at )?(\d\d?):(\d\d)(:\d\d(?:[.,]\d+)?)? ?([ap]\.?m\.?)?"
    r" ?(z|utc|gmt)? ?([-+]\d\d(?::?\d\d)?)?"
)
_NUMERIC_DATE = re.compile(r"(\d\d?)\W+(\d\d?)\W+(\d\d|\d{4})")


def is_day_first(day: str) -> bool | None:
    """Whether a date in numbers starts with its day, or None if it does not show that."""
    match = _NUMERIC_DATE.fullmatch(day)
    if match and max(int(match[1]), int(match[2])) > 12:
        return int(match[1]) > 12
    return None


def is_ambiguous(day: str) -> bool:
    """Whether a date has two readings, as 01/02/2024 has."""
    match = _NUMERIC_DATE.fullmatch(day)
    return match is not None and is_day_first(day) is None and int(match[1]) != int(match[2])


def read_day(day: str, day_first: bool) -> datetime | None:
    """The start of a day that is written in full, or None if the text is no such thing."""
    from dateutil.parser import parse

    try:
        if match := _NUMERIC_DATE.fullmatch(day):
            number, month = (match[1], match[2]) if day_first else (match[2], match[1])
            year = "%Y" if len(match[3]) == 4 else "%y"
            return datetime.strptime(f"{number} {month} {match[3]}", f"%d %m {year}")
        day = re.sub("[年月日]", " ", day)
        # dateutil fills what is missing from its default, so two defaults expose a partial date.
        one, other = (parse(day, default=datetime(2000 + n, n, n)) for n in (1, 3))
    except (ValueError, OverflowError):
        return None
    return one if one == other and not one.tzinfo else None


def read_date(text: str) -> datetime | None:
    """The UTC time of a day and perhaps a time of day, or None unless it has just one reading.

    >>> str(read_date("31/12/2024 6:30 PM +01:00")), read_date("01/02/2024")
    ('2024-12-31 17:30:00', None)
    """
    day = re.sub(CLOCK, "", text, count=1).strip()
    midnight = None if is_ambiguous(day) else read_day(day, bool(is_day_first(day)))
    clock = re.search(CLOCK, text)
    if midnight is None or clock is None:
        return midnight
    hour, minute = int(clock[1]), int(clock[2])
    if clock[4]:
        hour = hour % 12 + (12 if clock[4][0] in "pP" else 0)
    if hour > 24 or minute > 59:
        return None
    second = float((clock[3] or ":0")[1:].replace(",", "."))
    zone = (clock[6] or "+00").replace(":", "")
    ahead = int(zone[:3]) * 60 + int(zone[0] + (zone[3:] or "0"))
    try:
        return midnight + timedelta(hours=hour, minutes=minute - ahead, seconds=second)
    except OverflowError:
        return None
