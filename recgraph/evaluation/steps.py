"""Testing each event apart, with a query that holds all that its user did before it."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from ..graph.log import Events, event_order
from ..graph.splicing import in_ranges
from ..graph.weighting import Weighting
from ..ranking.query import Queries
from ..ranking.ranker import Ranker
from ..support.arrays import Array
from .moments import moment_numbers
from .splits import Split

_EVENTS_A_BLOCK = 2**19
_BEFORE_THE_TEST = -1


@dataclass(frozen=True, eq=False)
class Steps:
    """The items to find, and the history from which each is to be found.

    `events` are in the order of their users, and then of their moments. The history of target t is
    `events[starts[t]:stops[t]]`, so simultaneous targets have the same one. `repeats` counts the
    targets that were left out because their user had seen the item.
    """

    events: Events
    users: Array
    items: Array
    starts: Array
    stops: Array
    repeats: int

    @classmethod
    def of(cls, split: Split, judging: Weighting, include_seen: bool) -> Self:
        """A target for each like among a split's test events."""
        test, width = split.test.events, len(split.test.items)
        if split.test.baskets is not split.train.baskets:
            apart = np.where(test.basket < 0, -1, test.basket + len(split.train.baskets))
            test = replace(test, basket=apart)
        events = split.train.events[np.isin(split.train.events.user, test.user)]
        if split.validation:
            events = events.joined(split.validation.events)
        test_moments = moment_numbers(test)
        moments = np.r_[np.full(len(events), _BEFORE_THE_TEST), test_moments]
        events = events.joined(test)
        order = np.lexsort((moments, events.user))
        events, moments = events[order], moments[order]

        by_moment = replace(test, user=test_moments)
        pairs = judging.fold(by_moment[event_order(by_moment, width)], split.test.kinds)
        liked = pairs.weight > 0
        in_test = np.flatnonzero(moments != _BEFORE_THE_TEST)
        stops = in_test[moments[in_test].searchsorted(pairs.user[liked])]
        users, items = events.user[stops], pairs.item[liked]

        keys, firsts = np.unique(
            events.user.astype(np.int64) * width + events.item, return_index=True
        )
        is_new = firsts[keys.searchsorted(users.astype(np.int64) * width + items)] >= stops
        kept = is_new | include_seen
        starts = events.user.searchsorted(users[kept])
        return cls(events, users[kept], items[kept], starts, stops[kept], int((~kept).sum()))

    def of_users(self, users: Array) -> "Steps":
        """Only the targets of some users."""
        kept = np.isin(self.users, users)
        targets = self.users[kept], self.items[kept], self.starts[kept], self.stops[kept]
        return Steps(self.events, *targets, self.repeats)

    def blocks(self, ranker: Ranker) -> list[Array]:
        """The targets' numbers, in blocks whose lists and whose histories both stay small."""
        is_first = np.diff(self.stops, prepend=-1) != 0
        sizes = np.where(is_first, self.stops - self.starts, 0)
        cuts = np.flatnonzero(np.diff(sizes.cumsum() // _EVENTS_A_BLOCK)) + 1
        parts = (np.arange(start, stop) for start, stop in pairwise([0, *cuts, len(sizes)]))
        return [block for part in parts for block in ranker.blocks(part)]


def rank_steps(state: tuple[Ranker, Steps], targets: Array) -> tuple[Array, Array]:
    """Each target's list, and whether its history holds a like."""
    ranker, steps = state
    stops, firsts, which = np.unique(steps.stops[targets], return_index=True, return_inverse=True)
    starts, users = steps.starts[targets][firsts], steps.users[targets][firsts]
    rows = np.repeat(np.arange(len(stops), dtype=np.int32), stops - starts)
    events = replace(steps.events[in_ranges(starts, stops)], user=rows)
    queries = Queries.of_events(ranker.graph, events, users, ranker.include_seen)
    return ranker.rank(queries).items[which], np.diff(queries.history.indptr)[which] > 0
