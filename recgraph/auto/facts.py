"""What `auto` knows of a graph without trying any method on it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..graph.bipartite import Graph
from ..support.arrays import Array

#: With fewer events, nothing can be learned from setting some aside.
FEWEST_EVENTS = 1000
FOR_LARGE_GRAPHS = "paths:neighbors=100"
# Lists for all users may cost this many scores, and this many steps of unpruned paths.
_MOST_SCORES, _MOST_STEPS = 4e9, 5e10
_MOST_DESCRIBED_ITEMS = 50_000
_LEAST_REPEATS = 0.1
_EVENTS_SAMPLED = 10_000


@dataclass(frozen=True)
class Facts:
    """A graph `is_large` where only pruned methods, one at a time, can list for all its users.

    `has_baskets` needs most events to be in one, and most of those to have company there.
    """

    events: int
    is_large: bool = False
    has_times: bool = False
    has_order: bool = False
    has_baskets: bool = False
    has_repeats: bool = False
    has_words: bool = False

    @classmethod
    def of(cls, graph: Graph) -> Self:
        """It costs a pass over the items, and a look at a sample of the events."""
        log, traits, users = graph.log, graph.traits, len(graph.users)
        fans = np.diff(graph.liked_by.indptr)
        baskets = log.events.basket[:: len(log.events) // _EVENTS_SAMPLED + 1]
        in_baskets = int(np.count_nonzero(baskets >= 0)) / max(1, len(baskets))
        return cls(
            len(log.events),
            is_large=is_large(users, fans),
            has_times=traits.has_times,
            has_order=traits.has_order,
            has_baskets=in_baskets > 0.5 and in_baskets * len(log.events) > 1.5 * len(log.baskets),
            has_repeats=traits.repeat_share >= _LEAST_REPEATS,
            has_words=len(fans) <= _MOST_DESCRIBED_ITEMS and len(log.items.attributes.data) > 0,
        )

    @property
    def is_small(self) -> bool:
        """Whether there are too few events for a validation."""
        return self.events < FEWEST_EVENTS


def is_large(users: int, fans: Array) -> bool:
    """Whether unpruned lists for all users would cost too much, given each item's count of fans."""
    fans = fans.astype(float)
    steps = min(fans @ fans / max(1, users), users) * fans.sum()
    return bool(users * len(fans) > _MOST_SCORES or steps > _MOST_STEPS)
