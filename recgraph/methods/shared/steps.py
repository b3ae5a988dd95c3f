"""The steps that paths are made of. Each leads to items, through one relation."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from ...graph.relations import Relation
from ...kernels.product import Product, times
from ...ranking.query import Queries
from ...support.arrays import Array, Sparse, column, one_each, one_row, scaled, take_rows
from .base import Contributions, Reason
from .relational import THROUGH_FRIEND, tied_by

FRIEND_LIKED = Reason("because your friend {source} liked it", "user")
PEER_LIKED = Reason("because {source}, who shares your {detail}, liked it", "user")
THROUGH_PEER = Reason("because paths lead to it through {source}, who shares your {detail}", "user")


@dataclass(frozen=True, eq=False)
class Step(ABC):
    """`discount` multiplies a path that ends with this step, at each item."""

    relation: Relation
    discount: Array

    def sources(self, queries: Queries) -> Sparse:
        """Where each query starts, if this is a path's first step."""
        return queries.history

    @abstractmethod
    def first(self, queries: Queries) -> Product:
        """What arrives at each item from each query's sources."""

    @abstractmethod
    def forward(self, flow: Array) -> Array:
        """What arrives at each item from a flow, which has a column a query."""

    @abstractmethod
    def backward(self, worth: Array, sources: Array | None = None) -> Array:
        """What a unit is worth at some sources, or at all, given its `worth` at each item."""

    def contributions(self, sources: Array, values: Array, item: int) -> list[Contributions]:
        """The sources' contributions to an item's score, with their reasons."""
        return tied_by(self.relation, sources, values, item)


@dataclass(frozen=True, eq=False)
class SharedNodeStep(Step):
    """From an item to a user, a basket or a value, and from there to an item."""

    per_item: Array
    per_middle: Array

    def first(self, queries: Queries) -> Product:
        middle = times(scaled(queries.history, columns=self.per_item), self.relation.edges)
        return Product(scaled(middle, columns=self.per_middle), self.relation.turned)

    def forward(self, flow: Array) -> Array:
        turned = self.relation.turned
        middle = (turned @ (flow * self.per_item[:, None])) * self.per_middle[:, None]
        arrivals: Array = turned.T @ middle
        return arrivals

    def backward(self, worth: Array, sources: Array | None = None) -> Array:
        turned = self.relation.turned
        back: Array = (turned.T @ ((turned @ worth) * self.per_middle)) * self.per_item
        return back if sources is None else back[sources]


@dataclass(frozen=True, eq=False)
class MatrixStep(Step):
    """A step that is written out, with a row for each source: links, or a pruned step."""

    matrix: Sparse

    def first(self, queries: Queries) -> Product:
        return Product(self.sources(queries), self.matrix)

    def forward(self, flow: Array) -> Array:
        arrivals: Array = self.matrix.T @ flow
        return arrivals

    def backward(self, worth: Array, sources: Array | None = None) -> Array:
        back: Array = (self.matrix if sources is None else take_rows(self.matrix, sources)) @ worth
        return back


@dataclass(frozen=True, eq=False)
class PeerStep(MatrixStep):
    """From the asker to their friends, or to those who share an attribute, and on to their likes.

    It can only be a path's first step. `matrix` is the likes.
    """

    per_value: Array
    per_peer: Array

    def sources(self, queries: Queries) -> Sparse:
        own = one_each(queries.users, len(self.per_peer))
        peers = own @ self.relation.edges
        if self.relation.kind != "pairs":
            peers = scaled(peers, columns=self.per_value) @ self.relation.turned
            peers = peers - peers.multiply(own)
        elif queries.profile.friends:
            stated = dict.fromkeys(queries.profile.friends, 1.0)
            peers = peers.maximum(one_row(stated, len(self.per_peer)))
        return scaled(peers, columns=self.per_peer)

    def contributions(self, sources: Array, values: Array, item: int) -> list[Contributions]:
        liked = column(self.matrix, sources, item) > 0
        friends = self.relation.kind == "pairs"
        near, far = (FRIEND_LIKED, THROUGH_FRIEND) if friends else (PEER_LIKED, THROUGH_PEER)
        names = np.full(len(sources), None if friends else self.relation.name, object)
        return [
            Contributions(reason, sources[which], values[which], names[which])
            for reason, which in ((near, liked), (far, ~liked))
        ]
