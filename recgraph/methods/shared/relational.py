"""What the methods that cross relations share: their weights by name, and their reasons."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np

from ...errors import UsageError, near_matches, unknown
from ...graph.attributes import same_name
from ...graph.bipartite import Graph
from ...graph.relations import LIKES, Relation, Weighted, weighted_relations
from ...support.arrays import Array, Sparse, dense_row, keeping, row, row_sums, scaled, take_rows
from .base import LIKED, Contributions, Method, Reason
from .parameters import Value, checked_weight

SHARES_VALUE = Reason("with {detail}, like {source}", "item")
SHARES_BASKETS = Reason("in {detail[0]} with {source} (lift {detail[1]:.2f})", "item")
LINKED = Reason("because you liked {source}, which is linked to it", "item")
THROUGH_FRIEND = Reason("because paths lead to it through your friend {source}", "user")
_VALUES_NAMED = 3


@dataclass(frozen=True, kw_only=True)
class RelationalMethod(Method):
    """A method for which any keyword that is not a parameter is the weight of a relation.

    `Paths(actor=3)` is short for `Paths(relations={"actor": 3})`. Only a graph can tell a relation
    from a misspelt parameter, so the names are checked by `fit`.
    """

    relations: Mapping[str, float] | tuple[tuple[str, float], ...] = field(
        default=(), metadata={"parameter": False}
    )

    @classmethod
    def _keywords(cls, given: dict[str, Any]) -> dict[str, Any]:
        declared = cls.parameter_names()
        if isinstance(given.get("relations"), str):
            raise UsageError(f"{cls.name}: give each relation its own weight, as in actor=1.")
        named = list(dict(given.get("relations", ())).items())
        named += [(name, v) for name, v in given.items() if name not in (*declared, "relations")]
        own = {name: value for name, value in given.items() if name in declared}
        own |= {name: value for name, value in named if name in declared}
        named = [(name, value) for name, value in named if name not in declared]
        weights = sorted((name, cls._weight(name, value)) for name, value in named)
        return own | {"relations": tuple(weights)}

    @classmethod
    def _weight(cls, name: str, value: object) -> float:
        try:
            return checked_weight(f"{cls.name}: the weight of {name}", value)
        except UsageError as error:
            if near_matches(name, cls.parameter_names()):
                slip = unknown(f"parameter of {cls.name}", name, cls.parameter_names())
                raise UsageError(f"{slip} ({error})") from None
            raise

    def __post_init__(self) -> None:
        super().__post_init__()
        weights = self.weights()
        for one, other in combinations(weights, 2):
            if same_name(one, other):
                raise UsageError(f"{self.name}: {one} and {other} are one relation. Give it once.")
        if any(same_name(name, LIKES) for name in weights) and not any(weights.values()):
            raise UsageError(f"{self.name} needs a relation with a weight above 0.")

    def weights(self) -> dict[str, float]:
        """The weight of each relation that was named."""
        return dict(self.relations)

    def relations_in(self, graph: Graph) -> list[Weighted]:
        """The graph's relations that have a weight, or an error for a name that it lacks."""
        what = f"relation, or parameter of {self.name},"
        return weighted_relations(graph, self.weights(), self.parameter_names(), what)

    def check(self, graph: Graph) -> None:
        self.relations_in(graph)

    def values(self) -> dict[str, Value]:
        return super().values() | dict(self.relations)

    def settings(self) -> dict[str, Value]:
        values = self.values()
        names = [*self._given, *dict(self.relations)]
        return {name: values[name] for name in names if name in values}

    def described(self) -> dict[str, str]:
        return super().described() | dict.fromkeys(dict(self.relations), "a relation's weight")


def shared_with(relation: Relation, items: Array, item: int) -> Sparse:
    """For each of `items`, the product of its edge and `item`'s to each node that joins them."""
    edges = take_rows(relation.edges, items)
    if relation.kind == "pairs":
        return edges[:, [item]]
    shared = scaled(edges, columns=dense_row(relation.edges, item))
    return keeping(shared, shared.data > 0)


def tied_by(relation: Relation, items: Array, values: Array, item: int) -> list[Contributions]:
    """What some history items contribute, worded by what they share with `item` in a relation."""
    if relation.kind == "likes":
        return [Contributions(LIKED, items, values)]
    shared = shared_with(relation, items, item)
    tied = row_sums(shared) > 0
    shared, further = shared[tied], Contributions(LIKED, items[~tied], values[~tied])
    items, values = items[tied], values[tied]
    if relation.kind == "baskets":
        counts, lifts = counts_and_lifts(relation, items, item)
        baskets = ["1 basket" if count == 1 else f"{count:,} baskets" for count in counts]
        details = list(zip(baskets, lifts, strict=True))
        return [Contributions(SHARES_BASKETS, items, values, details), further]
    if relation.values is None:
        return [Contributions(LINKED, items, values), further]
    # The rarest values say the most.
    holders, names = np.diff(relation.turned.indptr), []
    for number in range(len(items)):
        both = row(shared, number)[0]
        rarest = both[np.lexsort((both, holders[both]))][:_VALUES_NAMED]
        names.append(_in_a_list(relation.values.take(rarest).tolist()))
    return [Contributions(SHARES_VALUE, items, values, names), further]


def counts_and_lifts(relation: Relation, items: Array, item: int) -> tuple[list[int], list[float]]:
    """How many baskets each of `items` shares with `item`, and how many times that beats chance."""
    counts = np.diff(shared_with(relation, items, item).indptr)
    holding = np.diff(relation.edges.indptr).astype(float)
    baskets = np.count_nonzero(np.diff(relation.turned.indptr))
    return counts.tolist(), (counts * float(baskets) / (holding[items] * holding[item])).tolist()


def _in_a_list(names: list[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]
