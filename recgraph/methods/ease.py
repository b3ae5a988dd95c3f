"""Item-to-item edges whose weights are learned."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..errors import RecgraphError
from ..graph.bipartite import Graph
from ..kernels.product import Product
from ..ranking.query import Queries
from ..support.arrays import Array, Sparse, inverse, row_numbers, scaled
from ..support.parallel import blocks, in_threads
from .shared.base import LEARNED, Contributions, LinearModel, Method, Model, check_dense
from .shared.parameters import Span, parameter

_OVERLAP = 4  # each like is in this many runs, so that it matters little where one ends


@dataclass(frozen=True, kw_only=True)
class Ease(Method):
    """Learned weights from item to item: accurate, for catalogues up to 32,000 items.

    The weights W are the ridge regression of each item on all others (Steck, "Embarrassingly
    shallow autoencoders", 2019). An item's penalty is regularization + dropout · its degree
    (Steck, 2020), and a user's likes count 1 / deg^user_penalty, scaled to a mean of 1.
    With both at 0 it is plain EASE. The score is the sum of W over the history.

    With `window`, it learns from runs of that many likes, in the order of the user's first event
    with each, instead of from whole histories. Items met close together then count as closer.

    With `items`, only that many of the most liked items take part, so any catalogue will do.

    The fit costs items³ / 3 steps and 4 · items² bytes. A query reads a row a history item.

    >>> toy.recommend("B", n=1, method=Ease(regularization=1))[0].item
    'f'
    """

    name = "ease"

    regularization: float = parameter(
        320.0, "the penalty on every weight", strict=True, search=Span(1, 3000, log=True)
    )
    dropout: float = parameter(5.8, "more penalty for each like of an item", search=Span(0, 10))
    user_penalty: float = parameter(
        0.54, "lets a very active user count less", high=2, search=Span(0, 1.2)
    )
    beta: float = parameter(
        0.28, "how much popular items are held back", low=-1, high=1, search=Span(-0.3, 0.6)
    )
    window: int | None = parameter(
        None, "learn from runs of this many likes in time", low=2, search=(None, 10, 20, 40, 80)
    )

    items: int | None = parameter(None, "learn among this many of the most liked items", low=1)

    def for_users(self) -> Method:
        return self.without("window")

    def fit(self, graph: Graph) -> Model:
        from scipy.linalg.lapack import spotrf, spotri

        liked = np.flatnonzero(graph.item_degree)
        liked = np.sort(liked[np.argsort(-graph.item_degree[liked], kind="stable")[: self.items]])
        check_dense(self.name, f"{len(liked):,} items", 4.0 * len(liked) ** 2)
        per_user = inverse(graph.user_degree, self.user_penalty)
        per_user *= graph.user_degree.sum() / (per_user @ graph.user_degree or 1)
        likes = graph.likes[:, liked].sorted_indices()
        if self.window:
            times = graph.like_times()[np.isin(graph.likes.indices, liked)]
            likes, owners = _runs(likes, times, self.window)
            per_user = per_user[owners] / _OVERLAP
        fans = scaled(likes, per_user).T.tocsr()
        weights, parts = np.empty((len(liked),) * 2, np.float32), blocks(len(liked), 256)

        def count_shared(part: slice) -> None:
            weights[part] = Product(fans[part], likes).dense()

        list(in_threads(count_shared, parts))
        np.fill_diagonal(weights, weights.diagonal() * (1 + self.dropout) + self.regularization)
        # LAPACK inverts in place, and fills only one triangle.
        if len(liked) and (
            spotrf(weights.T, overwrite_a=True)[1] or spotri(weights.T, overwrite_c=True)[1]
        ):
            raise RecgraphError("ease could not solve for these weights. Raise regularization.")
        for part in parts:
            weights[part, part] += np.tril(weights[part, part], -1).T
            weights[part, part.stop :] = weights[part.stop :, part].T
        discount = inverse(graph.item_degree[liked], self.beta)
        weights *= (-discount / weights.diagonal()).astype(np.float32)
        np.fill_diagonal(weights, 0)
        return EaseModel(liked, weights, len(graph.items))


def _runs(likes: Sparse, times: Array, window: int) -> tuple[Sparse, Array]:
    """A row for each run of a user's likes, and whose it is. Likes at one time stay together."""
    users, moments = row_numbers(likes), np.unique(times, return_inverse=True)[1]
    _, group, sizes = np.unique(
        users.astype(np.int64) * len(times) + moments, return_inverse=True, return_counts=True
    )
    places = (sizes.cumsum() - sizes / 2)[group] - likes.indptr[users]
    shifts = np.arange(_OVERLAP)[:, None]
    runs = (places / window + shifts / _OVERLAP).astype(int) * _OVERLAP + shifts
    keys, rows = np.unique(runs * likes.shape[0] + users, return_inverse=True)
    entries = np.tile(likes.data, _OVERLAP), (rows.ravel(), np.tile(likes.indices, _OVERLAP))
    return csr_array(entries, shape=(len(keys), likes.shape[1])), keys % likes.shape[0]


@dataclass(frozen=True, eq=False)
class EaseModel(LinearModel):
    """`weights` runs from history items to candidates, over the `liked` items alone."""

    liked: Array
    weights: Array
    item_count: int

    @property
    def min_score(self) -> float:
        return -np.inf

    @property
    def block_size(self) -> int:
        return 128

    def score(self, queries: Queries) -> Array:
        history = queries.history[:, self.liked].astype(np.float32)
        scores = np.full((len(queries), self.item_count), -np.inf, np.float32)
        scores[:, self.liked] = history @ self.weights
        scores[scores == 0] = -np.inf  # exactly 0 where no path joins an item to the history
        return scores

    def item_weights(self, item: int) -> Array:
        weights = np.zeros(self.item_count)
        weights[self.liked] = self.weights[:, self.liked == item].sum(axis=1)
        return weights

    def contributions(self, history: Array, values: Array, item: int) -> Contributions:
        return Contributions(LEARNED, history, values)

    def audience(self, graph: Graph, item: int) -> Array:
        scores = super().audience(graph, item)
        return np.where(scores == 0, -np.inf, scores)
