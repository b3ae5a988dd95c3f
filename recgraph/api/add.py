"""The `add` command."""

from time import time_ns

from ..data import normalize
from ..data.change import Change
from ..data.metadata import Metadata, usual_scale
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
    try:
        event = normalize.event(
            user,
            item,
            kind=kind,
            rating=rating,
            count=count,
            time=time,
            text=text,
            basket=basket,
            position=position,
        )
        # A table may have gaps. Here, what is given and has no value is a mistake.
        if normalize.number(count) is None:
            raise InvalidValueError(f"the count must be a number, not {count!r}.")
        if rating is not None and event.rating is None:
            raise InvalidValueError(f"the rating must be a number, not {rating!r}.")
        if time is not None and event.time is None:
            raise InvalidValueError(f"{time!r} is not a time.")
    except InvalidValueError as error:
        raise InvalidValueError(f"Cannot add this event: {error}") from None
    moment = time_ns() // 1000 if event.time is None else event.time
    event = event._replace(time=moment)
    title, notices, metadata = None, [], Metadata()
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
    if event.rating is not None and not (snapshot and snapshot.log.metadata.scale):
        # One rating says little about the scale, so a first rating of 1 is taken for one star.
        metadata = Metadata(scale=usual_scale((event.rating, max(event.rating, 5))))
    nodes = table("users", [(event.user, None)]), table("items", [(event.item, None)])
    state.apply(Change(Dataset(table("events", [event]), *nodes, metadata=metadata)))
    record = {"user": event.user, "item": event.item, "title": title, "kind": event.kind}
    row = {**record, "rating": event.rating, "count": event.count, "time": iso(moment)}
    place = {"basket": event.basket, "position": event.position}
    return Rows.of([row | {k: v for k, v in place.items() if v is not None}], notices)
