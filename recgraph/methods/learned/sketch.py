"""A few numbers for each item, which say where longer walks from it lead.

Random vectors are passed along the edges, as in FastRP (Chen et al., 2019). The dot product of two
items' unit vectors is then near the cosine of their walks.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ...graph.bipartite import Graph
from ...kernels.windows import Windows
from ...ranking.query import Queries, Scores
from ...support.arrays import Array, Sparse, inverse, row_sums, scaled, take_rows, with_values
from ..shared.base import LinearModel

_SIZE = 64
_MOMENTS_APART = 3
_LARGEST_MOMENT = 50  # The pairs between two moments grow with the square of their size.


def through_users(graph: Graph, rounds: list[int]) -> list[Array]:
    """A sketch of the walks from items to their fans and back, for each number of rounds."""
    per_user, per_item = inverse(graph.user_degree, 0.5), inverse(graph.item_degree, 0.5)
    edges = scaled(graph.likes, per_user, per_item).astype(np.float32)
    return _sketches(lambda vectors: edges.T @ (edges @ vectors), graph.item_degree, rounds)


def through_moments(windows: Windows, rounds: list[int]) -> list[Array]:
    """The same for walks between items that one user had a few moments apart."""
    holds, owner = windows.holds, windows.owner
    is_small = np.diff(holds.indptr) <= _LARGEST_MOMENT
    pairs: Sparse = csr_array((holds.shape[1],) * 2)
    for apart in range(1, _MOMENTS_APART + 1):
        joined = (owner[apart:] == owner[:-apart]) & is_small[apart:] & is_small[:-apart]
        earlier = np.flatnonzero(joined)
        counts = take_rows(holds, earlier).T.tocsr() @ take_rows(holds, earlier + apart)
        pairs = pairs + counts / apart
    pairs = pairs + pairs.T.tocsr()
    degree = row_sums(pairs)
    edges = scaled(pairs, inverse(degree, 0.5), inverse(degree, 0.5)).astype(np.float32)
    return _sketches(lambda vectors: edges @ vectors + vectors / 2, degree, rounds)


def _sketches(step: Callable[[Array], Array], degree: Array, rounds: list[int]) -> list[Array]:
    """What all walks share, the pull of popular items, is taken out after each step."""
    shared = np.sqrt(degree * inverse(degree.sum())).astype(np.float32)
    # Only items with an edge draw a vector, so that one without changes no other's.
    joined, vectors = np.flatnonzero(degree), np.zeros((len(degree), _SIZE), np.float32)
    vectors[joined] = np.random.default_rng(0).standard_normal((len(joined), _SIZE), np.float32)
    found = []
    for done in range(1, max(rounds) + 1):
        vectors = step(vectors)
        vectors -= np.outer(shared, shared @ vectors)
        if done in rounds:
            found.append(unit_rows(vectors))
    return found


def unit_rows(vectors: Array) -> Array:
    """Each row with length 1, or 0 where it holds no more than rounding errors."""
    lengths = np.linalg.norm(vectors, axis=1)
    unit: Array = vectors * inverse(lengths * (lengths > 1e-5)).astype(np.float32)[:, None]
    return unit


def by_recency(queries: Queries, power: float) -> Sparse:
    """Each history as shares that add up to 1, in which the k-th latest item counts k^-power."""
    later, tied = queries.ranks
    weights = with_values(
        queries.history, queries.history.data * (later + (tied + 1) / 2) ** -power
    )
    return scaled(weights, inverse(row_sums(weights)))


@dataclass(frozen=True, eq=False)
class SketchModel(LinearModel):
    """An item's mean cosine with the history, in which the k-th latest item counts 1 / k."""

    vectors: Array

    def strength(self, queries: Queries) -> Sparse:
        return by_recency(queries, 1)

    def score(self, queries: Queries) -> Scores:
        scores: Array = (self.strength(queries).astype(np.float32) @ self.vectors) @ self.vectors.T
        return scores

    def item_weights(self, item: int) -> Array:
        weights: Array = self.vectors @ self.vectors[item]
        return weights
