"""A dataset as numpy arrays, with ids replaced by numbers."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from ..data.metadata import Metadata
from ..errors import RecgraphError
from ..support.arrays import Array, Sparse, row_numbers
from ..support.clock import NO_TIME
from ..support.parallel import in_threads
from .nodes import Nodes
from .strings import Strings

if TYPE_CHECKING:
    import pyarrow as pa

    from ..data.schema import Dataset

    Column: TypeAlias = pa.ChunkedArray[Any]
    Names: TypeAlias = pa.Array[Any]

_EVENTS_A_BLOCK = 2**18


@dataclass(frozen=True, eq=False)
class Events:
    """Columns of equal length.

    Missing is NaN for a rating or a position, `NO_TIME` for a time, and -1 for a text or a basket.
    A basket belongs to its user: baskets are numbered in the order of their users, and then of
    their names.

    They are sorted by user, item, time, position (a missing one first) and falling rating. So a
    pair's events are adjacent, the rating that counts is its last one, and nothing depends on the
    order of the source's rows. A column of one value may be a read-only view that repeats it, and
    takes no memory.
    """

    user: Array
    item: Array
    kind: Array
    rating: Array
    count: Array
    time: Array
    text: Array
    basket: Array
    position: Array

    def __len__(self) -> int:
        return len(self.user)

    def __getitem__(self, which: Array | slice) -> "Events":
        return Events(*(values[which] for values in self.columns()))

    def columns(self) -> list[Array]:
        """Every column, in the order of the fields."""
        return [getattr(self, name) for name in self.__dataclass_fields__]

    def joined(self, other: "Events") -> "Events":
        """These events and then the others, not sorted."""
        return Events(*map(np.concatenate, zip(self.columns(), other.columns(), strict=True)))

    def ranges(self, users: Array) -> tuple[Array, Array]:
        """Where each user's events start, and where they stop."""
        users = users.astype(self.user.dtype)  # Else numpy would convert the whole column.
        return self.user.searchsorted(users), self.user.searchsorted(users, "right")

    def blocks(self) -> list["Events"]:
        """Views of some whole users each, small enough to be worked on in the processor's cache."""
        cuts = np.unique(np.searchsorted(self.user, self.user[::_EVENTS_A_BLOCK]))
        return [self[start:stop] for start, stop in pairwise([*cuts, None])]

    def pair_starts(self) -> Array:
        """The position of each pair's first event."""
        first = np.ones(len(self), bool)
        first[1:] = (self.user[1:] != self.user[:-1]) | (self.item[1:] != self.item[:-1])
        return np.flatnonzero(first)


@dataclass(frozen=True, eq=False)
class Log:
    """Everything in a store, before any weighting.

    Events refer by number to `kinds`, `texts` and `baskets`, which are sorted. A basket is named
    by its user's id, a NUL, and its own id.
    """

    users: Nodes
    items: Nodes
    kinds: tuple[str, ...]
    texts: Strings
    baskets: Strings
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


