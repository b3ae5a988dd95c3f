"""Ids as callers give them. Inside, an id is text."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

Id = str | int
Ids = Iterable[Id] | Id | None
# A basket with no user belongs to a guest, whose id is this and then the basket's.
GUEST = "(guest) "


def id_text(value: Any) -> str:
    """An id as text. The numbers 196 and 196.0 are both "196"."""
    if isinstance(value, Real) and not isinstance(value, int) and float(value).is_integer():
        value = int(value)  # type: ignore[call-overload]
    return str(value)


def as_list(values: Any) -> list[Any]:
    """One value or several, as a list. Text is one value."""
    if values is None:
        return []
    return (
        list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    )
