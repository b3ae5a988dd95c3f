"""The options that `evaluate` and `tune` share, and the trials that they describe."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ..data.metadata import parse_scale
from ..errors import UsageError, unknown
from ..graph.log import Log
from ..graph.weighting import Weighting, WeightingOptions
from ..support.checks import list_length
from ..support.clock import parse_instant
from ..support.workers import Workers
from .splits import Split, divide, given, usual_split
from .trial import Trial


class TrialOptions(WeightingOptions, total=False):
    """How to split and measure. With `train` and `test`, the store is not used."""

    split: str | None
    test_share: float
    folds: int
    seed: int
    train: Any
    test: Any
    loader: str | Path | None
    columns: Mapping[str, str | int] | None
    scale: tuple[float, float] | str | None
    pooled: bool
    fallback: bool
    sample: int | None
    cluster: Any


class Setup:
    """Checked options."""

    def __init__(self, stored: Callable[[], Log], n: int, options: Mapping[str, Any]) -> None:
        for name in options.keys() - TrialOptions.__annotations__.keys():
            raise UsageError(unknown("option", name, TrialOptions.__annotations__))
        self.n, self.options = list_length(n), {k: v for k, v in options.items() if v is not None}
        self.weighting = {
            k: v for k, v in self.options.items() if k in WeightingOptions.__annotations__
        }
        options, self.given = self.options, None
        if ("train" in options) != ("test" in options) or (
            "train" in options and "split" in options
        ):
            raise UsageError("Give --train and --test together, and then no --split.")
        if "train" in options:
            reading = {
                "loader": options.get("loader"),
                "options": {"columns": options.get("columns", {})},
            }
            scale = options.get("scale") and parse_scale(options["scale"])
            self.given = given(options["train"], options["test"], scale=scale, **reading)
        self.log = self.given.train if self.given else stored()
        if "as_of" in options:
            self.log = self.log.keeping(self.log.events.time <= parse_instant(options["as_of"]))
        self.kind = "given" if self.given else options.get("split") or usual_split(self.log)

    def splits(self) -> Iterator[Split]:
        """The training and test events."""
        return iter([self.given]) if self.given else self.divide(self.log, self.kind)

    def divide(self, log: Log, kind: str) -> Iterator[Split]:
        """Split some events with the chosen share, folds and seed."""
        get = self.options.get
        return divide(log, kind, get("test_share", 0.2), get("folds", 5), get("seed", 0))

    def resolve(self, split: Split, **changes: Any) -> Weighting:
        """The weighting, for the kinds on both sides of a split."""
        kinds = tuple(dict.fromkeys(split.train.kinds + split.test.kinds))
        return Weighting.resolve(self.weighting | changes, split.train.metadata, kinds)

    def trial(self, split: Split, workers: Workers, sample: int | None = None) -> Trial:
        """A split made ready. `sample` holds unless the options give one."""
        get = self.options.get
        sample = list_length(get("sample")) if "sample" in self.options else sample
        settings = get("pooled", False), get("fallback", True), sample
        return Trial(split, self.resolve(split), self.n, *settings, workers)
