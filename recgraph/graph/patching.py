"""A small change to a log, for far less than reading the store again.

The result equals a fresh build, numbers included. So a new name is put in at its place in the
order, and the numbers after it move up. No patch takes a name away: an erasure must leave no
trace, so a store does not log it, and is read again.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..support.arrays import Array, Sparse, row_numbers
from .log import Events, Log, event_order
from .nodes import Nodes
from .splicing import Splice, in_ranges, shifted
from .strings import Strings

_NONE = np.zeros(0, int)


class Patch(NamedTuple):
    """What leads from one revision of a store to `revision`.

    `part` holds all that the store now has of `users` and `items`. Any other user's events in it
    are additions.
    """

    part: Log
    users: tuple[str, ...]
    items: tuple[str, ...]
    revision: str


class Edit(NamedTuple):
    """A patched log, and how it differs from the log before."""

    log: Log
    #: The users whose events may differ.
    users: Array
    #: The earlier numbers before which a user was put in, and an item.
    user_places: Array
    item_places: Array


class _Union(NamedTuple):
    """How two sorted lists of names, the old and the given, fit together."""

    #: For each given name, where it is or would be among the old ones, and whether it is there.
    places: Array
    known: Array

    @property
    def inserted(self) -> Array:
        """The places of the new names."""
        places: Array = self.places[~self.known]
        return places

    def numbers(self, given: Array) -> Array:
        """The numbers in the union for numbers of given names. -1 stays."""
        new_before = np.cumsum(~self.known) - ~self.known
        numbers: Array = np.append(self.places + new_before, -1)[given]
        return numbers

    def texts(self, old: Strings, given: Strings, replaced: Array = _NONE) -> Strings:
        """A text for each name: the old one, unless the name is new or among those `replaced`."""
        taken = ~self.known
        for number in replaced[self.known[replaced]].tolist():
            taken[number] = given[number] != old[self.places[number]]
        if not taken.any():
            return old
        starts = self.places[taken]
        return old.spliced(starts, starts + self.known[taken], given.keeping(taken))


def patched(log: Log, patch: Patch) -> Edit:
    """The log at the patch's revision."""
    part = patch.part
    users = _Union(*log.users.ids.locate(part.users.ids.all))
    items = _Union(*log.items.ids.locate(part.items.ids.all))
    user_nodes, whole_users = _nodes(log.users, part.users, users, patch.users)
    item_nodes, whole_items = _nodes(log.items, part.items, items, patch.items)
    kinds = _Union(*Strings.of(log.kinds).locate(part.kinds))
    texts = _Union(*log.texts.locate(part.texts.all))
    baskets = _Union(*log.baskets.locate(part.baskets.all))
    kind_names = tuple(sorted({*log.kinds, *part.kinds}))

    old, given = log.events, part.events
    if old.kind.dtype != (kind_type := np.min_scalar_type(len(kind_names))):
        old = replace(old, kind=old.kind.astype(kind_type))
    unions = {"user": users, "item": items, "kind": kinds, "text": texts, "basket": baskets}
    old = replace(old, **{n: shifted(getattr(old, n), u.inserted) for n, u in unions.items()})
    given = replace(given, **{n: u.numbers(getattr(given, n)) for n, u in unions.items()})
    touched = np.union1d(given.user, whole_users)
    events = _events(old, given, touched, whole_users, len(item_nodes))

    log = Log(
        user_nodes,
        item_nodes,
        kind_names,
        texts.texts(log.texts, part.texts),
        baskets.texts(log.baskets, part.baskets),
        events,
        _links(log.friends, part.friends, users, whole_users),
        _links(log.links, part.links, items, whole_items),
        part.metadata,
    )
    return Edit(log, touched, users.inserted, items.inserted)


def _nodes(old: Nodes, given: Nodes, union: _Union, whole: tuple[str, ...]) -> tuple[Nodes, Array]:
    """The nodes of both, and the numbers of those that the patch holds whole."""
    numbers = given.ids.locate(whole)[0]
    texts = {
        "ids": union.texts(old.ids, given.ids),
        "titles": union.texts(old.titles, given.titles, numbers),
        "attributes": union.texts(old.attributes, given.attributes, numbers),
    }
    # The same object keeps what it has worked out from its attributes.
    same = all(value is getattr(old, name) for name, value in texts.items())
    return old if same else Nodes(old.noun, **texts), union.numbers(numbers)


def _events(old: Events, given: Events, touched: Array, whole: Array, item_count: int) -> Events:
    """The old events, less those of the `whole` users, and the given ones."""
    if not len(touched):
        return old
    starts, stops = old.ranges(touched)
    earlier = old[in_ranges(starts, stops)]
    new = earlier[~np.isin(earlier.user, whole)].joined(given)
    new = new[event_order(new, item_count)]
    splice = Splice(starts, stops, np.append(new.ranges(touched)[0], len(new)))
    return Events(*(splice(*both) for both in zip(old.columns(), new.columns(), strict=True)))


def _links(old: Sparse, given: Sparse, union: _Union, whole: Array) -> Sparse:
    """The symmetric edges among one side's nodes, with those of the `whole` nodes replaced."""
    if not len(union.inserted) and not (len(whole) and old.nnz + given.nnz):
        return old
    size = old.shape[0] + len(union.inserted)
    one, other = shifted(row_numbers(old), union.inserted), shifted(old.indices, union.inserted)
    stays = ~np.isin(one, whole) & ~np.isin(other, whole)
    rows = np.r_[one[stays], union.numbers(row_numbers(given))].astype(np.int32)
    columns = np.r_[other[stays], union.numbers(given.indices)].astype(np.int32)
    return csr_array((np.r_[old.data[stays], given.data], (rows, columns)), shape=(size, size))
