"""The events that `evaluate` and `tune` work on, and the trials that a request makes of them."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..auto.facts import is_large
from ..data.metadata import parse_scale
from ..errors import UsageError, option
from ..graph.log import Log
from ..graph.lookup import guests
from ..graph.traits import Traits
from ..graph.weighting import Weighting
from ..methods import DEFAULT_METHOD, DEFAULT_PREDICTOR, parse_spec
from ..support.clock import NO_TIME, parse_instant
from ..support.cluster import Workers
from ..support.locks import own_property
from .moments import is_mostly_timed
from .request import TrialRequest
from .splits import NothingToTestError, Split, check_order, divide, given
from .trial import Trial

#: With fewer, the interval of an NDCG is seldom narrower than a fifth of it either way.
ENOUGH_USERS = 200


class Setup:
    """`stored` gives the store's events, and is called only where the request brings none."""

    def __init__(self, stored: Callable[[], Log], request: TrialRequest) -> None:
        self.request, self.given = request, None
        if request.has_files:
            scale = parse_scale(request.scale) if request.scale else None
            self.given = given(request.train, request.test, request.loader, request.columns, scale)
            if request.split:
                check_order(self.given.test.events, request.split)
                self.given = replace(self.given, kind=request.split)
        self.log = self.given.train if self.given else stored()
        if request.as_of is not None:
            self.log = self.log.keeping(self.log.events.time <= parse_instant(request.as_of))
        self._kind = self.given.kind if self.given else request.split
        #: The split that would have been chosen, and how few users it could test.
        self.passed_over: tuple[str, int] | None = None

    @property
    def kind(self) -> str:
        """The split: the one that is asked for, or else the one that suits the events."""
        self._kind = self._kind or self._usual_kind()
        return self._kind

    @own_property
    def traits(self) -> Traits:
        """What the events have that a method or a split can use."""
        return Traits.of(self.log.events)

    @own_property
    def is_large(self) -> bool:
        """Whether only pruned methods can list for everyone, as `auto` would judge it."""
        fans = np.bincount(self.log.events.item, minlength=len(self.log.items))
        return is_large(len(self.log.users), fans.clip(max=len(self.log.users)))

    def default(self, predicting: bool = False) -> str:
        """The SPEC of the method that answers where a caller names none."""
        saved = self.log.metadata.defaults
        if predicting:
            return parse_spec(saved.get("predictor", DEFAULT_PREDICTOR)).spec
        return parse_spec(saved.get("method", DEFAULT_METHOD)).spec

    def cut_for(self, name: str) -> tuple[int, int]:
        """The times of the first event and of the last training event, for a method's sake.

        Such a method reads the store, which holds the test events too. So the split is by time.
        """
        self._kind = self._kind or "time"
        if self._kind != "time":
            raise UsageError(
                f"{name} reads the store, which holds the test events. So it can be evaluated only "
                f"on the store's own events, with {option('split', 'time')}."
            )
        times = next(self.splits()).train.events.time
        return int(times[times != NO_TIME].min()), int(times.max())

    def splits(self) -> Iterator[Split]:
        """The training and test events."""
        return iter([self.given]) if self.given else self.divide(self.log, self.kind)

    def divide(self, log: Log, kind: str) -> Iterator[Split]:
        """Split some events with the chosen share, folds, seed and number of fits."""
        request = self.request
        return divide(log, kind, request.test_share, request.folds, request.seed, request.fits)

    def weighting(self, split: Split, changes: Mapping[str, object] | None = None) -> Weighting:
        """The request's weighting with some changes."""
        options = {**self.request.weighting, **(changes or {})}
        return Weighting.resolve(options, split.train.metadata, split.train.kinds)

    def trial(self, split: Split, workers: Workers, sample: int | None = None) -> Trial:
        """A split made ready. `sample` holds unless the request gives one."""
        request, weighting = self.request, self.weighting(split)
        settings = request.pooled, request.fallback, request.sample or sample, request.seed
        return Trial(split, weighting, request.n, *settings, workers, None, request.include_seen)

    def trials(
        self, splits: Iterator[Split], workers: Workers, sample: int | None = None
    ) -> Iterator[Trial]:
        """Each split made ready. Under `next`, a period with nothing to find is passed over."""
        failure, found = None, False
        for split in splits:
            trial = self.trial(split, workers, sample)
            try:
                if split.kind == "next":
                    _ = trial.users
            except NothingToTestError as error:
                failure = error
            else:
                found = True
                yield trial
        if failure and not found:
            raise failure

    def _usual_kind(self) -> str:
        """The split that follows the events' order, unless it would test too few users."""
        if is_mostly_timed(self.log.events):
            first = "time"
        elif self.traits.has_order and not self.request.is_given("test_share"):
            first = "last-basket" if self.traits.has_baskets else "last"
        else:
            return "random"
        tested = self._users_tested(first)
        if tested >= ENOUGH_USERS:
            return first
        at_random = self._users_tested("random")
        if at_random < ENOUGH_USERS and at_random <= 2 * tested:  # Little would be gained.
            return first
        self.passed_over = first, tested
        return "random"

    def _users_tested(self, kind: str) -> int:
        """How many users have events on both sides of a split."""
        users, unnamed = self.log.users, guests(self.log.users)
        on_both = np.zeros(len(users), bool)
        with suppress(NothingToTestError):
            split = next(self.divide(self.log, kind))
            trained, tested = (
                np.bincount(side.events.user, minlength=len(users)) > 0
                for side in (split.train, split.test)
            )
            on_both = trained & tested
        if len(unnamed) < len(users):
            on_both[unnamed.start : unnamed.stop] = False
        return int(on_both.sum())
