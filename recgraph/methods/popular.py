"""The baseline, and the fallback for short lists."""

from dataclasses import dataclass

import numpy as np

from ..graph.bipartite import Graph
from ..ranking.query import NOBODY, Queries, Scores, dense
from ..support.arrays import Array
from .base import Contributions, Method, Model, Reason

POPULAR = Reason("because {fans} liked it", "item")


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
    scores: Array = dense(model.score(Queries.of_items(graph, np.array([NOBODY]))), 1)[0]
    return scores


@dataclass(frozen=True, eq=False)
class PopularModel(Model):
    graph: Graph

    def score(self, queries: Queries) -> Scores:
        return self.graph.item_degree

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        return [Contributions.single(POPULAR, self.graph.item_degree[item], item)]
