"""A caller's options for a list, checked and resolved against one snapshot."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .errors import UsageError, unknown
from .graph.bipartite import Graph
from .graph.filters import Where, allowed_items
from .graph.nodes import Nodes
from .graph.weighting import Weighting, WeightingOptions
from .methods import DEFAULT_METHOD, ranking_method
from .methods.base import Method, Model
from .ranking.ranker import Ranker
from .snapshot import Snapshot
from .support.arrays import Array
from .support.checks import list_length
from .support.ids import Ids

_ARRAYS_ONLY = ("explain", "diversity", "novelty", "reuse_model", "cluster")


class ListOptions(WeightingOptions, total=False):
    """The keywords that every call for a list accepts, besides the weighting's."""

    where: Where
    exclude: Ids
    only: Ids
    include_seen: bool
    fallback: bool
    diversity: float
    novelty: float
    explain: bool
    reuse_model: bool
    engine: str
    timeout: float | None
    save: bool
    cluster: Any


@dataclass(frozen=True, eq=False)
class Request:
    """With `of_users` the list holds users, and the graph is transposed.

    `chosen` is None where the caller left the method to the store's default.
    """

    snapshot: Snapshot
    weighting: Weighting
    chosen: Method | None
    n: int
    allowed: Array | None
    of_users: bool
    include_seen: bool = False
    fallback: bool = True
    diversity: float = 0.0
    novelty: float = 0.0
    explain: bool = False
    reuse_model: bool = False
    engine: str = "arrays"
    timeout: float | None = None
    save: bool = False
    cluster: Any = None

    @classmethod
    def of(
        cls,
        snapshot: Snapshot,
        n: int,
        method: str | Method | None,
        options: Mapping[str, Any],
        of_users: bool = False,
    ) -> "Request":
        """Refuse what is wrong before any work is done."""
        known, log = ListOptions.__annotations__, snapshot.log
        for name in options.keys() - known.keys():
            raise UsageError(unknown("option", name, known))
        rest = {name: value for name, value in options.items() if value is not None}
        weighting = {
            name: rest.pop(name) for name in WeightingOptions.__annotations__ if name in rest
        }
        filters = [rest.pop(name, None) for name in ("where", "exclude", "only")]
        for name in _ARRAYS_ONLY if rest.get("engine") == "cypher" else ():
            if rest.get(name):
                raise UsageError(f"--{name.replace('_', '-')} does not go with --engine cypher.")
        if rest.get("save"):
            snapshot.store.as_neo4j("--save")
        return cls(
            snapshot,
            snapshot.weighting(weighting),
            ranking_method(method) if method else None,
            list_length(n),
            allowed_items(log.users if of_users else log.items, *filters),
            of_users,
            **rest,
        )

    @property
    def in_database(self) -> bool:
        """Whether Neo4j does the scoring."""
        return self.engine == "cypher"

    @property
    def listed(self) -> Nodes:
        """The nodes that the list is drawn from."""
        return self.snapshot.log.users if self.of_users else self.snapshot.log.items

    @cached_property
    def method(self) -> Method:
        """The chosen method, or the one that `tune` saved, or the usual one."""
        saved = self.snapshot.log.metadata.defaults.get("method", DEFAULT_METHOD)
        return self.chosen or ranking_method(saved)

    @cached_property
    def graph(self) -> Graph:
        """The graph under the weighting."""
        return self.snapshot.graph(self.weighting, self.of_users)

    @cached_property
    def model(self) -> Model:
        """The fitted method."""
        method = self.method.for_users() if self.of_users else self.method
        if self.reuse_model and not self.of_users:
            return self.snapshot.kept_model(self.weighting, method)
        return self.snapshot.model(self.weighting, method, self.of_users)

    @cached_property
    def ranker(self) -> Ranker:
        """What turns queries into lists."""
        fallback = self.graph.item_degree if self.fallback else None
        rules = self.n, self.allowed, fallback, self.include_seen, self.diversity, self.novelty
        return Ranker(self.graph, self.model, *rules)
