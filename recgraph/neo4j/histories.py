"""The stored events of a few users, one by one."""

from collections.abc import Iterable
from typing import NamedTuple

from ..errors import RecgraphError, UsageError
from ..support.clock import parse_instant
from .database import Database
from .own_names import OwnNames

#: What identifies an event: user, item, relationship type, time, text, basket and position.
Key = tuple[str, str, str, int | None, str | None, str | None, float | None]


class Stored(NamedTuple):
    """The rest of an event's relationship."""

    rating: float | None
    amount: float
    #: Whether an unfinished load that adds counts has already done so here.
    summed: bool | None
    element: str


#: Several relationships share a key where a load was interrupted, or another program wrote them.
Histories = dict[Key, list[Stored]]


def read_histories(database: Database, names: OwnNames, users: Iterable[str | int]) -> Histories:
    """Every event of these users, at the cost of their degrees."""
    histories: Histories = {}
    for user, events in database.run("read-histories", names, users=list(users)):
        for item, kind, time, text, basket, position, rating, count, summed, element in events:
            if item is None or kind is None:  # It was deleted just now, or its item has no id.
                continue
            instant = _parsed(time) if isinstance(time, str) else time
            key = user, item, kind, instant, text, basket, position
            histories.setdefault(key, []).append(Stored(rating, count, summed, element))
    return histories


def _parsed(time: str) -> int:
    """Microseconds. Text stands for a time of another type, which another program wrote."""
    try:
        return parse_instant(time)
    except UsageError as error:
        raise RecgraphError(f"One of the times in Neo4j cannot be read: {error}") from None
