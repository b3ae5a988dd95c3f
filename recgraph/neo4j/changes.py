"""Comparing a load's events with the stored ones, a batch of users at a time.

MERGE cannot do this: it refuses a null time, and lets an untimed event match a timed one.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..support.clock import SECOND
from ..support.parallel import blocks

COMPARED = 80_000  # events in one comparison
CREATED = 8_000  # and in one statement that creates them


@dataclass
class Changes:
    """What a batch needs. `fresh` is a table of events; `revalued` is by relationship type."""

    fresh: Any
    revalued: dict[str, list[list[Any]]] = field(default_factory=dict)
    doomed: list[str] = field(default_factory=list)


def user_batches(events: Any) -> Iterator[Any]:
    """Tables of about `COMPARED` events at most. A user's events stay together."""
    events = events.set_column(5, "time", events["time"].cast("int64"))
    order = pc.sort_indices(events["user"])
    ends = pc.run_end_encode(events["user"].take(order).combine_chunks()).run_ends.to_numpy()
    # An even number of batches keeps two connections busy to the end.
    count = 2 * -(-len(events) // (2 * COMPARED)) if len(events) > CREATED else 1
    cuts = ends[np.searchsorted(ends, np.arange(1, count) * len(events) / count)]
    for start, stop in pairwise(np.unique([0, *cuts, len(events)]).tolist()):
        yield events.take(order[start:stop])


def compare(batch: Any, stored: list[Any], types: dict[str, str], replace: bool) -> Changes:
    """`stored` holds the records of `read-histories`, and `types` maps kinds to types."""
    twins: dict[tuple[Any, ...], list[tuple[Any, ...]]] = {}
    for user, events in stored:
        for item, kind, time, text, *values in events:
            twins.setdefault((user, item, kind, time, text), []).append(tuple(values))
    if not twins:
        return Changes(batch)
    changes, fresh = Changes(None), []
    rows = zip(*(column.to_pylist() for column in batch.columns), strict=True)
    for user, item, kind, rating, count, time, text, *_ in rows:
        old = twins.pop((user, item, types[kind], time, text), [])
        fresh.append(not old)
        # An interrupted load may have left the old values and the new side by side.
        same = next((each for each in old if each[:2] == (rating, count)), None)
        changes.doomed += [each[2] for each in old if each is not same]
        if old and same is None:
            changes.revalued.setdefault(types[kind], []).append([old[0][2], rating, whole(count)])
    if replace:
        changes.doomed += [each[2] for old in twins.values() for each in old]
    changes.fresh = batch.filter(pa.array(fresh, pa.bool_()))
    return changes


def creations(events: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    """Kinds, each with the parameters of a `create-events`.

    A commit pays for each node that it touches. A batch has few users, so it is cut by item.
    """
    for kind in pc.unique(events["kind"]).to_pylist():
        some = events.filter(pc.equal(events["kind"], kind)).sort_by("item").combine_chunks()
        for block in blocks(len(some), CREATED):
            yield kind, _parameters(some[block])


def _parameters(events: Any) -> dict[str, Any]:
    values = {
        name: None if events[name].null_count == len(events) else events[name].to_pylist()
        for name in ("rating", "count", "text", "time")
    }
    for side in ("user", "item"):
        named = events[side].combine_chunks().dictionary_encode()
        values |= {f"{side}s": named.dictionary.to_pylist(), side: named.indices.to_pylist()}
    times = values.pop("time") or []
    nanos = [time and time % SECOND * 1000 for time in times]
    return values | {
        "count": list(map(whole, values["count"] or [])),
        "seconds": [time and time // SECOND for time in times] or None,
        "nanos": nanos if any(nanos) else None,
    }


def whole(count: float) -> float | int:
    """A count as an analyst expects it: 1, not 1.0."""
    return int(count) if count.is_integer() and abs(count) < 2**53 else count
