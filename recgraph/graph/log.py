"""A dataset as numpy arrays, with ids replaced by numbers."""

import json
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csr_array

from ..metadata import Metadata
from ..support.arrays import Array, Sparse
from ..support.clock import NO_TIME
from ..support.parallel import in_threads
from .nodes import Nodes
from .strings import Strings

if TYPE_CHECKING:
    from ..dataset import Dataset


@dataclass(frozen=True, eq=False)
class Events:
    """Columns of equal length. Missing is NaN for a rating, `NO_TIME` for a time, -1 for a text.

    They are sorted by user, item, time and falling rating. So a pair's events are adjacent, the
    rating that counts is its last one, and nothing depends on the order of the source's rows.
    """

    user: Array
    item: Array
    kind: Array
    rating: Array
    count: Array
    time: Array
    text: Array

    def __len__(self) -> int:
        return len(self.user)

    def __getitem__(self, which: Array | slice) -> "Events":
        return Events(*(getattr(self, column.name)[which] for column in fields(self)))

    def pair_starts(self) -> Array:
        """The position of each pair's first event."""
        first = np.ones(len(self), bool)
        first[1:] = (self.user[1:] != self.user[:-1]) | (self.item[1:] != self.item[:-1])
        return np.flatnonzero(first)


@dataclass(frozen=True, eq=False)
class Log:
    """Everything in a store, before any weighting."""

    users: Nodes
    items: Nodes
    kinds: tuple[str, ...]
    texts: Strings
    events: Events
    friends: Sparse
    links: Sparse
    metadata: Metadata

    def clipped(self, ratings: Array) -> Array:
        """Predictions within the rating scale."""
        return ratings.clip(*self.metadata.scale) if self.metadata.scale else ratings

    def keeping(self, which: Array) -> "Log":
        """The same nodes with only some of the events."""
        return replace(self, events=self.events[which])


def build_log(dataset: "Dataset") -> Log:
    """Number a dataset's ids and sort its events."""
    import pyarrow.compute as pc

    def coded(column: Any, values: Any) -> Array:
        if column.null_count == len(column):
            return np.full(len(column), -1, np.int32)
        return pc.index_in(column, values).fill_null(-1).to_numpy()

    def distinct(column: Any) -> Any:
        return pc.unique(column).drop_null().sort()

    def both_ways(pairs: Any, ids: Any, weights: Array) -> Sparse:
        ends = coded(pairs[0], ids), coded(pairs[1], ids)
        one_way = csr_array((weights, ends), shape=(len(ids), len(ids)))
        return one_way.maximum(one_way.T).tocsr()

    events, friends, links = dataset.events, dataset.friends, dataset.links
    users, user_ids = _nodes("user", dataset.users)
    items, item_ids = _nodes("item", dataset.items)
    kinds, texts = distinct(events["kind"]), distinct(events["text"])
    sides = [(events["user"], user_ids), (events["item"], item_ids)]
    columns = dict(zip(("user", "item"), in_threads(lambda s: coded(*s), sides), strict=True))
    columns |= {
        "kind": coded(events["kind"], kinds).astype(np.min_scalar_type(len(kinds))),
        "rating": events["rating"].to_numpy(),
        "count": events["count"].to_numpy(),
        "time": events["time"].cast("int64").fill_null(NO_TIME).to_numpy(),
        "text": coded(events["text"], texts),
    }
    order = event_order(Events(**columns), len(items))

    def ordered(name: str) -> Array:
        column = columns.pop(name)
        alike = (column == column[:1]).all()
        return np.require(column, requirements="W") if alike else column[order]

    return Log(
        users,
        items,
        tuple(kinds.to_pylist()),
        Strings.of_arrow(texts),
        Events(*in_threads(ordered, [each.name for each in fields(Events)])),
        both_ways(friends, user_ids, np.ones(len(friends))),
        both_ways(links, item_ids, links["weight"].to_numpy()),
        dataset.metadata,
    )


def event_order(events: Events, item_count: int) -> Array:
    """The permutation that sorts events. Each key sorts only those that the others left tied."""
    key = events.user.astype(np.int64) * item_count + events.item
    order = np.argsort(key)
    key, places = key[order], None
    for column, sign in ((events.time, 1), (events.rating, -1), (events.kind, 1), (events.text, 1)):
        same = key[1:] == key[:-1]
        tied = np.flatnonzero(np.r_[same, False] | np.r_[False, same])
        if not len(tied):
            break
        places = tied if places is None else places[tied]
        runs = np.cumsum(~np.r_[False, same][tied])
        key = runs * len(tied) + np.unique(sign * column[order[places]], return_inverse=True)[1]
        within = np.argsort(key)
        order[places], key = order[places][within], key[within]
    return order


def _nodes(noun: str, table: Any) -> tuple[Nodes, Any]:
    table = table.sort_by("id")
    ids, attributes = table["id"].combine_chunks(), table["attributes"].combine_chunks()
    if attributes.null_count == len(ids):
        titles = Strings(np.zeros(0, np.uint8), np.zeros(len(ids) + 1, np.int32))
    else:
        records = (json.loads(text or "{}") for text in attributes.to_pylist())
        titles = Strings.of(str(record.get("title", "")) for record in records)
    return Nodes(noun, Strings.of_arrow(ids), titles, Strings.of_arrow(attributes)), ids
