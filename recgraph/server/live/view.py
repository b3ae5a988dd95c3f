"""What one answer reads: an edition's graph and models, and what must count at once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar, cast, overload

from ...api.add import as_dataset
from ...data.normalize import Event
from ...errors import RecgraphError, StoreBusyError
from ...graph.bipartite import Graph
from ...graph.history import History
from ...graph.log import Log, build_log
from ...graph.lookup import find_id
from ...graph.weighting import Weighting
from ...methods.base import Method, Model, Predictor, RatingModel
from ...recommender import Recommender
from ...snapshots.aged import Backlog
from ...snapshots.snapshot import Snapshot, model_key
from ...state import State
from ...support.clock import NO_TIME
from ...support.ids import Id, normal_id
from ...support.locks import Memo
from .recent import FILTERS, Recent, events_in, identity, logged_events

Value = TypeVar("Value")
#: Makes a graph, a model or another value from a snapshot.
Build = Callable[[Snapshot], object]
_HISTORIES_KEPT = 1000


class NotFittedError(Exception):
    """An answer needs something that its edition does not hold."""

    def __init__(self, key: str, build: Build) -> None:
        super().__init__(key)
        self.key, self.build = key, build


@dataclass(frozen=True, eq=False)
class Edition:
    """The store as it was read after write `number`, and all that has been built from it.

    `parts` holds each graph and model by its key, or the error that refused it. `used` has the
    keys that answers have asked for. `method` takes the place of the store's default.
    """

    base: Snapshot
    number: int
    method: str | None
    parts: dict[str, object] = field(default_factory=dict)
    used: set[str] = field(default_factory=set)

    def build(self, key: str, build: Build) -> None:
        """Add a part, unless it is there."""
        if key not in self.parts:
            try:
                self.parts[key] = build(self.base)
            except RecgraphError as error:
                self.parts[key] = error.with_traceback(None)


class Histories:
    """Each user's events as they are now: those of the newest log, and the recent ones."""

    def __init__(self, base: Snapshot, recent: Recent) -> None:
        self.log, self._store, self._recent = base.log, base.store, recent
        self.gone_users, self.gone_items = set[str](), set[str]()
        #: Someone else has erased events and no node, so only the store knows whose they were.
        self.are_in_doubt = False
        for erasure in recent.erasures:
            users, items = erasure.took_from(self.log.users), erasure.took_from(self.log.items)
            if erasure.names_survivors and users <= self.gone_users and items <= self.gone_items:
                self.are_in_doubt = True
            self.gone_users |= users
            self.gone_items |= items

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

    def knows(self, user: Id) -> bool:
        """Whether there is such a user."""
        name, number = self.find(user)
        return number is not None or name in self._recent.events

    def events(self, user: Id, since: int = NO_TIME) -> list[Event]:
        """A user's events, perhaps only from some time on."""
        name, number = self.find(user)
        logged = [] if number is None else logged_events(self.log, number, since)
        events = {identity(event): event for event in logged}
        noted = self._recent.events.get(name)
        for key, (_, event) in noted.events.items() if noted else ():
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


