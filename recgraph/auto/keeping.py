"""Keeping what `auto` found out about a store, until its events have grown or shrunk by a tenth."""

import json
from collections.abc import Callable
from dataclasses import asdict
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ..cache import Cache
from ..graph.weighting import Weighting
from ..methods.shared.base import Method
from ..methods.shared.specs import ranking_method
from ..snapshots.snapshot import Snapshot
from ..stores.base import Store
from ..support.locks import Memo
from .choice import Choice, validate
from .facts import FEWEST_EVENTS, Facts

_GROWTH = 0.1
_FINDINGS_KEPT = 16


class Finding(NamedTuple):
    """Some text, and how many events the store had when it was worked out."""

    events: int
    text: str

    def holds_for(self, events: int) -> bool:
        """Whether the store is still about as large."""
        return abs(events - self.events) < _GROWTH * self.events


_in_memory: WeakKeyDictionary[Store, Memo[Finding]] = WeakKeyDictionary()


def choice_for(snapshot: Snapshot, weighting: Weighting) -> Choice:
    """The store's choice under a weighting. Each part is worked out when it is first needed."""
    if len(snapshot.log.events) < FEWEST_EVENTS:
        return Choice.of(snapshot.graph(weighting))

    def find_facts() -> str:
        return json.dumps(asdict(Facts.of(snapshot.graph(weighting))))

    def validated(with_repeats: bool) -> Method:
        def find() -> str:
            method = validate(snapshot.graph(weighting), facts, with_repeats)
            return json.dumps([method.spec, vars(method).get("weights")])

        return _method(_kept(snapshot, f"{weighting.key} {with_repeats}", find))

    # A load of attributes or baskets changes the facts without adding events.
    log = snapshot.log
    shape = len(log.items.attributes.data) > 0, len(log.baskets) > 0
    facts = _facts(_kept(snapshot, f"{weighting.key} facts {shape}", find_facts))
    return Choice(facts, validated)


def _kept(snapshot: Snapshot, name: str, find: Callable[[], str]) -> str:
    return snapshot.pinned(name, lambda: _present_finding(snapshot, name, find))


def _present_finding(snapshot: Snapshot, name: str, find: Callable[[], str]) -> str:
    """A finding from memory, from the cache or made anew. None outlives an erasure."""
    store, events = snapshot.store, len(snapshot.log.events)
    memory = _in_memory.get(store) or _in_memory.setdefault(store, Memo(_FINDINGS_KEPT))
    key = f"{snapshot.stamp.erasures} {name}"

    def recall_or_find() -> Finding:
        cache = Cache.of(store)
        recalled = cache.recall(key) if cache else None
        if recalled and Finding(*recalled).holds_for(events):
            return Finding(*recalled)
        found = Finding(events, find())
        if cache:
            cache.remember(key, found)
        return found

    if not (finding := memory.get(key, recall_or_find)).holds_for(events):
        memory.discard(key)
        finding = memory.get(key, recall_or_find)
    return finding.text


@lru_cache(64)
def _method(text: str) -> Method:
    """`learned` keeps its weights, so that a write does not mean training it again."""
    spec, weights = json.loads(text)
    if weights is None:
        return ranking_method(spec)
    from ..methods.learned import Learned

    return Learned(weights=weights)


@lru_cache(64)
def _facts(text: str) -> Facts:
    return Facts(**json.loads(text))
