"""The baseline for new items, where `popular` has nothing to go on."""

from dataclasses import dataclass

import numpy as np

from ..graph.bipartite import Graph
from ..ranking.query import NOBODY, Queries
from ..support.arrays import Array, row
from .shared.base import Contributions, Method, Model, Reason
from .shared.parameters import parameter


@dataclass(frozen=True, kw_only=True)
class Random(Method):
    """Items at random: the same ones for the same user or cart, and the same seed.

    >>> toy.recommend("B", method=Random()) == toy.recommend("B", method=Random())
    True
    """

    name = "random"

    seed: int = parameter(0, "another seed gives other lists")

    def fit(self, graph: Graph) -> Model:
        return RandomModel(self.seed)


@dataclass(frozen=True, eq=False)
class RandomModel(Model):
    seed: int

    @property
    def block_size(self) -> int:
        return 32

    def score(self, queries: Queries) -> Array:
        scores = np.zeros(queries.history.shape)
        for number, user in enumerate(queries.users):
            key = row(queries.history, number)[0] + 1 if user == NOBODY else [0, user + 1]
            if len(key):
                np.random.default_rng([self.seed, *key]).random(out=scores[number])
        return scores

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        return [Contributions.single(Reason("by chance"), self.score(query)[0, item])]
