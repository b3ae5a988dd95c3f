"""The ways in which a graph may store a time, and the Cypher that reads each."""

from ..support.clock import DATE_DIGITS, EPOCH_END, EPOCH_UNITS, SECOND

#: A `datetime`; a `date`, a `localdatetime` or ISO text; an epoch number; or any of them.
DATETIME, ISO, MIXED = "datetime", "iso", "mixed"
TIME_UNITS = (DATETIME, ISO, *EPOCH_UNITS, MIXED)


def as_seconds(stored: str, unit: str) -> str:
    """A stored time as epoch seconds, to the millisecond at least.

    >>> as_seconds("e.at", "seconds"), as_seconds("e.at", "milliseconds")
    ('e.at', '(e.at / 1e3)')
    """
    if unit in (DATETIME, ISO):
        return f"({as_datetime(stored, unit)}.epochMillis / 1e3)"
    if unit != MIXED:
        zeros = len(str(round(SECOND / EPOCH_UNITS[unit]))) - 1
        return f"({stored} / 1e{zeros})" if zeros else stored
    # As in `parse_instant`, a number is a day in digits, or in the first unit that suits its size.
    number, days = f"toFloatOrNull({stored})", DATE_DIGITS["%Y%m%d"]
    cases = [
        f"WHEN {number} IS NULL OR {days.start} <= {number} < {days.stop} "
        f"THEN {as_seconds(stored, ISO)}"
    ]
    for name, size in EPOCH_UNITS.items():
        end = f"{EPOCH_END / size:.0e}".replace("+", "")
        cases.append(f"WHEN abs({number}) < {end} THEN {as_seconds(number, name)}")
    return "(CASE " + "\n  ".join(cases) + " END)"


def as_datetime(stored: str, unit: str) -> str:
    """A stored time as a `datetime`."""
    if unit == DATETIME:
        return stored
    if unit == ISO:
        return f'datetime(replace(toString({stored}), " ", "T"))'
    return (
        f"(datetime({{epochSeconds: 0}}) + duration({{seconds: 1}}) * {as_seconds(stored, unit)})"
    )
