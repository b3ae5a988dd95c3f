"""The writes that every store refuses, in the same words."""

from collections.abc import Set

from ..errors import InputError, option
from ..support import limits

#: Only counts above this can sum to infinity, so smaller ones need no check.
HUGE_COUNT = 1e290


def ambiguous_count(user: str, item: str, kind: str, stored: float, written: float) -> InputError:
    """The error for a count that may add to the stored one, or correct it."""
    return InputError(
        f"The store has user {user!r} and item {item!r} ({kind!r}) with a count of {stored:.15g}, "
        f"and the new count is {written:.15g}. That may be more of the same or a new "
        f"total, so nothing was written. Use {option('counts', 'add')} to sum such counts, or "
        f"{option('counts', 'replace')} to keep the new ones."
    )


def infinite_count(user: str, item: str) -> InputError:
    """The error for a pair whose counts are too large to add up."""
    return InputError(
        f"The counts of user {user!r} and item {item!r} would sum to infinity, "
        "so nothing was written."
    )


def check_kinds(stored: Set[str], written: Set[str]) -> None:
    """Refuse new kinds of event that would take a store past the limit."""
    total = len(stored | written)
    if total > limits.KINDS and total > len(stored):
        raise InputError(
            f"The store would have {total:,} kinds of event, and the limit is {limits.KINDS:,}, so "
            "nothing was written. If that column holds no kinds, leave it out with "
            f"{option('columns', {'kind': 'none'})}."
        )
