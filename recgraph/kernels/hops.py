"""Two hops of a random walk: from items, through their fans, to items again."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..graph.bipartite import Graph
from ..support.arrays import Array, Sparse, inverse, with_values
from .blocks import LANES

# From this many edges, blocks of walks are worth float32 and the compiled loop.
KERNEL_EDGES = 50_000


@dataclass(frozen=True, eq=False)
class TwoHops:
    """Moves a block of flows, a column a walk. It is given the flow for each unit of degree."""

    graph: Graph

    def __call__(self, block: Array) -> Array:
        if block.dtype == np.float32:
            from .compiled.lanes import there_and_back

            return there_and_back(*self._in_float32, block)
        # Reading one matrix twice is kinder to the processor's cache than also using `liked_by`.
        return self._likes_turned @ ((self.graph.likes @ block) * self._per_user[:, None])

    def quickest_type(self, walks: int) -> type:
        """float32 where the compiled loop pays, and the weights fit that type."""
        return np.float32 if walks == LANES and self._suits_lanes else np.float64

    @cached_property
    def per_item(self) -> Array:
        """1 over each item's degree."""
        return inverse(self.graph.item_degree)

    @cached_property
    def _per_user(self) -> Array:
        return inverse(self.graph.user_degree)

    @cached_property
    def _likes_turned(self) -> Sparse:
        return self.graph.likes.T

    @cached_property
    def _suits_lanes(self) -> bool:
        weights = self.graph.likes.data
        return len(weights) >= KERNEL_EDGES and weights.min() >= 1e-9 and weights.max() <= 1e9

    @cached_property
    def _in_float32(self) -> tuple[Sparse, Array]:
        likes = self.graph.likes
        return with_values(likes, likes.data.astype(np.float32)), self._per_user.astype(np.float32)
