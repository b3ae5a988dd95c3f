"""Path relevance: close means many paths, short paths, and paths that avoid hubs."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial, reduce

import numpy as np
from scipy.sparse import eye_array

from ..errors import UsageError
from ..graph.bipartite import Graph
from ..graph.relations import Relation
from ..kernels.blocks import paths_a_block
from ..ranking.query import Queries, Scores
from ..support import limits
from ..support.arrays import Array, inverse, row, row_sums, scaled
from .shared.base import Contributions, Method, Model
from .shared.neighbors import neighbor_matrix
from .shared.parameters import Span, parameter
from .shared.relational import RelationalMethod
from .shared.steps import MatrixStep, PeerStep, SharedNodeStep, Step


def check_odd(method: str, length: int) -> None:
    """Refuse a length at which no walk from a user ends at an item."""
    if length % 2 == 0:
        raise UsageError(f"{method}: length must be odd, since a walk ends at an item.")


@dataclass(frozen=True, kw_only=True)
class Paths(RelationalMethod):
    """Many short paths that avoid hubs, through users or any other relation.

    The score sums the walks of odd length L from 3 to `length`. Each is worth the product of its
    edges' weights and decay^((L − 3) / 2), divided by deg^item_penalty for each inner item,
    deg^user_penalty for each inner user, and deg^beta for the last item. With equal penalties
    and length 3 it ranks as P3alpha (Cooper et al., 2014); with `beta` and `neighbors` it is
    RP3beta (Paudel et al., 2016).

    A relation's name is a weight, as in `Paths(actor=3, user=0)`. A step from item to item may
    then pass through an actor in the place of a user. It is multiplied by its relation's weight,
    and its degrees are those within that relation. A link is such a step with no node between.
    A relation of users can only start a walk: it leads to other users, and then to their likes.

    Unpruned, a query costs one pass over the edges that each hop reaches.

    >>> method = Paths(length=5, decay=0.5, item_penalty=1, user_penalty=0.5, beta=0.25)
    >>> round(toy.recommend("B", method=method)[0].score, 6)
    1.207414
    >>> demo.similar("Alien", n=1, method=Paths(director=1, user=0), explain=True)[0].reason
    'with Ridley Scott, like Alien (1979)'
    """

    name = "paths"

    length: int = parameter(3, "the longest walk: 3, 5, 7, …", low=3, high=limits.PATH_LENGTH)
    decay: float = parameter(
        0.5, "what two more hops multiply a walk's worth by, if length is above 3", high=100
    )
    item_penalty: float = parameter(
        0.57, "the power of an inner item's degree", high=3, search=Span(0, 1.3)
    )
    user_penalty: float = parameter(
        0.65, "the power of an inner user's or value's degree", high=3, search=Span(0, 1.5)
    )
    beta: float = parameter(
        0.37, "the power of the last item's degree", high=3, search=Span(0, 0.9)
    )
    neighbors: int | None = parameter(
        None,
        "keep this many item-to-item steps from each item, in each relation",
        low=1,
        search=(None, 20, 50, 100, 200, 500),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        check_odd(self.name, self.length)

    @property
    def statement(self) -> str | None:
        if self.relations:
            return None
        if self.neighbors:
            return "paths-pruned"
        return "paths" if self.item_penalty or self.user_penalty or self.beta else "path-count"

    def for_users(self) -> Method:
        return self.without("neighbors")

    def fit(self, graph: Graph) -> Model:
        penalties = Penalties(self.item_penalty, self.user_penalty, self.beta)
        steps = tuple(
            step_through(graph, relation, penalties, weight, self.neighbors)
            for relation, weight in self.relations_in(graph)
        )
        return PathsModel(steps, self.length, self.decay)


@dataclass(frozen=True)
class Penalties:
    """The powers of the degrees that divide a step: of its first, middle and last node."""

    first: float = 0.0
    middle: float = 0.0
    last: float = 0.0


def step_through(
    graph: Graph,
    relation: Relation,
    penalties: Penalties,
    weight: float = 1.0,
    neighbors: int | None = None,
) -> Step:
    """One relation's step, which keeps only `neighbors` ends for each item if that is given."""
    if not relation.of_items and graph.items.noun == "item":
        discount = inverse(graph.item_degree, penalties.last)
        per_value = inverse(row_sums(relation.turned), penalties.first)
        per_peer = weight * inverse(graph.user_degree, penalties.middle)
        return PeerStep(relation, discount, graph.likes, per_value, per_peer)
    if not relation.of_items:
        # Similar users are sought, and a user has the values of the items that they like.
        edges = graph.liked_by @ relation.edges
        relation = replace(relation, of_items=True, edges=edges, turned=edges.T.tocsr())
        if relation.kind != "attribute":
            relation = replace(relation, kind="likes")
    if relation.edges is graph.liked_by:
        degree, middle_degree = graph.item_degree, graph.user_degree
    else:
        degree, middle_degree = row_sums(relation.edges), row_sums(relation.turned)
    per_item, discount = weight * inverse(degree, penalties.first), inverse(degree, penalties.last)
    if relation.kind == "pairs":
        hops, per_middle = (eye_array(len(degree), format="csr"), relation.edges), None
        step: Step = MatrixStep(relation, discount, scaled(relation.edges, per_item))
    else:
        hops = relation.edges, relation.turned
        per_middle = inverse(middle_degree, penalties.middle)
        step = SharedNodeStep(relation, discount, per_item, per_middle)
    if neighbors is None:
        return step
    # The ends are chosen with their discount, and kept without it, since a longer path goes on.
    undo = partial(scaled, columns=degree**penalties.last)
    pruned = neighbor_matrix(hops, (per_item, per_middle, discount), neighbors, undo)
    return MatrixStep(relation, discount, pruned)


