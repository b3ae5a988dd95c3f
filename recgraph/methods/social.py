"""Recommending along edges that were given: friendships, and links between items."""

from dataclasses import dataclass

import numpy as np

from ..graph.bipartite import Graph
from ..ranking.query import Product, Queries, Scores
from ..support.arrays import Array, Sparse, from_sorted, inverse, one_each, row
from .base import Contributions, Method, Model
from .neighbors import NeighborModel, column
from .parameters import Span, parameter


@dataclass(frozen=True, kw_only=True)
class Friends(Method):
    """What the user's friends liked.

    The score is the friends' likes of the item, over deg(item)^beta. A beta below 0 favours
    popular items, which settles the many ties among items that one friend liked.

    A query costs two hops, and there is no fit.

    >>> demo.recommend(new_user=True, friends=["horror-fan-1", "horror-fan-2"], n=1)[0].method
    'friends'
    """

    name = "friends"

    beta: float = parameter(
        -0.09, "the power of the item's degree", low=-2, high=2, search=Span(-0.8, 0.5)
    )

    def fit(self, graph: Graph) -> Model:
        return FriendsModel(graph, inverse(graph.item_degree, self.beta))

    def for_users(self) -> Method:
        return Links()


@dataclass(frozen=True, kw_only=True)
class Links(Method):
    """Items that are linked to the user's, by links that an expert gave.

    The score is the sum of the links' weights over the history. A link holds both ways.

    A query costs one hop, and there is no fit.

    >>> from recgraph import Recommender
    >>> shop = Recommender()
    >>> _ = shop.load([("tent", "stove", 2), ("tent", "torch", 1)], as_="links")
    >>> [row.item for row in shop.recommend(items="tent")]
    ['stove', 'torch']
    """

    name = "links"

    def fit(self, graph: Graph) -> Model:
        return NeighborModel(graph.links, "linked")


@dataclass(frozen=True, eq=False)
class FriendsModel(Model):
    graph: Graph
    discount: Array

    def score(self, queries: Queries) -> Scores:
        return Product(self._friends(queries), self.graph.likes, self.discount)

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        friends, weights = row(self._friends(query), 0)
        values = weights * column(self.graph.likes, friends, item) * self.discount[item]
        return [Contributions("friend", friends, values)]

    def _friends(self, queries: Queries) -> Sparse:
        known = one_each(queries.users, len(self.graph.users)) @ self.graph.friends
        if not queries.profile.friends:
            return known
        stated = np.unique(queries.profile.friends)
        return known.maximum(from_sorted(0 * stated, stated, np.ones(len(stated)), known.shape))
