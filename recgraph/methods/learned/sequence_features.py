"""What the order of events says of the candidates that `learned` ranks."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...graph.bipartite import Graph
from ...kernels.lookup import values_at
from ...ranking.query import Queries
from ...support.arrays import (
    Array,
    Sparse,
    inverse,
    keeping,
    one_each,
    row_numbers,
    row_sums,
    scaled,
    take_rows,
    with_values,
)
from ..next import NextModel
from .sketch import by_recency, through_moments, through_users, unit_rows

_LATEST_ITEMS = 8
_KERNELS = {"direct": np.array([0, 0, 1.0]), "soon": np.r_[np.zeros(11), np.arange(1, 11) ** -0.5]}


@dataclass(frozen=True, eq=False)
class SequenceFeatures:
    """`stage` is how far through their histories people have an item, on average, from 0 to 1."""

    paths: NextModel
    sketches: dict[str, Array]
    stage: Array
    degree: Array

    @classmethod
    def of(cls, graph: Graph, paths: NextModel) -> Self:
        """It shares the moments that `next` has sorted."""
        windows, width = paths.windows, len(graph.items)
        [fans], (near, far) = through_users(graph, [3]), through_moments(windows, [3, 8])
        moment, items = row_numbers(windows.holds), windows.holds.indices
        user = windows.owner[moment]
        places = (moment - windows.bounds[user] + 0.5) / np.diff(windows.bounds)[user]
        stage = (np.bincount(items, places, width) + 1) / (np.bincount(items, None, width) + 2)
        return cls(paths, {"fans": fans, "near": near, "far": far}, stage, graph.item_degree)

    def __call__(self, queries: Queries, items: Array) -> dict[str, Array]:
        """The features of each query's candidates."""
        # So large a power leaves only the last moment.
        last, lately, whole = (by_recency(queries, power) for power in (30, 1, 0))
        features = self._transitions(queries, items)
        for name, vectors in self.sketches.items():
            own = vectors[items]
            for over, shares in (("last", last), ("lately", lately), ("whole", whole)):
                history = unit_rows(shares.astype(np.float32) @ vectors)
                features[f"sketch.{name}-{over}"] = (own @ history[:, :, None])[:, :, 0]
        advance = self.stage[items] - (last @ self.stage)[:, None]
        features["next.stage"], features["next.stage-gap"] = advance, np.abs(advance)
        features["next.later-stage"] = np.tanh(20 * advance)
        return features

    def _transitions(self, queries: Queries, items: Array) -> dict[str, Array]:
        """How often each candidate followed the latest items, and how far that beats chance."""
        later, tied = queries.ranks
        is_latest = later < _LATEST_ITEMS
        latest = keeping(queries.history, is_latest)
        later, tied, candidates = later[is_latest], tied[is_latest], items[row_numbers(latest)]
        means = {
            "last": _means(latest, 1.0 * (later == 0)),
            "lately": _means(latest, (later + (tied + 1) / 2) ** -0.7),
        }
        sources, places = np.unique(latest.indices, return_inverse=True)
        starts, fans = one_each(sources, len(self.degree)), take_rows(self.paths.fans, sources)
        degrees, features = self.degree[latest.indices, None] * self.degree[candidates], {}
        for name, kernel in _KERNELS.items():
            counts = values_at(self.paths.windows.sums(starts, fans, kernel), places, candidates)
            by_chance = degrees * (kernel.sum() * inverse(self.degree.sum()))
            measures = {
                "count": np.log1p(counts),
                "pmi": np.log((counts + 0.5) / (by_chance + 0.5)),
                "cosine": np.sqrt(counts / np.sqrt(degrees + 1)),
            }
            for measure, values in measures.items():
                for over, mean in means.items():
                    features[f"next.{name}-{measure}-{over}"] = mean @ values
        return features


def _means(matrix: Sparse, weights: Array) -> Sparse:
    """What takes each row's weighted mean of values, which are given for each entry."""
    shares = scaled(with_values(matrix, weights), inverse(row_sums(with_values(matrix, weights))))
    parts = shares.data, np.arange(matrix.nnz), matrix.indptr
    return Sparse(parts, shape=(matrix.shape[0], matrix.nnz))
