"""The options of `evaluate` and `tune`, besides those that they share with the lists."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..errors import UsageError, option
from ..options import declare
from ..request import TRIALS, Request
from ..support.checks import list_length

SPLITS = (
    *("time", "next", "last", "last-basket", "strict"),
    *("random", "folds", "cold-users", "cold-items"),
)
LONGEST_LIST = 1_000_000
MOST_FITS = 1000


@dataclass(frozen=True, eq=False)
class TrialRequest(Request):
    """How to split and measure. With `train` and `test`, the store is not used."""

    split: str | None = declare(
        None,
        "How to hold events out; by default in their order, if that tests enough users.",
        TRIALS,
        SPLITS,
    )
    test_share: float = declare(0.2, "The share that is held out.", TRIALS, float, "X")
    folds: int = declare(5, "How many parts the split `folds` has.", TRIALS, int, "N")
    fits: int = declare(10, "How often the split `next` fits each method anew.", TRIALS, int, "N")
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
    include_seen: bool = declare(False, "List seen items too, and count repeats as hits.", TRIALS)
    write_split: str | Path | None = declare(
        None, "Also write the training and test events to this folder.", ["evaluate"], Path, "DIR"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.n > LONGEST_LIST:
            raise UsageError(f"Lists of at most {LONGEST_LIST:,} items can be evaluated.")
        if self.sample is not None:
            list_length(self.sample, "sample")
        if not isinstance(self.fits, int) or not 1 <= self.fits <= MOST_FITS:
            raise UsageError(f"{option('fits')} must be a whole number from 1 to {MOST_FITS:,}.")
        files = f"{option('train')} and {option('test')}"
        splits_twice = self.has_files and self.split not in (None, "next")
        if (self.train is None) != (self.test is None) or splits_twice:
            raise UsageError(f"Give {files} together, and then no {option('split')} but next.")
        if self.has_files:
            self.refuse(["fits"], f"does not go with {files}: methods are fitted on the first.")
            self.refuse(["write_split"], f"does not go with {files}, which are a split already.")
        else:
            self.refuse(("loader", "columns", "scale"), f"is for reading {files}.")
        if self.split != "folds":
            self.refuse(["folds"], f"needs {option('split', 'folds')}.")
        if self.split != "next":
            self.refuse(["fits"], f"needs {option('split', 'next')}.")
        if self.split in ("folds", "last", "last-basket", "strict"):
            self.refuse(["test_share"], f"does not apply to {option('split', self.split)}.")

    @property
    def has_files(self) -> bool:
        """Whether the caller brings the split."""
        return self.train is not None
