"""Popularity in which an older like counts for less."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..support.arrays import Array, column_sums, with_values
from ..support.clock import NO_TIME, SECOND
from ..support.parallel import in_threads
from .bipartite import Graph
from .fading import fading
from .log import Events
from .timeline import in_favor, places_in
from .weighting import LEAST_WEIGHT

DAY = 86_400


@dataclass(frozen=True, eq=False)
class Trend:
    """Each item's faded likes, and how many of its fans came in the latest `days`."""

    values: Array
    recent_fans: Array
    days: int

    @classmethod
    def of(cls, graph: Graph, half_life: float | None = None) -> Self:
        """A like is as old as its latest event. With no times, the trend is the degree.

        `half_life` is in seconds, or None for `usual_half_life`.
        """
        events, likes = graph.log.events, graph.likes
        if graph.items.noun != "item" or not graph.traits.has_times:
            return cls(graph.item_degree, np.zeros(len(graph.items), int), 0)
        half_life = half_life or usual_half_life(events.time[events.time != NO_TIME])
        span = replace(graph.weighting, half_life=half_life).present(events)
        assert span is not None
        times, days = latest_times(graph), math.ceil(2 * half_life / DAY)
        faded = likes.data * fading(times, half_life, span).clip(min=LEAST_WEIGHT)
        recent = likes.indices[times > max(span.present - days * DAY * SECOND, NO_TIME)]
        fans = np.bincount(recent, minlength=len(graph.items))
        return cls(column_sums(with_values(likes, faded)), fans, days)


def usual_half_life(times: Array) -> float:
    """The seconds that a fiftieth of the events took of late, or 500 of them. At least a day.

    It is measured just before the newest events, so that a mistyped year does not stretch it.

    >>> usual_half_life(np.arange(100) * 7 * DAY * SECOND) / DAY
    175.0
    """
    count = max(len(times) // 50, min(len(times) // 4, 500))
    places = len(times) - 1 - np.array([2 * count, count])
    earlier, later = np.partition(times, places)[places].tolist()
    return float(max(DAY, (later - earlier) / SECOND))


def latest_times(graph: Graph) -> Array:
    """For each entry of `likes`, the time of its latest event."""
    times = np.full(graph.likes.nnz, NO_TIME)

    def note(events: Events) -> None:
        like = places_in(graph.likes, events.user, events.item)
        counted = (like >= 0) & in_favor(events, graph.weighting, graph.log.kinds)
        np.maximum.at(times, like[counted], events.time[counted])

    list(in_threads(note, graph.log.events.blocks()))
    return times
