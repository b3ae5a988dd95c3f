"""What a method and a fitted model must provide."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..arrays import Array
from ..graph import Graph
from ..query import Queries, Scores
from .parameters import Parameterized


class Shares(NamedTuple):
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
    def floor(self) -> float:
        """A score at or below this is no score."""
        return 0.0

    @property
    def block_size(self) -> int:
        """How many queries to score at a time."""
        return 512

    @abstractmethod
    def score(self, queries: Queries) -> Scores:
        """Every item's score for each query."""

    @abstractmethod
    def explain(self, query: Queries, item: int) -> list[Shares]:
        """The parts of one query's score for one item. They add up to it."""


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
    def explain(self, user: int, item: int) -> list[Shares]:
        """The parts of one prediction. They add up to it."""


class Predictor(Parameterized, ABC):
    """A way to predict ratings, from each pair's latest rating."""

    @abstractmethod
    def fit(self, graph: Graph) -> RatingModel:
        """Do the work that is the same for every pair."""
