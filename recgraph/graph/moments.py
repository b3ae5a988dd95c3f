"""Every user's likes as a run of moments, which ordered paths follow."""

from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from ..support.arrays import Array, Sparse, take_rows
from ..support.parallel import in_threads
from .bipartite import Graph
from .timeline import first_places


class Moments(NamedTuple):
    """`items` has a row for each moment, with the weights of the likes that it holds.

    The moments are sorted by user and then from the oldest on. `user` and `time` have each one's.
    """

    items: Sparse
    user: Array
    time: Array

    @classmethod
    def of(cls, graph: Graph) -> Self:
        """A pass over the events, and a sort of each user's."""
        width = len(graph.items)

        def of_block(users: Array) -> tuple[Array, ...]:
            timeline, weights = graph.timeline_of(users), take_rows(graph.likes, users).data
            firsts = first_places(timeline.moment)
            # One moment may hold several events of an item, and these are adjacent.
            once = first_places(timeline.moment, timeline.item)
            sizes = np.bincount(timeline.moment[once]).astype(np.int32)
            owners = users[timeline.row[firsts]].astype(np.int32)
            items = timeline.item[once].astype(np.int32)
            return weights[timeline.like[once]], items, sizes, owners, timeline.time[firsts]

        parts = zip(*in_threads(of_block, graph.user_blocks()), strict=True)
        weights, items, sizes, user, time = map(np.concatenate, parts)
        indptr = np.r_[0, sizes].cumsum(dtype=np.int32)
        return cls(csr_array((weights, items, indptr), shape=(len(user), width)), user, time)
