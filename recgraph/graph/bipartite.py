"""The immutable bipartite graph that methods are fitted on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ..support.arrays import (
    Array,
    Sparse,
    from_sorted,
    inverse,
    keeping,
    row_numbers,
    row_sums,
    scaled,
    transposed,
    with_values,
)
from .log import Log
from .nodes import Nodes
from .weighting import Weighting

_USERS_FOR_COSINES = 50_000


@dataclass(frozen=True, eq=False)
class Graph:
    """Liked edges both ways, and every seen pair.

    `seen` stores True for a dislike and False for any other seen pair. `ratings` has the same
    entries, with the latest rating or NaN. A degree is a total weight.
    """

    users: Nodes
    items: Nodes
    likes: Sparse
    liked_by: Sparse
    seen: Sparse
    ratings: Sparse
    user_degree: Array
    item_degree: Array
    log: Log

    @classmethod
    def of(cls, log: Log, weighting: Weighting) -> "Graph":
        """Fold a log's events into edges."""
        if weighting.as_of is not None:
            log = log.keeping(log.events.time <= weighting.as_of)
        pairs = weighting.fold(log.events, log.kinds)
        shape = len(log.users), len(log.items)
        seen = from_sorted(pairs.user, pairs.item, pairs.disliked, shape)
        likes = keeping(with_values(seen, pairs.weight), pairs.weight > 0)
        ratings = with_values(seen, pairs.rating)
        del pairs
        liked_by = transposed(likes)
        degrees = row_sums(likes), row_sums(liked_by)
        return cls(log.users, log.items, likes, liked_by, seen, ratings, *degrees, log)

    @property
    def friends(self) -> Sparse:
        """The symmetric edges among the users."""
        return self.log.friends if self.users.noun == "user" else self.log.links

    @property
    def links(self) -> Sparse:
        """The symmetric edges among the items."""
        return self.log.links if self.items.noun == "item" else self.log.friends

    @cached_property
    def item_component(self) -> Array:
        """For each item, the number of its component."""
        return components(self.likes)[len(self.users) :]

    @cached_property
    def fitted(self) -> dict[Any, Any]:
        """The parts of hybrids, by method, so that a search over weights fits each only once."""
        return {}

    @cached_property
    def unit_fans(self) -> Sparse:
        """Each item's fans as a vector of length 1, so that a dot product is a cosine.

        An even sample of many users stands for them all, which bounds what a hub costs.
        """
        step = -(-len(self.users) // _USERS_FOR_COSINES)
        fans = self.liked_by if step < 2 else self.likes[::step].T.tocsr()
        ones = with_values(fans, np.ones(fans.nnz))
        return scaled(ones, inverse(np.diff(ones.indptr), 0.5))

    @cached_property
    def surprise(self) -> Array:
        """Each item's self-information in bits: −log2 of the share of active users who like it."""
        active = np.count_nonzero(self.user_degree)
        return np.log2((active + 1) / (np.diff(self.liked_by.indptr) + 1))

    @cached_property
    def baskets(self) -> Sparse:
        """Baskets by items, with 1 where a basket holds a liked item with a count above 0.

        Only baskets that hold such an item have a row. A transposed graph has none.
        """
        events, width = self.log.events, len(self.items)
        if self.items.noun != "item" or not self.likes.nnz or events.basket.max() < 0:
            return csr_array((0, width))
        events = events[(events.basket >= 0) & (events.count > 0)]
        edges = row_numbers(self.likes).astype(np.int64) * width + self.likes.indices
        liked = np.isin(events.user.astype(np.int64) * width + events.item, edges)
        entries = np.unique(events.basket[liked].astype(np.int64) * width + events.item[liked])
        names, rows = np.unique(entries // width, return_inverse=True)
        return from_sorted(rows, entries % width, np.ones(len(entries)), (len(names), width))

    def like_times(self) -> Array:
        """When each pair of `likes` had its first event. An untimed one is the oldest."""
        events, width = self.log.events, len(self.items)
        edges = row_numbers(self.likes).astype(np.int64) * width + self.likes.indices
        pairs = events.user.astype(np.int64) * width + events.item
        return events.time[np.searchsorted(pairs, edges)]

    def transposed(self) -> "Graph":
        """The same graph with users and items in each other's place."""
        return Graph(
            self.items,
            self.users,
            self.liked_by,
            self.likes,
            self.seen.T.tocsr(),
            self.ratings.T.tocsr(),
            self.item_degree,
            self.user_degree,
            self.log,
        )


def components(edges: Sparse) -> Array:
    """A component number for each row and then each column of a bipartite matrix.

    Two edges a row join most of a graph. Only those that still cross are then searched.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    def joined(count: int, one: Array, other: Array) -> tuple[int, Array]:
        links = coo_array((np.ones(len(one)), (one, other)), shape=(count, count))
        return connected_components(links, directed=False)

    sizes = np.diff(edges.indptr)
    active = np.flatnonzero(sizes)
    first, last = edges.indices[edges.indptr[active]], edges.indices[edges.indptr[active + 1] - 1]
    count, labels = joined(edges.shape[1], first, last)
    own, reached = np.repeat(labels[first], sizes[active]), labels[edges.indices]
    crossing = np.flatnonzero(own != reached)
    count, merged = joined(count, own[crossing], reached[crossing])
    labels = merged[labels]
    of_rows = count - 1 + np.cumsum(sizes == 0, dtype=labels.dtype)
    of_rows[active] = labels[first]
    return np.r_[of_rows, labels]
