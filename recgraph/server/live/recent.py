"""What has been written since the graph was read, as far as it must count at once."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ...data.normalize import Event
from ...data.schema import KEYS, decode_attributes, encode_attributes
from ...graph.log import Events, Log
from ...graph.nodes import Nodes, Record
from ...graph.strings import Strings
from ...snapshots.aged import basket_number
from ...support.clock import NO_TIME

#: The saved defaults that hide items. The others choose models, and so wait for a refresh.
FILTERS = ("where", "exclude")
_EVENT_COLUMNS = np.dtype(
    {"names": Event._fields, "formats": ("i4", "i4", "i4", "f8", "f8", "i8", "i4", "i8", "f8")}
)


class Noted(NamedTuple):
    """Some of a user's events by their identity, each with the number of the write."""

    number: int
    events: Mapping[tuple[object, ...], tuple[int, Event]]


@dataclass(frozen=True)
class Erasure:
    """The ids that an erasure took or, with `names_survivors`, those that it left."""

    number: int
    users: frozenset[str]
    items: frozenset[str]
    names_survivors: bool = False

    def took(self, noun: str, ids: Iterable[str]) -> set[str]:
        """Those of some users or items who are gone."""
        named = self.users if noun == "user" else self.items
        return {each for each in ids if (each in named) != self.names_survivors}

    def took_from(self, nodes: Nodes) -> set[str]:
        """The ids of the nodes that are gone."""
        if self.names_survivors:
            return self.took(nodes.noun, nodes.ids.all)
        named = self.users if nodes.noun == "user" else self.items
        return {each for each in named if nodes.ids.find(each) is not None}


@dataclass
class Recent:
    """Writes are numbered as they are committed. An edition has all up to its own number.

    A scan of Neo4j may see a later write too, so each note here does no harm when applied twice.
    Answers read `events` with no lock, so a user's entry is replaced, and never changed.
    """

    events: dict[str, Noted] = field(default_factory=dict)
    #: For "user" and "item", the attributes that were set for each id.
    attributes: dict[tuple[str, str], tuple[int, Record]] = field(default_factory=dict)
    erasures: tuple[Erasure, ...] = ()
    filters: tuple[int, Mapping[str, object]] | None = None

    def add_events(self, number: int, events: Iterable[Event]) -> None:
        """Take note of events that the store now holds."""
        by_user: dict[str, dict[tuple[object, ...], tuple[int, Event]]] = defaultdict(dict)
        for event in events:
            by_user[event.user][identity(event)] = number, event
        for user, own in by_user.items():
            earlier = self.events.get(user)
            self.events[user] = Noted(number, {**earlier.events, **own} if earlier else own)

    def add_attributes(self, number: int, noun: str, rows: pa.Table) -> None:
        """Take note of rows of the table of users or of items."""
        for row in rows.drop_null().to_pylist():
            _, earlier = self.attributes.get((noun, row["id"]), (0, {}))
            merged = earlier | decode_attributes(row["attributes"])
            self.attributes[noun, row["id"]] = number, merged

    def add_erasure(self, erasure: Erasure) -> None:
        """Take note of an erasure, and forget the events and the attributes that it took."""
        self.erasures += (erasure,)
        for user in erasure.took("user", self.events):
            del self.events[user]
        for user, (number, own) in list(self.events.items()):
            if gone := erasure.took("item", (event.item for _, event in own.values())):
                left = {key: each for key, each in own.items() if each[1].item not in gone}
                self.events[user] = Noted(number, left)
        for noun, name in list(self.attributes):
            if erasure.took(noun, [name]):
                del self.attributes[noun, name]

    def after(self, number: int, attributes_after: int) -> "Recent":
        """Only the later writes. An older edition may still need more of the attributes."""
        events = {
            user: Noted(last, {key: each for key, each in own.items() if each[0] > number})
            for user, (last, own) in self.events.items()
            if last > number
        }
        return Recent(
            events,
            {key: each for key, each in self.attributes.items() if each[0] > attributes_after},
            tuple(erasure for erasure in self.erasures if erasure.number > number),
            self.filters,
        )

    def described(self, nodes: Nodes, after: int) -> Nodes:
        """The same nodes with the attributes that writes after some number gave them."""
        changed: dict[int, Record] = {}
        for (noun, name), (number, record) in self.attributes.items():
            place = nodes.ids.find(name) if noun == nodes.noun and number > after else None
            if place is not None and not record.items() <= nodes.attributes_of(place).items():
                changed[place] = nodes.attributes_of(place) | record
        if not changed:
            return nodes
        places = np.array(sorted(changed))
        records = [changed[place] for place in places.tolist()]
        titles = Strings.of(str(record.get("title", "")) for record in records)
        attributes = Strings.of(encode_attributes(record) or "" for record in records)
        return replace(
            nodes,
            titles=nodes.titles.spliced(places, places + 1, titles),
            attributes=nodes.attributes.spliced(places, places + 1, attributes),
        )


def identity(event: Event) -> tuple[object, ...]:
    """What two events share if the one takes the other's place."""
    return tuple(getattr(event, name) for name in KEYS["events"])


def events_in(table: pa.Table) -> list[Event]:
    """The rows of a table of events."""
    columns = (
        table[name].cast(pa.int64()) if name == "time" else table[name] for name in Event._fields
    )
    return list(map(Event._make, zip(*(column.to_pylist() for column in columns), strict=True)))


def events_of(log: Log, user: int) -> Events:
    """One user's events in a log, as those of user 0."""
    [start], [stop] = log.events.ranges(np.array([user]))
    return replace(log.events[start:stop], user=np.zeros(stop - start, np.int32))


def numbered(events: Iterable[Event], log: Log) -> tuple[Events, tuple[str, ...]]:
    """Those events whose items a log has, as its user 0's, and its kinds with any new ones last."""
    kinds, rows = {kind: number for number, kind in enumerate(log.kinds)}, []
    for user, name, kind, rating, count, time, _, basket, position in events:
        if (item := log.items.ids.find(name)) is not None:
            sort = kinds.setdefault(kind, len(kinds))
            order = -1 if basket is None else basket_number(log, f"{user}\0{basket}")
            moment = NO_TIME if time is None else time
            rows.append((0, item, sort, rating, count, moment, -1, order, position))
    table = np.array(rows, _EVENT_COLUMNS)
    return Events(*(table[name].copy() for name in Event._fields)), tuple(kinds)


def logged_events(log: Log, user: int, since: int = NO_TIME) -> list[Event]:
    """One user's events in a log, perhaps only from some time on."""
    own, name = events_of(log, user), log.users.ids[user]
    if not (late := own.time >= since).any():
        return []
    own = own[late]
    columns = own.item, own.kind, own.rating, own.count, own.time, own.text, own.basket
    return [
        Event(
            name,
            log.items.ids[item],
            log.kinds[kind],
            None if np.isnan(rating) else rating,
            count,
            None if time == NO_TIME else time,
            None if text < 0 else log.texts[text],
            None if basket < 0 else log.baskets[basket][len(name) + 1 :],
            None if np.isnan(position) else position,
        )
        for item, kind, rating, count, time, text, basket, position in zip(
            *(column.tolist() for column in (*columns, own.position)), strict=True
        )
    ]
