"""Comparing a load's events with the stored ones, a batch of users at a time.

MERGE cannot do this: it refuses a null time, and lets an untimed event match a timed one.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..data.change import Counts
from ..data.schema import NUMBER
from ..stores.refusals import HUGE_COUNT, ambiguous_count, infinite_count
from ..support.clock import SECOND
from ..support.parallel import blocks
from .histories import Histories, Key, Stored

COMPARED = 80_000  # events in one comparison
CREATED = 8_000  # and in one statement that creates them
STATEMENT_BYTES = 4 * 2**20  # Long texts must not outgrow the memory for one transaction.
_NO_DETAILS = None, None  # the basket and the position that end a key

#: The element id of an event, and the user, the rating and the count that its copy gets.
Copy = tuple[str, str, float | None, float]


@dataclass
class Changes:
    """What a batch needs."""

    fresh: pa.Table
    #: The events that get new values, by relationship type.
    copies: dict[str, list[Copy]] = field(default_factory=dict)
    #: The element ids of the relationships to delete, once all else is there.
    obsolete: list[str] = field(default_factory=list)
    #: How many events give way to ones that have a basket or a position.
    superseded: int = 0


@dataclass(frozen=True)
class Rules:
    """What one load does to stored events. `types` maps kinds to relationship types."""

    types: Mapping[str, str]
    replace: bool
    counts: Counts | None
    #: Whether an interrupted run of the same load had already added every count.
    all_summed: bool = False


def user_batches(events: pa.Table) -> Iterator[pa.Table]:
    """Tables of about `COMPARED` events at most. A user's events stay together."""
    events = events.set_column(5, "time", events["time"].cast(pa.int64()))
    order = pc.sort_indices(events["user"])
    users = events["user"].take(order).combine_chunks()
    ends = pc.call_function("run_end_encode", [users]).run_ends.to_numpy()
    # An even number of batches keeps two connections busy to the end.
    count = 2 * -(-len(events) // (2 * COMPARED)) if len(events) > CREATED else 1
    cuts = ends[np.searchsorted(ends, np.arange(1, count) * len(events) / count)]
    for start, stop in pairwise(np.unique([0, *cuts, len(events)]).tolist()):
        yield events.take(order[start:stop])


def compare(batch: pa.Table, stored: Histories, rules: Rules) -> Changes:
    """What makes the stored events of a batch's users what the load asks for, or its refusal."""
    changes = _differences(batch, stored, rules) if stored else Changes(batch)
    if (pc.max(pc.abs(batch["count"])).as_py() or 0) > HUGE_COUNT:
        check_totals(_counts_after(changes, stored))
    return changes


def check_totals(counts: Iterable[tuple[str, str, float]]) -> None:
    """Refuse events, each a user, an item and a count, of which a pair's have no finite sum."""
    totals: dict[tuple[str, str], float] = {}
    for user, item, count in counts:
        totals[user, item] = totals.get((user, item), 0) + abs(count)
        if not math.isfinite(totals[user, item]):
            raise infinite_count(user, item)


def _differences(batch: pa.Table, stored: Histories, rules: Rules) -> Changes:
    column = batch.to_pydict()
    column["type"] = [rules.types[kind] for kind in column["kind"]]
    identity = ("user", "item", "type", "time", "text", "basket", "position")
    keys: list[Key] = list(zip(*(column[name] for name in identity), strict=True))
    unwritten = stored.keys() - keys
    # An event with no basket or position is the same as those that differ only in having them.
    detailed: set[Key] = set()
    superseded: set[Key] = set()
    if not rules.replace:
        detailed = {_plain(key) for key in stored if key[5:] != _NO_DETAILS}
        superseded = unwritten & {_plain(key) for key in keys if key[5:] != _NO_DETAILS}
    changes, is_fresh, fresh_ratings = Changes(batch), [], []
    for key, kind, rating, count in zip(
        keys, column["kind"], column["rating"], column["count"], strict=True
    ):
        twins = stored.get(key, [])
        if not rules.replace:
            if rating is None:
                earlier = twins + stored[_plain(key)] if _plain(key) in superseded else twins
                rating = next((each.rating for each in earlier if each.rating is not None), None)
            # A count of the other sign is a return under the purchase's own order or date.
            is_return = any(each.amount * count < 0 or each.summed for each in twins)
            if is_return or (twins and key[3] is None and key[5:] == _NO_DETAILS):
                count = _untimed_count(key, kind, twins, count, rules)
        is_fresh.append(not twins and key not in detailed)
        if is_fresh[-1]:
            fresh_ratings.append(rating)
        elif twins and (len(twins) > 1 or twins[0][:2] != (rating, count)):
            _revalue(changes, key, twins, rating, count)
    gone = unwritten if rules.replace else superseded
    changes.obsolete += [each.element for key in gone for each in stored[key]]
    changes.superseded = len(superseded)
    fresh = batch.filter(pa.array(is_fresh, pa.bool_()))
    changes.fresh = fresh.set_column(3, "rating", pa.array(fresh_ratings, NUMBER))
    return changes


def _untimed_count(key: Key, kind: str, twins: list[Stored], count: float, rules: Rules) -> float:
    """The count of an event that has nothing to tell a repeat from a correction."""
    if rules.counts == "add":
        summed = [each for each in twins if each.summed]
        if summed or rules.all_summed:
            return (summed or twins)[0].amount
        return count + sum(each.amount for each in twins)
    if rules.counts is None and all(each.amount != count for each in twins):
        raise ambiguous_count(key[0], key[1], kind, twins[0].amount, count)
    return count


def _revalue(
    changes: Changes, key: Key, twins: list[Stored], rating: float | None, count: float
) -> None:
    """Keep one twin that has these values, or else make a copy that has, and drop the rest."""
    right = [each for each in twins if each.rating == rating and each.amount == count]
    kept = max(right, key=lambda each: bool(each.summed)) if right else None
    changes.obsolete += [each.element for each in twins if each is not kept]
    if kept is None:
        copy = twins[0].element, key[0], rating, whole(count)
        changes.copies.setdefault(key[2], []).append(copy)


def _counts_after(changes: Changes, stored: Histories) -> Iterator[tuple[str, str, float]]:
    copied = {element: count for rows in changes.copies.values() for element, *_, count in rows}
    obsolete = set(changes.obsolete)
    for key, twins in stored.items():
        for each in twins:
            if each.element in copied or each.element not in obsolete:
                yield key[0], key[1], copied.get(each.element, each.amount)
    for row in changes.fresh.to_pylist():
        yield row["user"], row["item"], row["count"]


def _plain(key: Key) -> Key:
    return *key[:5], None, None


def creations(events: pa.Table, summing: bool) -> Iterator[tuple[str, dict[str, object]]]:
    """Kinds, each with the parameters of a `create-events`.

    A commit pays for each node that it touches. A batch has few users, so it is cut by item.
    Plain events go first, since a second run would skip one whose detailed twin was there.
    """
    detailed = pc.or_(pc.is_valid(events["basket"]), pc.is_valid(events["position"]))
    events = events.append_column("detailed", detailed)
    for kind in pc.unique(events["kind"]).to_pylist():
        some = events.filter(pc.field("kind") == kind)
        some = some.sort_by([("item", "ascending"), ("detailed", "ascending")]).combine_chunks()
        for block in blocks(len(some), CREATED):
            for part in small_parts(some[block]):
                yield str(kind), _parameters(part, summing)


def small_parts(rows: pa.Table) -> Iterator[pa.Table]:
    """A table in parts that are small enough, in bytes, for one statement."""
    if rows.nbytes <= STATEMENT_BYTES or len(rows) == 1:
        yield rows
    else:
        yield from small_parts(rows[: len(rows) // 2])
        yield from small_parts(rows[len(rows) // 2 :])


def _parameters(events: pa.Table, summing: bool) -> dict[str, object]:
    names = "rating", "count", "text", "time", "basket", "position"
    given = [name for name in names if events[name].null_count < len(events)]
    values = dict.fromkeys(names) | events.select(given).to_pydict()
    for side in ("user", "item"):
        named = events[side].combine_chunks().dictionary_encode()
        values |= {f"{side}s": named.dictionary.to_pylist(), side: named.indices.to_pylist()}
    values["summed"] = None
    if summing:
        summed = pc.and_not(pc.is_null(events["time"]), events["detailed"])
        values["summed"] = [each or None for each in summed.to_pylist()]
    times = values.pop("time") or []
    nanos = [time and time % SECOND * 1000 for time in times]
    return {
        **values,
        "count": list(map(whole, values["count"] or [])),
        "position": [None if p is None else whole(p) for p in values["position"] or []] or None,
        "seconds": [time and time // SECOND for time in times] or None,
        "nanos": nanos if any(nanos) else None,
    }


def whole(number: float) -> float | int:
    """A count or a position as an analyst expects it: 1, not 1.0."""
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
