"""What the Cypher engine knows of a graph: its settings and some nodes, and none of its events."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from ..cache import Cache, Stamp
from ..graph.fading import TimeSpan
from ..graph.history import History
from ..graph.log import Events, Log, build_log
from ..graph.lookup import find_id
from ..graph.nodes import Nodes
from ..graph.strings import Strings
from ..graph.traits import Traits
from ..graph.weighting import Weighting
from ..snapshots.snapshot import Snapshot
from ..support.clock import NO_TIME, SECOND
from ..support.ids import Id, id_text, normal_id
from ..support.locks import cached_property
from ..support.progress import progress
from .live import LiveGraph
from .store import Neo4jStore
from .syntax import escaped

#: Some nodes' titles by their ids.
Titles = Mapping[str, object]
_SAMPLED_USERS, _SAMPLED_EVENTS, _SKETCH_SECONDS = 500, 5000, 600


class Sketch(NamedTuple):
    """A graph's size, and what a sample of its events is like."""

    users: int
    items: int
    relationships: int
    traits: Traits


class Outline(Snapshot):
    """A snapshot whose log has no events. It has the nodes that it is given, or else all of them.

    All nodes, with their attributes, are read only once something asks for the log.
    """

    store: Neo4jStore

    def __init__(
        self, store: Neo4jStore, stamp: Stamp, live: LiveGraph, log: Log | None = None
    ) -> None:
        super().__init__(store, log or _log(live, {}, {}), stamp)
        self.live, self.is_whole = live, log is None
        if self.is_whole:
            del self.log

    @classmethod
    def of(cls, store: Neo4jStore, stamp: Stamp) -> Self:
        """The outline with every node, from which the others are made."""
        return cls(store, stamp, LiveGraph(store.database))

    @cached_property
    def log(self) -> Log:
        """Every node, from the cache or else from the database."""
        cache = Cache.of(self.store, "nodes")
        log = cache.at(self.stamp).load("log", {}) if cache else None
        if not isinstance(log, Log):
            with progress("Reading the users and items"):
                dataset, revision = self.store.read(events=False)
            log = build_log(dataset)
            if cache and revision == self.stamp.revision:
                cache.at(self.stamp).save("log", log, {})
        return replace(log, kinds=self.live.mapping.kinds, metadata=self.live.metadata)

    def take_notices(self) -> list[str]:
        return list(self.live.layout.notices)

    def naming(
        self, users: Sequence[Id], items: Sequence[Id], asker: Id | None = None
    ) -> "Outline":
        """The outline of the ids that an index finds, and of all that `asker` has seen."""
        found = look_up(self.live, users, items, asker) if users or items else ({}, {})
        return self.holding(*found)

    def holding(self, users: Titles, items: Titles) -> "Outline":
        """The outline of these nodes."""
        return Outline(self.store, self.stamp, self.live, _log(self.live, users, items))

    def history(self, weighting: Weighting, user: Id) -> History | None:
        """A user's events with those items that the outline holds, read now."""
        number, live = find_id(self.log.users, user), self.live
        if number is None:
            return None
        match = f"MATCH {live.mapping.users.node('user', '$user')}"
        given = {"user": live.layout.stored_id("user", self.log.users.ids[number]), "most": 2**62}
        rows = live.ask("some-events", given, users=match)["events"]
        events = _events(rows, nodes_of("user", {row[0]: None for row in rows}), self.log)
        graph = self.graph(weighting)
        if clock := live.clock(weighting):
            span = TimeSpan(round(clock.oldest * SECOND), round(clock.present * SECOND))
            graph = replace(graph, span=span)
        return History.of_events(graph, number, events, self.log.kinds)

    def sketch(self) -> Sketch:
        """From Neo4j's own counts and a sample of the users."""
        live = self.live

        def find() -> Sketch:
            match = f"MATCH {live.mapping.users.node('user')} WITH user LIMIT {_SAMPLED_USERS}"
            rows = live.ask("some-events", {"most": _SAMPLED_EVENTS}, users=match)["events"]
            log = _log(live, *({row[side]: None for row in rows if row[side]} for side in (0, 1)))
            events = _events(rows, log.users, log)
            traits = Traits.of(events[np.lexsort((events.item, events.user))])
            users, items, relationships = live.ask("sizes")
            return Sketch(users, items, relationships, traits)

        return live.once("sketch", lambda: live.lately("sketch", _SKETCH_SECONDS, find))


def look_up(
    live: LiveGraph, users: Sequence[Id], items: Sequence[Id], asker: Id | None = None
) -> tuple[Titles, Titles]:
    """The users and the items that have these ids, and the items that `asker` has seen."""

    def stored(noun: str, values: Iterable[Id]) -> list[str | int]:
        texts = {text for value in values for text in (id_text(value), normal_id(value))}
        return [live.layout.stored_id(noun, text) for text in texts]

    given = {"users": stored("user", users), "items": stored("item", items)}
    given["askers"] = stored("user", [] if asker is None else [asker])
    found = live.ask("named", given)
    return dict(found["users"]), {name: title for name, title in found["items"] if name}


def titled(live: LiveGraph, texts: Collection[str]) -> Titles:
    """The items that have one of these titles exactly, which is the match that comes first."""
    keys = map(escaped, live.mapping.items.titles)
    condition = " OR ".join(f"item.{key} IN $titles" for key in keys)
    if not condition or not texts:
        return {}
    [found] = live.ask("titled", {"titles": list(texts)}, is_titled=condition)
    return {name: title for name, title in found if name and title in texts}


def nodes_of(noun: str, titles: Titles) -> Nodes:
    """Nodes that have an id and perhaps a title."""
    ids = sorted(titles)
    shown = ("" if titles[name] is None else str(titles[name]) for name in ids)
    return Nodes(noun, Strings.of(ids), Strings.of(shown), Strings.of([""] * len(ids)))


def _log(live: LiveGraph, users: Titles, items: Titles) -> Log:
    nodes = nodes_of("user", users), nodes_of("item", items)
    friends, links = (csr_array((len(side), len(side))) for side in nodes)
    none, events = Strings.of([]), _columns([])
    return Log(*nodes, live.mapping.kinds, none, none, events, friends, links, live.metadata)


def _events(rows: Sequence[Sequence[object]], users: Nodes, log: Log) -> Events:
    """The rows of `some-events.cypher` whose user and item are known, numbered as those are."""
    user_of, item_of = ({name: n for n, name in enumerate(s.ids.all)} for s in (users, log.items))
    baskets = {None: -1, **{row[6]: n for n, row in enumerate(rows) if row[6] is not None}}
    return _columns(
        [
            (user_of[user], item_of[item], log.kinds.index(str(kind)), *values, baskets[basket], at)
            for user, item, kind, *values, basket, at in rows
            if user in user_of and item in item_of
        ]
    )


def _columns(rows: Sequence[Sequence[object]]) -> Events:
    user, item, kind, rating, count, seconds, basket, position = (
        np.array(rows, float).reshape(-1, 8).T
    )
    milliseconds = np.rint(np.nan_to_num(seconds) * 1000).astype(np.int64)
    time = np.where(np.isnan(seconds), NO_TIME, milliseconds * 1000)
    user, item, kind, basket = (each.astype(np.int32) for each in (user, item, kind, basket))
    text, count = np.full(len(user), -1, np.int32), np.nan_to_num(count, nan=1)
    return Events(user, item, kind, rating, count, time, text, basket, position)
