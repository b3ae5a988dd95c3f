"""What one answer reads: an edition's graph and models, and what must count at once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar, cast, overload

from ...data.normalize import Event
from ...errors import RecgraphError
from ...graph.bipartite import Graph
from ...graph.history import NOBODY, History
from ...graph.log import Events, Log
from ...graph.weighting import Weighting
from ...methods.shared.base import Method, Model, Predictor, RatingModel
from ...recommender import Recommender
from ...snapshots.snapshot import Snapshot, model_key
from ...state import State
from ...support.clock import NO_TIME
from ...support.ids import Id
from ...support.locks import Memo, own_property
from .histories import Histories
from .recent import FILTERS, Recent, events_of, numbered

Value = TypeVar("Value")
_HISTORIES_KEPT = 1000


class NotFittedError(Exception):
    """An answer needs something that its edition does not hold. The argument is its key."""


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
        self._known: Memo[History] = Memo(_HISTORIES_KEPT)
        self._has_the_log = histories.log is base.log and not histories.gone_items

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

    @own_property
    def recommender(self) -> Recommender:
        """The commands, answered from this view."""
        return _ViewRecommender(self)

    def weighting(self, options: Mapping[str, object]) -> Weighting:
        return super().weighting(options) if options else self._weighting

    def graph(self, weighting: Weighting, transposed: bool = False) -> Graph:
        build = partial(self.edition.base.graph, weighting, transposed)
        return self.pinned(f"graph {weighting.key} {transposed}", build)

    @overload
    def model(self, weighting: Weighting, method: Method, transposed: bool = False) -> Model: ...

    @overload
    def model(self, weighting: Weighting, method: Predictor) -> RatingModel: ...

    def model(
        self, weighting: Weighting, method: Method | Predictor, transposed: bool = False
    ) -> Model | RatingModel:
        key, base = model_key(weighting, method, transposed), self.edition.base
        if isinstance(method, Predictor):
            return self.pinned(key, lambda: base.model(weighting, method))
        return self.pinned(key, lambda: base.model(weighting, method, transposed))

    def remembered(self, key: str, build: Callable[[], Value], on_disk: bool = True) -> Value:
        return self.edition.base.remembered(key, build, on_disk)

    def pinned(self, key: str, find: Callable[[], Value]) -> Value:
        parts = self.edition.parts
        if not self.may_fit:
            if key not in parts:
                raise NotFittedError(key)
            self.edition.used.add(key)
        elif key not in parts:
            try:
                parts[key] = find()
            except RecgraphError as error:
                parts[key] = type(error)(*error.args)
        if isinstance(part := parts[key], RecgraphError):
            raise type(part)(*part.args)
        return cast(Value, part)

    def number_if_whole(self, user: str) -> int | None:
        """A user's number, if this edition's graph has just the events that they have now."""
        histories = self.histories
        if self.rereads or not self._has_the_log:
            return None
        if histories.last_write(user) or user in histories.gone_users:
            return None
        return histories.log.users.ids.find(user)

    def history(self, weighting: Weighting, user: Id) -> History | None:
        if (number := self.number_if_whole(str(user))) is not None:
            return History.of(self.graph(weighting), number)
        histories, graph = self.histories, self.graph(weighting)
        name, number = histories.find(user)
        if self.rereads:
            events = histories.reread(name)
            return None if events is None else _history(graph, name, events)
        last_write = histories.last_write(name)
        if number is None and not last_write:
            return None

        def build() -> History:
            if number is not None and self._has_the_log:
                logged, recent = events_of(self.log, number), histories.recent(name)
                # Only an event of the same time could take a logged one's place.
                if {event.time or NO_TIME for event in recent}.isdisjoint(logged.time.tolist()):
                    return _history(graph, name, recent, logged)
            return _history(graph, name, histories.events(name))

        return self._known.get(f"{last_write} {weighting.key} {name}", build)


def _history(graph: Graph, user: str, events: list[Event], logged: Events | None = None) -> History:
    """From some events, and perhaps some that are numbered already."""
    own, kinds = numbered(events, graph.log)
    number = graph.users.ids.find(user)
    own = own if logged is None else logged.joined(own)
    return History.of_events(graph, NOBODY if number is None else number, own, kinds)


class _ViewState(State):
    """Stands in for a store's state, and always gives one view."""

    def __init__(self, view: View) -> None:
        self.store, self._view, self._plans = view.store, view, (view, {})

    def snapshot(self, max_age: float | None = None, for_everyone: bool = False) -> Snapshot:
        return self._view


class _ViewRecommender(Recommender):
    def __init__(self, view: View) -> None:
        self._store, self._state = view.store, _ViewState(view)
