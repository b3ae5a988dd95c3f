"""One user's likes and seen items."""

from typing import NamedTuple, Self

import numpy as np

from ..support.arrays import Sparse, take_rows
from .bipartite import Graph

NOBODY = -1


class History(NamedTuple):
    """One row of a graph's `likes`, and one of its `seen`.

    `user` is the user's number in that graph, or `NOBODY` if they are newer than it.
    """

    user: int
    likes: Sparse
    seen: Sparse

    @classmethod
    def of(cls, graph: Graph, user: int) -> Self:
        """As the graph has it."""
        numbers = np.array([user])
        return cls(user, take_rows(graph.likes, numbers), take_rows(graph.seen, numbers))
