"""Adding one event, and removing a user, an item or a pair."""

import math
from collections.abc import Callable
from functools import partial
from numbers import Real
from time import time_ns
from typing import Any

import numpy as np

from ..dataset import RESERVED_KINDS, Dataset, table
from ..errors import RecgraphError, UsageError
from ..graph.log import Events, Log
from ..graph.lookup import find, find_id, find_item, title_matches
from ..metadata import Metadata, usual_scale
from ..rows import Rows
from ..snapshot import Snapshot
from ..stores import Store
from ..support import limits
from ..support.clock import Instant, iso, parse_instant
from ..support.ids import Id, id_text


def add_event(
    store: Store,
    snapshot: Snapshot | None,
    user: Id,
    item: Id,
    rating: float | None,
    kind: str | None,
    count: float,
    time: Instant | None,
    text: str | None,
) -> tuple[Rows, Callable[[], Snapshot] | None]:
    """Store one event. Return it as a row, and what makes the next snapshot without reading.

    `snapshot` is None for a store that is not yet made.
    """
    kind = (kind or "").strip().lower() or ("interacted" if rating is None else "rated")
    _check(user, item, kind, rating, count)
    moment = time_ns() // 1000 if time is None else parse_instant(time)
    user, item, title, notices = id_text(user), id_text(item), None, []
    if snapshot:
        users, items = snapshot.log.users, snapshot.log.items
        if (known := find_id(users, user)) is None:
            notices.append(f"{user!r} is a new user.")
        else:
            user = users.ids[known]
        if find_id(items, item) is None and (item.isdigit() or not title_matches(items, item)):
            notices.append(f"{item!r} is a new item.")
        else:
            known = find_item(items, item)
            item, title = items.ids[known], items.titles[known] or None
    metadata = Metadata()
    if rating is not None and not (snapshot and snapshot.log.metadata.scale):
        # One rating says little about the scale, so a first rating of 1 is taken for one star.
        metadata = Metadata(scale=usual_scale((rating, max(rating, 5))))
    events = table(
        "events", [(user, item, kind, rating, count, moment, str(text) if text else None)]
    )
    nodes = table("users", [(user, None)]), table("items", [(item, None)])
    written = store.write(Dataset(events, *nodes, metadata=metadata))
    record = {"user": user, "item": item, "title": title, "kind": kind, "rating": rating}
    rows = Rows.of([record | {"count": count, "time": iso(moment)}], notices)
    before, after = written.revisions
    if not (snapshot and after and before == snapshot.revision and written.added):
        return rows, None
    log = snapshot.log
    if notices or text or kind not in log.kinds or written.metadata != log.metadata:
        return rows, None  # new names shift the numbering
    values = log.users.ids.find(user), log.items.ids.find(item), log.kinds.index(kind)
    columns = zip(vars(log.events).values(), (*values, rating, count, moment, -1), strict=True)
    return rows, partial(
        snapshot.after, Events(*(np.array([v], c.dtype) for c, v in columns)), after
    )


def remove(store: Store, log: Log, user: Id | None, item: Id | None) -> Rows:
    """Delete from the store, and return a row that says how many events went."""
    user = None if user is None else log.users.ids[find(log.users, user)]
    item = None if item is None else log.items.ids[find(log.items, item)]
    events = store.delete(user, item)
    if user is not None and item is not None and not events:
        raise RecgraphError(f"User {user!r} has no event with item {item!r}.")
    return Rows.of([{"user": user, "item": item, "events": events}])


def _check(user: Any, item: Any, kind: str, rating: float | None, count: float) -> None:
    if kind in RESERVED_KINDS:
        raise UsageError(f"{kind!r} cannot be a kind of event: the graph uses that name.")
    names = ("user", user, limits.ID_BYTES), ("item", item, limits.ID_BYTES)
    for noun, name, most in (*names, ("kind", kind, limits.KIND_BYTES)):
        text = "" if name is None or name != name else id_text(name)
        if not text.strip() or len(text.encode()) > most:
            raise UsageError(f"The {noun} must have from 1 to {most:,} bytes.")
    for noun, value in (("rating", 0 if rating is None else rating), ("count", count)):
        if not isinstance(value, Real) or not math.isfinite(value):
            raise UsageError(f"The {noun} must be a number, not {value!r}.")
