"""The events that `evaluate` and `tune` work on, and the trials that a request makes of them."""

from collections.abc import Callable, Iterator, Mapping

from ..data.metadata import parse_scale
from ..graph.log import Log
from ..graph.weighting import Weighting
from ..support.clock import parse_instant
from ..support.workers import Workers
from .request import TrialRequest
from .splits import Split, divide, given, usual_split
from .trial import Trial


class Setup:
    """`stored` gives the store's events, and is called only where the request brings none."""

    def __init__(self, stored: Callable[[], Log], request: TrialRequest) -> None:
        self.request, self.given = request, None
        if request.has_files:
            scale = parse_scale(request.scale) if request.scale else None
            self.given = given(request.train, request.test, request.loader, request.columns, scale)
        self.log = self.given.train if self.given else stored()
        if request.as_of is not None:
            self.log = self.log.keeping(self.log.events.time <= parse_instant(request.as_of))
        self.kind = "given" if self.given else request.split or usual_split(self.log)

    def splits(self) -> Iterator[Split]:
        """The training and test events."""
        return iter([self.given]) if self.given else self.divide(self.log, self.kind)

    def divide(self, log: Log, kind: str) -> Iterator[Split]:
        """Split some events with the chosen share, folds and seed."""
        return divide(log, kind, self.request.test_share, self.request.folds, self.request.seed)

    def weighting(self, split: Split, changes: Mapping[str, object] | None = None) -> Weighting:
        """The request's weighting with some changes, for the kinds on both sides of a split."""
        kinds = tuple(dict.fromkeys(split.train.kinds + split.test.kinds))
        options = {**self.request.weighting, **(changes or {})}
        return Weighting.resolve(options, split.train.metadata, kinds)

    def trial(self, split: Split, workers: Workers, sample: int | None = None) -> Trial:
        """A split made ready. `sample` holds unless the request gives one."""
        request = self.request
        settings = request.pooled, request.fallback, request.sample or sample, request.seed
        return Trial(split, self.weighting(split), request.n, *settings, workers)
