"""The rules that differ from one user's list to the next."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from ..graph.log import Events, Log
from ..graph.splicing import in_ranges
from ..support.arrays import Array, Sparse, with_values
from ..support.ids import normal_id


@dataclass(frozen=True, eq=False)
class ItemsByUser:
    """The pairs of a file. Users go by id, since an asker may be newer than the graph.

    `items` has a row for each of the `rows`, and then an empty one for everyone else.
    """

    rows: dict[str, int]
    items: Sparse

    def of_users(self, names: Iterable[str]) -> Sparse:
        """A row for each of these users."""
        return self.items[self._places(names)]

    def having(self, item: int, names: Iterable[str]) -> Array:
        """Whether each of these users is paired with an item."""
        paired: Array = self.items[:, [item]].toarray()[self._places(names), 0]
        return paired

    def _places(self, names: Iterable[str]) -> Array:
        return np.array([self.rows.get(normal_id(name), -1) for name in names], int)


@dataclass(frozen=True, eq=False)
class PersonalRules:
    """Each user's exclusions and candidates, and the kinds of event that hide an item.

    An event that is later than `as_of` hides nothing.
    """

    excluded: tuple[ItemsByUser, ...] = ()
    only: ItemsByUser | None = None
    kinds: tuple[str, ...] = ()
    as_of: int | None = None

    def barred_for(self, log: Log, users: Array) -> Sparse:
        """What each of some known users may not be shown."""
        starts, stops = log.events.ranges(users if self.kinds else users[:0])
        rows = np.repeat(np.arange(len(starts)), stops - starts)
        events = replace(log.events[in_ranges(starts, stops)], user=rows)
        return self.barred(log.users.ids.take(users).tolist(), events, log.kinds, len(log.items))

    def barred(
        self, names: Sequence[str], events: Events, kinds: tuple[str, ...], width: int
    ) -> Sparse:
        """The same for users by id, given their events. An event's `user` is a place in `names`."""
        own = self._of_kinds(events, kinds)
        ones = np.ones(len(own), bool)
        barred = csr_array((ones, (own.user, own.item)), shape=(len(names), width))
        for pairs in self.excluded:
            barred = barred + pairs.of_users(names)
        if self.only:
            barred = barred + csr_array(~self.only.of_users(names).toarray())
        return barred

    def barred_from(self, log: Log, item: int) -> Sparse:
        """The users who may not be shown one item, in a matrix of one row."""
        events, barred = log.events, np.zeros(len(log.users), bool)
        barred[self._of_kinds(events[events.item == item], log.kinds).user] = True
        for pairs in self.excluded:
            barred |= pairs.having(item, log.users.ids.all)
        if self.only:
            barred |= ~self.only.having(item, log.users.ids.all)
        return csr_array(barred[None])

    def _of_kinds(self, events: Events, kinds: tuple[str, ...]) -> Events:
        if self.as_of is not None:
            events = events[events.time <= self.as_of]
        return events[np.array([kind in self.kinds for kind in kinds], bool)[events.kind]]


def either(hidden: Sparse, barred: Sparse | None) -> Sparse:
    """The entries of both. One of `hidden` counts whatever its value."""
    return hidden if barred is None else with_values(hidden, np.ones(hidden.nnz, bool)) + barred
