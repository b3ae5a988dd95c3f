"""Latent factors for likes."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ..graph.bipartite import Graph
from ..kernels.folding import folded_in, system
from ..ranking.query import Queries
from ..support.arrays import Array, Sparse, row, with_values
from ..support.parallel import blocks, cores, in_threads
from ..support.progress import progress
from .shared.base import LEARNED, Contributions, Method, Model, check_dense
from .shared.parameters import Span, parameter


@dataclass(frozen=True, kw_only=True)
class Factors(Method):
    """Latent tastes, learned by alternating least squares.

    It minimises Σ c · (like − x·y)² + regularization · (|x|² + |y|²) over all pairs, where c is
    `confidence` times the weight of a like, and otherwise 1 (Hu, Koren and Volinsky, 2008). Every
    history is then folded in exactly: the known users' as the fit ends, and any other when it asks.

    An iteration costs edges · factors + nodes · factors², and a query items · factors.

    >>> method = Factors(factors=5, regularization=5, confidence=3)
    >>> first = demo.recommend("crime-fan-1", n=1, method=method)
    >>> first == demo.recommend("crime-fan-1", n=1, method=method, where="genre=Crime")
    True
    """

    name = "factors"

    factors: int = parameter(73, "how many", low=1, high=1024, search=Span(8, 128, log=True))
    regularization: float = parameter(
        150.0, "the penalty on the factors' size", strict=True, search=Span(1, 400, log=True)
    )
    confidence: float = parameter(
        42.0, "what a like counts, against 1", strict=True, search=Span(1, 100, log=True)
    )
    iterations: int = parameter(15, "passes over users and items", low=1, high=1000)
    seed: int = parameter(0, "for the starting values")

    def fit(self, graph: Graph) -> "FactorModel":
        from ..kernels.compiled.least_squares import least_squares_rows

        nodes, size = len(graph.users) + len(graph.items), self.factors
        check_dense(self.name, f"{nodes:,} users and items", 4.0 * nodes * size)
        users, items = (
            np.zeros((len(side), size), np.float32) for side in (graph.users, graph.items)
        )
        liked = graph.item_degree > 0
        items[liked] = np.random.default_rng(self.seed).normal(0, 0.1, (liked.sum(), size))
        sides = [
            (with_values(edges, (self.confidence * edges.data).astype(np.float32)), fixed, solved)
            for edges, fixed, solved in (
                (graph.likes, items, users),
                (graph.liked_by, users, items),
            )
        ]
        with progress("Learning factors", self.iterations, "iterations") as bar:
            for _ in range(self.iterations):
                for edges, fixed, solved in sides:
                    solve = partial(least_squares_rows, edges, fixed, self._gram(fixed), solved)
                    list(in_threads(solve, blocks(len(solved), len(solved) // (4 * cores()) + 1)))
                bar.update()
        squares, axes = np.linalg.eigh(self._gram(items.astype(float)))
        strengths = np.sqrt(squares.clip(min=self.regularization))[::-1].copy()
        whitened = ((axes[:, ::-1] / strengths).T @ items.T).astype(np.float32)

        def fold_in(block: slice) -> None:
            users[block] = folded_in(whitened, graph.likes[block], self.confidence, is_bulk=True)

        list(in_threads(fold_in, blocks(len(users), len(users) // (4 * cores()) + 1)))
        unliked = np.flatnonzero(~liked)
        return FactorModel(whitened, strengths, unliked, self.confidence, graph.likes, users)

    def _gram(self, factors: Array) -> Array:
        gram: Array = factors.T @ factors
        gram += self.regularization * np.eye(self.factors, dtype=factors.dtype)
        return gram


@dataclass(frozen=True, eq=False)
class FactorModel(Model):
    """`items` has a column for each item, and a row for each principal axis, strongest first.

    Each row is divided by its axis's strength. That changes no score, and simplifies folding in.
    `users` has the factors of each row of `likes`.
    """

    items: Array
    strengths: Array
    unliked: Array
    like_confidence: float
    likes: Sparse
    users: Array

    @property
    def min_score(self) -> float:
        return -np.inf

    @property
    def block_size(self) -> int:
        return 128

    def score(self, queries: Queries) -> Array:
        if queries.are_rows_of(self.likes):
            users = self.users.take(queries.users, axis=0)
        else:
            users = folded_in(self.items, queries.history, self.like_confidence)
        scores = users @ self.items
        if len(self.unliked):
            scores[:, self.unliked] = -np.inf
        if np.count_nonzero(users) < users.size:
            scores[~users.any(axis=1)] = -np.inf
        return scores

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        history, weights = row(query.history, 0)
        confidence = self.like_confidence * weights
        matrix, factors = system(self.items, history, confidence)
        values = np.linalg.solve(matrix, self.items[:, item]) @ factors * confidence
        return [Contributions(LEARNED, history, values)]

    def axes(self) -> Array:
        """The factors along their principal axes, strongest first, with a row for each item."""
        axes = self.items.T * self.strengths
        signed: Array = axes * np.where((axes**3).sum(axis=0) < 0, -1, 1)
        return signed
