"""What each value of an event means, and when it is refused, on every route into a store.

`add` and a networkx graph call `event`. A table's reader calls the functions for ids, baskets,
kinds and texts once for each different value, and reads whole columns of numbers and times in SQL
by the same rules. Copies of our own stores and exports do not pass through here.

Each function gives None for a value that is missing, and raises `InvalidValueError` for a bad one.
"""

import json
import math
import re
from datetime import date, time
from typing import NamedTuple

from ..errors import InvalidValueError, UsageError
from ..support import limits
from ..support.clock import parse_instant
from ..support.dates import read_date
from ..support.ids import GUEST, SPACES, id_text, normal_id

# A kind becomes a relationship type, so it cannot be one of the model's own.
RESERVED_KINDS = ("in_genre", "friend", "related", "recommended", "similar")
# What stands for no number, no time or no basket, in lower case. A user or an item may be `NA`.
MISSING = ("na", "n/a", "#n/a", "nan", "nat", "null", "none", "-", "\\n")
# The kind of an event that names none, with and without a rating.
RATED, UNRATED = "rated", "interacted"
# From here on a float cannot tell neighbouring whole numbers apart.
INEXACT = 2**53
# Patterns for SQL. A text that does not match is normal as it is, if it is within its limit.
ODD_ID = rf"^$|^[{SPACES}]|[{SPACES}]$|\.0$|[eE]\+"
ODD_TEXT = rf"^$|^[{SPACES}]|[{SPACES}]$|\r"
_ROUNDED = re.compile(r"-?[0-9][.,][0-9]+[eE]\+[0-9]{2}")


class Event(NamedTuple):
    """A row of the table of events. `time` is in microseconds."""

    user: str
    item: str
    kind: str
    rating: float | None
    count: float  # type: ignore[assignment]  # It hides the method `tuple.count`.
    time: int | None
    text: str | None
    basket: str | None
    position: float | None


def event(
    user: object,
    item: object,
    *,
    kind: object = None,
    rating: object = None,
    count: object = None,
    time: object = None,
    text: object = None,
    basket: object = None,
    position: object = None,
) -> Event:
    """An event from values as a caller gave them. With a basket and no user, it is a guest's.

    >>> event(" 17850.0", 7, kind="Dislike ", time=19700102)[:6]
    ('17850', '7', 'dislike', None, 1.0, 86400000000)
    >>> event(None, "tent", basket=536365).user
    '(guest) 536365'
    """
    basket, rating, count = basket_id(basket), number(rating), number(count)
    is_guest = basket is not None and optional_id(user) is None
    return Event(
        f"{GUEST}{basket}" if is_guest else node_id(user, "user"),
        node_id(item, "item"),
        event_kind(kind) or (UNRATED if rating is None else RATED),
        rating,
        1.0 if count is None else count,
        instant(time),
        event_text(text),
        basket,
        number(position),
    )


def node_id(value: object, noun: str) -> str:
    """The id of a user or an item, which cannot be missing."""
    found = optional_id(value)
    if found is None:
        raise InvalidValueError(no_id(noun))
    return found


def no_id(noun: str) -> str:
    """The message for a missing id."""
    return f"the {noun} is empty, and every {noun} must have an id."


def optional_id(value: object) -> str | None:
    """An id in its normal form."""
    cell = cell_text(value)
    if cell is None:
        return None
    text = normal_id(value)
    if _ROUNDED.fullmatch(cell.strip(SPACES)):
        raise InvalidValueError(
            f"{shown(cell)} is an id that a float or a spreadsheet has rounded. Keep ids as text."
        )
    if len(encoded(text.removeprefix(GUEST))) > limits.ID_BYTES:
        raise InvalidValueError(f"an id has at most {limits.ID_BYTES:,} bytes.")
    return text or None


def basket_id(value: object) -> str | None:
    """The id of an order or a session."""
    found = optional_id(value)
    return None if found is None or found.lower() in MISSING else found


def event_kind(value: object) -> str | None:
    """A kind, in lower case."""
    kind = normal_id(cell_text(value) or "").lower()
    if len(encoded(kind)) > limits.KIND_BYTES:
        raise InvalidValueError(
            f"{shown(kind)} is too long for a kind, which has at most {limits.KIND_BYTES} bytes."
        )
    if kind in RESERVED_KINDS:
        raise InvalidValueError(f"{kind!r} cannot be a kind of event: the graph uses that name.")
    if "\0" in kind:  # Neo4j cannot name a type with it.
        raise InvalidValueError(f"{shown(kind)} cannot be a kind: it holds a NUL character.")
    return kind or None


def event_text(value: object) -> str | None:
    """A tag or a comment, with its line breaks as `\\n`."""
    text = (cell_text(value) or "").strip(SPACES)
    encoded(text)
    return re.sub("\r\n?", "\n", text) or None


def number(value: object) -> float | None:
    """A rating, a count, a position or a link's weight."""
    text = _unless_missing(value)
    if text is None:
        return None
    try:
        found = float(text)
    except ValueError:
        found = math.nan
    if not math.isfinite(found):
        raise InvalidValueError(f"{shown(text)} is not a number.")
    return found


def instant(value: object) -> int | None:
    """A time in microseconds: ISO 8601, an epoch number, digits such as 20241231, or in words."""
    text = _unless_missing(value)
    if text is None:
        return None
    try:
        return parse_instant(value if isinstance(value, int | float | date) else text)
    except UsageError as error:
        written = None if text.isdigit() else read_date(text)
        if written is None:
            raise InvalidValueError(str(error)) from None
        return parse_instant(written)


def cell_text(value: object) -> str | None:
    """A Python value as a file would hold it.

    >>> [cell_text(each) for each in (17850.0, 2.0**60, float("nan"), True, date(2024, 12, 31))]
    ['17850', '1.1529215046068470e+18', None, 'true', '2024-12-31']
    """
    if value is None or isinstance(value, str):
        return value
    if hasattr(value, "dtype") and hasattr(value, "astype"):  # numpy
        value = value.astype("M8[us]" if value.dtype.kind == "M" else value.dtype).tolist()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return str(value)
    if isinstance(value, list | tuple | set):
        return json.dumps(list(value), default=str)
    if value is None or str(value) in ("nan", "NaT", "<NA>"):
        return None
    if isinstance(value, float) and abs(value) >= INEXACT:
        return f"{value:.16e}"
    return value.isoformat() if isinstance(value, date | time) else id_text(value)


def encoded(text: str) -> bytes:
    """Text in UTF-8, in which every store keeps it."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        raise InvalidValueError(f"{shown(text)} is not valid Unicode.") from None


def shown(text: str) -> str:
    """A value as a message quotes it."""
    return repr(text[:60])


def _unless_missing(value: object) -> str | None:
    text = (cell_text(value) or "").strip(SPACES)
    return text if text and text.lower() not in MISSING else None
