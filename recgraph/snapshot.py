"""A store at one revision, with the graphs and models that were made from it."""

from collections.abc import Callable, Mapping
from copy import copy
from typing import Any, TypeVar

from .cache import KEPT, Cache
from .graph.bipartite import Graph
from .graph.history import History
from .graph.log import Events, Log, build_log
from .graph.lookup import find_id
from .graph.weighting import Weighting
from .methods.base import Method, Model, Predictor
from .stores import Store
from .support.ids import Id
from .support.progress import progress

T = TypeVar("T")
_KEPT_IN_MEMORY = 8


class Snapshot:
    """Finds each graph and model in memory, then in the cache, and only then builds it."""

    _KEY = "log"

    def __init__(
        self, store: Store, revision: str | None, kept: dict[str, Any], events: bool = True
    ) -> None:
        """`kept` outlives snapshots, and holds reused models where there is no cache.

        Without `events`, the log may lack them and their kinds. That is enough to resolve ids.
        """
        self.store, self.revision, self._kept = store, revision, kept
        self._cache = Cache(store.identity) if store.identity else None
        self._memory: dict[str, Any] = {}
        self._weightings: dict[str, Weighting] = {}
        self._saving = True
        found = self._load(self._KEY, {})
        if found is None and not events:
            found = (build_log(store.read(events=False)[0]),)
        elif found is None:
            with progress("Reading the graph"):
                found = self._read()
                self._save(self._KEY, found, {})
            found = self._load(self._KEY, {}) or found  # mapped, so that memory holds it only once
        self.log: Log = found[0]
        self._extras = found[1:]

    def _read(self) -> Any:
        """A tuple that starts with the log. It sets the revision that was read."""
        import pyarrow as pa

        with self.store.by_column() as (dataset, column, self.revision):
            log = build_log(dataset, column)
        del dataset, column
        pa.default_memory_pool().release_unused()  # Arrow would keep the tables' memory for itself
        return (log,)

    def weighting(self, options: Mapping[str, Any]) -> Weighting:
        """Resolve a caller's weighting options for this store."""
        return Weighting.resolve(options, self.log.metadata, self.log.kinds)

    def graph(self, weighting: Weighting, transposed: bool = False) -> Graph:
        """The graph under a weighting."""
        if transposed:
            graph = self.graph(weighting)
            return self._get(f"{weighting} turned", "Turning the graph", graph.transposed, graph)
        self._weightings[repr(weighting)] = weighting
        return self._get(
            repr(weighting), "Building the graph", lambda: Graph.of(self.log, weighting)
        )

    def model(
        self, weighting: Weighting, method: Method | Predictor, transposed: bool = False
    ) -> Any:
        """A method fitted on that graph."""
        graph, key = self.graph(weighting, transposed), _model_key(weighting, method, transposed)

        def fit() -> Any:
            self._kept.pop(key, None)  # the next call that reuses a model gets this newer one
            if self._cache:
                self._cache.discard(KEPT, key)
            return method.fit(graph)

        return self._get(key, f"Fitting {method.spec}", fit, graph)

    def history(self, weighting: Weighting, user: Id) -> History | None:
        """A user's events as they are now, however old the graph is. None for an unknown user."""
        number = find_id(self.log.users, user)
        return None if number is None else History.of(self.graph(weighting), number)

    def kept_model(self, weighting: Weighting, method: Method) -> Model:
        """A model that outlives revisions. Only a caller who asks for one makes it be kept."""
        from .methods.reused import ReusedModel

        graph, key = self.graph(weighting), _model_key(weighting, method)
        kept = self._cache.load(KEPT, key, {}) if self._cache else self._kept.get(key)
        if kept is None:
            kept = graph, self.model(weighting, method)
            if self._cache:
                self._save(key, kept, {}, KEPT)
            else:
                self._kept[key] = kept
        return ReusedModel.of(kept[1], kept[0], graph)

    def after(self, event: Events, revision: str) -> "Snapshot":
        """The snapshot that one new event leads to. It stays in memory, and so costs no disk."""
        from .graph.patching import graph_with, log_with

        later = copy(self)
        later.revision, later._memory, later._saving = revision, {}, False
        later.log, pair = log_with(self.log, event)
        for weighting in self._weightings.values():
            graph = self._memory.get(repr(weighting))
            if graph and weighting.half_life is None and weighting.as_of is None:
                later._memory[repr(weighting)] = graph_with(graph, later.log, pair, weighting)
        return later

    def _get(self, key: str, doing: str, build: Callable[[], T], graph: Graph | None = None) -> T:
        value = self._memory.pop(key, None)
        if value is None:
            log = self.log
            shared = {"log": log, "users": log.users, "items": log.items}
            if graph:
                shared |= {"graph": graph, "likes": graph.likes, "liked_by": graph.liked_by}
            value = self._load(key, shared)
            if value is None:
                with progress(doing):
                    value = build()
                    self._save(key, value, shared)
                if graph is None:
                    value = self._load(key, shared) or value
        self._memory[key] = value
        if len(self._memory) > _KEPT_IN_MEMORY:
            del self._memory[next(iter(self._memory))]
        return value

    def _load(self, key: str, shared: Mapping[str, Any]) -> Any:
        cache, revision = self._cache, self.revision
        return cache.load(revision, key, shared) if cache and revision else None

    def _save(self, key: str, value: Any, shared: Mapping[str, Any], shelf: str = "") -> None:
        if self._cache and self.revision and (self._saving or shelf):
            self._cache.save(shelf or self.revision, key, value, shared)
            # A user may have been erased while this was built, and must not live on here.
            if self.store.revision() != self.revision:
                self._cache.drop(shelf or self.revision)


def _model_key(weighting: Weighting, method: Method | Predictor, transposed: bool = False) -> str:
    return f"{weighting} {transposed} {method!r}"
