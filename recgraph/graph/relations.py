"""Relations by name: every way in which the graph joins users or items to something.

`user` is the likes, `basket` joins items to baskets, `friend` joins users and `link` joins items.
Any attribute with short text values is a relation too, and its values are then nodes.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np
from scipy.sparse import coo_array, csr_array

from ..errors import UsageError, unknown
from ..support.arrays import Sparse
from .attributes import holds_short_texts, same_name, value_matrix
from .bipartite import Graph
from .strings import Strings

LIKES = "user"
_BUILT_IN = (LIKES, "basket", "friend", "link")


@dataclass(frozen=True, eq=False)
class Relation:
    """`edges` has a row for each of the graph's items or, without `of_items`, each of its users.

    Its columns depend on `kind`. They are the users for likes, the baskets, an attribute's
    `values`, or for pairs the same nodes as the rows. `turned` is its transpose.
    """

    name: str
    kind: Literal["likes", "baskets", "attribute", "pairs"]
    of_items: bool
    edges: Sparse
    turned: Sparse
    values: Strings | None = None

    @classmethod
    def likes(cls, graph: Graph) -> Self:
        """Items by the users who like them."""
        return cls(LIKES, "likes", True, graph.liked_by, graph.likes)

    @classmethod
    def pairs(cls, name: str, edges: Sparse, of_items: bool) -> Self:
        """Symmetric edges among the items, or among the users."""
        return cls(name, "pairs", of_items, edges, edges)

    @classmethod
    def named(cls, graph: Graph, name: str) -> Self:
        """In any letter case, singular or plural. It has no edges if the graph lacks it.

        An attribute of the items comes before one of the users. A transposed graph has the same
        relations, each on its other side.
        """
        log, upright = graph.log, graph.items.noun == "item"
        if same_name(name, LIKES):
            return cls.likes(graph)
        if same_name(name, "friend"):
            return cls.pairs("friend", log.friends, not upright)
        if same_name(name, "link"):
            return cls.pairs("link", log.links, upright)
        if same_name(name, "basket"):
            baskets = (graph if upright else graph.transposed()).baskets
            return cls("basket", "baskets", upright, baskets.T.tocsr(), baskets)
        edges, values = value_matrix(log, log.items, [name])
        if not values and any(same_name(name, each) for each in log.users.attribute_names):
            (edges, values), upright = value_matrix(log, log.users, [name]), not upright
        return cls(name, "attribute", upright, edges, edges.T.tocsr(), Strings.of(values))


class Weighted(NamedTuple):
    """A relation, and what a method multiplies its edges by."""

    relation: Relation
    weight: float


def relation_names(graph: Graph) -> list[str]:
    """The relations that have edges in this graph."""
    names = [name for name in (*_BUILT_IN, "tags") if Relation.named(graph, name).edges.nnz]
    for nodes in (graph.log.items, graph.log.users):
        names += [name for name in nodes.attribute_names if holds_short_texts(nodes, name)]
    return list(dict.fromkeys(names))


def weighted_relations(
    graph: Graph, weights: Mapping[str, float], known: Iterable[str] = (), what: str = "relation"
) -> list[Weighted]:
    """The relations with a weight above 0. The likes weigh 1 unless they are named.

    A name that is no relation of this graph is refused as an unknown `what`, unless it is `known`.
    """
    known = list(known)
    if not any(same_name(name, LIKES) for name in weights):
        weights = {LIKES: 1.0, **weights}
    found = []
    for name, weight in weights.items():
        if name in known and not weight:
            continue
        relation = Relation.named(graph, name)
        if name not in known and relation.kind != "likes":
            _check(graph, relation, known, what)
        if weight:
            found.append(Weighted(relation, weight))
    return found


def _check(graph: Graph, relation: Relation, known: list[str], what: str) -> None:
    name, nodes = relation.name, graph.items if relation.of_items else graph.users
    if relation.kind != "attribute":
        if not relation.edges.nnz:
            raise UsageError(f"This graph has no {name}s, so {name} cannot have a weight.")
    elif attributes := [each for each in nodes.attribute_names if same_name(name, each)]:
        if not any(holds_short_texts(nodes, each) for each in attributes):
            raise UsageError(
                f"The attribute {attributes[0]!r} is not a relation. A relation's values are "
                "short texts, such as names, and are not titles, numbers or prose."
            )
    elif not relation.edges.nnz:
        raise UsageError(unknown(what, name, [*known, *relation_names(graph)]))


def joined(graph: Graph, relations: Iterable[Weighted]) -> tuple[Sparse, list[tuple[str, str]]]:
    """One symmetric matrix of all the relations' edges, and a key for each node that they add.

    Its nodes are the users, then the items, and then each relation's values or baskets. A key is
    the relation's name with the value, or with the basket's number.
    """
    users, items = len(graph.users), len(graph.items)
    keys: list[tuple[str, str]] = []
    rows, columns, weights = [np.zeros(0, np.int32)], [np.zeros(0, np.int32)], [np.zeros(0)]
    for relation, weight in relations:
        edges, first_row = relation.edges.tocoo(), users if relation.of_items else 0
        if relation.kind == "pairs":
            first_column = first_row
            weight /= 2  # Its edges are there both ways already, and the transpose adds them again.
        elif relation.kind == "likes":
            first_column = 0
        else:
            first_column = users + items + len(keys)
            labels = relation.values.all if relation.values else range(edges.shape[1])
            keys += [(relation.name, str(label)) for label in labels]
        rows.append(edges.row + first_row)
        columns.append(edges.col + first_column)
        weights.append(edges.data * weight)
    size = users + items + len(keys)
    entries = np.concatenate(weights), (np.concatenate(rows), np.concatenate(columns))
    one_way = csr_array(coo_array(entries, shape=(size, size)))
    return one_way + one_way.T.tocsr(), keys
