"""Well-liked items on the topics that a user names, or has liked."""

from dataclasses import dataclass

from ..errors import RecgraphError, unknown
from ..graph.attributes import LONGEST_VALUE, value_matrix
from ..graph.bipartite import Graph
from ..graph.strings import Strings
from ..kernels.product import Product
from ..ranking.query import Queries, Scores
from ..support.arrays import Array, Sparse, dense_row, inverse, one_row, row, row_sums, scaled
from .content import Content
from .shared.base import Contributions, Method, Model, Reason
from .shared.parameters import Span, parameter

INTERESTED = Reason("because you are interested in {detail}, and {fans} liked it")


@dataclass(frozen=True, kw_only=True)
class Interests(Method):
    """Well-liked items of the genres, tags or categories that the user names or has liked.

    Each stated interest weighs 1, and the history shares one more unit among its items' topics.
    The score is the sum over the item's topics, times (1 + degree)^popularity.

    A query costs the items that have one of its topics.

    >>> demo.recommend(new_user=True, interests="Musical", n=1)[0].title
    'The Lion King (1994)'
    """

    name = "interests"

    popularity: float = parameter(
        1.47, "the power of the item's degree", high=2, search=Span(0.1, 1.5)
    )

    def fit(self, graph: Graph) -> Model:
        def names_topics(name: str) -> bool:
            values = graph.items.facet(name)
            return all(isinstance(each, str) and len(each) <= LONGEST_VALUE for each in values)

        names = [
            n for n in graph.items.attribute_names if n not in ("title", "tags") and names_topics(n)
        ]
        members, labels = value_matrix(graph.log, graph.items, [*names, "tags"])
        of_item = scaled(members, inverse(row_sums(members)))
        appeal = (1 + graph.item_degree) ** self.popularity
        return InterestModel(of_item, members.T.tocsr(), Strings.of(labels), appeal)

    def for_users(self) -> Method:
        return Content()


@dataclass(frozen=True, eq=False)
class InterestModel(Model):
    of_item: Sparse
    by_topic: Sparse
    labels: Strings
    appeal: Array

    def score(self, queries: Queries) -> Scores:
        return Product(self._interests(queries), self.by_topic, self.appeal)

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        own = row(self.of_item, item)[0]
        values = dense_row(self._interests(query), 0)[own] * self.appeal[item]
        return [Contributions(INTERESTED, own, values, self.labels.take(own))]

    def _interests(self, queries: Queries) -> Sparse:
        liked = scaled(queries.history, inverse(row_sums(queries.history))) @ self.of_item
        if not queries.profile.interests:
            return liked
        numbers = {label.casefold(): number for number, label in enumerate(self.labels.all)}
        for interest in queries.profile.interests:
            if interest.casefold() not in numbers:
                raise RecgraphError(unknown("interest", interest, self.labels.all))
        stated = [numbers[interest.casefold()] for interest in queries.profile.interests]
        return liked + one_row(dict.fromkeys(stated, 1.0), len(self.labels))
