"""From scores to lists: mask, cut, diversify, cap, and fill through the same mask."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..errors import UsageError, option
from ..graph.bipartite import Graph
from ..kernels.blocks import CELLS_A_BLOCK
from ..methods.shared.base import Model
from ..support.arrays import Array, Sparse, row_numbers
from ..support.parallel import blocks
from .caps import CappedLists, Caps
from .personal import PersonalRules, either
from .query import Queries, Scores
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
    offset: int = 0
    caps: Caps | None = None
    personal: PersonalRules | None = None

    def __post_init__(self) -> None:
        for name, amount in (("diversity", self.diversity), ("novelty", self.novelty)):
            if amount and self.n > MOST_RERANKED:
                raise UsageError(f"{option(name)} takes lists of at most {MOST_RERANKED} items.")

    def rank(self, queries: Queries, barred: Sparse | None = None) -> Lists:
        """The lists for a block of queries. What is `barred` changes no other item's score."""
        lists = self.cut(self.model.score(queries), either(queries.hidden, barred))
        return Lists(*(part[:, self.offset :] for part in lists)) if self.offset else lists

    def cut(self, scores: Scores, hidden: Sparse, length: int | None = None) -> Lists:
        """Lists from their first place on, by default to the end of the page that is asked for."""
        length, varied = length or self.offset + self.n, self.diversity or self.novelty
        if self.caps:
            return self._capped(self.caps, scores, hidden, length)
        size = pool_size(self.n) if varied else length
        found = best(scores, size, hidden, self.allowed, self.model.min_score)
        if varied:
            found = rerank(found, length, self.graph, self.diversity, self.novelty)
        return fill(found, hidden, self.allowed, self.fallback)

    def rank_users(self, users: Array) -> Lists:
        """The lists for a block of known users."""
        barred = self.personal.barred_for(self.graph.log, users) if self.personal else None
        return self.rank(Queries.of_users(self.graph, users, self.include_seen), barred)

    def rank_items(self, items: Array) -> Lists:
        """The lists for a block of carts of one item."""
        return self.rank(Queries.of_items(self.graph, items))

    def blocks(self, owners: Array) -> list[Array]:
        """Blocks of the size that the model scores best, and whose lists stay small."""
        length = min(self.offset + self.n, len(self.graph.items) + 1)
        if self.caps or (
            self.personal and self.personal.only
        ):  # These may hold a cell for every item.
            length = len(self.graph.items) + 1
        size = min(self.model.block_size, max(1, CELLS_A_BLOCK // length))
        return [owners[block] for block in blocks(len(owners), size)]

    def _capped(self, caps: Caps, scores: Scores, hidden: Sparse, length: int) -> Lists:
        length = min(length, hidden.shape[1])
        lists, pool, reorder = CappedLists(caps, length, hidden, self.allowed), 5 * length, None
        if self.diversity or self.novelty:
            pool = pool_size(self.n)
            reorder = partial(
                rerank, n=pool, graph=self.graph, diversity=self.diversity, novelty=self.novelty
            )
        lists.extend(scores, self.model.min_score, pool, reorder)
        filled = np.arange(length) >= lists.lengths[:, None]
        if self.fallback is not None:
            lists.extend(self.fallback, 0.0, pool, None)
        return Lists(*lists.found, filled)


def fill(found: Best, hidden: Sparse, allowed: Array | None, fallback: Array | None) -> Lists:
    """Fill the lists that are short with the fallback's best items that they may hold."""
    items, scores = found
    gaps = items < 0
    if fallback is not None and np.count_nonzero(gaps):
        short = np.flatnonzero(gaps.any(axis=1))
        hidden = hidden[short]
        rows, places = np.nonzero(~gaps[short])
        taken = np.r_[row_numbers(hidden), rows], np.r_[hidden.indices, items[short][rows, places]]
        hidden = csr_array((np.ones(len(taken[0]), bool), taken), shape=hidden.shape)
        extra = best(fallback, items.shape[1], hidden, allowed)
        wanted = gaps[short, ::-1]  # as many leading places as the row has trailing gaps
        items[gaps], scores[gaps] = extra.columns[wanted], extra.scores[wanted]
    return Lists(items, scores, gaps)
