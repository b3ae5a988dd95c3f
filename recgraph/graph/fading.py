"""From when age is counted under a half-life."""

from typing import NamedTuple

import numpy as np

from ..support.arrays import Array
from ..support.clock import SECOND

# After this many half-lives with no event, whatever came before weighs under a thousandth.
_LONG_SILENCE = 10


class TimeSpan(NamedTuple):
    """The oldest event's time, and the moment from which age is counted, in microseconds."""

    oldest: int
    present: int


def late_at_most(count: int) -> int:
    """How many of some events are still only a few: a twentieth, or up to three of a handful."""
    return max(count // 20, min(3, count // 4))


def present_of(newest: Array, oldest: int, count: int, half_life: float, as_of: int | None) -> int:
    """The newest time, or `as_of`, unless only a few events come after a long silence.

    Counted from a mistyped year or from one event added to an old log, all other events would
    fade to nothing alike. Of `count` times from `oldest` on, `newest` holds the `late_at_most`
    newest and one more, in order. A night or a weekend is no long silence: at the usual pace, it
    must have had room for ten times the events that follow it.

    >>> present_of(np.array([5, 9, 900]) * SECOND, 0, 8, 2, None) // SECOND
    9
    """
    times = newest if as_of is None else np.append(newest, as_of)
    usual_gap = (newest[0] - oldest) / max(1, count - len(newest))
    following = np.arange(len(times) - 1, 0, -1)
    long = _LONG_SILENCE * np.maximum(half_life * SECOND, following * usual_gap)
    silences = np.flatnonzero(np.diff(times) > long)
    return int(times[silences[0] if len(silences) else -1])


def fading(times: Array, half_life: float, span: TimeSpan) -> Array:
    """What events at these times have faded to.

    An untimed event fades as the oldest timed one does, and a late one counts double.
    """
    ages = (span.present - times.clip(min=span.oldest)) / (half_life * SECOND)
    factors: Array = np.exp2(-ages.clip(min=-1))
    return factors
