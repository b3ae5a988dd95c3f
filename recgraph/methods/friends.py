"""The paths from a user through their friends."""

from dataclasses import dataclass

from ..graph.bipartite import Graph
from ..graph.relations import Relation
from .links import Links
from .paths import PathsModel, Penalties, step_through
from .shared.base import Method, Model
from .shared.parameters import Span, parameter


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
        friends = Relation.pairs("friend", graph.friends, of_items=False)
        return PathsModel((step_through(graph, friends, Penalties(last=self.beta)),))

    def for_users(self) -> Method:
        return Links()
