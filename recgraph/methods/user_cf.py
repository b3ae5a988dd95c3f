"""User-based collaborative filtering, as a traversal."""

from dataclasses import dataclass

import numpy as np

from ..graph.bipartite import Graph
from ..kernels.product import Product
from ..kernels.subsets import SubsetIndex
from ..ranking.query import Queries, Scores
from ..support.arrays import Array, Sparse, column, inverse, row, row_numbers, row_sums, scaled
from .item_cf import ItemCF
from .shared.base import Contributions, Method, Model, Reason
from .shared.neighbors import damping, nearest
from .shared.parameters import Span, parameter

NEIGHBOR_LIKED = Reason("because {source} liked it, and shares {shared} of your likes", "user")


@dataclass(frozen=True, kw_only=True)
class UserCF(Method):
    """What the most similar users liked.

    w(u, v) is the cosine of their likes. With `damp`, a shared item counts 1 / ln(1 + degree)
    (Breese, Heckerman and Kadie, 1998). An item scores the sum of w over those of the
    `neighbors` most similar users who liked it. A user who likes nothing that the list could hold,
    because all of it is seen or in the cart, is not a neighbour.

    A query costs two hops from the history and one from the neighbours. No matrix is built.

    >>> round(toy.recommend("A", method=UserCF(neighbors=3, damp=False))[0].score, 6)
    0.910684
    """

    name = statement = "user-cf"

    neighbors: int | None = parameter(
        65, "how many similar users count", low=1, search=Span(5, 500, log=True)
    )
    damp: bool = parameter(True, "let a popular shared item count less", search=(False, True))

    def fit(self, graph: Graph) -> Model:
        per_item = damping(graph.item_degree) if self.damp else np.ones(len(graph.items))
        per_user = inverse(row_sums(graph.likes, 2), 0.5)
        index = SubsetIndex(graph.likes, graph.item_degree)
        return UserCFModel(self, graph, per_item, per_user, index)

    def for_users(self) -> Method:
        return ItemCF(neighbors=None, damp=self.damp, hot=0.5, normalize=False)


@dataclass(frozen=True, eq=False)
class UserCFModel(Model):
    method: UserCF
    graph: Graph
    per_item: Array
    per_user: Array
    index: SubsetIndex

    def score(self, queries: Queries) -> Scores:
        return Product(self._neighbors(queries), self.graph.likes)

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        users, similarity = row(self._neighbors(query), 0)
        return [
            Contributions(NEIGHBOR_LIKED, users, similarity * column(self.graph.likes, users, item))
        ]

    def _neighbors(self, queries: Queries) -> Sparse:
        history = queries.history
        squares = np.bincount(row_numbers(history), history.data**2, len(queries))
        unit = scaled(history, inverse(squares, 0.5), self.per_item)
        cosines = Product(unit, self.graph.liked_by, self.per_user)
        count = self.method.neighbors or len(self.graph.users)
        # Neither the asker nor a user whose likes are all hidden has anything to offer.
        return nearest(cosines, count, self.index.within(queries.hidden, also=queries.users))
