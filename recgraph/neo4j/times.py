"""The ways in which a graph may store a time, and the Cypher that reads each."""

from ..support.clock import DATE_DIGITS, EPOCH_END, EPOCH_UNITS, SECOND

#: A `datetime`; a `date`, a `localdatetime` or ISO text; an epoch number; or any of them.
DATETIME, ISO, MIXED = "datetime", "iso", "mixed"
TIME_UNITS = (DATETIME, ISO, *EPOCH_UNITS, MIXED)


def unit_of(number: float) -> str:
    """The unit in which `parse_instant` reads a number.

    >>> unit_of(1.7e9), unit_of(1.7e12), unit_of(20241231)
    ('seconds', 'milliseconds', 'mixed')
    """
    if any(digits.start <= number < digits.stop for digits in DATE_DIGITS.values()):
        return MIXED
    return next(
        (name for name, size in EPOCH_UNITS.items() if abs(number) * size < EPOCH_END), MIXED
    )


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
    # As in `parse_instant`, a number is a date in digits, or in the first unit that suits its size.
    number = f"toFloatOrNull({stored})"
    is_date = " OR\n    ".join(
        f"{_short(digits.start)} <= {number} < {_short(digits.stop)}"
        for digits in DATE_DIGITS.values()
    )
    digits = f'toInteger({number}) + "000000"'
    date = f'datetime(left({digits}, 8) + "T" +\n    substring({digits}, 8, 6))'
    cases = [
        f"WHEN {number} IS NULL\n  THEN {as_seconds(stored, ISO)}",
        f"WHEN {is_date}\n  THEN {date}.epochSeconds",
        *(
            f"WHEN abs({number}) < {_short(EPOCH_END / size)} THEN {as_seconds(number, name)}"
            for name, size in EPOCH_UNITS.items()
        ),
    ]
    return "(CASE " + "\n  ".join(cases) + " END)"


def as_datetime(stored: str, unit: str) -> str:
    """A stored time as a `datetime`."""
    if unit == DATETIME:
        return stored
    if unit == ISO:
        return f'datetime(replace(toString({stored}), " ", "T"))'
    # Unlike `datetime({epochMillis: …})`, this takes a null.
    return f'(datetime("1970-01-01T00Z") + duration("PT1S") * {as_seconds(stored, unit)})'


def _short(number: float) -> str:
    return f"{number:.2g}".replace("e+0", "e").replace("e+", "e")
