"""Each user's events as they are now, however old the graph is."""

from collections.abc import Set
from copy import copy
from typing import Self

from ...data.normalize import Event
from ...errors import RecgraphError, StoreBusyError
from ...graph.lookup import find_id
from ...snapshots.snapshot import Snapshot
from ...stores.base import LocalStore
from ...support.clock import NO_TIME
from ...support.ids import Id, normal_id
from .recent import Recent, events_in, identity, logged_events


class Histories:
    """The events of the newest log and the recent ones, less what has been erased."""

    def __init__(self, base: Snapshot, recent: Recent) -> None:
        self.log, self._store, self._recent = base.log, base.store, recent
        self.gone_users, self.gone_items = set[str](), set[str]()
        #: Someone else has erased events but no node from a file, and only that knows whose.
        self.are_in_doubt = False
        for erasure in recent.erasures:
            users, items = erasure.took_from(self.log.users), erasure.took_from(self.log.items)
            if erasure.names_survivors and users <= self.gone_users and items <= self.gone_items:
                self.are_in_doubt = isinstance(self._store, LocalStore)
            self.gone_users |= users
            self.gone_items |= items

    def without(self, users: Set[str], items: Set[str]) -> Self:
        """The same, for an older graph that holds these erased users and items too."""
        older = copy(self)
        older.gone_users, older.gone_items = self.gone_users | users, self.gone_items | items
        return older

    def find(self, user: Id) -> tuple[str, int | None]:
        """A user's id as it is stored, and their number in the log, if it holds them still."""
        users, name = self.log.users, str(user)
        number = users.ids.find(name)
        if number is None and name not in self._recent.events:
            number = find_id(users, user)
            name = normal_id(user) if number is None else users.ids[number]
        return name, None if name in self.gone_users else number

    def last_write(self, name: str) -> int:
        """The number of the user's last write, or 0 if the log has them all."""
        noted = self._recent.events.get(name)
        return noted.number if noted else 0

    def recent(self, name: str) -> list[Event]:
        """The user's events that the log may lack."""
        noted = self._recent.events.get(name)
        return [event for _, event in noted.events.values()] if noted else []

    def knows(self, user: Id) -> bool:
        """Whether there is such a user."""
        name, number = self.find(user)
        return number is not None or name in self._recent.events

    def is_newer(self, noun: str, name: str) -> bool:
        """Whether a recent write names a user or an item, which the log may then lack."""
        name, recent = normal_id(name), self._recent
        if (noun, name) in recent.attributes:
            return True
        if noun == "user":
            return name in recent.events
        return any(each.item == name for user in list(recent.events) for each in self.recent(user))

    def events(self, user: Id, since: int = NO_TIME) -> list[Event]:
        """A user's events, perhaps only from some time on."""
        name, number = self.find(user)
        logged = [] if number is None else logged_events(self.log, number, since)
        events = {identity(event): event for event in logged}
        for event in self.recent(name):
            key = identity(event)
            if event.rating is None and key in events:
                events[key] = event._replace(rating=events[key].rating)
            elif (event.time or NO_TIME) >= since:
                events[key] = event
        return [event for event in events.values() if event.item not in self.gone_items]

    def reread(self, user: Id) -> list[Event] | None:
        """A user's events from the store itself, or None if it has no such user."""
        try:
            found = self._store.history_of(self.find(user)[0])
        except RecgraphError as error:
            raise StoreBusyError(str(error)) from error
        return events_in(found.events) if len(found.users) else None
