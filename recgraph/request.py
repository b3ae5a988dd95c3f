"""A caller's options for a list, checked and resolved against one snapshot."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real
from typing import Any

from .arrays import Array
from .errors import UsageError, unknown
from .filters import Where, allowed_items
from .graph import Graph
from .ids import Ids
from .methods import DEFAULT_METHOD, ranking_method
from .methods.base import Method, Model
from .nodes import Nodes
from .rank import Ranker
from .snapshot import Snapshot
from .weighting import Weighting, WeightingOptions

TIMEOUT = 120.0


class ListOptions(WeightingOptions, total=False):
    """The keywords that every call for a list accepts, besides the weighting's."""

    where: Where
    exclude: Ids
    only: Ids
    include_seen: bool
    fallback: bool
    engine: str
    timeout: float
    save: bool
    explain: bool


def list_length(n: Any) -> int:
    """Check a list's length."""
    if not isinstance(n, Integral) or n < 1:
        raise UsageError(f"n must be a whole number of at least 1, not {n!r}.")
    return int(n)


def time_limit(seconds: Any) -> float:
    """Check how long a statement may run in Neo4j."""
    if seconds is not None and not (isinstance(seconds, Real) and 0 < float(seconds) < 1e9):
        raise UsageError(f"The timeout must be a number of seconds above 0, not {seconds!r}.")
    return TIMEOUT if seconds is None else float(seconds)


@dataclass(frozen=True, eq=False)
class Request:
    """With `of_users` the list holds users, and the graph is transposed."""

    snapshot: Snapshot
    weighting: Weighting
    method: Method
    n: int
    allowed: Array | None
    include_seen: bool
    fallback: bool
    in_database: bool
    timeout: float
    save: bool
    explain: bool
    of_users: bool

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
        if options.get("explain") and options.get("engine") == "cypher":
            raise UsageError("Reasons come from the arrays, so --explain takes no --engine cypher.")
        if options.get("save"):
            snapshot.store.as_neo4j("--save")
        weighting = {k: v for k, v in options.items() if k in WeightingOptions.__annotations__}
        filters = (options.get(name) for name in ("where", "exclude", "only"))
        return cls(
            snapshot,
            snapshot.weighting(weighting),
            ranking_method(method or log.metadata.defaults.get("method", DEFAULT_METHOD)),
            list_length(n),
            allowed_items(log.users if of_users else log.items, *filters),
            options.get("include_seen", False),
            options.get("fallback", True),
            options.get("engine") == "cypher",
            time_limit(options.get("timeout")),
            options.get("save", False),
            options.get("explain", False),
            of_users,
        )

    @property
    def listed(self) -> Nodes:
        """The nodes that the list is drawn from."""
        return self.snapshot.log.users if self.of_users else self.snapshot.log.items

    @cached_property
    def graph(self) -> Graph:
        """The graph under the weighting."""
        return self.snapshot.graph(self.weighting, self.of_users)

    @cached_property
    def model(self) -> Model:
        """The fitted method."""
        method = self.method.for_users() if self.of_users else self.method
        return self.snapshot.model(self.weighting, method, self.of_users)

    @cached_property
    def ranker(self) -> Ranker:
        """What turns queries into lists."""
        fallback = self.graph.item_degree if self.fallback else None
        return Ranker(self.graph, self.model, self.n, self.allowed, fallback, self.include_seen)
