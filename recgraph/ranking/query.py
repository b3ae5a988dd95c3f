"""What a model is asked, and the forms that its scores may take."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

import numpy as np
from scipy.sparse import issparse

from ..graph.bipartite import Graph
from ..graph.history import NOBODY as NOBODY
from ..graph.history import History, OrderInGraph, folded
from ..graph.log import Events
from ..graph.selves import with_selves
from ..graph.timeline import Timeline
from ..kernels.product import Product
from ..support.arrays import Array, Sparse, keeping, one_each, one_row, take_rows, with_values
from ..support.locks import own_property


@dataclass(frozen=True)
class UserProfile:
    """What a new user says of themselves. `attributes` holds (attribute, value) pairs."""

    attributes: tuple[tuple[str, str], ...] = ()
    interests: tuple[str, ...] = ()
    friends: tuple[int, ...] = ()


NO_PROFILE = UserProfile()


@dataclass(frozen=True, eq=False)
class Queries:
    """A block of queries, one a row.

    `history` holds item weights. `users` names the user whose history a row is, or is `NOBODY`
    for a cart alone. The entries of `hidden` are the items that its list must not hold.
    `newcomer` marks the history of a user who is newer than the graph, and so is `NOBODY` too.
    `in_order` works out the `timeline`, so that a method which ignores order pays nothing.
    """

    history: Sparse
    users: Array
    hidden: Sparse
    profile: UserProfile = NO_PROFILE
    newcomer: bool = False
    in_order: Callable[[], Timeline] | None = None

    def __len__(self) -> int:
        return len(self.users)

    @property
    def from_user(self) -> Array:
        """For each query, whether a user asks, and not a cart alone."""
        known: Array = self.users != NOBODY
        return known | self.newcomer

    @own_property
    def timeline(self) -> Timeline:
        """The events behind `history`, oldest first. A cart comes after the user's own."""
        return self.in_order() if self.in_order else Timeline.at_once(self.history)

    @own_property
    def ranks(self) -> tuple[Array, Array]:
        """For each entry of `history`, how many of its row's came later, and how many with it."""
        return self.timeline.ranks(self.history)

    def are_rows_of(self, likes: Sparse) -> bool:
        """Whether each history is its user's row of a graph's `likes`, with nothing added."""
        order = self.in_order
        if not isinstance(order, OrderInGraph):
            return False
        is_unchanged = order.rows is self.history and order.users.data == self.users.data
        return is_unchanged and order.graph.likes is likes

    def renumbered(self, numbers: Array, width: int) -> "Queries":
        """The same queries with each item under another number, or left out where that is -1."""
        moves = one_each(numbers, width)
        history = (self.history @ moves).sorted_indices()
        return replace(
            self,
            history=history,
            hidden=with_values(self.hidden, np.ones(self.hidden.nnz)) @ moves,
            in_order=lambda: self.timeline.renumbered(numbers, history),
        )

    def hides_history(self) -> bool:
        """Whether no list may hold an item of its own history."""
        hidden = with_values(self.hidden, np.ones(self.hidden.nnz, bool))
        return self.history.multiply(hidden).nnz == self.history.nnz

    @classmethod
    def of_users(cls, graph: Graph, users: Array, include_seen: bool = False) -> "Queries":
        """One query a known user. A dislike is hidden even with `include_seen`."""
        hidden = _hidden(take_rows(graph.seen, users), include_seen)
        hidden = with_selves(hidden, graph.log, graph.users, users)
        likes = take_rows(graph.likes, users)
        return cls(likes, users, hidden, in_order=OrderInGraph(graph, users, likes))

    @classmethod
    def of_events(
        cls, graph: Graph, events: Events, users: Array, include_seen: bool = False
    ) -> "Queries":
        """Queries from events that the graph need not have, under the graph's weighting.

        An event's `user` is the number of its query, and the events may come in any order.
        `users` has each query's user in the graph, or `NOBODY` for one whom it does not know.
        """
        likes, seen, in_order = folded(graph, events, graph.log.kinds, len(users))
        hidden = with_selves(_hidden(seen, include_seen), graph.log, graph.users, users)
        return cls(likes, users, hidden, newcomer=True, in_order=in_order)

    @classmethod
    def of_everyone(cls, graph: Graph) -> "Queries":
        """One query for each of the graph's users."""
        users = np.arange(len(graph.users))
        return cls(graph.likes, users, graph.seen, in_order=OrderInGraph(graph, users, graph.likes))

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
        lists_seen: bool = False,
    ) -> "Queries":
        """One query: a user's history, a cart of items with their weights, a profile, or a mix.

        The history may be newer than the graph. An item in both counts with its larger weight.
        The cart is oldest first. `lists_seen` lets in the user's own items, but not the cart's.
        """
        width = graph.likes.shape[1]
        if history is None:
            given = one_row(cart, width)
            hidden = one_row({}, width) if include_seen else given
            in_turn = partial(Timeline.one_by_one, list(cart), given)
            return cls(given, np.array([NOBODY]), hidden, profile, False, in_turn)
        users, is_new = np.array([history.user]), history.user == NOBODY
        hidden = _hidden(history.seen, include_seen or lists_seen)
        hidden = with_selves(hidden, graph.log, graph.users, users)
        own = cls(history.likes, users, hidden, profile, is_new, history.in_order)
        if not cart:
            return own
        likes = history.likes.maximum(one_row(cart, width))
        left_out = [*hidden.indices.tolist(), *([] if include_seen else cart)]
        return replace(
            own,
            history=likes,
            hidden=one_row(dict.fromkeys(left_out, 1.0), width),
            in_order=lambda: own.timeline.followed_by(list(cart), likes),
        )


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
