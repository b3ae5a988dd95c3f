"""From scores to lists: mask, cut, diversify, and fill from the fallback through the same mask."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..errors import UsageError, option
from ..graph.bipartite import Graph
from ..kernels.blocks import CELLS_A_BLOCK
from ..methods.base import Model
from ..support.arrays import Array, row_numbers
from ..support.parallel import blocks
from .query import Queries
from .rerank import MOST_RERANKED, pool_size, rerank
from .top_k import Best, best


class Lists(NamedTuple):
    """A row a query, best first, padded with item -1. `filled` marks the fallback's items."""

    items: Array
    scores: Array
    filled: Array

    @classmethod
    def empty(cls, n: int, rows: int = 0) -> "Lists":
        """Lists with room for `n` items, and none in them."""
        return cls(np.full((rows, n), -1), np.full((rows, n), -np.inf), np.zeros((rows, n), bool))


@dataclass(frozen=True, eq=False)
class Ranker:
    """Everything that is the same for each list of a request. `fallback` scores every item."""

    graph: Graph
    model: Model
    n: int
    allowed: Array | None = None
    fallback: Array | None = None
    include_seen: bool = False
    diversity: float = 0.0
    novelty: float = 0.0

    def __post_init__(self) -> None:
        for name, amount in (("diversity", self.diversity), ("novelty", self.novelty)):
            if amount and self.n > MOST_RERANKED:
                raise UsageError(f"{option(name)} takes lists of at most {MOST_RERANKED} items.")

    def rank(self, queries: Queries) -> Lists:
        """The lists for a block of queries."""
        varied = self.diversity or self.novelty
        size, scores = pool_size(self.n) if varied else self.n, self.model.score(queries)
        found = best(scores, size, queries.hidden, self.allowed, self.model.min_score)
        if varied:
            found = rerank(found, self.n, self.graph, self.diversity, self.novelty)
        return fill(found, queries, self.allowed, self.fallback)

    def rank_users(self, users: Array) -> Lists:
        """The lists for a block of known users."""
        return self.rank(Queries.of_users(self.graph, users, self.include_seen))

    def rank_items(self, items: Array) -> Lists:
        """The lists for a block of carts of one item."""
        return self.rank(Queries.of_items(self.graph, items))

    def blocks(self, owners: Array) -> list[Array]:
        """Blocks of the size that the model scores best, and whose lists stay small."""
        length = min(self.n, len(self.graph.items) + 1)
        size = min(self.model.block_size, max(1, CELLS_A_BLOCK // length))
        return [owners[block] for block in blocks(len(owners), size)]


def fill(found: Best, queries: Queries, allowed: Array | None, fallback: Array | None) -> Lists:
    """Fill the lists that are short with the fallback's best items that they may hold."""
    items, scores = found
    gaps = items < 0
    short = np.flatnonzero(gaps.any(axis=1))
    if fallback is not None and len(short):
        hidden = queries.hidden[short]
        rows, places = np.nonzero(~gaps[short])
        taken = np.r_[row_numbers(hidden), rows], np.r_[hidden.indices, items[short][rows, places]]
        hidden = csr_array((np.ones(len(taken[0]), bool), taken), shape=hidden.shape)
        extra = best(fallback, items.shape[1], hidden, allowed)
        wanted = gaps[short, ::-1]  # as many leading places as the row has trailing gaps
        items[gaps], scores[gaps] = extra.columns[wanted], extra.scores[wanted]
    return Lists(items, scores, gaps)
