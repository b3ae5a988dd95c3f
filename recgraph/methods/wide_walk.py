"""PersonalRank over more than likes: genre, tag, friend and link edges."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import block_array, csr_array, hstack

from ..graph.bipartite import Graph
from ..ranking.query import Queries
from ..support.arrays import Array, Sparse, inverse, one_each, row, row_sums
from .base import Contributions, Model
from .topics import topics
from .walk import WalkedBack, first_hop, solve_walk

EXTRA_EDGES = ("genre", "tag", "friend", "link")


def all_edges(graph: Graph, weights: Mapping[str, float]) -> tuple[Sparse, list[tuple[str, str]]]:
    """A symmetric matrix over the users, the items and then the topics, and those topics' keys."""
    blocks, keys = [csr_array((len(graph.items), 0))], []
    for kind in ("genre", "tag"):
        if weights.get(kind):
            members, names = topics(graph, [f"{kind}s"])
            blocks.append(members * weights[kind])
            keys += [(kind, name) for name in names]
    about = hstack(blocks, format="csr")
    friends, links = graph.friends * weights.get("friend", 0), graph.links * weights.get("link", 0)
    layout = [[friends, graph.likes, None], [graph.liked_by, links, about], [None, about.T, None]]
    edges = block_array(layout, format="csr")
    edges.eliminate_zeros()
    return edges, keys


def fit_wide_walk(graph: Graph, settings: dict[str, Any]) -> Model:
    """`settings` holds the parameters of PersonalRank."""
    from scipy.sparse.csgraph import connected_components

    edges, _ = all_edges(graph, settings)
    component = connected_components(edges, directed=False)[1]
    return WideWalkModel(settings, graph, edges, row_sums(edges), component)


@dataclass(frozen=True, eq=False)
class WideWalkModel(WalkedBack):
    """Friends and links make the graph no longer bipartite, so it is solved a hop at a time."""

    settings: dict[str, Any]
    graph: Graph
    edges: Sparse
    degree: Array
    component: Array

    @property
    def block_size(self) -> int:
        return 16

    def score(self, queries: Queries) -> Array:
        visits = self._visits(self._restart(queries), self.settings["tol"])
        return visits[self._items].T * inverse(self.degree[self._items], self.settings["beta"])

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        nodes, restart = row(self._restart(query), 0)
        values, first = restart * self._pull(item)[nodes], self._items.start
        liked = nodes >= first
        return [
            Contributions("liked", nodes[liked] - first, values[liked]),
            Contributions("through-friend", nodes[~liked], values[~liked]),
        ]

    def audience(self, graph: Graph, item: int) -> Array:
        users = np.arange(len(graph.users))
        return first_hop(self.edges[users], users >= 0, self.settings["alpha"]) @ self._pull(item)

    @property
    def _items(self) -> slice:
        return slice(len(self.graph.users), len(self.graph.users) + len(self.graph.items))

    def _restart(self, queries: Queries) -> Sparse:
        friends = one_each(queries.users, len(self.graph.users)) @ self.graph.friends
        topics = csr_array((len(queries), len(self.degree) - self._items.stop))
        edges = hstack([friends * self.settings["friend"], queries.history, topics], format="csr")
        return first_hop(edges, queries.from_user, self.settings["alpha"])

    def _pull(self, item: int) -> Array:
        node = self._items.start + item
        start = one_each(np.array([node]), len(self.degree))
        back = self._visits(start, min(self.settings["tol"], 1e-10))[:, 0]
        return back * inverse(self.degree) * inverse(self.degree[[node]], self.settings["beta"] - 1)

    def _visits(self, restart: Sparse, tol: float) -> Array:
        alpha, steps = self.settings["alpha"], self.settings["steps"]
        if steps is None:
            return solve_walk(self.edges.dot, self.degree, self.component, restart, alpha, tol)
        start, per_degree = restart.toarray().T, inverse(self.degree)[:, None]
        visits = start / (1 - alpha)
        for _ in range(steps - 1):
            visits = start + alpha * (self.edges @ (visits * per_degree))
        return visits
