"""Dividing events into training and test. They are split first and folded afterwards."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..data.metadata import Metadata, Scale
from ..errors import RecgraphError, UsageError, option
from ..graph.log import Log, build_log
from ..support.arrays import Array
from ..support.clock import NO_TIME
from ..support.ids import as_list

if TYPE_CHECKING:
    from ..data.schema import Dataset


@dataclass(frozen=True, eq=False)
class Split:
    """Two logs over the same users and items."""

    kind: str
    train: Log
    test: Log


def usual_split(log: Log) -> str:
    """By time where most events have one, and otherwise at random."""
    times = log.events.time[log.events.time != NO_TIME]
    return "time" if 2 * len(times) > len(log.events) and times.min() < times.max() else "random"


def divide(log: Log, kind: str, share: float, folds: int, seed: int) -> Iterator[Split]:
    """One split, or one for each fold. Except by time, a pair's events stay together."""
    if not 0 < share < 1 or folds < 2 or seed < 0:
        raise UsageError("The test share lies between 0 and 1, folds from 2, and the seed from 0.")
    if not len(log.events):
        raise RecgraphError("There are no events to evaluate on.")
    for held in _held_out(log, kind, share, folds, np.random.default_rng(seed)):
        if held.all() or not held.any():
            raise RecgraphError(
                f"There are too few events, or different times, for a {kind} split."
            )
        yield Split(kind, log.keeping(~held), log.keeping(held))


def given(
    train: object,
    test: object,
    loader: str | Path | None,
    columns: Mapping[str, str | int] | None,
    scale: Scale | None,
) -> Split:
    """A split from two sets of files. The rating scale comes from the training events alone."""
    import pyarrow as pa

    from ..api.load import as_readable
    from ..ingest import read_sources

    def read(sources: object) -> "Dataset":
        several = isinstance(sources, list | tuple) and all(
            isinstance(each, str | Path) for each in sources
        )
        readable = as_readable(as_list(sources) if several else [sources])
        return read_sources(
            readable, loader, {"columns": columns or {}}, scale, counts="add"
        ).dataset

    training, testing = read(train).admitted_to(Metadata()), read(test)
    users, items = (
        nodes.set_column(1, "attributes", pa.nulls(len(nodes), pa.string()))
        for nodes in (testing.users, testing.items)
    )
    bare = replace(
        testing, events=testing.events[:0], users=users, items=items, metadata=training.metadata
    )
    training = read_sources([training, bare]).dataset
    return Split("given", build_log(training), build_log(replace(training, events=testing.events)))


def _held_out(
    log: Log, kind: str, share: float, folds: int, chance: np.random.Generator
) -> Iterator[Array]:
    events = log.events
    if kind in ("time", "last") and (events.time == NO_TIME).all():
        raise RecgraphError(
            f"The events have no times, so use {option('split', 'random')} instead of {kind}."
        )
    if kind == "time":
        times = events.time[events.time != NO_TIME]
        first = np.quantile(times, 1 - share, method="higher")
        yield events.time >= first if first > times.min() else events.time > first
    elif kind in ("cold-users", "cold-items"):
        owners = events.user if kind == "cold-users" else events.item
        active = np.unique(owners)
        yield np.isin(owners, chance.permutation(active)[: max(1, round(share * len(active)))])
    else:
        starts = events.pair_starts()
        sizes, lot = np.diff(starts, append=len(events)), chance.permutation(len(starts))
        if kind == "last":
            users = events.user[starts]
            latest = events[starts + sizes - 1]
            order = np.lexsort(
                (lot, np.nan_to_num(latest.position, nan=-np.inf), latest.time, users)
            )
            last = np.zeros(len(starts), bool)
            # A user's only pair stays, or they would have no history.
            last[order] = np.diff(users, append=-1).astype(bool) & ~np.diff(
                users, prepend=-1
            ).astype(bool)
            yield np.repeat(last, sizes)
        elif kind == "random":
            yield np.repeat(lot < round(share * len(starts)), sizes)
        else:
            yield from (np.repeat(lot % folds == fold, sizes) for fold in range(folds))
