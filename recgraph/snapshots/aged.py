"""Answers under `max_age`: an older graph and older models, with the asker's present events."""

import zlib
from dataclasses import dataclass, field, replace
from typing import Self, overload

import numpy as np

from ..graph.bipartite import Graph
from ..graph.history import NOBODY, History
from ..graph.log import Events, Log, build_log
from ..graph.lookup import find_id
from ..graph.patching import Patch
from ..graph.weighting import Weighting
from ..methods.shared.base import Method, Model, Predictor, RatingModel
from ..methods.shared.reused import TooOldError, reused
from ..support.ids import Id, id_text
from ..support.locks import Memo
from .snapshot import KeptModel, Snapshot, model_key

_USERS_FOLLOWED = 50_000
_HISTORIES_KEPT = 1000


@dataclass(frozen=True, eq=False)
class Backlog:
    """The users' events and the metadata that the store has at `revision`, and `base` lacks.

    `changed` has all of a user's events, as `_events_of` gives them, or else a log that holds
    them. Where it is not `complete`, any other user may have changed too, so the store is asked.
    """

    base: Snapshot
    revision: str
    #: The log of `base`, with the present metadata and with any new kinds at the end.
    log: Log
    changed: dict[str, Events | Log] = field(default_factory=dict)
    complete: bool = True
    _histories: Memo[tuple[History | None]] = field(default_factory=lambda: Memo(_HISTORIES_KEPT))

    @classmethod
    def of(cls, base: Snapshot) -> Self:
        """The empty backlog of a snapshot."""
        return cls(base, base.stamp.revision, base.log)

    @property
    def is_empty(self) -> bool:
        """Whether the store is still at the revision of `base`."""
        return self.revision == self.base.stamp.revision

    def after(self, patch: Patch) -> "Backlog":
        """The backlog at the revision that a patch leads to."""
        part, log = patch.part, self.log
        kinds = _with_kinds(log.kinds, part)
        if kinds != log.kinds or part.metadata != log.metadata:
            log = replace(log, kinds=kinds, metadata=part.metadata)
        follows = len(self.changed) < _USERS_FOLLOWED
        changed = dict(self.changed) if follows else {}
        complete = self.complete and follows
        changed |= dict.fromkeys(patch.users, part)
        for user in set(part.users.ids.take(np.unique(part.events.user))) - set(patch.users):
            if complete or user in changed:
                earlier = self._events(user, kinds)
                changed[user] = earlier.joined(_events_of(part, user, self.log, kinds))
        return Backlog(self.base, patch.revision, log, changed, complete)

    def after_unknown(self, revision: str) -> "Backlog":
        """The backlog at a revision of which the store cannot say what it changed."""
        metadata = self.base.store.history_of("").metadata
        # Where a schema names no scale, only the whole read could find it.
        metadata = replace(metadata, scale=metadata.scale or self.log.metadata.scale)
        log = self.log if metadata == self.log.metadata else replace(self.log, metadata=metadata)
        return Backlog(self.base, revision, log, complete=False)

    def history(self, weighting: Weighting, user: Id) -> History | None:
        """A user's present events, less those with items that are newer than the graph."""
        number = find_id(self.log.users, user)
        name = id_text(user) if number is None else self.log.users.ids[number]
        if self.complete and name not in self.changed:
            return self.base.history(weighting, user)
        key, number = f"{weighting.key} {name}", NOBODY if number is None else number
        return self._histories.get(key, lambda: (self._history(weighting, name, number),))[0]

    def _history(self, weighting: Weighting, user: str, number: int) -> History | None:
        source, kinds = self.changed.get(user), self.log.kinds
        if source is None:
            source = build_log(self.base.store.history_of(user))
        if isinstance(source, Log):
            if source.users.ids.find(user) is None:
                return None
            kinds = _with_kinds(kinds, source)
            source = _events_of(source, user, self.log, kinds)
        return History.of_events(self.base.graph(weighting), number, source, kinds)

    def _events(self, user: str, kinds: tuple[str, ...]) -> Events:
        source = self.changed.get(user, self.base.log)
        return _events_of(source, user, self.log, kinds) if isinstance(source, Log) else source


