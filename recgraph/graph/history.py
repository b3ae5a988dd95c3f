"""One user's likes and seen items."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from ..support.arrays import Array, Sparse, take_row
from .bipartite import Graph, matrices
from .log import Events, Log, event_order
from .timeline import Timeline

NOBODY = -1


@dataclass(eq=False, slots=True)
class OrderInGraph:
    """Works out the order of some users' likes, which are the `rows` that a graph has for them."""

    graph: Graph
    users: Array
    rows: Sparse

    def __call__(self) -> Timeline:
        return self.graph.timeline_of(self.users)


class History(NamedTuple):
    """One row of a graph's `likes`, and one of its `seen`.

    `user` is the user's number in that graph, or `NOBODY` if they are newer than it. `in_order`
    works out the order of the likes, if one is known.
    """

    user: int
    likes: Sparse
    seen: Sparse
    in_order: Callable[[], Timeline] | None = None
    #: This gives the events, as those of user 0, and the kinds that they are numbered by.
    events: Callable[[], tuple[Events, tuple[str, ...]]] | None = None

    @classmethod
    def of(cls, graph: Graph, user: int) -> Self:
        """As the graph has it."""
        numbers = np.array([user])
        likes, seen = take_row(graph.likes, user), take_row(graph.seen, user)
        in_order = OrderInGraph(graph, numbers, likes)
        return cls(user, likes, seen, in_order, partial(_events_of, graph.log, numbers))

    @classmethod
    def of_events(cls, graph: Graph, user: int, events: Events, kinds: tuple[str, ...]) -> Self:
        """From events that the graph need not have, given as those of user 0."""
        return cls(user, *folded(graph, events, kinds, 1), lambda: (events, kinds))


def _events_of(log: Log, user: Array) -> tuple[Events, tuple[str, ...]]:
    [start], [stop] = log.events.ranges(user)
    return replace(log.events[start:stop], user=np.zeros(stop - start, np.int32)), log.kinds


def folded(
    graph: Graph, events: Events, kinds: tuple[str, ...], height: int
) -> tuple[Sparse, Sparse, Callable[[], Timeline]]:
    """Other events under the graph's weighting: the likes, the seen pairs, and their order."""
    weighting, width = graph.weighting, len(graph.items)
    if weighting.as_of is not None:
        events = events[events.time <= weighting.as_of]
    events = events[event_order(events, width)]
    likes, seen, _ = matrices(weighting.fold(events, kinds, graph.span), (height, width))
    return likes, seen, partial(Timeline.of, events, likes, weighting, kinds)
