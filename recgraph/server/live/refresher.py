"""Reading the store and fitting the models again, behind the answers."""

import gc
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from ...errors import UnknownIdError
from ...kernels.warmth import warm_up
from ...methods.shared.base import Predictor
from ...methods.shared.specs import parse_spec
from ...state import State
from ...support.parallel import spare_a_core
from .present import Present, Views
from .rehearsal import rehearse_again, rehearse_rare, rehearse_usual
from .view import Edition, NotFittedError, View

Answer = TypeVar("Answer")
# After each refresh comes a rest of so many times its length. Answers then have most of the
# time to themselves, and a write shows within 4.5 times what a refresh takes.
_REST, _LEAST_REST = 2.5, 0.2
_SPARE_REST, _LEAST_SPARE_REST = 20, 30.0
_REST_AFTER_FAILURE = 1.0
_WANTED_SECONDS = 600


class Refresher:
    """Keeps two editions. Making it builds the first of each, and `run` makes the later ones.

    The main edition has the usual models and those that were lately asked for. The spare one has
    all the others too, and is made far less often. So the first request of a rare kind waits for
    no fit, and a model that nobody uses does not slow every refresh.
    """

    def __init__(self, state: State, named: Sequence[str], allowed: Sequence[str]) -> None:
        """Of the `allowed` SPECs, the `named` methods are always kept fresh."""
        self._state = state
        self._predictors = [spec for spec in allowed if isinstance(parse_spec(spec), Predictor)]
        self._methods = [spec for spec in allowed if spec not in self._predictors]
        self._usual = [spec for spec in named if spec in self._methods]
        #: How long the last refresh took.
        self.seconds = 0.0
        #: For what the main edition has lacked, work that needs it, and when it was last used.
        self._wanted: dict[str, tuple[Callable[[View], object], float]] = {}
        warm_up()  # The rehearsals then load the compiled loops, so that no request has to.
        start = time.monotonic()
        first = Edition(state.snapshot(), 0, next(iter(self._usual), None))
        rehearse_usual(first, self._usual, strict=True)
        self._first_seconds = time.monotonic() - start
        self.present = Present(first)
        self._refresh_spare()

    def answer(self, work: Callable[[View], Answer], views: Views) -> Answer:
        """Work on the newest edition that has what it needs. As a last resort, fit that now."""
        try:
            return work(views.main)
        except NotFittedError as missing:
            self._wanted[missing.args[0]] = work, time.monotonic()
            self.present.changed.set()
        if views.spare:
            with suppress(NotFittedError, UnknownIdError):  # An id may be newer than the spare.
                return work(views.spare)
        return work(views.main.varied(may_fit=True))

    def run(self, stopped: threading.Event) -> None:
        """Refresh the main edition after each change, until stopped."""
        spare_a_core()
        took = self._first_seconds
        while self.present.changed.wait() and not stopped.is_set():
            self.present.changed.clear()
            before, took = took, self._timed("Refreshing", self._refresh)
            # One long refresh may only have waited, as for someone's load, and earns no long rest.
            stopped.wait(max(_LEAST_REST, _REST * min(took, 2 * before)))

    def run_spare(self, stopped: threading.Event) -> None:
        """Refresh the spare edition now and then, until stopped."""
        spare_a_core()
        rest = _LEAST_SPARE_REST
        while not stopped.wait(rest):
            took = self._timed("Fitting the rarer models", self._refresh_spare)
            rest = max(_LEAST_SPARE_REST, _SPARE_REST * took)

    def _timed(self, name: str, work: Callable[[], None]) -> float:
        start = time.monotonic()
        try:
            work()
        except Exception as error:  # The thread must outlive it, and answers go on meanwhile.
            self.present.report(name, error)
            self.present.changed.set()
            return _REST_AFTER_FAILURE / _REST
        self.present.report(name, None)
        gc.collect()  # An old edition is large, but too few objects to prompt a collection.
        return time.monotonic() - start

    def _refresh(self) -> None:
        start, earlier = time.monotonic(), self.present.views.main.edition
        number = self.present.number  # It is taken first, so that the snapshot has those writes.
        base = self._state.snapshot()
        parts = dict(earlier.parts) if base is earlier.base else {}
        edition = Edition(base, number, earlier.method, parts)
        rehearse_usual(edition, self._usual)
        for key, (work, last_used) in list(self._wanted.items()):
            if key in earlier.used:
                self._wanted[key] = work, start
            elif start - last_used > _WANTED_SECONDS:
                del self._wanted[key]
        rehearse_again(edition, [work for work, _ in list(self._wanted.values())])
        self.present.publish(edition)
        if base is not earlier.base:
            self.seconds = time.monotonic() - start

    def _refresh_spare(self) -> None:
        main, spare = self.present.views
        if not spare or spare.edition.base is not main.edition.base:
            newest = main.edition
            edition = Edition(newest.base, newest.number, newest.method, dict(newest.parts))
            rehearse_rare(edition, self._methods, self._predictors)
            self.present.publish_spare(edition)
