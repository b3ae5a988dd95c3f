"""Path relevance: close means many paths, short paths, and paths that avoid hubs."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from ..errors import UsageError
from ..graph.bipartite import Graph
from ..kernels.product import outgrows_cache
from ..ranking.query import Product, Queries, Scores
from ..support import limits
from ..support.arrays import Array, Sparse, inverse, scaled
from .base import LinearModel, Method, Model
from .neighbors import neighbor_matrix
from .parameters import Span, parameter, preset


def check_odd(method: str, length: int) -> None:
    """Refuse a length at which no walk from a user ends at an item."""
    if length % 2 == 0:
        raise UsageError(f"{method}: length must be odd, since a walk ends at an item.")


@dataclass(frozen=True, kw_only=True)
class Paths(Method):
    """Many short paths that avoid hubs.

    The score sums the walks of odd length L from 3 to `length`. Each is worth the product of its
    edges' weights and decay^((L − 3) / 2), divided by deg^item_penalty for each inner item,
    deg^user_penalty for each inner user, and deg^beta for the last item. With equal penalties
    and length 3 it ranks as P3alpha (Cooper et al., 2014); with `beta` and `neighbors` it is
    RP3beta (Paudel et al., 2016).

    Unpruned, a query costs one pass over the edges that each hop reaches, and there is no fit.

    >>> method = Paths(length=5, decay=0.5, item_penalty=1, user_penalty=0.5, beta=0.25)
    >>> round(toy.recommend("B", method=method)[0].score, 6)
    1.207414
    """

    name = "paths"

    length: int = parameter(3, "the longest walk: 3, 5, 7, …", low=3, high=limits.PATH_LENGTH)
    decay: float = parameter(0.5, "what two more hops multiply a walk's worth by", high=100)
    item_penalty: float = parameter(
        0.57, "the power of an inner item's degree", high=3, search=Span(0, 1.3)
    )
    user_penalty: float = parameter(
        0.65, "the power of an inner user's degree", high=3, search=Span(0, 1.5)
    )
    beta: float = parameter(
        0.37, "the power of the last item's degree", high=3, search=Span(0, 0.9)
    )
    neighbors: int | None = parameter(
        None,
        "keep this many item-to-item steps from each item",
        low=1,
        search=(None, 20, 50, 100, 200, 500),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        check_odd(self.name, self.length)

    def unused(self) -> dict[str, str]:
        return {"decay": "length is 3"} if self.length == 3 else {}

    @property
    def statement(self) -> str:
        if self.neighbors:
            return "paths-pruned"
        return "paths" if self.item_penalty or self.user_penalty or self.beta else "path-count"

    def fit(self, graph: Graph) -> Model:
        model = PathsModel(self, graph, None)
        if self.neighbors is None:
            return model
        factors = model.per_item, model.per_user, model.discount
        undo = partial(scaled, columns=graph.item_degree**self.beta)
        return replace(model, steps=neighbor_matrix(graph, factors, self.neighbors, undo))

    def for_users(self) -> Method:
        return self.without("neighbors")


@dataclass(frozen=True, kw_only=True)
class PathCount(Paths):
    """The number of three-hop paths.

    >>> [(row.item, row.score) for row in toy.recommend("B", method=PathCount())]
    [('f', 4.0), ('b', 3.0), ('a', 2.0), ('d', 2.0)]
    """

    name = "path-count"

    item_penalty: float = preset(Paths, "item_penalty", 0.0)
    user_penalty: float = preset(Paths, "user_penalty", 0.0)
    beta: float = preset(Paths, "beta", 0.0)
    neighbors: int | None = preset(Paths, "neighbors", None)


@dataclass(frozen=True, kw_only=True)
class ShortPath(PathCount):
    """Paths of three and five hops, the longer ones worth a tenth.

    >>> round(toy.recommend("B", method=ShortPath())[0].score, 6)
    8.3
    """

    name = "short-path"

    length: int = preset(Paths, "length", 5)
    decay: float = preset(Paths, "decay", 0.1)


@dataclass(frozen=True, kw_only=True)
class LowDegree(PathCount):
    """Three-hop paths, each divided by the degrees that it passes through.

    >>> round(toy.recommend("B", method=LowDegree())[0].score, 6)
    0.402778
    """

    name = "low-degree"

    item_penalty: float = preset(Paths, "item_penalty", 1.0)
    user_penalty: float = preset(Paths, "user_penalty", 1.0)


@dataclass(frozen=True, eq=False)
class PathsModel(LinearModel):
    """`steps` is the pruned item-to-item step, or None where each hop follows the edges."""

    method: Paths
    graph: Graph
    steps: Sparse | None

    @property
    def block_size(self) -> int:
        if self.method.length > 3 or self._on_large_graph:
            return 16
        return 64 if self.steps is None else super().block_size

    def score(self, queries: Queries) -> Scores:
        graph, flow = self.graph, queries.history
        if self.steps is None:
            at_users = scaled(flow, columns=self.per_item) @ graph.liked_by
            first = Product(scaled(at_users, columns=self.per_user), graph.likes)
        else:
            first = Product(flow, self.steps)
        if self.method.length == 3:
            scores = replace(first, scale=self.discount)
            return scores.quickest_form() if self.steps is None else scores
        return self._longer(np.ascontiguousarray(first.dense().T), False).T * self.discount

    def item_weights(self, item: int) -> Array:
        end = np.zeros((len(self.graph.items), 1))
        end[item] = self.discount[item]
        return self._longer(self._two_hops(end, True), True)[:, 0]

    def _longer(self, flow: Array, backwards: bool) -> Array:
        """The walks of length 3, which are `flow`, plus all the longer ones."""
        total = flow
        for _ in range(3, self.method.length, 2):
            flow = self.method.decay * self._two_hops(flow, backwards)
            total = total + flow
        return total

    def _two_hops(self, flow: Array, backwards: bool) -> Array:
        if self.steps is not None:
            return (self.steps if backwards else self.steps.T) @ flow
        likes, per_item = self.graph.likes, self.per_item[:, None]
        flow = likes.T @ (likes @ (flow if backwards else flow * per_item) * self.per_user[:, None])
        return flow * per_item if backwards else flow

    @property
    def _on_large_graph(self) -> bool:
        return self.steps is None and outgrows_cache(self.graph.likes)

    @cached_property
    def per_item(self) -> Array:
        return inverse(self.graph.item_degree, self.method.item_penalty)

    @cached_property
    def per_user(self) -> Array:
        return inverse(self.graph.user_degree, self.method.user_penalty)

    @cached_property
    def discount(self) -> Array:
        return inverse(self.graph.item_degree, self.method.beta)
