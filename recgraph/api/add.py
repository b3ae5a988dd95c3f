"""The `add` command."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from time import time_ns

from ..data import normalize
from ..data.change import Change
from ..data.metadata import Metadata, usual_scale
from ..data.normalize import Event
from ..data.schema import Dataset, table
from ..errors import InvalidValueError
from ..graph.lookup import find_item, title_matches
from ..rows import Rows
from ..state import State
from ..support.clock import Instant, iso
from ..support.ids import GUEST, Id, find_spelling


def add(
    state: State,
    user: Id | None,
    item: Id,
    rating: float | None,
    kind: str | None,
    time: Instant | None,
    count: float,
    text: str | None,
    basket: Id | None,
    position: float | None,
) -> Rows:
    """Store one event, and return it as a row."""
    given = {"kind": kind, "rating": rating, "count": count, "time": time, "text": text}
    try:
        event = checked_event(user, item, **given, basket=basket, position=position)
    except InvalidValueError as error:
        raise InvalidValueError(f"Cannot add this event: {error}") from None
    moment = time_ns() // 1000 if event.time is None else event.time
    event = event._replace(time=moment)
    title, notices = None, []
    snapshot = state.for_editing() if state.store.exists() else None
    if snapshot:
        users, items = snapshot.log.users, snapshot.log.items
        if not event.user.startswith(GUEST):
            known = find_spelling(users.ids, user)
            if known is None:
                notices.append(f"{event.user!r} is a new user.")
            else:
                event = event._replace(user=users.ids[known])
        known = find_spelling(items.ids, item)
        if known is None and not event.item.isdigit() and title_matches(items, event.item):
            known = find_item(items, event.item)
        if known is None:
            notices.append(f"{event.item!r} is a new item.")
        else:
            event, title = event._replace(item=items.ids[known]), items.titles[known] or None
    state.apply(change_of([event], snapshot.log.metadata if snapshot else Metadata()))
    record = {"user": event.user, "item": event.item, "title": title, "kind": event.kind}
    row = {**record, "rating": event.rating, "count": event.count, "time": iso(moment)}
    place = {"basket": event.basket, "position": event.position}
    return Rows.of([row | {k: v for k, v in place.items() if v is not None}], notices)


def checked_event(user: object, item: object, **given: object) -> Event:
    """An event from a caller's values. A table may have gaps, but here a gap is a mistake."""
    event = normalize.event(user, item, **given)
    count, rating, time = given.get("count", 1), given.get("rating"), given.get("time")
    if normalize.number(count) is None:
        raise InvalidValueError(f"the count must be a number, not {count!r}.")
    if rating is not None and event.rating is None:
        raise InvalidValueError(f"the rating must be a number, not {rating!r}.")
    if time is not None and event.time is None:
        raise InvalidValueError(f"{time!r} is not a time.")
    return event


def change_of(events: Sequence[Event], stored: Metadata) -> Change:
    """The change that writes some different events to a store with this metadata."""
    dataset = as_dataset(events)
    ratings = [event.rating for event in events if event.rating is not None]
    if ratings and not stored.scale:
        # A few ratings say little about the scale, so a first rating of 1 is taken for one star.
        scale = usual_scale((min(ratings), max(*ratings, 5)))
        dataset = replace(dataset, metadata=Metadata(scale=scale))
    return Change(dataset)


def as_dataset(events: Sequence[Event], users: Iterable[str] = ()) -> Dataset:
    """Events, with a bare row for each of their users and items, and for any other `users`."""
    named = {
        "users": [*users, *(event.user for event in events)],
        "items": [event.item for event in events],
    }
    rows = {side: [(name,) for name in dict.fromkeys(ids)] for side, ids in named.items()}
    return Dataset(
        table("events", events), table("users", rows["users"]), table("items", rows["items"])
    )