class View(Snapshot):
    """A snapshot that reads nothing and, without `may_fit`, builds nothing.

    With `rereads`, it takes the asker's events from the store.
    """

    is_current = False

    def __init__(
        self,
        edition: Edition,
        log: Log,
        histories: Histories,
        may_fit: bool = False,
        rereads: bool = False,
    ) -> None:
        base = edition.base
        super().__init__(base.store, log, base.stamp, kept=base.kept)
        self.edition, self.histories, self.may_fit = edition, histories, may_fit
        self.rereads = rereads or histories.are_in_doubt
        self._weighting = super().weighting({})
        self._known: Memo[tuple[History | None]] = Memo(_HISTORIES_KEPT)

    @classmethod
    def of(cls, edition: Edition, recent: Recent, histories: Histories) -> "View":
        """The edition under the present attributes and filters, less the erased items."""
        log = edition.base.log
        defaults = dict(log.metadata.defaults)
        if recent.filters and recent.filters[0] > edition.number:
            defaults = {key: value for key, value in defaults.items() if key not in FILTERS}
            defaults |= recent.filters[1]
        if histories.gone_items:
            defaults["exclude"] = [*defaults.get("exclude", ()), *histories.gone_items]
        if edition.method:
            defaults["method"] = edition.method
        log = replace(
            log,
            users=recent.described(log.users, edition.number),
            items=recent.described(log.items, edition.number),
            metadata=replace(log.metadata, defaults=defaults),
        )
        return cls(edition, log, histories)

    def varied(self, may_fit: bool = False, rereads: bool = False) -> "View":
        """The same view, allowed to fit or made to read the asker's events."""
        return View(self.edition, self.log, self.histories, may_fit, rereads or self.rereads)

    @property
    def recommender(self) -> Recommender:
        """The commands, answered from this view."""
        return _ViewRecommender(self)

    def weighting(self, options: Mapping[str, object]) -> Weighting:
        return super().weighting(options) if options else self._weighting

    def graph(self, weighting: Weighting, transposed: bool = False) -> Graph:
        key = f"{weighting.key} {transposed}"
        return self._part(key, lambda base: base.graph(weighting, transposed))

    @overload
    def model(self, weighting: Weighting, method: Method, transposed: bool = False) -> Model: ...

    @overload
    def model(self, weighting: Weighting, method: Predictor) -> RatingModel: ...

    def model(
        self, weighting: Weighting, method: Method | Predictor, transposed: bool = False
    ) -> Model | RatingModel:
        key = model_key(weighting, method, transposed)
        if isinstance(method, Predictor):
            return self._part(key, lambda base: base.model(weighting, method))
        return self._part(key, lambda base: base.model(weighting, method, transposed))

    def remembered(self, key: str, build: Callable[[], Value], on_disk: bool = True) -> Value:
        return self.pinned(key, lambda: self.edition.base.remembered(key, build, on_disk))

    def pinned(self, key: str, find: Callable[[], Value]) -> Value:
        parts, key = self.edition.parts, f"value {key}"
        if key not in parts:
            parts[key] = find()
        return cast(Value, parts[key])

    def number_if_whole(self, user: str) -> int | None:
        """A user's number, if this edition's graph has just the events that they have now."""
        histories = self.histories
        if self.rereads or histories.gone_items or histories.log is not self.edition.base.log:
            return None
        if histories.last_write(user) or user in histories.gone_users:
            return None
        return histories.log.users.ids.find(user)

    def history(self, weighting: Weighting, user: Id) -> History | None:
        if (number := self.number_if_whole(str(user))) is not None:
            return History.of(self.graph(weighting), number)
        histories = self.histories
        name, number = histories.find(user)
        if self.rereads:
            events = histories.reread(name)
            return None if events is None else self._history(weighting, name, events)
        last_write = histories.last_write(name)
        if number is None and not last_write:
            return None
        key = f"{last_write} {weighting.key} {name}"
        [history] = self._known.get(
            key, lambda: (self._history(weighting, name, histories.events(name)),)
        )
        return history

    def _history(self, weighting: Weighting, user: str, events: list[Event]) -> History | None:
        own = build_log(as_dataset(events, [user]))
        return Backlog(self, "", self.log, {user: own}).history(weighting, user)

    def _part(self, key: str, build: Callable[[Snapshot], Value]) -> Value:
        edition = self.edition
        if key not in edition.parts:
            if not self.may_fit:
                raise NotFittedError(key, build)
            edition.build(key, build)
        edition.used.add(key)
        part = edition.parts[key]
        if isinstance(part, RecgraphError):
            raise type(part)(*part.args)
        return cast(Value, part)


class _ViewState(State):
    """Stands in for a store's state, and always gives one view."""

    def __init__(self, view: View) -> None:
        self.store, self._view = view.store, view

    def snapshot(self, max_age: float | None = None, for_everyone: bool = False) -> Snapshot:
        return self._view


class _ViewRecommender(Recommender):
    def __init__(self, view: View) -> None:
        self._store, self._state = view.store, _ViewState(view)
