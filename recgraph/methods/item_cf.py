"""Item-based collaborative filtering, as a traversal."""

from dataclasses import dataclass

import numpy as np

from ..graph.bipartite import Graph
from ..kernels.product import Product, times
from ..ranking.query import Queries, Scores
from ..support.arrays import (
    Array,
    Sparse,
    column,
    dense_row,
    inverse,
    row,
    row_numbers,
    row_sums,
    scaled,
    with_values,
)
from ..support.locks import cached_property
from .shared.base import LIKED, Contributions, LinearModel, Method, Model
from .shared.neighbors import damping, neighbor_matrix
from .shared.parameters import Span, parameter


@dataclass(frozen=True, kw_only=True)
class ItemCF(Method):
    """Items that are liked together with the user's.

    From a history item h to a candidate c, w(h, c) is the number of users who like both, over
    deg(h)^(1 − hot) · deg(c)^hot. With `damp`, a shared user counts 1 / ln(1 + degree). A
    candidate scores the sum of w over the history (Deshpande and Karypis, 2004). `shrink` is added
    to both degrees, so that an item with two fans cannot be a perfect match.

    The fit costs the sum of the users' squared degrees, and keeps `neighbors` weights an item.
    With `neighbors=all` no matrix is kept, and a query costs two hops.

    >>> method = ItemCF(neighbors=None, damp=False, normalize=False)
    >>> round(toy.recommend("A", method=method)[0].score, 6)
    1.074915
    """

    name = "item-cf"

    neighbors: int | None = parameter(
        200, "how many weights each item keeps, or all", low=1, search=Span(5, 500, log=True)
    )
    damp: bool = parameter(True, "let a very active user count less", search=(False, True))
    hot: float = parameter(
        0.5, "0.5 is cosine; more holds popular candidates back", high=1, search=Span(0, 0.9)
    )
    shrink: float = parameter(0.0, "added to each degree, so that thin evidence counts less")
    normalize: bool = parameter(
        True, "divide by the history item's largest weight", search=(False, True)
    )
    side: str = parameter(
        "history",
        "whether history items or candidates keep their best weights, unless neighbors is all",
        choices=("history", "candidate"),
        search=("history", "candidate"),
    )

    def unused(self) -> list[str]:
        return [] if self.neighbors else ["side"]

    @property
    def statement(self) -> str:
        if self.neighbors is None and not self.normalize:
            return "item-cf"
        return f"item-cf-{self.side if self.neighbors else 'history'}"

    def fit(self, graph: Graph) -> Model:
        squares = row_sums(graph.liked_by, 2) + self.shrink
        per_history, per_candidate = inverse(squares, 1 - self.hot), inverse(squares, self.hot)
        per_user = damping(graph.user_degree) if self.damp else None
        hops = graph.liked_by, graph.likes

        if self.neighbors and self.side == "history":
            factors = per_history, per_user, per_candidate
            finish = _normalized if self.normalize else None
            return NeighborModel(neighbor_matrix(hops, factors, self.neighbors, finish))
        if self.normalize:
            largest = neighbor_matrix(hops, (per_history, per_user, per_candidate), 1)
            per_history = per_history * inverse(row_sums(largest))
        if self.neighbors:
            turned = neighbor_matrix(hops, (per_candidate, per_user, per_history), self.neighbors)
            return NeighborModel(turned.T.tocsr())
        per_user = np.ones(len(graph.users)) if per_user is None else per_user
        return UnprunedModel(graph, per_history, per_user, per_candidate)

    def for_users(self) -> Method:
        return self.without("side").varied({"neighbors": None, "normalize": False})


def _normalized(weights: Sparse) -> Sparse:
    return scaled(weights, inverse(weights.max(axis=1).toarray()))


@dataclass(frozen=True, eq=False)
class NeighborModel(LinearModel):
    """Scores by `weights`, whose rows are history items and whose columns are candidates."""

    weights: Sparse

    def score(self, queries: Queries) -> Scores:
        return Product(queries.history, self.weights)

    def item_weights(self, item: int) -> Array:
        return self.weights[:, [item]].toarray()[:, 0]

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        history, strength = row(query.history, 0)
        return [Contributions(LIKED, history, strength * column(self.weights, history, item))]


@dataclass(frozen=True, eq=False)
class UnprunedModel(LinearModel):
    graph: Graph
    per_history: Array
    per_user: Array
    per_candidate: Array

    @property
    def block_size(self) -> int:
        return 64

    def score(self, queries: Queries) -> Scores:
        graph, history = self.graph, scaled(queries.history, columns=self.per_history)
        at_users = scaled(times(history, graph.liked_by), columns=self.per_user)
        product = Product(at_users, graph.likes, self.per_candidate)
        # An item is not its own neighbour, which matters only where it is listed or explained.
        if len(queries) > 1 and queries.hides_history():
            return product
        scores, entries = product.dense(), (row_numbers(history), history.indices)
        others = scores[entries] - history.data * self._to_itself[history.indices]
        scores[entries] = np.where(others > 1e-12 * scores[entries], others, 0)
        return scores

    def item_weights(self, item: int) -> Array:
        fans = dense_row(self.graph.liked_by, item) * self.per_user
        weights: Array = (self.graph.liked_by @ fans) * self.per_history * self.per_candidate[item]
        weights[item] = 0
        return weights

    @cached_property
    def _to_itself(self) -> Array:
        """What the two hops bring from each item back to it."""
        fans = self.graph.liked_by
        weights: Array = (with_values(fans, fans.data**2) @ self.per_user) * self.per_candidate
        return weights
