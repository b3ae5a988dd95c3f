"""Latent factors for ratings."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array

from ...graph.bipartite import Graph
from ...kernels.blocks import CACHED_CELLS
from ...support.arrays import Array, Sparse, inverse, scaled, with_values
from ...support.parallel import blocks, in_threads
from ..shared.base import Contributions, Predictor, RatingModel, Reason, check_dense
from ..shared.parameters import Span, parameter
from .baseline import ITEM_BIAS, MEAN, USER_BIAS, rated

TASTE = Reason("because its factors suit yours", against="because its factors do not suit yours")


@dataclass(frozen=True, kw_only=True)
class BiasedFactors(Predictor):
    """The mean, two biases and latent tastes: the most accurate predictor.

    rating = mean + user's bias + item's bias + user's factors · item's factors. It is fitted by
    variational Bayes (Lim and Teh, 2007), which learns its own regularisation. Who rated what
    also tells, as in SVD++: each node's prior mean is a regression on its number of ratings and
    on the leading singular vectors of that pattern. The support is the item's number of ratings.

    An iteration costs ratings · factors² + nodes · factors³.

    >>> 1 <= rated_toy.predict("U1", "I2", BiasedFactors())[0].rating <= 5
    True
    """

    name = "biased-factors"

    factors: int = parameter(8, "how many", low=1, high=200, search=Span(4, 16))
    patterns: int = parameter(
        16, "singular vectors of who rated what", high=200, search=Span(6, 40, log=True)
    )
    iterations: int = parameter(12, "passes over users and items", low=1, high=1000)

    def fit(self, graph: Graph) -> RatingModel:
        everything = rated(graph)
        item_count = np.bincount(everything.indices, minlength=len(graph.items))
        active = np.diff(everything.indptr) > 0, item_count > 0
        nodes, size = sum(int(each.sum()) for each in active), self.factors
        check_dense(self.name, f"{nodes:,} users and items", 24.0 * nodes * (size + 1) ** 2)
        ratings, mean = everything[active[0]][:, active[1]], float(everything.data.mean())
        ratings = with_values(ratings, ratings.data - mean)
        pattern = with_values(ratings, np.ones(ratings.nnz))
        features = _features(pattern, self.patterns)
        # The items start along the patterns, which saves most of the iterations.
        start = 0.09 * np.random.default_rng(0).normal(size=(ratings.shape[1], size))
        along = features[1][:, :-2][:, :size]
        start[:, : along.shape[1]] += 0.3 * along
        # Both sides pass over the ratings by user, so that the items, which are fewer and have
        # favourites, are the ones read or written out of order.
        users = _Side(ratings, pattern, features[0], np.zeros((ratings.shape[0], size + 1)))
        items = _Side(ratings.T, pattern.T, features[1], np.c_[start, np.zeros(len(start))])
        precision = 1 / max(0.6 * ratings.data.var(), 1e-6)
        for _ in range(self.iterations):
            users.update(items, precision)
            precision = ratings.nnz / max(items.update(users, precision), 1e-6 * ratings.nnz)
        found = [np.zeros((len(each), size + 1)) for each in active]
        found[0][active[0]], found[1][active[1]] = users.mean, items.mean
        return BiasedFactorModel(mean, found[0], found[1], item_count)


class _Side:
    """The users or the items. Each has a Gaussian over its factors and, last, its bias.

    A row of `moments` has the expected product of each two of those, and then their means.
    """

    def __init__(
        self,
        ratings: "Sparse | csc_array[np.float64]",
        pattern: "Sparse | csc_array[np.float64]",
        features: Array,
        start: Array,
    ) -> None:
        self.ratings, self.pattern, self.features = ratings, pattern, features
        self.count, self.total = pattern.sum(axis=1), ratings.sum(axis=1)
        self.squared = ratings.data @ ratings.data
        self.fitter = np.linalg.solve(features.T @ features + np.eye(features.shape[1]), features.T)
        size = start.shape[1]
        self.prior_mean, self.prior_precision = np.zeros_like(start), 8 * np.eye(size)
        self.pairs = rows, columns = np.triu_indices(size)
        self.mean, self.moments = start, np.c_[start[:, rows] * start[:, columns], start]
        # A rating multiplies the other side's factors and, in the place of its bias, a 1.
        places = np.empty((size, size), int)
        places[rows, columns] = places[columns, rows] = np.arange(len(rows))
        self.with_bias, self.bias_squared = np.r_[places[-1, :-1], -1], places[-1, -1]
        places[-1] = places[:, -1] = len(rows) + np.arange(size)
        self.squares = places

    def update(self, other: "_Side", precision: float) -> float:
        """Fit to the other side as it stands, refit the prior, and return the squared error."""
        parts = np.array_split(other.moments, 3, axis=1)
        jobs = [*((self.pattern, part) for part in parts), (self.ratings, other.mean)]
        *sums, by_rating = in_threads(lambda job: job[0] @ job[1], jobs)

        def solve(block: slice) -> tuple[Array, float]:
            moments = np.hstack([part[block] for part in sums])
            grams = moments[:, self.squares]
            grams[:, -1, -1] = self.count[block]
            targets = np.c_[by_rating[block, :-1], self.total[block]] - moments[:, self.with_bias]
            spread = np.linalg.inv(precision * grams + self.prior_precision)
            evidence = precision * targets + self.prior_mean[block] @ self.prior_precision
            self.mean[block] = mean = np.einsum("nij,nj->ni", spread, evidence)
            products = spread + mean[:, :, None] * mean[:, None, :]
            self.moments[block] = np.c_[products[:, self.pairs[0], self.pairs[1]], mean]
            error = moments[:, self.bias_squared].sum() - 2 * by_rating[block, -1].sum()
            return spread.sum(axis=0), error + np.vdot(grams, products) - 2 * np.vdot(targets, mean)

        size = max(1, CACHED_CELLS // self.squares.size)
        spreads, errors = zip(*in_threads(solve, blocks(len(self.mean), size)), strict=True)
        self.prior_mean = self.features @ (self.fitter @ self.mean)
        gaps = self.mean - self.prior_mean
        self.prior_precision = np.linalg.inv((gaps.T @ gaps + sum(spreads)) / len(gaps))
        return float(self.squared + sum(errors))


def _features(pattern: Sparse, count: int) -> list[Array]:
    """For users and for items: their singular vectors, their log count, and a 1."""
    from scipy.sparse.linalg import svds

    users, items = np.diff(pattern.indptr), np.bincount(pattern.indices)
    count = min(count, min(pattern.shape) // 4)  # more would let a prior fit its own node
    of_users = np.zeros((len(users), 0))
    if count:
        damped = scaled(pattern, inverse(users, 0.5), inverse(items, 0.25))
        of_users = svds(damped, count, tol=1e-4, rng=0)[0][:, ::-1]
    of_items = scaled(pattern, inverse(users, 0.5), inverse(items, 0.5)).T @ of_users
    return [
        np.c_[each / np.sqrt((each**2).mean(axis=0) + 1e-12), np.log1p(sizes), np.ones(len(sizes))]
        for each, sizes in ((of_users, users), (of_items, items))
    ]


@dataclass(frozen=True, eq=False)
class BiasedFactorModel(RatingModel):
    mean: float
    users: Array
    items: Array
    item_count: Array

    def predict(self, users: Array, items: Array) -> tuple[Array, Array]:
        user, item = self.users[users], self.items[items]
        taste = np.einsum("ij,ij->i", user[:, :-1], item[:, :-1])
        return self.mean + user[:, -1] + item[:, -1] + taste, self.item_count[items]

    def explain(self, user: int, item: int) -> list[Contributions]:
        return [
            Contributions.single(MEAN, self.mean),
            Contributions.single(USER_BIAS, self.users[user, -1], user),
            Contributions.single(ITEM_BIAS, self.items[item, -1], item),
            Contributions.single(TASTE, float(self.users[user, :-1] @ self.items[item, :-1])),
        ]
