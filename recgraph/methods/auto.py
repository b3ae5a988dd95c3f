"""The default, which chooses among the other methods."""

from dataclasses import dataclass

from ..auto.choice import Choice
from ..errors import UsageError
from ..graph.bipartite import Graph
from .shared.base import Method, Model
from .shared.specs import ranking_method


@dataclass(frozen=True, kw_only=True)
class Auto(Method):
    """The default: it chooses and blends the other methods from the data.

    For a user, it sets some events aside, and finds the blend of the methods that suit the graph,
    and of the trend, that best finds them again. For a cart, `similar`, `audience` and a new user
    it goes by rules. A list's `method` names what ran, and `config` shows each choice.

    Choosing costs a fit of each candidate, and up to 6,000 queries. A store keeps the choice
    until its events have grown or shrunk by a tenth.

    >>> toy.recommend("B", n=1, method=Auto())[0].method
    'personal-rank:alpha=0.5,beta=0.5'
    """

    name = "auto"

    def fit(self, graph: Graph) -> Model:
        return Choice.of(graph).for_user().fit(graph)

    def check_as_part(self) -> None:
        raise UsageError(
            "auto chooses its own blend and trend, so it cannot be given others. "
            "Start from the SPEC that config shows."
        )

    def for_users(self) -> Method:
        return ranking_method("user-cf").for_users()


def resolved(method: Method, graph: Graph, include_seen: bool = False) -> tuple[Method, Method]:
    """The method that lists for this graph's users, and the one that fills their short lists."""
    if not isinstance(method, Auto):
        return method, ranking_method("popular")
    choice = Choice.of(graph)
    return choice.for_user(include_seen), choice.for_nobody()
