"""The options of `evaluate` and `tune`, besides those that they share with the lists."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..errors import UsageError, option
from ..options import declare
from ..request import TRIALS, Request
from ..support.checks import list_length

SPLITS = ("time", "last", "random", "folds", "cold-users", "cold-items")
LONGEST_LIST = 1_000_000


@dataclass(frozen=True, eq=False)
class TrialRequest(Request):
    """How to split and measure. With `train` and `test`, the store is not used."""

    split: str | None = declare(
        None,
        "How to hold events out; by default by time, or at random if there are no times.",
        TRIALS,
        SPLITS,
    )
    test_share: float = declare(0.2, "The share that is held out.", TRIALS, float, "X")
    folds: int = declare(5, "How many parts the split `folds` has.", TRIALS, int, "N")
    seed: int = declare(0, "Fixes random splits, samples and searches.", TRIALS, int, "N")
    train: object = declare(
        None, "Training events, in the place of the store.", TRIALS, Path, "SOURCE", repeats=True
    )
    test: object = declare(
        None, "Test events, to go with the training events.", TRIALS, Path, "SOURCE", repeats=True
    )
    loader: str | Path | None = declare(
        None, "How to read those two.", TRIALS, metavar="NAME|FILE.toml"
    )
    columns: Mapping[str, str | int] | None = declare(
        None, "A column of those two.", TRIALS, metavar="ROLE=NAME", pairs=True
    )
    scale: tuple[float, float] | str | None = declare(
        None, "The rating scale of those two.", TRIALS, metavar="LOW:HIGH"
    )
    sample: int | None = declare(None, "Test only this many users.", TRIALS, int, "N")
    pooled: bool = declare(False, "Pool hits over users, and do not average each user's.", TRIALS)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.n > LONGEST_LIST:
            raise UsageError(f"Lists of at most {LONGEST_LIST:,} items can be evaluated.")
        if self.sample is not None:
            list_length(self.sample, "sample")
        files = f"{option('train')} and {option('test')}"
        if (self.train is None) != (self.test is None) or (self.has_files and self.split):
            raise UsageError(f"Give {files} together, and then no {option('split')}.")
        if not self.has_files:
            self.refuse(("loader", "columns", "scale"), f"is for reading {files}.")
        if self.split != "folds":
            self.refuse(["folds"], f"needs {option('split', 'folds')}.")
        if self.split in ("folds", "last"):
            self.refuse(["test_share"], f"does not apply to {option('split', self.split)}.")

    @property
    def has_files(self) -> bool:
        """Whether the caller brings the split."""
        return self.train is not None
