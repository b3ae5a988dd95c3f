"""What a model is asked, and the forms that its scores may take."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from scipy.sparse import issparse

from ..graph.bipartite import Graph
from ..graph.history import NOBODY as NOBODY
from ..graph.history import History
from ..kernels.product import Product
from ..support.arrays import Array, Sparse, keeping, one_each, one_row, take_rows, with_values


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
    for a cart alone. The entries of `hidden` are the items that its list must not hold.
    `newcomer` marks the history of a user who is newer than the graph, and so is `NOBODY` too.
    """

    history: Sparse
    users: Array
    hidden: Sparse
    profile: UserProfile = UserProfile()
    newcomer: bool = False

    def __len__(self) -> int:
        return len(self.users)

    @property
    def from_user(self) -> Array:
        """For each query, whether a user asks, and not a cart alone."""
        known: Array = self.users != NOBODY
        return known | self.newcomer

    def hides_history(self) -> bool:
        """Whether no list may hold an item of its own history."""
        hidden = with_values(self.hidden, np.ones(self.hidden.nnz, bool))
        return self.history.multiply(hidden).nnz == self.history.nnz

    @classmethod
    def of_users(cls, graph: Graph, users: Array, include_seen: bool = False) -> "Queries":
        """One query a known user. A dislike is hidden even with `include_seen`."""
        hidden = _hidden(take_rows(graph.seen, users), include_seen)
        return cls(take_rows(graph.likes, users), users, hidden)

    @classmethod
    def of_everyone(cls, graph: Graph) -> "Queries":
        """One query for each of the graph's users."""
        return cls(graph.likes, np.arange(len(graph.users)), graph.seen)

    @classmethod
    def of_items(cls, graph: Graph, items: Array) -> "Queries":
        """One query an item: a cart of that item alone."""
        carts = one_each(items, len(graph.items))
        return cls(carts, np.full(len(items), NOBODY), carts)

    @classmethod
    def of_one(
        cls,
        graph: Graph,
        history: History | None,
        cart: Mapping[int, float],
        include_seen: bool,
        profile: UserProfile,
    ) -> "Queries":
        """One query: a user's history, a cart of items with their weights, a profile, or a mix.

        The history may be newer than the graph. An item in both counts with its larger weight.
        """
        width = len(graph.items)
        if history is None:
            user, likes, hidden = NOBODY, one_row({}, width), one_row({}, width)
        else:
            user, likes, hidden = history.user, history.likes, _hidden(history.seen, include_seen)
        if cart:
            likes = likes.maximum(one_row(cart, width))
            given = [] if include_seen else list(cart)
            hidden = one_row(dict.fromkeys([*hidden.indices.tolist(), *given], 1.0), width)
        newcomer = history is not None and user == NOBODY
        return cls(likes, np.array([user]), hidden, profile, newcomer)


def _hidden(seen: Sparse, include_seen: bool) -> Sparse:
    """The entries of `seen` that a list must not hold. A dislike is always among them."""
    return keeping(seen, seen.data != 0) if include_seen else seen


# A row a query, dense or sparse; or one vector that holds for every query; or a product.
Scores: TypeAlias = Array | Sparse | Product


def dense(scores: Scores, rows: int) -> Array:
    """Any form of scores as floats, a row a query."""
    if isinstance(scores, Product):
        return scores.dense()
    values = np.asarray(scores.toarray() if issparse(scores) else scores)
    if values.dtype.kind != "f":
        values = values.astype(float)
    return values[None].repeat(rows, axis=0) if values.ndim == 1 else values
