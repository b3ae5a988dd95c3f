"""Histories in the order in which they happened."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..support.arrays import Array, Sparse, one_row, row_numbers, row_sizes
from ..support.clock import NO_TIME
from .log import Events
from .weighting import Weighting

CART = -2  # The basket of a cart's items.
_PAST_ALL = 2**63 - 1


@dataclass(frozen=True, eq=False)
class Timeline:
    """The events behind a matrix of likes, sorted by row and then from the oldest to the latest.

    Events are ordered by time and then by position, and a missing one comes first. Those of one
    row that are left tied share a `moment`, and stand in the order of their items. Moments are
    numbered from 0 on through all rows. An item stands once for each of its events. `like` is the
    place of its pair among the matrix's entries.
    """

    row: Array
    item: Array
    like: Array
    moment: Array
    time: Array
    basket: Array

    def __len__(self) -> int:
        return len(self.row)

    @classmethod
    def of(
        cls, events: Events, likes: Sparse, weighting: Weighting, kinds: tuple[str, ...]
    ) -> Self:
        """From sorted events, whose `user` is a row of `likes`.

        It keeps the events of liked pairs, but no return and none that the weighting leaves out.
        """
        like = places_in(likes, events.user, events.item)
        [kept] = ((like >= 0) & in_favor(events, weighting, kinds)).nonzero()
        kept, moment = by_moment(events, kept)
        row, item = events.user[kept], events.item[kept]
        return cls(row, item, like[kept], moment, events.time[kept], events.basket[kept])

    @classmethod
    def at_once(cls, likes: Sparse) -> Self:
        """Likes of which no order is known: each row is one moment."""
        row, count = row_numbers(likes), likes.nnz
        untimed, no_basket = np.full(count, NO_TIME), np.full(count, -1)
        return cls(row, likes.indices, np.arange(count), run_numbers(row), untimed, no_basket)

    @classmethod
    def one_by_one(cls, cart: list[int], likes: Sparse) -> "Timeline":
        """A cart alone, whose items are the one row of `likes`."""
        return cls.at_once(one_row({}, likes.shape[1])).followed_by(cart, likes)

    def ranks(self, likes: Sparse) -> tuple[Array, Array]:
        """For each like, how many of its row's had their last event later, and how many with it."""
        last = np.zeros(likes.nnz, np.int32)
        np.maximum.at(last, self.like, self.moment)
        sizes = np.bincount(last)
        return likes.indptr[1:].repeat(row_sizes(likes)) - sizes.cumsum()[last], sizes[last]

    def latest_times(self, height: int) -> Array:
        """The time of each row's last event, or `NO_TIME`."""
        times, last = np.full(height, NO_TIME), np.flatnonzero(np.diff(self.row, append=-1))
        times[self.row[last]] = self.time[last]
        return times

    def purchases(self) -> tuple[Array, Array]:
        """One event for each item of each basket, and that basket's age.

        A basket is as late as its last event, and its age is the number of later moments at which
        one of the row's baskets ends. Events with no basket form one for each moment.
        """
        names = np.where(self.basket == -1, CART - 1 - self.moment, self.basket).astype(np.int64)
        _, basket = np.unique(names * (self.row.max(initial=0) + 1) + self.row, return_inverse=True)
        ends = np.zeros(len(self), np.int32)
        np.maximum.at(ends, basket, self.moment)
        _, events = np.unique(basket * 2**31 + self.item, return_index=True)
        _, visit = np.unique(ends[basket[events]], return_inverse=True)
        rows, latest = self.row[events], np.zeros(self.row.max(initial=0) + 1, int)
        np.maximum.at(latest, rows, visit)
        return events, latest[rows] - visit

    def followed_by(self, cart: list[int], likes: Sparse) -> "Timeline":
        """One row, and then a cart's items one by one. `likes` has the items of both."""
        count, item = len(cart), np.concatenate([self.item, cart]).astype(np.int32)
        row = np.zeros(len(item), np.int32)
        moment = np.r_[self.moment, self.moment.max(initial=-1) + 1 + np.arange(count)]
        time = np.r_[self.time, np.full(count, NO_TIME)]
        basket = np.r_[self.basket, np.full(count, CART)]
        return Timeline(row, item, places_in(likes, row, item), moment, time, basket)

    def renumbered(self, numbers: Array, likes: Sparse) -> "Timeline":
        """With each item's number in other `likes`. One whose number is -1 is left out."""
        kept = self.keeping(numbers[self.item] >= 0)
        item = numbers[kept.item]
        return replace(kept, item=item, like=places_in(likes, kept.row, item))

    def keeping(self, which: Array) -> "Timeline":
        """Only the events of a mask, with their moments numbered anew."""
        moment = run_numbers(self.moment[which])
        row, item, like = self.row[which], self.item[which], self.like[which]
        return Timeline(row, item, like, moment, self.time[which], self.basket[which])


def by_moment(events: Events, which: Array) -> tuple[Array, Array]:
    """The numbers of some sorted events, by user and then from the oldest on, and their moments."""
    user, position = events.user[which], np.fmax(events.position[which], -np.inf)
    keys = [key for key in (position, events.time[which]) if np.count_nonzero(key != key[:1])]
    order = np.lexsort([*keys, user])
    return which[order], run_numbers(user, *(key[order] for key in keys))


def in_favor(events: Events, weighting: Weighting, kinds: tuple[str, ...]) -> Array:
    """A mask of the events that can make a like: their kind and their count are above 0."""
    counted = np.array([weighting.weight_of(kind) > 0 for kind in kinds], bool)
    least = np.array([weighting.min_count.get(kind, 0) for kind in kinds])
    mask: Array = counted[events.kind] & (events.count > 0) & (events.count >= least[events.kind])
    return mask


def places_in(matrix: Sparse, rows: Array, columns: Array) -> Array:
    """Where each pair is among a sorted matrix's entries, or -1. The rows must be in order."""
    if not len(rows):
        return np.zeros(0, int)
    first, width = int(rows[0]), matrix.shape[1]
    bounds = matrix.indptr[first : int(rows[-1]) + 2]
    entries = np.arange(0, (len(bounds) - 1) * width, width).repeat(bounds[1:] - bounds[:-1])
    entries = np.concatenate([entries + matrix.indices[bounds[0] : bounds[-1]], [_PAST_ALL]])
    wanted = (rows.astype(np.int64) - first) * width + columns
    places = entries.searchsorted(wanted)
    return np.where(entries[places] == wanted, places + bounds[0], -1)


def first_places(*keys: Array) -> Array:
    """Where each run of equal keys starts."""
    return np.flatnonzero(_starts_run(keys))


def run_numbers(*keys: Array) -> Array:
    """For each place, the number of its run of equal keys.

    >>> run_numbers(np.array([7, 7, 7, 2]), np.array([1, 1, 3, 3])).tolist()
    [0, 0, 1, 2]
    """
    numbers: Array = _starts_run(keys).cumsum(dtype=np.int32) - 1
    return numbers


def _starts_run(keys: tuple[Array, ...]) -> Array:
    starts = np.zeros(len(keys[0]), bool)
    starts[:1] = True
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return starts