def build_log(dataset: "Dataset", column: "Callable[[str], Column] | None" = None) -> Log:
    """Number a dataset's ids and sort its events.

    `column` gives the events' columns in the dataset's place, so that only one is held at a time.
    """
    import pyarrow.compute as pc

    read, friends, links = column or dataset.events.column, dataset.friends, dataset.links

    def coded(values: "Column", names: "Names") -> Array:
        if values.null_count == len(values):
            return np.broadcast_to(np.int32(-1), len(values))
        return pc.index_in(values, names).fill_null(-1).to_numpy()

    def numbered(values: "Column", ids: "Names") -> Array:
        numbers = coded(values, ids)
        if len(numbers) and numbers.min() < 0:
            raise RecgraphError(
                f"The store names {values[int(numbers.argmin())].as_py()!r}, which has no row in "
                "its table of users or items. Whoever edits a store must keep a row for every id."
            )
        return numbers

    def named(values: "Column") -> "tuple[Names, Array]":
        known = values[:0] if values.null_count == len(values) else values
        names: Names = known.unique().drop_null().sort()
        return names, coded(values, names)

    def both_ways(pairs: "pa.Table", ids: "Names", weights: Array) -> Sparse:
        if not len(pairs):
            return csr_array((len(ids), len(ids)))
        ends = numbered(pairs[0], ids), numbered(pairs[1], ids)
        one_way = csr_array((weights, ends), shape=(len(ids), len(ids)))
        return one_way.maximum(one_way.T).tocsr()

    users, user_ids = _nodes("user", dataset.users)
    items, item_ids = _nodes("item", dataset.items)
    sides = [(read("user"), user_ids), (read("item"), item_ids)]
    each = in_threads if len(sides[0][0]) > _EVENTS_A_BLOCK else map
    user, item = each(lambda side: numbered(*side), sides)
    del sides
    user, item, order = _by_user(user, item, len(users))

    def ordered(values: Array) -> Array:
        if values.strides == (0,):
            return values
        bits = values.view(f"u{values.itemsize}")  # so that NaN equals itself
        alike = (bits == bits[:1]).all()
        return np.broadcast_to(values[:1].copy(), len(values)) if alike else values[order]

    def filled(values: "Column", missing: float) -> Array:
        if values.null_count == len(values):
            return np.broadcast_to(missing, len(values))
        return ordered(values.fill_null(missing).to_numpy())

    kinds, kind = named(read("kind"))
    kind = ordered(kind.astype(np.min_scalar_type(len(kinds))))
    texts, text = named(read("text"))
    text = ordered(text)
    basket_ids, basket = named(read("basket"))
    baskets, basket = _baskets(user_ids, user, basket_ids, ordered(basket))
    rating, count, position = (filled(read(n), np.nan) for n in ("rating", "count", "position"))
    time = filled(read("time").cast("int64"), NO_TIME)
    events = Events(user, item, kind, rating, count, time, text, basket, position)
    list(in_threads(lambda block: _sort(block, len(items)), events.blocks()))
    return Log(
        users,
        items,
        tuple(map(str, kinds.to_pylist())),
        Strings.of_arrow(texts),
        baskets,
        events,
        both_ways(friends, user_ids, np.ones(len(friends))),
        both_ways(links, item_ids, links["weight"].to_numpy()),
        dataset.metadata,
    )


def _by_user(user: Array, item: Array, user_count: int) -> tuple[Array, Array, Array]:
    """Both columns in the users' order, and that order. A transposition is a counting sort."""
    rows = np.arange(len(user) + 1, dtype=np.int32)
    turned = csr_array((item, user, rows), shape=(len(user), user_count)).T.tocsr()
    return row_numbers(turned), turned.data, turned.indices


def _baskets(
    user_ids: "Names", user: Array, basket_ids: "Names", basket: Array
) -> tuple[Strings, Array]:
    """A name for each pair of a user and a basket, and each event's number among them, or -1."""
    import pyarrow.compute as pc

    if not len(basket_ids):
        return Strings.of([]), basket
    present, numbers = basket >= 0, np.full(len(basket), -1, np.int32)
    pairs = user[present].astype(np.int64) * len(basket_ids) + basket[present]
    pairs, numbers[present] = np.unique(pairs, return_inverse=True)
    owners, own_ids = np.divmod(pairs, len(basket_ids))
    parts = user_ids.take(owners), basket_ids.take(own_ids)
    names = pc.call_function("binary_join_element_wise", [*parts, "\0"])
    return Strings.of_arrow(names), numbers


def _sort(events: Events, item_count: int) -> None:
    order = event_order(events, item_count)
    for values in events.columns():
        if values.flags.writeable:
            values[:] = values[order]


def event_order(events: Events, item_count: int) -> Array:
    """The permutation that sorts events. Each key sorts only those that the others left tied."""
    key = events.user.astype(np.int64) * item_count + events.item
    order = np.argsort(key)
    key, places = key[order], None
    for name in ("time", "position", "rating", "kind", "text", "basket"):
        column = getattr(events, name)
        if column.strides == (0,):
            continue
        same = key[1:] == key[:-1]
        tied = np.flatnonzero(np.r_[same, False] | np.r_[False, same])
        if not len(tied):
            break
        places = tied if places is None else places[tied]
        runs = np.cumsum(~np.r_[False, same][tied])
        values = column[order[places]]
        if name == "position":
            values = np.where(np.isnan(values), -np.inf, values)
        elif name == "rating":
            values = -values
        key = runs * len(tied) + np.unique(values, return_inverse=True)[1]
        within = np.argsort(key)
        order[places], key = order[places][within], key[within]
    return order


def _nodes(noun: str, table: "pa.Table") -> "tuple[Nodes, Names]":
    table = table.sort_by("id")
    ids, attributes = table["id"].combine_chunks(), table["attributes"].combine_chunks()
    if attributes.null_count == len(ids):
        titles = Strings(np.zeros(0, np.uint8), np.zeros(len(ids) + 1, np.int32))
    else:
        records = (json.loads(text or "{}") for text in attributes.to_pylist())
        titles = Strings.of(str(record.get("title", "")) for record in records)
    return Nodes(noun, Strings.of_arrow(ids), titles, Strings.of_arrow(attributes)), ids
