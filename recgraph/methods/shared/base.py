"""What a method and a fitted model must provide."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from ...errors import RecgraphError
from ...graph.bipartite import Graph
from ...kernels.blocks import CELLS_A_BLOCK
from ...ranking.query import Queries, Scores, dense
from ...support import limits
from ...support.arrays import Array, Sparse, inverse, row, row_numbers
from ...support.parallel import blocks, in_threads
from .parameters import Parameterized


class Reason(NamedTuple):
    """The words for a contribution, and whether its source is an item, a user or neither.

    The words may hold `{source}`, `{detail}` and `{fans}`, which counts the item's fans. With an
    item as the source, `{both}` says how many people liked the two. With a user, `{shared}` is the
    number of the asker's likes that they share. `against` has the words for a value below 0.
    """

    words: str
    source: Literal["item", "user"] | None = None
    against: str | None = None


LIKED = Reason("because you liked {source}, and {both}", "item")
LEARNED = Reason(
    LIKED.words,
    "item",
    against="because you liked {source}, which speaks against it, and {both}",
)
_WHOLE_SCORE = Reason("because the method scores it so")


def people(count: int) -> str:
    """A number of people, in words."""
    return "1 person" if count == 1 else f"{count:,} people"


class Contributions(NamedTuple):
    """Parts of a score that have one reason: a value for each source, which is a node's number.

    `details` holds something for each source, where the reason's words have a `{detail}`.
    """

    reason: Reason
    sources: Array
    values: Array
    details: Sequence[Hashable] | Array | None = None

    @classmethod
    def single(cls, reason: Reason, value: float, source: int = -1) -> "Contributions":
        """One part alone."""
        return cls(reason, np.array([source]), np.array([value], float))


class Model(ABC):
    """A method fitted on one graph. Threads share it, so scoring must not change it.

    recgraph's own models are dataclasses of arrays, which lets the cache keep them on disk.
    """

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

    def confidence(self, queries: Queries) -> Array:
        """How much its scores count in a blend, for each query, from 0 to 1."""
        return np.ones(len(queries))

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        """The parts of one query's score for one item. They add up to it."""
        return [Contributions.single(_WHOLE_SCORE, dense(self.score(query), 1)[0, item])]

    def explain_each(self, query: Queries, items: Array) -> list[list[Contributions]]:
        """`explain` for several items."""
        return [self.explain(query, item) for item in items.tolist()]

    def audience(self, graph: Graph, item: int) -> Array:
        """Every user's score for one item."""

        def scores(block: slice) -> Array:
            queries = Queries.of_users(graph, np.arange(block.start, block.stop))
            return dense(self.score(queries), len(queries))[:, item].copy()

        size = max(1, min(self.block_size, CELLS_A_BLOCK // len(graph.items)))
        return np.concatenate([np.zeros(0), *in_threads(scores, blocks(len(graph.users), size))])


class LinearModel(Model):
    """A model whose score is a sum over the history. One pass back from an item explains it."""

    @abstractmethod
    def item_weights(self, item: int) -> Array:
        """What one unit of each history item adds to this item's score."""

    def strength(self, queries: Queries) -> Sparse:
        """How many units of each history item a query has."""
        return queries.history

    def contributions(self, history: Array, values: Array, item: int) -> Contributions:
        """The history's contributions, with their reason."""
        return Contributions(LIKED, history, values)

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        history, strength = row(self.strength(query), 0)
        return [self.contributions(history, strength * self.item_weights(item)[history], item)]

    def audience(self, graph: Graph, item: int) -> Array:
        scores: Array = self.strength(Queries.of_everyone(graph)) @ self.item_weights(item)
        return scores


class WalkingModel(Model):
    """A model that explains an item by a whole walk back from it, which is worth a thread."""

    def explain_each(self, query: Queries, items: Array) -> list[list[Contributions]]:
        return list(in_threads(lambda item: self.explain(query, item), items.tolist()))


def scores_and_unit(model: Model, queries: Queries, lists_seen: bool) -> tuple[Array, Array]:
    """A model's scores, with 0 for none, and the factor that makes each row's best 1.

    That best is sought outside the history or, if the model lists seen items, outside the hidden.
    """
    scores = dense(model.score(queries), len(queries))
    scores = np.where(scores > model.min_score, scores, 0).astype(float, copy=False)
    passed_over = queries.hidden if lists_seen else queries.history
    places = row_numbers(passed_over), passed_over.indices
    held, scores[places] = scores[places], 0
    best = scores.max(axis=1, initial=0)
    scores[places] = held
    return scores, inverse(best)


class Method(Parameterized, ABC):
    """A way to rank items. The first line of its docstring is what `recgraph methods` shows."""

    @property
    def lists_seen(self) -> bool:
        """Whether its lists hold what the user has had already, even without `include_seen`."""
        return False

    def check_as_part(self) -> None:
        """Refuse to be a part of a hybrid, or to take the trend as a prior."""

    @abstractmethod
    def fit(self, graph: Graph) -> Model:
        """Do the work that is the same for every query."""

    def check(self, graph: Graph) -> None:
        """Refuse, without a fit, a parameter that names something which the graph lacks."""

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
