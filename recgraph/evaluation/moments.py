"""The order of each user's events: by time, and then by position. What is left is simultaneous."""

import numpy as np

from ..graph.log import Events
from ..graph.timeline import run_numbers
from ..support.arrays import Array
from ..support.clock import NO_TIME


def moment_numbers(events: Events) -> Array:
    """A number for each event, which rises with its user and then with its place in their order.

    Simultaneous events of one user share a number, and no number is left out.
    """
    keys = np.nan_to_num(events.position, nan=-np.inf), events.time, events.user
    order = np.lexsort(keys)
    numbers = np.empty(len(events), np.int64)
    numbers[order] = run_numbers(*(key[order] for key in keys))
    return numbers


def of_each_user(combine: np.ufunc, events: Events, values: Array) -> Array:
    """For each event, the values of all its user's events combined, as by `np.maximum`."""
    starts = np.flatnonzero(np.diff(events.user, prepend=-1))
    return np.repeat(combine.reduceat(values, starts), np.diff(starts, append=len(events)))


def is_mostly_timed(events: Events) -> bool:
    """Whether most events have a time, and not all the same one."""
    times = events.time[events.time != NO_TIME]
    return bool(2 * len(times) > len(events) and times.min() < times.max())
