"""What kind of events a graph was made from."""

from typing import NamedTuple, Self

import numpy as np

from ..support.arrays import Array
from ..support.clock import NO_TIME
from .log import Events
from .splicing import in_ranges
from .timeline import run_numbers

_EVENTS_SAMPLED = 100_000


class Traits(NamedTuple):
    """The shares are those of an even sample of the users, where there are many events."""

    #: Whether events have at least two different times.
    has_times: bool
    has_baskets: bool
    #: The share of events, after each user's first, that are later than the one before.
    order_share: float
    #: The share of events that repeat a user, item and kind at another moment or in another basket.
    repeat_share: float

    @property
    def has_order(self) -> bool:
        """Whether enough events follow one another for their order to say something."""
        return self.order_share >= 0.02

    @classmethod
    def of(cls, events: Events) -> Self:
        """The traits of sorted events."""
        if not len(events):
            return cls(False, False, 0.0, 0.0)
        latest = events.time.max()
        has_times = bool(((events.time != NO_TIME) & (events.time != latest)).any())
        has_baskets = bool(events.basket.max() >= 0)
        step = -(-len(events) // _EVENTS_SAMPLED)
        events = events[in_ranges(*events.ranges(np.arange(0, events.user[-1] + 1, step)))]
        events = events[events.count > 0]
        moment = events.time, np.nan_to_num(events.position, nan=-np.inf)
        users, pairs = _distinct(events.user), _distinct(events.user, events.item, events.kind)
        later = _distinct(events.user, *moment) - users
        occasions = _distinct(events.user, events.item, events.kind, events.basket, *moment)
        shares = later / max(1, len(events) - users), (occasions - pairs) / max(1, occasions)
        return cls(has_times, has_baskets, *shares)


def _distinct(*keys: Array) -> int:
    order = np.lexsort(keys[::-1])
    return int(run_numbers(*(key[order] for key in keys)).max(initial=-1)) + 1
