"""Ids as callers give them. Inside, an id is text."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from numbers import Real
from typing import Any, Protocol

Id = str | int
Ids = Iterable[Id] | Id | None
# A basket with no user belongs to a guest, whose id is this and then the basket's.
GUEST = "(guest) "
# Unicode's white space, as runs of neighbouring characters. Around a value it means nothing.
_SPACE_RUNS = (
    *("\t\n\v\f\r", " ", "\x85", "\xa0", "\u1680", "".join(map(chr, range(0x2000, 0x200B)))),
    *("\u2028\u2029", "\u202f", "\u205f", "\u3000"),
)
SPACES = "".join(_SPACE_RUNS)
# A whole number as a data frame writes it, once a gap has made floats of its column.
_WHOLE_FLOAT = re.compile(r"(0|-?[1-9][0-9]*)\.0")


class SortedIds(Protocol):
    """Ids in their order as text."""

    def __len__(self) -> int: ...

    def __getitem__(self, position: int, /) -> str: ...


def id_text(value: object) -> str:
    """An id as text. The numbers 196 and 196.0 are both "196"."""
    if not isinstance(value, (str, int)) and isinstance(value, Real) and float(value).is_integer():
        return str(int(value))  # type: ignore[call-overload]
    return str(value)


def normal_id(value: object) -> str:
    """An id as it is stored: without spaces around it, and without a whole number's `.0`.

    >>> [normal_id(each) for each in (" 17850.0", "-5.0", "17850.00", "007.0", "10.0.0.0")]
    ['17850', '-5', '17850.00', '007.0', '10.0.0.0']
    """
    text = id_text(value).strip(SPACES)
    return text[:-2] if _WHOLE_FLOAT.fullmatch(text) else text


def find_spelling(ids: SortedIds, value: object) -> int | None:
    """The position of an id: as it is given, or else in its normal form, or else in any other.

    A store of format version 1 may hold an id with spaces around it, or with its `.0`.

    >>> [find_spelling([" b", "17850.0", "a "], each) for each in ("b", 17850, "a", "c")]
    [0, 1, 2, None]
    """
    normal = normal_id(value)
    for text in (id_text(value), normal):
        position = bisect_left(ids, text)
        if position < len(ids) and ids[position] == text:
            return position
    # Every other spelling starts with a space, or goes on with a space or `.0` after the id.
    ranges = [(f"{normal}.0", f"{normal}.1")]
    for start in ("", normal):
        ranges += [(start + run[0], start + chr(ord(run[-1]) + 1)) for run in _SPACE_RUNS]
    found = []
    for first, end in ranges:
        position = bisect_left(ids, first)
        while position < len(ids) and ids[position] < end:
            if normal_id(ids[position]) == normal:
                found.append(position)
            position += 1
    return min(found, default=None)


def as_list(values: Any) -> list[Any]:
    """One value or several, as a list. Text is one value."""
    if values is None:
        return []
    return (
        list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    )
