"""The baseline, and the fallback for short lists."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from ..graph.bipartite import Graph
from ..ranking.query import NOBODY, Queries, Scores, dense
from ..support.arrays import Array
from .shared.base import Contributions, Method, Model, Reason

POPULAR = Reason("because {fans} liked it", "item")
# Every list asks for these, and making them would be a fifth of its time.
_FOR_EVERYONE: WeakKeyDictionary[Model, Array] = WeakKeyDictionary()


@dataclass(frozen=True, kw_only=True)
class Popular(Method):
    """The items that the most people liked, the same for everyone.

    The score is the item's degree. An item that nobody liked has no score.

    >>> toy.recommend("B", n=1, method=Popular())[0].score
    3.0
    """

    name = statement = "popular"

    def fit(self, graph: Graph) -> Model:
        return PopularModel(graph)


def for_everyone(model: Model, graph: Graph) -> Array:
    """Each item's score under a model that has no use for a history."""
    if isinstance(model, PopularModel):
        return graph.item_degree
    if model not in _FOR_EVERYONE:
        _FOR_EVERYONE[model] = dense(model.score(Queries.of_items(graph, np.array([NOBODY]))), 1)[0]
    return _FOR_EVERYONE[model]


@dataclass(frozen=True, eq=False)
class PopularModel(Model):
    graph: Graph

    def score(self, queries: Queries) -> Scores:
        return self.graph.item_degree

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        return [Contributions.single(POPULAR, self.graph.item_degree[item], item)]
