"""Dividing events into training and test. They are split first and folded afterwards."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..data.metadata import Metadata, Scale
from ..errors import RecgraphError, UsageError, option
from ..graph.log import Events, Log, build_log
from ..support.arrays import Array
from ..support.clock import NO_TIME
from ..support.ids import as_list
from .moments import is_mostly_timed, moment_numbers, of_each_user

if TYPE_CHECKING:
    from ..data.schema import Dataset

#: These ask for each test event apart, from all that its user did before it.
STEPWISE = ("next", "strict")
_BY_ORDER = ("last", "last-basket", *STEPWISE)


@dataclass(frozen=True, eq=False)
class Split:
    """Logs over the same users and items.

    `validation` has events that are neither fitted on nor tested, but that a test query holds.
    """

    kind: str
    train: Log
    test: Log
    validation: Log | None = None


class NothingToTestError(RecgraphError):
    """A split leaves nothing to train on, or nothing to find."""


def divide(
    log: Log, kind: str, share: float, folds: int, seed: int, fits: int = 1
) -> Iterator[Split]:
    """One split, or one for each fold. Under `next` there is one for each of the `fits`."""
    if not 0 < share < 1 or folds < 2 or seed < 0:
        raise UsageError("The test share lies between 0 and 1, folds from 2, and the seed from 0.")
    events = log.events
    if not len(events):
        raise RecgraphError("There are no events to evaluate on.")
    check_order(events, kind)
    for held in _held_out(events, kind, share, folds, np.random.default_rng(seed)):
        if held.all() or not held.any():
            raise NothingToTestError(
                f"There are too few events, or different times, for a {kind} split."
            )
        if kind == "next" and is_mostly_timed(events):
            yield from _periods(log, held, fits)
        elif kind == "strict":
            moments = moment_numbers(events)
            is_last = held & (moments == of_each_user(np.maximum, events, moments))
            yield Split(kind, *map(log.keeping, (~held, is_last, held & ~is_last)))
        else:
            yield Split(kind, log.keeping(~held), log.keeping(held))


def check_order(events: Events, kind: str) -> None:
    """Refuse a split that needs an order which the events lack."""
    if (events.time != NO_TIME).any():
        return
    has_positions = np.isfinite(events.position).any()
    if kind == "time":
        instead = option("split", "last" if has_positions else "random")
        raise RecgraphError(f"The events have no times, so use {instead} instead of {kind}.")
    if kind in _BY_ORDER and not has_positions:
        advice = f"Use {option('split', 'random')} instead of {kind}"
        if (events.basket >= 0).any():
            numbered = option("columns", {"position": "basket"})
            advice += f" or, if the baskets are numbered in order, load them with {numbered}"
        raise RecgraphError(f"The events have no times and no positions. {advice}.")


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
    known, tested = build_log(training), build_log(replace(training, events=testing.events))
    # One query may hold events of both sides, so the two number their kinds alike.
    kinds = tuple(dict.fromkeys(known.kinds + tested.kinds))
    kind = np.array([kinds.index(name) for name in tested.kinds], int)[tested.events.kind]
    tested = replace(tested, kinds=kinds, events=replace(tested.events, kind=kind))
    return Split("given", replace(known, kinds=kinds), tested)


def _held_out(
    events: Events, kind: str, share: float, folds: int, chance: np.random.Generator
) -> Iterator[Array]:
    """A mask of the events that are not for training, for each split."""
    if kind == "time" or (kind == "next" and is_mostly_timed(events)):
        times = events.time[events.time != NO_TIME]
        first = np.quantile(times, 1 - share, method="higher")
        yield events.time >= first if first > times.min() else events.time > first
    elif kind in ("cold-users", "cold-items", "next"):  # With no times, `next` holds out users.
        owners = events.item if kind == "cold-items" else events.user
        active = np.unique(owners)
        yield np.isin(owners, chance.permutation(active)[: max(1, round(share * len(active)))])
    elif kind in _BY_ORDER:
        held = _latest(events, kind)
        # Nobody loses all their events, or they would have no history.
        yield held & ~of_each_user(np.logical_and, events, held)
    else:
        starts = events.pair_starts()
        sizes, lot = np.diff(starts, append=len(events)), chance.permutation(len(starts))
        if kind == "random":
            yield np.repeat(lot < round(share * len(starts)), sizes)
        else:
            yield from (np.repeat(lot % folds == fold, sizes) for fold in range(folds))


def _latest(events: Events, kind: str) -> Array:
    """Each user's last pairs, last basket, or under `strict` their last two moments."""
    moments = moment_numbers(events)
    if kind == "last-basket":
        # A return is no basket to be foreseen, so the last one is the last with a purchase.
        last = of_each_user(np.maximum, events, np.where(events.count > 0, moments, -1))
        inside = np.isin(events.basket, events.basket[(moments == last) & (events.basket >= 0)])
        held: Array = moments >= of_each_user(np.minimum, events, np.where(inside, moments, last))
        return held
    steps_back: Array = of_each_user(np.maximum, events, moments) - moments
    if kind == "strict":
        return steps_back < 2
    starts = events.pair_starts()
    is_latest = np.minimum.reduceat(steps_back, starts) == 0
    return np.repeat(is_latest, np.diff(starts, append=len(events)))


def _periods(log: Log, held: Array, fits: int) -> Iterator[Split]:
    """The held-out events in periods of equal size, each with all that came before it."""
    times = log.events.time
    starts = np.unique(np.quantile(times[held], np.arange(fits) / fits, method="higher"))
    for start, stop in pairwise([*starts, times.max() + 1]):
        test = (times >= start) & (times < stop)
        yield Split("next", log.keeping(times < start), log.keeping(test))
