"""What a method and a fitted model must provide."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..errors import RecgraphError
from ..graph.bipartite import Graph
from ..ranking.query import Queries, Scores, dense
from ..support import limits
from ..support.arrays import Array, Sparse, row
from ..support.parallel import blocks, in_threads
from .parameters import Parameterized


class Contributions(NamedTuple):
    """A score split over its sources, which are all items or all users.

    `relation` says what ties a source to the score, and `reasons.py` has the words for each.
    `details` holds a value for each source where those words need one.
    """

    relation: str
    sources: Array
    values: Array
    details: Sequence[Any] | Array | None = None


class Model(ABC):
    """A method fitted on one graph. As a dataclass of arrays, it can be cached."""

    @property
    def min_score(self) -> float:
        """A score at or below this is no score."""
        return 0.0

    @property
    def block_size(self) -> int:
        """How many queries to score at a time."""
        return 512

    @abstractmethod
    def score(self, queries: Queries) -> Scores:
        """Every item's score for each query. In a block, that of a hidden item is never read."""

    @abstractmethod
    def explain(self, query: Queries, item: int) -> list[Contributions]:
        """The parts of one query's score for one item. They add up to it."""

    def explain_each(
        self, query: Queries, items: Array, scores: Array
    ) -> list[list[Contributions]]:
        """`explain` for items whose scores are known."""
        return [self.explain(query, item) for item in items]

    def audience(self, graph: Graph, item: int) -> Array:
        """Every user's score for one item."""

        def scores(block: slice) -> Array:
            queries = Queries.of_users(graph, np.arange(block.start, block.stop))
            return dense(self.score(queries), len(queries))[:, item].copy()

        size = max(1, min(self.block_size, 2**22 // len(graph.items)))
        return np.concatenate([np.zeros(0), *in_threads(scores, blocks(len(graph.users), size))])


class LinearModel(Model):
    """A model whose score is a sum over the history. One pass back from an item explains it."""

    @abstractmethod
    def item_weights(self, item: int) -> Array:
        """What one unit of each history item adds to this item's score."""

    def strength(self, queries: Queries) -> Sparse:
        """How many units of each history item a query has."""
        return queries.history

    def shares(self, history: Array, values: Array, item: int) -> Contributions:
        """The history's contributions, with the relation that puts them into words."""
        return Contributions("liked", history, values)

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        history, strength = row(self.strength(query), 0)
        return [self.shares(history, strength * self.item_weights(item)[history], item)]

    def audience(self, graph: Graph, item: int) -> Array:
        everyone = Queries(graph.likes, np.arange(len(graph.users)), graph.seen)
        return self.strength(everyone) @ self.item_weights(item)


class Method(Parameterized, ABC):
    """A way to rank items. The first line of its docstring is what `recgraph methods` shows."""

    @abstractmethod
    def fit(self, graph: Graph) -> Model:
        """Do the work that is the same for every query."""

    def for_users(self) -> "Method":
        """The method that finds similar users when it is run on the transposed graph."""
        return self


class RatingModel(ABC):
    """A predictor fitted on one graph."""

    @abstractmethod
    def predict(self, users: Array, items: Array) -> tuple[Array, Array]:
        """For each pair, a rating that is not yet clipped, and how many ratings support it."""

    @abstractmethod
    def explain(self, user: int, item: int) -> list[Contributions]:
        """The parts of one prediction. They add up to it."""


class Predictor(Parameterized, ABC):
    """A way to predict ratings, from each pair's latest rating."""

    @abstractmethod
    def fit(self, graph: Graph) -> RatingModel:
        """Do the work that is the same for every pair."""


def check_dense(method: str, what: str, size: float) -> None:
    """Refuse, before any work, a model that would need too many bytes."""
    if size > limits.DENSE_BYTES:
        raise RecgraphError(
            f"{method} would need {size / 2**30:.1f} GiB for {what}, and the limit is "
            f"{limits.DENSE_BYTES / 2**30:g} GiB. Use a method whose memory follows the edges, "
            "such as paths, item-cf or item-knn."
        )
