"""The paths through baskets: what is bought together."""

from dataclasses import dataclass, replace

import numpy as np

from ..graph.bipartite import Graph
from ..graph.relations import Relation
from ..ranking.query import Queries
from ..support.arrays import with_values
from .paths import PathsModel, Penalties, step_through
from .shared.base import Contributions, Method, Model, Reason, people
from .shared.parameters import Span, parameter
from .shared.relational import counts_and_lifts

SHARES_FANS = Reason(
    "because {detail[0]} liked both it and {source} (lift {detail[1]:.2f})", "item"
)


@dataclass(frozen=True, kw_only=True)
class Together(Method):
    """What shares baskets with an item or a cart.

    From each history item h, a candidate c gets the number of baskets that hold both, over
    baskets(h) · baskets(c)^beta. A shared basket counts 1 / its size^size_penalty. With both
    parameters at 0 that is the confidence of the rule h → c (Agrawal et al., 1993), and with
    beta = 1 it ranks by lift. The reason gives the plain count and the lift.

    Where no event has a basket, each user's likes are one, which suits users that are sessions.

    The fit costs a pass over the events. A query costs the baskets that hold a history item.

    >>> from recgraph import Recommender
    >>> shop, orders = Recommender(), ["tent stove", "tent stove", "tent torch", "hat"]
    >>> for number, order in enumerate(orders):
    ...     for item in order.split():
    ...         _ = shop.add("ann", item, basket=number)
    >>> shop.similar("tent", method=Together(), explain=True)[0].reason
    'in 2 baskets with item tent (lift 1.33)'
    """

    name = statement = "together"

    beta: float = parameter(
        0.25, "how much common items are held back; 1 ranks by lift", high=1, search=Span(0, 0.8)
    )
    size_penalty: float = parameter(
        0.5, "lets a large basket count less", high=2, search=Span(0, 1.5)
    )

    def fit(self, graph: Graph) -> Model:
        penalties = Penalties(1, self.size_penalty, self.beta)
        if graph.baskets.nnz:
            return PathsModel((step_through(graph, Relation.named(graph, "basket"), penalties),))
        ones = np.ones(graph.likes.nnz)
        fans, likes = with_values(graph.liked_by, ones), with_values(graph.likes, ones)
        relation = replace(Relation.likes(graph), edges=fans, turned=likes)
        return SharedFansModel((step_through(graph, relation, penalties),))


@dataclass(frozen=True, eq=False)
class SharedFansModel(PathsModel):
    """Users stand in for baskets, so its reasons count people."""

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        [found] = super().explain(query, item)
        counts, lifts = counts_and_lifts(self.steps[0].relation, found.sources, item)
        details = list(zip(map(people, counts), lifts, strict=True))
        return [found._replace(reason=SHARES_FANS, details=details)]
