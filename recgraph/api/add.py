"""The `add` command."""

import math
from numbers import Real
from time import time_ns
from typing import Any

from ..data.change import Change
from ..data.metadata import Metadata, usual_scale
from ..data.schema import RESERVED_KINDS, Dataset, table
from ..errors import UsageError
from ..graph.lookup import find_id, find_item, title_matches
from ..rows import Rows
from ..state import State
from ..support import limits
from ..support.clock import Instant, iso, parse_instant
from ..support.ids import Id, id_text


def add(
    state: State,
    user: Id,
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
    snapshot = state.for_editing() if state.store.exists() else None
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
    state.apply(Change(Dataset(events, *nodes, metadata=metadata)))
    record = {"user": user, "item": item, "title": title, "kind": kind, "rating": rating}
    return Rows.of([record | {"count": count, "time": iso(moment)}], notices)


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
