"""What a change costs the next answer: catching up, and answering under `max_age`."""

import itertools
import shutil
import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from recgraph import Recommender
from recgraph.data.change import Change
from recgraph.state import State

from . import common
from .common import SCRATCH, seconds, within
from .synthetic import write_log

# The other methods need attributes, friends, baskets or a small catalogue.
WALKS = ("personal-rank", "paths", "path-count", "low-degree", "short-path", "filtered-walk")
METHODS = (*WALKS, "user-cf", "item-cf", "factors", "hybrid", "popular", "random")
_NUMBERS = itertools.count(100)
ADDS: dict[str, Callable[[int], dict[str, Any]]] = {
    "a known user and item": lambda number: {"user": number, "item": number},
    "a new user": lambda number: {"user": f"1{number}-new", "item": number},
    "a new item": lambda number: {"user": number, "item": f"1{number}-new"},
    "a new kind": lambda number: {"user": number, "item": number, "kind": f"kind {number}"},
}


def catching_up() -> None:
    """On Gowalla: the time from after an `add` to the current graph, beside reading it again."""
    path = SCRATCH / "changing.duckdb"
    shutil.copy(common.store("gowalla"), path)
    in_memory, in_file = Recommender(), Recommender(path)
    in_memory._store.apply(Change(in_file._store.read()[0]))
    for place, rec in (("in memory", in_memory), ("in a file", in_file)):
        cases = [(name, rec, add, {}) for name, add in ADDS.items()]
        cases.append(("a half-life", rec, ADDS["a new user"], {"half_life": "30d"}))
        if rec is in_file:
            cases.append(("another process", Recommender(path), ADDS["a new user"], {}))
        for name, writer, add, options in cases:
            _graph(rec._state, options)
            patching, reading = [], []
            for _ in range(7):
                writer.add(**add(next(_NUMBERS)))
                patching.append(_graph(rec._state, options))
                shutil.rmtree(SCRATCH / "cache", ignore_errors=True)
                reading.append(_graph(State(rec._store), options))
                shutil.rmtree(SCRATCH / "cache", ignore_errors=True)
            times = statistics.median(patching), statistics.median(reading)
            common.faster(f"gowalla {place}: {name}", times[0], {"reading": times[1]}, 6)


def _graph(state: State, options: dict[str, Any]) -> float:
    def catch_up() -> None:
        snapshot = state.snapshot()
        snapshot.graph(snapshot.weighting(options))

    return seconds(catch_up)


def _under_max_age(name: str, path: Path) -> None:
    """Each method's first answer after the asker's own `add`, beside the same one repeated."""
    rec = Recommender(path)
    for method in METHODS:
        rec.recommend(1, method=method)
        first, quiet = [], []
        for user in itertools.islice(_NUMBERS, 7):
            ask = partial(rec.recommend, user, method=method, max_age="1h")
            best = ask()[0].item
            quiet.append(seconds(ask))
            rec.add(user, best)
            first.append(seconds(ask))
            assert best not in [row.item for row in ask()]
        times = statistics.median(first), statistics.median(quiet)
        within(f"{name}: `{method}` after `add`", times[0], "a quiet one", times[1], 3)


def gowalla() -> None:
    """`max_age` on Gowalla."""
    path = SCRATCH / "aged.duckdb"
    shutil.copy(common.store("gowalla"), path)
    _under_max_age("gowalla", path)


def made_up(millions: float = 25) -> None:
    """`max_age` on made-up events."""
    path = SCRATCH / "made-up.duckdb"
    Recommender(path).load(write_log(SCRATCH / "made-up.csv", "films", int(millions * 1e6), 1))
    _under_max_age(f"{millions:g} million made-up events", path)


if __name__ == "__main__":
    parts = {"catching_up": catching_up, "gowalla": gowalla, "25": made_up}
    common.ratio_header()
    for chosen in sys.argv[1:] or parts:
        if chosen in parts:
            parts[chosen]()
        else:
            made_up(float(chosen))
