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

from ...support.clock import SECOND

BATCH = 25_000


@dataclass
class Changes:
    """What a batch needs. `fresh` is a table of events; `revalued` is by relationship type."""

    fresh: Any
    revalued: dict[str, list[list[Any]]] = field(default_factory=dict)
    doomed: list[str] = field(default_factory=list)


def user_batches(events: Any) -> Iterator[Any]:
    """Tables of about `BATCH` events, sorted by user and kind. A user's events stay together."""
    events = events.set_column(5, "time", events["time"].cast("int64"))
    order = pc.sort_indices(events, [("user", "ascending"), ("kind", "ascending")])
    ends = _run_ends(events["user"].take(order))
    # An even number of batches keeps two connections busy to the end.
    count = 2 * -(-len(events) // (2 * BATCH)) if len(events) > BATCH // 2 else 1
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
    for user, item, kind, rating, count, time, text in rows:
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


def creation_rows(events: Any) -> Iterator[tuple[str, list[list[Any]]]]:
    """For each kind, the rows of `create-events`."""
    for kind in pc.unique(events["kind"]).to_pylist():
        some = events.filter(pc.equal(events["kind"], kind))
        columns = [
            None if some[name].null_count == len(some) else some[name].to_pylist()
            for name in ("item", "rating", "count", "text", "time")
        ]
        columns[2] = list(map(whole, columns[2] or []))
        times = columns.pop() or []
        nanos = [time and time % SECOND * 1000 for time in times]
        columns += [
            [time and time // SECOND for time in times] or None,
            nanos if any(nanos) else None,
        ]
        users = some["user"].to_pylist()
        spans = pairwise([0, *_run_ends(some["user"]).tolist()])
        yield kind, [[users[a], *(c and c[a:b] for c in columns)] for a, b in spans]


def whole(count: float) -> float | int:
    """A count as an analyst expects it: 1, not 1.0."""
    return int(count) if count.is_integer() and abs(count) < 2**53 else count


def _run_ends(column: Any) -> Any:
    return pc.run_end_encode(column.combine_chunks()).run_ends.to_numpy()
