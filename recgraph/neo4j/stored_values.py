"""How the values of someone else's events are stored, going by summaries of them.

A ValueError completes a sentence that starts with the value's name.
"""

from ..support.clock import EPOCH_UNITS, SECOND
from .mapping import Event
from .survey import Summary
from .times import DATETIME, ISO, MIXED, unit_of
from .vocabulary import is_time

_NUMBERS = ("rating", "count", "position")
_TIME_TYPES = {"ZONED DATETIME", "LOCAL DATETIME", "DATE", "STRING", "INTEGER", "FLOAT"}
_USUAL_SECONDS = 3e8, 4e9  # These are the years from 1980 to 2096.
_SECONDS_A_YEAR = 365.2425 * 86_400


def readable(name: str, expression: str, summaries: list[Summary], time_unit: str) -> str:
    """A value's expression, with the conversion that it needs if it must be a number."""
    if name not in _NUMBERS and not (name == "time" and time_unit in EPOCH_UNITS):
        return expression
    types = {each for summary in summaries for each in summary.types}
    if types == {"BOOLEAN"}:
        return f"toInteger({expression})"
    for summary in summaries:
        if not summary.is_numeric:
            found = repr(summary.text[:40]) if summary.text else " and ".join(summary.types)
            raise ValueError(f"must be a number, and {expression} has {found}.")
    return f"toFloatOrNull({expression})" if "STRING" in types else expression


def time_unit_of(source: Event, summaries: list[Summary]) -> str:
    """The simplest unit that reads all of these times, where the schema's is not wrong."""
    declared, types = source.time_unit, {name for each in summaries for name in each.types}
    if texts := [each.text for each in summaries if each.text and not is_time(each.text)]:
        raise ValueError(
            f"cannot be read: {source.values['time']} has {texts[0][:40]!r}. With `match`, it can "
            "be an expression that gives ISO 8601 or a datetime."
        )
    if others := types - _TIME_TYPES:
        raise ValueError(f"is a {min(others)}, which is no point in time.")
    numbers = [n for each in summaries for n in (each.least, each.most) if n is not None]
    is_numeric = all(each.is_numeric for each in summaries)
    if declared in EPOCH_UNITS:
        if not is_numeric:
            raise ValueError(
                f"is stored as {' and '.join(sorted(types))}, and not as a number of {declared}. "
                "Leave time_unit out."
            )
        _check_size(max(numbers), declared)
        return declared
    if "time_unit" in source.named:  # The schema itself says that they are mixed.
        return MIXED
    if not numbers:
        return DATETIME if types == {"ZONED DATETIME"} else ISO
    units = set(map(unit_of, numbers))
    return units.pop() if is_numeric and len(units) == 1 else MIXED


def _check_size(number: float, declared: str) -> None:
    """Refuse a number that is far in the future in its unit, or is a usual time in a larger one."""
    found = unit_of(number)
    if found in (MIXED, declared):
        return
    first, last = _USUAL_SECONDS
    is_usual = first < number * EPOCH_UNITS[found] / SECOND < last
    if is_usual or EPOCH_UNITS[found] < EPOCH_UNITS[declared]:
        year = 1970 + int(number * EPOCH_UNITS[declared] / SECOND / _SECONDS_A_YEAR)
        raise ValueError(
            f"is not in {declared}: {number:.0f} would be in the year {year}. Leave time_unit out, "
            "and the size of the numbers decides."
        )
