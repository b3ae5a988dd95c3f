"""PersonalRank: a random walk that keeps restarting at the user."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..graph.bipartite import Graph
from ..kernels.blocks import LANES
from ..kernels.hops import TwoHops
from ..ranking.query import Queries
from ..support.arrays import Array, Sparse, inverse, one_each
from .base import LinearModel, Method, Model
from .parameters import Span, parameter
from .walk import WalkedBack, first_hop, solve_walk
from .wide_walk import EXTRA_EDGES, fit_wide_walk


@dataclass(frozen=True, kw_only=True)
class PersonalRank(Method):
    """A random walk that keeps restarting at the user.

    p(v) = alpha · Σ p(w) / deg(w) over v's neighbours, plus 1 − alpha where the walk restarts,
    and the score is p(item) / deg(item)^beta. A basket shares the restart among its items.
    It can also cross genre, tag, friend and link edges, which then count in the degrees.
    With beta = 0 this is personalised PageRank (Haveliwala, "Topic-sensitive PageRank", 2002).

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
    tol: float = parameter(1e-6, "the largest L1 error of the scores", low=1e-15, high=0.1)
    steps: int | None = parameter(
        None, "stop after this many rounds, as textbook code does", low=1, high=10_000
    )

    genre: float = parameter(0.0, "the weight of an edge from an item to its genre")
    tag: float = parameter(0.0, "the weight of an edge from an item to its tag")
    friend: float = parameter(0.0, "the weight of an edge between friends")
    link: float = parameter(0.0, "what the weight of an item link is multiplied by")

    @property
    def statement(self) -> str | None:
        return None if any(getattr(self, name) for name in EXTRA_EDGES) else self.name

    def for_users(self) -> Method:
        return replace(self, friend=self.link, link=self.friend, genre=0, tag=0)

    def fit(self, graph: Graph) -> Model:
        if self.statement is None:
            return fit_wide_walk(graph, self.values())
        return WalkModel(self, graph, graph.item_component)


@dataclass(frozen=True, eq=False)
class WalkModel(WalkedBack, LinearModel):
    """The walk is solved on the items alone, two hops at a time."""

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
        back = self._visits(start, min(self.method.tol, 1e-10))[:, 0]
        return back * self._hops.per_item * (self.graph.item_degree[item] * self._discount[item])

    def strength(self, queries: Queries) -> Sparse:
        return first_hop(queries.history, queries.from_user, self.method.alpha)

    def _visits(self, restart: Sparse, tol: float) -> Array:
        method, graph = self.method, self.graph
        if method.steps is not None:
            return self._after_steps(restart, method.steps)
        system = graph.item_degree, self.component, restart, method.alpha**2
        reachable = tol >= 1e-6 and method.alpha <= 0.85
        if reachable and self._hops.quickest_type(restart.shape[0]) is np.float32:
            # A quarter of the tolerance is left for rounding.
            return solve_walk(self._hops, *system, 0.75 * tol, np.float32)
        return solve_walk(self._hops, *system, tol)

    def _after_steps(self, restart: Sparse, steps: int) -> Array:
        """The flow stands on items after each odd round. In the last it has not yet restarted."""
        alpha, flow = self.method.alpha, restart.toarray().T
        visits = np.zeros_like(flow)
        for step in range(1, steps + 1, 2):
            visits += flow / (1 - alpha) if step == steps else flow
            flow = alpha**2 * self._hops(flow * self._hops.per_item[:, None])
        return visits

    @cached_property
    def _hops(self) -> TwoHops:
        return TwoHops(self.graph)

    @cached_property
    def _discount(self) -> Array:
        return inverse(self.graph.item_degree, self.method.beta)
