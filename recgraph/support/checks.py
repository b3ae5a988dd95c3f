"""Checks of the options that many calls share."""

from numbers import Integral, Real

from ..errors import UsageError, option

TIMEOUT = 120.0


def list_length(n: object, name: str = "n") -> int:
    """Check a list's length."""
    if not isinstance(n, Integral) or int(n) < 1:
        raise UsageError(f"{option(name)} must be a whole number of at least 1, not {n!r}.")
    return int(n)


def time_limit(seconds: float | None) -> float:
    """Check how long a statement may run in Neo4j."""
    if seconds is not None and not (isinstance(seconds, Real) and 0 < float(seconds) < 1e9):
        raise UsageError(f"The timeout must be a number of seconds above 0, not {seconds!r}.")
    return TIMEOUT if seconds is None else float(seconds)