@dataclass(frozen=True, eq=False)
class PathsModel(Model):
    """Sums the paths of up to `length` hops. Each two hops after the first are any of `steps`."""

    steps: tuple[Step, ...]
    length: int = 3
    decay: float = 1.0

    @property
    def block_size(self) -> int:
        unpruned = [
            step.relation.turned
            for step in self.steps
            if isinstance(step, SharedNodeStep | PeerStep) and step.relation.kind != "pairs"
        ]
        return paths_a_block(unpruned, dense=self.length > 3 or len(self.steps) > 1)

    def score(self, queries: Queries) -> Scores:
        if self.length == 3 and len(self.steps) == 1:
            [step] = self.steps
            scores = replace(step.first(queries), scale=step.discount)
            return scores.quickest_form() if isinstance(step, SharedNodeStep) else scores
        arrived = {step: np.ascontiguousarray(step.first(queries).dense().T) for step in self.steps}
        latest, later = list(arrived.values()), self._later_steps
        for _ in range(3, self.length if later else 3, 2):
            flow = self.decay * _total(latest)
            latest = [step.forward(flow) for step in later]
            for step, arrivals in zip(later, latest, strict=True):
                arrived[step] += arrivals
        return _total(flow.T * step.discount for step, flow in arrived.items())

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        """Each path counts for its source, and is worded by the relation of its first step."""
        found = []
        for step, worth in self._worths(item):
            sources, strength = row(step.sources(query), 0)
            values = strength * step.backward(worth, sources)
            found += step.contributions(sources[values > 0], values[values > 0], item)
        return found

    def audience(self, graph: Graph, item: int) -> Array:
        if len(self._later_steps) < len(self.steps):
            return super().audience(graph, item)
        weights = _total(step.backward(worth) for step, worth in self._worths(item))
        scores: Array = graph.likes @ weights
        return scores

    @property
    def _later_steps(self) -> list[Step]:
        return [step for step in self.steps if not isinstance(step, PeerStep)]

    def _worths(self, item: int) -> list[tuple[Step, Array]]:
        """For each step: what a unit that it brings to each item adds to this item's score."""
        end = np.zeros(len(self.steps[0].discount))
        end[item] = 1
        onward = np.zeros_like(end)
        for _ in range(3, self.length, 2):
            back = (step.backward(onward + end * step.discount) for step in self._later_steps)
            onward = self.decay * sum(back, np.zeros_like(end))
        return [(step, onward + end * step.discount) for step in self.steps]


def _total(arrays: Iterable[Array]) -> Array:
    """Their sum. Unlike `sum`, it does not copy a single array."""
    return reduce(np.add, arrays)
