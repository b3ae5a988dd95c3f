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
    `later` and `tied` are `Timeline.ranks` for the graph's likes.
    """

    items: Sparse
    user: Array
    time: Array
    later: Array
    tied: Array

    @classmethod
    def of(cls, graph: Graph) -> Self:
        """A pass over the events, and a sort of each user's."""
        width = len(graph.items)

        def of_block(users: Array) -> tuple[Array, ...]:
            timeline, likes = graph.timeline_of(users), take_rows(graph.likes, users)
            firsts = first_places(timeline.moment)
            # One moment may hold several events of an item, and these are adjacent.
            once = first_places(timeline.moment, timeline.item)
            sizes = np.bincount(timeline.moment[once]).astype(np.int32)
            owners = users[timeline.row[firsts]].astype(np.int32)
            items = timeline.item[once].astype(np.int32)
            weights, time = likes.data[timeline.like[once]], timeline.time[firsts]
            later, tied = (part.astype(np.int32) for part in timeline.ranks(likes))
            return weights, items, sizes, owners, time, later, tied

        parts = zip(*in_threads(of_block, graph.user_blocks()), strict=True)
        weights, items, sizes, user, time, later, tied = map(np.concatenate, parts)
        indptr = np.r_[0, sizes].cumsum(dtype=np.int32)
        holds = csr_array((weights, items, indptr), shape=(len(user), width))
        return cls(holds, user, time, later, tied)
