"""The paths along links between items."""

from dataclasses import dataclass

from ..graph.bipartite import Graph
from ..graph.relations import Relation
from .paths import PathsModel, Penalties, step_through
from .shared.base import Method, Model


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
        links = Relation.pairs("link", graph.links, of_items=True)
        return PathsModel((step_through(graph, links, Penalties()),))
