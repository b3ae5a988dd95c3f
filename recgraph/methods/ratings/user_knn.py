"""Rating prediction from the most similar users. `item_knn.py` turns it round."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.sparse import csr_array

from ...graph.bipartite import Graph
from ...kernels.blocks import similarity_rows
from ...kernels.product import Product
from ...ranking.top_k import best
from ...support.arrays import Array, Sparse, inverse, one_each, row_numbers, row_sums, with_values
from ...support.parallel import blocks, in_threads
from ..shared.base import Contributions, Predictor, RatingModel, Reason
from ..shared.parameters import Span, parameter
from .baseline import Baseline, BaselineModel, rated

USER_RATED = Reason("because {source}, who rates as you do, gave it {detail:g}", "user")
ITEM_RATED = Reason("because you gave {source} {detail:g}, and people rate the two alike", "item")
OWN_MEAN = Reason("the mean rating that the neighbours' are added to")
_SIMILARITIES = ("pearson-baseline", "pearson", "cosine", "msd", "euclidean")
_CENTERS = ("none", "mean", "baseline")
_NOISE = 1e-9  # a difference of sums that is smaller, relatively, is rounding


@dataclass(frozen=True, kw_only=True)
class UserKNN(Predictor):
    """The ratings of the most similar users.

    Similarity is over co-rated entries, times n / (n + shrink) for n of them. The prediction is
    the similarity-weighted mean over the `neighbors` most similar that have a rating and a
    similarity above 0: of their ratings, or of the ratings' distance from each one's mean or
    baseline, added to the target's own (Resnick et al., 1994; Koren, 2010). With no neighbour it
    is the target's mean under `center=mean`, and otherwise the baseline.

    A prediction costs two hops from the user. No similarity matrix is kept.

    >>> method = UserKNN(neighbors=2, similarity="euclidean", shrink=0)
    >>> round(rated_toy.predict("U1", "I2", method)[0].rating, 6)
    2.623615
    """

    name = "user-knn"
    statement = "predict"
    of_users: ClassVar[bool] = True

    neighbors: int = parameter(
        75, "how many neighbours count", low=1, search=Span(5, 200, log=True)
    )
    similarity: str = parameter(
        "pearson-baseline", ", ".join(_SIMILARITIES), choices=_SIMILARITIES, search=_SIMILARITIES
    )
    center: str = parameter(
        "auto",
        "none, mean or baseline; auto is baseline for pearson-baseline, and otherwise none",
        choices=("auto", *_CENTERS),
        search=_CENTERS,
    )
    shrink: float = parameter(
        900.0, "trusts a similarity from few ratings less", search=Span(1, 1000, log=True)
    )
    prior: float = parameter(
        0.0, "the weight of the centre itself, as a neighbour", search=Span(0.001, 1, log=True)
    )

    @property
    def resolved_center(self) -> str:
        """`center`, with `auto` settled."""
        usual = "baseline" if self.similarity == "pearson-baseline" else "none"
        return usual if self.center == "auto" else self.center

    def cypher_values(self) -> dict[str, Any]:
        return (
            Baseline().values()
            | self.values()
            | {"center": self.resolved_center, "of_users": self.of_users}
        )

    def fit(self, graph: Graph) -> RatingModel:
        ratings, baseline = rated(graph), Baseline().fit(graph)
        turned, center = ratings.T.tocsr(), self.resolved_center
        rows, columns = (ratings, turned) if self.of_users else (turned, ratings)

        means, compared = row_sums(rows) * inverse(np.diff(rows.indptr)), (rows, columns)
        offsets = columns.data - means[columns.indices] if center == "mean" else columns.data
        if center == "baseline" or self.similarity == "pearson-baseline":
            residuals = baseline.residuals(columns, not self.of_users)
            if center == "baseline":
                offsets = residuals.data
            if self.similarity == "pearson-baseline":
                compared = baseline.residuals(rows, self.of_users), residuals
        return KNNModel(self, baseline, *compared, columns.data, offsets, means)


@dataclass(frozen=True, eq=False)
class KNNModel(RatingModel):
    """`rows` has a row for each of the things that are compared, and `columns` is its transpose.

    They hold the values that similarity compares. In the order of `columns` are the `ratings`,
    and their `offsets` from their centres. `means` has each row's mean rating.
    """

    method: UserKNN
    baseline: BaselineModel
    rows: Sparse
    columns: Sparse
    ratings: Array
    offsets: Array
    means: Array

    def predict(self, users: Array, items: Array) -> tuple[Array, Array]:
        rows, columns = (users, items) if self.method.of_users else (items, users)
        ratings, support = np.zeros(len(rows)), np.zeros(len(rows), int)
        order = np.argsort(rows, kind="stable")
        starts = np.flatnonzero(np.diff(rows[order], prepend=-1, append=-1))
        size = similarity_rows(max(self.rows.shape))
        parts = [order[starts[b.start] : starts[b.stop]] for b in blocks(len(starts) - 1, size)]

        def work(part: Array) -> None:
            own, share, entries, _ = self._parts(rows[part], columns[part])
            ratings[part] = own + (share * self.offsets[entries]).sum(axis=1)
            support[part] = (share > 0).sum(axis=1)

        list(in_threads(work, parts))
        return ratings, support

    def explain(self, user: int, item: int) -> list[Contributions]:
        pair = np.array([[user], [item]] if self.method.of_users else [[item], [user]])
        own, share, entries, center = self._parts(*pair)
        entries, share = entries[share > 0], share[share > 0]
        reason = USER_RATED if self.method.of_users else ITEM_RATED
        values, ratings = share * self.offsets[entries], self.ratings[entries]
        neighbors = Contributions(reason, self.columns.indices[entries], values, ratings)
        if center[0]:
            return [Contributions.single(OWN_MEAN, own[0]), neighbors]
        portion = own[0] / (self._baseline(*pair)[0] or 1)
        base = [s._replace(values=s.values * portion) for s in self.baseline.explain(user, item)]
        return [*base, neighbors]

    def _parts(self, rows: Array, columns: Array) -> tuple[Array, Array, Array, Array]:
        """For each pair: what the centre gives, each neighbour's share, where that neighbour's
        rating is in `self.columns`, and whether the centre is the row's mean."""
        method, center = self.method, self.method.resolved_center
        distinct, which = np.unique(rows, return_inverse=True)
        similarity = self._similarities(distinct)
        similarity[np.arange(len(distinct)), distinct] = 0
        # A row a pair, holding the similarity of everyone who has a rating there, in id order.
        raters = self.columns[columns]
        pairs, sizes = row_numbers(raters), np.diff(raters.indptr)
        places = np.arange(raters.nnz, dtype=np.int32) - raters.indptr[pairs]
        values = similarity.ravel()[(which * similarity.shape[1])[pairs] + raters.indices]
        shape = len(rows), max(1, sizes.max())
        choices = csr_array((values, places, raters.indptr), shape)
        each = Product(one_each(np.arange(len(rows)), len(rows)), choices)
        places, weights = best(each, method.neighbors, csr_array(shape), ordered=False)
        weights = weights.clip(min=0)
        share = weights * inverse(weights.sum(axis=1) + method.prior)[:, None]
        entries = np.where(places < 0, 0, self.columns.indptr[columns, None] + places)
        by_mean = (center == "mean") & (np.diff(self.rows.indptr)[rows] > 0)
        own = np.where(by_mean, self.means[rows], self._baseline(rows, columns))
        return own * (1 - share.sum(axis=1)) if center == "none" else own, share, entries, by_mean

    def _similarities(self, rows: Array) -> Array:
        """From some rows to all, over the entries that both have. Below 0 counts as 0."""
        kind, own = self.method.similarity, self.rows[rows]
        shared = np.flatnonzero(np.bincount(own.indices))
        own, others = own[:, shared], self.columns[shared]
        powers = [with_values(others, others.data**power) for power in range(3)]

        def total(own_power: int, other_power: int) -> Array:
            left = with_values(own, own.data**own_power)
            return Product(left, powers[other_power]).dense()

        count, both, own_squares, other_squares = total(0, 0), total(1, 1), total(2, 0), total(0, 2)
        if kind in ("msd", "euclidean"):
            squares = _difference(own_squares + other_squares, 2 * both)
            distance = np.sqrt(squares) if kind == "euclidean" else squares / count.clip(min=1)
            similarity = 1 / (1 + distance)
        else:
            if kind == "pearson":
                own_sum, other_sum = total(1, 0), total(0, 1)
                both = count * both - own_sum * other_sum
                own_squares = _difference(count * own_squares, own_sum**2)
                other_squares = _difference(count * other_squares, other_sum**2)
            scale = np.sqrt(own_squares * other_squares)
            similarity = np.divide(both, scale, out=np.zeros_like(both), where=scale > 0)
            similarity[similarity < _NOISE] = 0
        return np.ascontiguousarray(similarity * count / (count + self.method.shrink).clip(min=1))

    def _baseline(self, rows: Array, columns: Array) -> Array:
        return self.baseline.predict(
            *((rows, columns) if self.method.of_users else (columns, rows))
        )[0]


def _difference(larger: Array, smaller: Array) -> Array:
    difference = larger - smaller
    difference[difference <= _NOISE * larger] = 0
    return difference
