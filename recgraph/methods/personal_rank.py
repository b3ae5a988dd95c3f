"""PersonalRank: a random walk that keeps restarting at the user. `kernels/walk.py` solves it."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array, hstack

from ..graph.bipartite import Graph
from ..graph.relations import Relation, Weighted, joined
from ..graph.strings import Strings
from ..kernels.blocks import LANES
from ..kernels.walk import TwoHops, solve_walk
from ..ranking.query import Queries
from ..support.arrays import Array, Sparse, inverse, keeping, one_each, row, row_sums, scaled
from ..support.locks import cached_property
from .shared.base import LIKED, Contributions, LinearModel, Model, Reason, WalkingModel
from .shared.parameters import Span, parameter
from .shared.relational import THROUGH_FRIEND, RelationalMethod, shared_with, tied_by

THROUGH_VALUE = Reason("because paths lead to it through your {detail}")
_EXPLAINING_TOL = 1e-10


@dataclass(frozen=True, kw_only=True)
class PersonalRank(RelationalMethod):
    """A random walk that keeps restarting at the user, and may cross any relation.

    p(v) = alpha · Σ p(w) / deg(w) over v's neighbours, plus 1 − alpha where the walk restarts,
    and the score is p(item) / deg(item)^beta. A cart shares the restart among its items.
    With beta = 0 this is personalised PageRank (Haveliwala, "Topic-sensitive PageRank", 2002).

    A relation's name is a weight, as in `PersonalRank(actor=1)`. Its edges join the graph with
    that weight, and count in the degrees. With `user=0` the walk goes from the user to their
    history, and crosses no other like.

    A query costs a few passes over the edges: about 6 on ML-100k at the default accuracy.

    >>> [(row.item, round(row.score, 6)) for row in toy.recommend("B", n=2, method=PersonalRank())]
    [('f', 0.042128), ('b', 0.036044)]
    """

    name = "personal-rank"

    alpha: float = parameter(
        0.8, "the chance that the walk continues", high=1, strict=True, search=Span(0.05, 0.95)
    )
    beta: float = parameter(
        0.0, "how much popular items are held back", high=2, search=Span(0, 0.9)
    )
    tol: float = parameter(
        1e-6, "the largest L1 error of the scores, unless steps is given", low=1e-15, high=0.1
    )
    steps: int | None = parameter(
        None, "stop after this many rounds, as textbook code does", low=1, high=10_000
    )

    # These four relations are parameters too, and so may be given where the graph lacks them.
    relation_parameters: ClassVar[tuple[str, ...]] = ("genre", "tag", "friend", "link")
    genre: float = parameter(0.0, "the weight of an edge from an item to its genre")
    tag: float = parameter(0.0, "the weight of an edge from an item to its tag")
    friend: float = parameter(0.0, "the weight of an edge between friends")
    link: float = parameter(0.0, "what the weight of an item link is multiplied by")

    def weights(self) -> dict[str, float]:
        declared = {name: getattr(self, name) for name in self.relation_parameters}
        return {name: weight for name, weight in declared.items() if weight} | super().weights()

    @property
    def statement(self) -> str | None:
        return None if self.weights() else "personal-rank"

    def fit(self, graph: Graph) -> Model:
        relations = self.relations_in(graph)
        if [relation.kind for relation, _ in relations] == ["likes"] and relations[0].weight == 1:
            return LikesWalk(self, graph, graph.item_component)
        return RelationsWalk.of(self, graph, relations)

    def first_hop(self, edges: Sparse, queries: Queries) -> Sparse:
        """What each restart brings to the ends of the asker's `edges`.

        From a user the flow has made one hop to get there. A cart's flow starts there.
        """
        arrives = np.where(queries.from_user, self.alpha, 1) * (1 - self.alpha)
        return scaled(edges, rows=arrives * inverse(row_sums(edges)))


@dataclass(frozen=True, eq=False)
class LikesWalk(WalkingModel, LinearModel):
    """Over likes alone the graph is bipartite, so the walk goes from items to items in two hops."""

    method: PersonalRank
    graph: Graph
    component: Array

    @property
    def block_size(self) -> int:
        return LANES

    def score(self, queries: Queries) -> Array:
        visits = self._visits(self.strength(queries), self.method.tol)
        if self.method.beta:
            visits *= self._discount.astype(visits.dtype)[:, None]
        return visits.T

    def item_weights(self, item: int) -> Array:
        # The walk is reversible: from h it visits i as often, per degree of i, as from i it
        # visits h per degree of h. So one walk from the item serves every history.
        start = one_each(np.array([item]), len(self.graph.items))
        back = self._visits(start, min(self.method.tol, _EXPLAINING_TOL))[:, 0]
        scale = float(self.graph.item_degree[item] * self._discount[item])
        weights: Array = back * self._hops.per_item * scale
        return weights

    def strength(self, queries: Queries) -> Sparse:
        return self.method.first_hop(queries.history, queries)

    def _visits(self, restart: Sparse, tol: float) -> Array:
        alpha, steps = self.method.alpha, self.method.steps
        if steps is None:
            return self._hops.solve(self.component, restart, alpha, tol)
        # The flow stands on items after each odd round. In the last it has not yet restarted.
        flow = restart.toarray().T
        visits = np.zeros_like(flow)
        for step in range(1, steps + 1, 2):
            visits += flow / (1 - alpha) if step == steps else flow
            flow = alpha**2 * self._hops(flow * self._hops.per_item[:, None])
        return visits

    @cached_property
    def _hops(self) -> TwoHops:
        return TwoHops(self.graph.likes, self.graph.user_degree, self.graph.item_degree)

    @cached_property
    def _discount(self) -> Array:
        return inverse(self.graph.item_degree, self.method.beta)


@dataclass(frozen=True, eq=False)
class RelationsWalk(WalkingModel):
    """The walk over several relations, a hop at a time, on users, then items, then other nodes.

    `user_edges` holds the users' edges other than likes, and `labels` names the other nodes.
    """

    method: PersonalRank
    relations: tuple[Relation, ...]
    weights: tuple[float, ...]
    edges: Sparse
    user_edges: Sparse
    degree: Array
    component: Array
    labels: Strings

    @classmethod
    def of(cls, method: PersonalRank, graph: Graph, weighted: list[Weighted]) -> "RelationsWalk":
        """Join the relations into one graph."""
        from scipy.sparse.csgraph import connected_components

        edges, keys = joined(graph, weighted)
        users, items = len(graph.users), len(graph.items)
        own = edges[:users]
        user_edges = keeping(own, (own.indices < users) | (own.indices >= users + items))
        return cls(
            method,
            tuple(relation for relation, _ in weighted),
            tuple(weight for _, weight in weighted),
            edges,
            user_edges,
            row_sums(edges),
            connected_components(edges, directed=False)[1],
            Strings.of(f"{name} {value}" for name, value in keys),
        )

    @property
    def block_size(self) -> int:
        return LANES // 2

    def score(self, queries: Queries) -> Array:
        visits = self._visits(self._restart(queries), self.method.tol)[self._items]
        scores: Array = visits.T * inverse(self.degree[self._items], self.method.beta)
        return scores

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        nodes, restart = row(self._restart(query), 0)
        values, items = restart * self._node_weights(item)[nodes], self._items
        friends, others = nodes < items.start, nodes >= items.stop
        liked, labels = ~friends & ~others, self.labels.take(nodes[others] - items.stop)
        return [
            *self._by_strongest_tie(nodes[liked] - items.start, values[liked], item),
            Contributions(THROUGH_FRIEND, nodes[friends], values[friends]),
            Contributions(THROUGH_VALUE, nodes[others], values[others], labels),
        ]

    def audience(self, graph: Graph, item: int) -> Array:
        scores: Array = self._restart(Queries.of_everyone(graph)) @ self._node_weights(item)
        return scores

    @property
    def _items(self) -> slice:
        return slice(self.user_edges.shape[0], len(self.degree) - len(self.labels))

    def _restart(self, queries: Queries) -> Sparse:
        kinds = [relation.kind for relation in self.relations]
        like_weight = self.weights[kinds.index("likes")] if "likes" in kinds else 1.0
        users, others = (
            csr_array((len(queries), n)) for n in (self._items.start, len(self.labels))
        )
        history = hstack([users, queries.history * like_weight, others], format="csr")
        own = one_each(queries.users, self._items.start) @ self.user_edges
        return self.method.first_hop(history + own, queries)

    def _node_weights(self, item: int) -> Array:
        """What a unit of restart at each node adds to an item's score, by a walk back from it."""
        node = self._items.start + item
        start = one_each(np.array([node]), len(self.degree))
        back = self._visits(start, min(self.method.tol, _EXPLAINING_TOL))[:, 0]
        scale = inverse(self.degree[[node]], self.method.beta - 1)
        weights: Array = back * inverse(self.degree) * scale
        return weights

    def _visits(self, restart: Sparse, tol: float) -> Array:
        alpha, steps = self.method.alpha, self.method.steps
        if steps is None:
            return solve_walk(self.edges.dot, self.degree, self.component, restart, alpha, tol)
        start, per_degree = restart.toarray().T, inverse(self.degree)[:, None]
        visits: Array = start / (1 - alpha)
        for _ in range(steps - 1):
            visits = start + alpha * (self.edges @ (visits * per_degree))
        return visits

    def _by_strongest_tie(self, history: Array, values: Array, item: int) -> list[Contributions]:
        """Each contribution is worded by the relation that carries most of it straight there."""
        ties: list[Array] = [np.zeros(len(history))]
        first_other = self._items.stop
        for relation, weight in zip(self.relations, self.weights, strict=True):
            first, width = 0 if relation.kind == "likes" else first_other, relation.edges.shape[1]
            if relation.kind in ("attribute", "baskets"):
                first_other += width
            if not relation.of_items:
                ties.append(ties[0])
            elif relation.kind == "pairs":
                ties.append(weight * row_sums(shared_with(relation, history, item)))
            else:
                onward = self.method.alpha * weight**2 * inverse(self.degree[first : first + width])
                ties.append(shared_with(relation, history, item) @ onward)
        strongest = np.argmax(ties, axis=0)
        found = [Contributions(LIKED, history[strongest == 0], values[strongest == 0])]
        for place, relation in enumerate(self.relations, 1):
            if (own := strongest == place).any():
                found += tied_by(relation, history[own], values[own], item)
        return found
