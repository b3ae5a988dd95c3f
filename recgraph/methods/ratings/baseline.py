"""The simplest rating predictor, on which the others build."""

from dataclasses import dataclass

import numpy as np

from ...errors import RecgraphError
from ...graph.bipartite import Graph
from ...kernels.blocks import CACHED_CELLS
from ...support.arrays import Array, Sparse, column_sums, inverse, keeping, row_sums, with_values
from ...support.parallel import blocks
from ..shared.base import Contributions, Predictor, RatingModel, Reason
from ..shared.parameters import Span, parameter

MEAN = Reason("the mean of all ratings")
USER_BIAS = Reason(
    "because you rate higher than most people", "user", "because you rate lower than most people"
)
ITEM_BIAS = Reason(
    "because it is rated higher than most items",
    "item",
    "because it is rated lower than most items",
)
_ROUNDS = 10


def rated(graph: Graph) -> Sparse:
    """Users by items, with an entry for each pair that has a rating. A rating of 0 is an entry."""
    ratings = graph.ratings
    known = ~np.isnan(ratings.data)
    if not known.any():
        raise RecgraphError("There are no ratings here, so none can be predicted.")
    return keeping(ratings, known)


@dataclass(frozen=True, kw_only=True)
class Baseline(Predictor):
    """The mean rating, plus a bias for the user and one for the item.

    Ten rounds each set the items' biases and then the users' to the sum of their residuals over
    (shrink + their number), as in Koren, "Factor in the neighbors", 2010. The support is the
    item's number of ratings. The fit costs twenty passes over the ratings.

    >>> round(rated_toy.predict("U1", "I2", Baseline())[0].rating, 2)
    3.96
    """

    name = "baseline"
    statement = "predict"

    user_shrink: float = parameter(
        2.8, "pulls a user's bias towards 0", search=Span(0.5, 50, log=True)
    )
    item_shrink: float = parameter(
        2.3, "pulls an item's bias towards 0", search=Span(0.5, 50, log=True)
    )

    def fit(self, graph: Graph) -> "BaselineModel":
        ratings = rated(graph)
        pattern, mean = with_values(ratings, np.ones(ratings.nnz)), float(ratings.data.mean())
        user_count, item_count = np.diff(ratings.indptr), column_sums(pattern).astype(int)
        user_total = row_sums(ratings) - mean * user_count
        item_total = column_sums(ratings) - mean * item_count
        user_bias = np.zeros(len(user_count))
        for _ in range(_ROUNDS):
            item_bias = (item_total - user_bias @ pattern) * inverse(item_count + self.item_shrink)
            user_bias = (user_total - pattern @ item_bias) * inverse(user_count + self.user_shrink)
        return BaselineModel(mean, user_bias, item_bias, item_count)


@dataclass(frozen=True, eq=False)
class BaselineModel(RatingModel):
    mean: float
    user_bias: Array
    item_bias: Array
    item_count: Array

    def predict(self, users: Array, items: Array) -> tuple[Array, Array]:
        return self.mean + self.user_bias[users] + self.item_bias[items], self.item_count[items]

    def residuals(self, ratings: Sparse, by_user: bool) -> Sparse:
        """What the model leaves of ratings that have a row for each user, or for each item."""
        biases = self.user_bias, self.item_bias
        own, other = biases if by_user else biases[::-1]
        left = np.repeat(self.mean + own, np.diff(ratings.indptr))
        for block in blocks(len(left), CACHED_CELLS):
            left[block] = ratings.data[block] - (left[block] + other[ratings.indices[block]])
        return with_values(ratings, left)

    def explain(self, user: int, item: int) -> list[Contributions]:
        return [
            Contributions.single(MEAN, self.mean),
            Contributions.single(USER_BIAS, self.user_bias[user], user),
            Contributions.single(ITEM_BIAS, self.item_bias[item], item),
        ]
