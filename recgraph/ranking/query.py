"""What a model is asked, and the forms that its scores may take."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..graph.bipartite import Graph
from ..graph.history import NOBODY as NOBODY
from ..support.arrays import Array, Sparse, from_sorted, one_each, row, take_rows, with_values

LANES = 32  # walks that the compiled loop takes at once: two cache lines of float32 a node


@dataclass(frozen=True)
class UserProfile:
    """What a new user says of themselves. `attributes` holds (attribute, value) pairs."""

    attributes: tuple[tuple[str, str], ...] = ()
    interests: tuple[str, ...] = ()
    friends: tuple[int, ...] = ()


@dataclass(frozen=True, eq=False)
class Queries:
    """A block of queries, one a row.

    `history` holds item weights. `users` names the user whose history a row is, or is `NOBODY`
    for a basket alone. The entries of `hidden` are the items that its list must not hold.
    """

    history: Sparse
    users: Array
    hidden: Sparse
    profile: UserProfile = UserProfile()

    def __len__(self) -> int:
        return len(self.users)

    def hides_history(self) -> bool:
        """Whether no list may hold an item of its own history."""
        hidden = with_values(self.hidden, np.ones(self.hidden.nnz, bool))
        return self.history.multiply(hidden).nnz == self.history.nnz

    @classmethod
    def of_users(cls, graph: Graph, users: Array, include_seen: bool = False) -> "Queries":
        """One query a known user. A dislike is hidden even with `include_seen`."""
        hidden = take_rows(graph.seen, users)
        if include_seen:
            hidden = hidden.copy()
            hidden.eliminate_zeros()
        return cls(take_rows(graph.likes, users), users, hidden)

    @classmethod
    def of_items(cls, graph: Graph, items: Array) -> "Queries":
        """One query an item: a basket of that item alone."""
        baskets = one_each(items, len(graph.items))
        return cls(baskets, np.full(len(items), NOBODY), baskets)

    @classmethod
    def of_basket(
        cls, graph: Graph, items: list[int], user: int | None = None, include_seen: bool = False
    ) -> "Queries":
        """One query for a passing user, or a known one, who likes these items too."""
        weights = dict.fromkeys(items, 1.0)
        hidden = set() if include_seen else set(items)
        if user is not None:
            own = cls.of_users(graph, np.array([user]), include_seen)
            for item, weight in zip(*row(own.history, 0), strict=True):
                weights[item] = max(weight, weights.get(item, 0))
            hidden.update(own.hidden.indices)

        def one_row(values: dict[int, float]) -> Sparse:
            columns = np.array(sorted(values), np.int32)
            data = np.array([values[column] for column in columns], float)
            return from_sorted(np.zeros_like(columns), columns, data, (1, len(graph.items)))

        users = np.array([NOBODY if user is None else user])
        return cls(one_row(weights), users, one_row(dict.fromkeys(hidden, 1.0)))


@dataclass(frozen=True, eq=False)
class Product:
    """The scores `left @ right`, each column times its `scale`, not yet multiplied out.

    Ranking can then keep each row's best entries and never hold the rest. No value is negative.
    `ones` promises that every value of `right` is 1, so that none need be read.
    """

    left: Sparse
    right: Sparse
    scale: Array | None = None
    ones: bool = False

    def reach(self) -> float:
        """The share of the entries of `right` that a row reads, on average."""
        left, right = self.left, self.right
        work = np.diff(right.indptr)[left.indices].sum()
        return work / max(1, left.shape[0] * (right.nnz + left.shape[1]))

    def dense(self) -> Array:
        """Every score."""
        left, right = self.left, self.right
        # An entry of a sparse product costs as much as about eight of a product with a dense block.
        if self.reach() > 1 / 8:
            scores = (right.T @ np.ascontiguousarray(left.toarray().T)).T
        else:
            scores = (left @ right).toarray()
        return scores if self.scale is None else scores * self.scale


# A row a query, or one vector that holds for every query, or a product.
Scores: TypeAlias = Array | Product


def dense(scores: Scores, rows: int) -> Array:
    """Any form of scores as a row a query."""
    if isinstance(scores, Product):
        return scores.dense()
    return np.tile(scores, (rows, 1)) if scores.ndim == 1 else scores
