"""A store at one revision, with the graphs and models that were made from it."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from typing import NamedTuple, TypeVar, cast, overload

from ..cache import Cache, CachedRevision, Stamp
from ..graph.bipartite import Graph
from ..graph.history import History
from ..graph.log import Log
from ..graph.lookup import find_id
from ..graph.patching import Edit, Patch, patched
from ..graph.weighting import Weighting
from ..methods.shared.base import Method, Model, Predictor, RatingModel
from ..stores.base import Store
from ..support.ids import Id
from ..support.locks import Memo
from ..support.progress import progress

Value = TypeVar("Value")
_KEPT_IN_MEMORY = 8


class KeptModel(NamedTuple):
    """A model that outlives its revision, because a caller has accepted an older one.

    `pinned_in` is where the cache keeps it for other processes, if it does.
    """

    model: Model
    graph: Graph
    weighting: Weighting
    stamp: Stamp
    pinned_in: CachedRevision | None


class Snapshot:
    """Finds each graph and model in memory, then in the cache, and only then builds it."""

    #: False where the store may have nodes that the log lacks, as under `max_age`.
    is_current = True

    def __init__(
        self,
        store: Store,
        log: Log,
        stamp: Stamp,
        cache: Cache | None = None,
        kept: Memo[KeptModel] | None = None,
        saves: bool = True,
    ) -> None:
        """Without `saves`, nothing is written to the cache until another process may want it."""
        self.store, self.log, self.stamp, self.cache = store, log, stamp, cache
        self.kept = kept or Memo(1)
        self._cached = cache.at(stamp) if cache else None
        self._saves = saves
        self._memory: Memo[object] = Memo(_KEPT_IN_MEMORY)
        # The graphs of the snapshot before, each with the edit that leads from it to this one.
        self._earlier: dict[str, tuple[Graph, Edit]] = {}
        self._notices: list[str] = []

    @classmethod
    def from_cache(cls, cache: Cache, stamp: Stamp, kept: Memo[KeptModel]) -> "Snapshot | None":
        """The snapshot with this stamp, if the cache has its log."""
        log = cache.at(stamp).load("log", {})
        return cls(cache.store, log, stamp, cache, kept) if isinstance(log, Log) else None

    def after(self, patch: Patch, stamp: Stamp, kept: Memo[KeptModel]) -> "Snapshot":
        """The snapshot that a patch leads to. It stays in memory, and so costs no disk."""
        edit = patched(self.log, patch)
        later = Snapshot(self.store, edit.log, stamp, self.cache, kept, saves=False)
        for key, graph in self._memory.held().items():
            if isinstance(graph, Graph) and graph.users.noun == "user":
                later._earlier[key] = graph, edit
        return later

    def publish(self) -> None:
        """Put the log in the cache, and from now on all that is built from it."""
        self._saves = True
        if self._cached and not self._cached.has("log"):
            self._cached.save("log", self.log, {})

    def confirm(self, moment: float) -> None:
        """Note that this revision was the store's at some time."""
        self.stamp.confirmed = moment
        if self._cached:
            self._cached.record_confirmed()

    def notify(self, notice: str) -> None:
        """Leave a notice for the caller who takes it first."""
        self._notices.append(notice)

    def take_notices(self) -> list[str]:
        """What a caller should know of how this snapshot came about. Each is given out once."""
        notices, self._notices = self._notices, []
        return notices

    def weighting(self, options: Mapping[str, object]) -> Weighting:
        """Resolve a caller's weighting options for this store."""
        return Weighting.resolve(options, self.log.metadata, self.log.kinds)

    def graph(self, weighting: Weighting, transposed: bool = False) -> Graph:
        """The graph under a weighting."""
        key = weighting.key
        if not transposed and isinstance(held := self._memory.find(key), Graph):
            return held
        if transposed:
            graph = self.graph(weighting)
            return self._get(f"{key} transposed", "Turning the graph", graph.transposed, graph)

        def build() -> Graph:
            if earlier := self._earlier.pop(key, None):
                return earlier[0].apply(earlier[1], weighting)
            return Graph.of(self.log, weighting)

        return self._get(key, "Building the graph", build)

    @overload
    def model(self, weighting: Weighting, method: Method, transposed: bool = False) -> Model: ...

    @overload
    def model(self, weighting: Weighting, method: Predictor) -> RatingModel: ...

    def model(
        self, weighting: Weighting, method: Method | Predictor, transposed: bool = False
    ) -> Model | RatingModel:
        """A method fitted on that graph."""
        graph, key = self.graph(weighting, transposed), model_key(weighting, method, transposed)

        def fit() -> Model | RatingModel:
            model = method.fit(graph)
            # The next call that accepts an older model gets this one, in any process.
            self.kept.discard(key)
            if self.cache and self.cache.unpin(key):
                self._share(weighting, transposed)
            return model

        # A user's own method may have other code by the next run, so its model stays in memory.
        return self._get(key, f"Fitting {method.spec}", fit, graph, on_disk=method.built_in)

    def history(self, weighting: Weighting, user: Id) -> History | None:
        """A user's events as they are now, however old the graph is. None for an unknown user."""
        number = find_id(self.log.users, user)
        return None if number is None else History.of(self.graph(weighting), number)

    def has(self, key: str) -> bool:
        """Whether a graph or a model is at hand, in memory or in the cache."""
        return self._memory.find(key) is not None or bool(self._cached and self._cached.has(key))

    def keep(self, weighting: Weighting, method: Method, transposed: bool) -> KeptModel:
        """A model, which from now on outlives this revision."""
        key = model_key(weighting, method, transposed)
        model, graph = self.model(weighting, method, transposed), self.graph(weighting, transposed)
        kept = self.kept.find(key)
        if kept is None or kept.model is not model:
            cached = self._cached if method.built_in else None
            if cached:
                self._share(weighting, transposed)
                self._save(key, model, graph)
            pinned_in = cached if cached and cached.pin(key) else None
            kept = KeptModel(model, graph, weighting, self.stamp, pinned_in)
            self.kept.put(key, kept)
        return kept

    def remembered(self, key: str, build: Callable[[], Value], on_disk: bool = True) -> Value:
        """Any other value that follows from this revision, built once."""
        return self._get(f"value {key}", None, build, on_disk=on_disk)

    def pinned(self, key: str, find: Callable[[], Value]) -> Value:
        """A value that is kept elsewhere. A server's snapshot holds on to the first it gets."""
        return find()

    def _share(self, weighting: Weighting, transposed: bool) -> None:
        """Put in the cache what a model's entry refers to."""
        self.publish()
        graph = self.graph(weighting)
        self._save(weighting.key, graph, None)
        if transposed:
            self._save(f"{weighting.key} transposed", self.graph(weighting, True), graph)

    def _get(
        self,
        key: str,
        doing: str | None,
        build: Callable[[], Value],
        graph: Graph | None = None,
        on_disk: bool = True,
    ) -> Value:
        def load_or_build() -> object:
            if on_disk and (found := self._load(key, graph)) is not None:
                self._earlier.pop(key, None)
                return found
            with progress(doing) if doing else nullcontext():
                value = build()
                if not on_disk or not self._saves:
                    return value
                self._save(key, value, graph)
            # A graph is taken from its files, so that memory holds it only once.
            return (self._load(key, graph) or value) if isinstance(value, Graph) else value

        return cast(Value, self._memory.get(key, load_or_build))

    def _load(self, key: str, graph: Graph | None) -> object:
        return self._cached.load(key, self._shared(graph)) if self._cached else None

    def _save(self, key: str, value: object, graph: Graph | None) -> None:
        if self._cached and not self._cached.has(key):
            self._cached.save(key, value, self._shared(graph))

    def _shared(self, graph: Graph | None) -> dict[str, object]:
        """The objects that an entry may refer to, and need not hold."""
        log = self.log
        shared: dict[str, object] = {"log": log, "users": log.users, "items": log.items}
        if graph:
            shared |= {"graph": graph, "likes": graph.likes, "liked_by": graph.liked_by}
        return shared


def model_key(weighting: Weighting, method: Method | Predictor, transposed: bool) -> str:
    """What names a fitted model within one revision."""
    return f"{weighting.key} {transposed} {method.key}"