def basket_number(log: Log, name: str) -> int:
    """A basket's number. A newer one gets a number past the log's, the same in every patch."""
    number = log.baskets.find(name)
    return len(log.baskets) + zlib.crc32(name.encode()) % 2**30 if number is None else number


def _with_kinds(kinds: tuple[str, ...], log: Log) -> tuple[str, ...]:
    return tuple(dict.fromkeys(kinds + log.kinds))


def _events_of(source: Log, user: str, base: Log, kinds: tuple[str, ...]) -> Events:
    """A user's events as those of user 0, numbered as in `base` and by `kinds`."""
    number = source.users.ids.find(user)
    [start], [stop] = source.events.ranges(np.array([NOBODY if number is None else number]))
    events = source.events[start:stop]
    kind = np.array([kinds.index(each) for each in source.kinds], int)[events.kind]
    events = replace(events, user=np.zeros(len(events), np.int32), kind=kind)
    if source.baskets is not base.baskets and len(source.baskets):
        own, places = np.unique(events.basket, return_inverse=True)
        numbers = [-1 if n < 0 else basket_number(base, source.baskets[n]) for n in own.tolist()]
        events = replace(events, basket=np.array(numbers, int)[places])
    if source.items is base.items:
        return events
    item, known = base.items.ids.locate(source.items.ids.take(events.item))
    return replace(events, item=item)[known]


class AgedSnapshot(Snapshot):
    """The graph of a backlog's base, and any model that is at most `max_age` seconds old."""

    def __init__(self, backlog: Backlog, max_age: float) -> None:
        base = backlog.base
        super().__init__(base.store, backlog.log, base.stamp, kept=base.kept)
        self._base, self._backlog, self._max_age = base, backlog, max_age
        self.is_current = backlog.is_empty
        #: Whether an id that was not found may yet be in the store.
        self.may_lack_ids = not backlog.is_empty

    def graph(self, weighting: Weighting, transposed: bool = False) -> Graph:
        return self._base.graph(weighting, transposed)

    def history(self, weighting: Weighting, user: Id) -> History | None:
        history = self._backlog.history(weighting, user)
        if history is None:
            self.may_lack_ids = False  # This user is not in the store either.
        return history

    def take_notices(self) -> list[str]:
        self._base.take_notices()  # They advise what this caller does already.
        return []

    @overload
    def model(self, weighting: Weighting, method: Method, transposed: bool = False) -> Model: ...

    @overload
    def model(self, weighting: Weighting, method: Predictor) -> RatingModel: ...

    def model(
        self, weighting: Weighting, method: Method | Predictor, transposed: bool = False
    ) -> Model | RatingModel:
        """The newest model that there is. Raises TooOldError rather than fit one on old data."""
        base, key = self._base, model_key(weighting, method, transposed)
        if isinstance(method, Predictor):
            return base.model(weighting, method)
        if not base.has(key):
            if kept := self._older(key, weighting, method, transposed):
                graph = base.graph(weighting, transposed)
                return base.remembered(
                    f"{key} from {kept.stamp.revision}",
                    lambda: reused(kept.model, kept.graph, graph),
                    on_disk=False,
                )
            if not self.is_current:
                raise TooOldError(f"{method.spec} has not been fitted on this older graph.")
        return base.keep(weighting, method, transposed).model

    def _older(
        self, key: str, weighting: Weighting, method: Method, transposed: bool
    ) -> KeptModel | None:
        """The model from another revision, if one is kept and is young enough."""
        kept, cache = self.kept.find(key), self._base.cache
        if kept and kept.stamp.erasures == self.stamp.erasures:
            is_newest = kept.pinned_in is None or kept.pinned_in.is_pinned(key)
            if is_newest and kept.stamp.is_within(self._max_age):
                return kept
        if cache is None or not method.built_in:
            return None
        for cached in cache.revisions(self.stamp.erasures):
            usable = cached.stamp.is_within(self._max_age) and cached.has(key)
            if usable and (older := Snapshot.from_cache(cache, cached.stamp, self.kept)):
                return older.keep(weighting, method, transposed)
        return None
