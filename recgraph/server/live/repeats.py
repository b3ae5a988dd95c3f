"""Giving a time to events that came without one, so that sending them again stores nothing new."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice

from ...data.normalize import Event
from ...support.clock import SECOND

#: For so long, an event without a time may be one that has been sent before.
REPEAT_WINDOW = 300 * SECOND
_MOST_UNCONFIRMED = 50_000


class Unconfirmed:
    """The events of commits that failed, which the store may hold all the same.

    A connection can break just after a commit, and a second try must then get the same times.
    When there are too many, the first stay, since those met the failure as it began.
    """

    def __init__(self) -> None:
        self._events: dict[str, set[Event]] = {}
        self._count = self._last_failure = 0

    def add(self, events: Iterable[Event], now: int) -> None:
        """Take note of a failed commit's events."""
        self._last_failure = now
        for event in islice(events, _MOST_UNCONFIRMED - self._count):
            self._events.setdefault(event.user, set()).add(event)
            self._count += 1

    def of(self, user: str, since: int) -> list[Event]:
        """A user's events from some time on. All are forgotten once the last failure is older."""
        if self._last_failure < since:
            self._events, self._count = {}, 0
        return [event for event in self._events.get(user, ()) if (event.time or 0) >= since]


def timed(events: Sequence[Event], stored: Sequence[Event], now: int) -> list[Event]:
    """One request's events, each with a time. `stored` has their users' events of the window.

    Where those of a user and an item are, but for the time, the latest that the store has of the
    two, they get the stored times. The others get `now`, a microsecond apart to keep their order.

    >>> view = Event("u", "lamp", "view", None, 1.0, None, None, None, None)
    >>> buy = view._replace(kind="buy")
    >>> stored = timed([view, buy], [], now=100)
    >>> [[event.time for event in timed(sent, stored, 200)] for sent in ([view, buy], [view])]
    [[100, 101], [200]]
    """
    sent: dict[tuple[str, str], list[int]] = defaultdict(list)
    for place, event in enumerate(events):
        if event.time is None:
            sent[event.user, event.item].append(place)
    earlier: dict[tuple[str, str], list[Event]] = defaultdict(list)
    for event in sorted(set(stored) - set(events), key=lambda event: event.time or 0):
        earlier[event.user, event.item].append(event)
    result = list(events)
    for pair, places in sent.items():
        latest = earlier[pair][-len(places) :]
        if [each._replace(time=None) for each in latest] != [events[n] for n in places]:
            latest = [events[place]._replace(time=now + place) for place in places]
        for place, event in zip(places, latest, strict=True):
            result[place] = event
    return result
