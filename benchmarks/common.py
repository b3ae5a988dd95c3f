"""What the benchmarks share: the data, the clocks, and the table of results."""

import atexit
import compileall
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

import recgraph
from recgraph import Recommender
from recgraph.evaluation.request import TrialRequest
from recgraph.evaluation.setup import Setup
from recgraph.kernels import warmth
from recgraph.support.cluster import Workers

DATA = Path(os.environ.get("RECGRAPH_DATA", "data")).resolve()
SCRATCH = Path(tempfile.mkdtemp(prefix="recgraph-bench-"))
RECGRAPH = [str(Path(sys.executable).with_name("recgraph"))]
IMPORTS = [sys.executable, "-c", "import numpy, scipy.sparse, click"]

atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)
os.environ["RECGRAPH_CACHE"] = str(SCRATCH / "cache")
compileall.compile_dir(Path(recgraph.__file__).parent, quiet=1)  # as an install would


@cache
def store(name: str) -> Path:
    """A file store that holds a folder of the public data."""
    path = SCRATCH / f"{name}.duckdb"
    Recommender(path).load(DATA / name)
    return path


def fold_files(number: int) -> dict[str, Any]:
    """The options that evaluate on one of ML-100k's published folds, as the literature does."""
    files = {"train": DATA / f"ml-100k/u{number}.base", "test": DATA / f"ml-100k/u{number}.test"}
    return files | {"min_rating": 0, "scale": (1, 5)}


@cache
def folds() -> list[Any]:
    """ML-100k's five folds, read and made ready."""
    setups = [Setup(None, TrialRequest(**fold_files(number))) for number in range(1, 6)]
    return [setup.trial(setup.given, Workers()) for setup in setups]


def matrix(rec: Recommender) -> tuple[Any, list[str], list[str]]:
    """Every pair as a scipy matrix, with the user and item ids, for the peers."""
    graph = rec.to_networkx(min_rating=0)
    users, items = ([n[1] for n in graph if n[0] == side] for side in ("user", "item"))
    place = {("item", name): number for number, name in enumerate(items)}
    rows = [sorted(place[node] for node in graph["user", user]) for user in users]
    indptr = np.cumsum([0, *map(len, rows)])
    parts = np.ones(indptr[-1]), np.concatenate(rows).astype(np.int32), indptr
    return csr_matrix(parts, shape=(len(users), len(items))), users, items


@contextmanager
def without_compiled_calls() -> Iterator[None]:
    """Single calls run in numpy, as the first ones of a process do."""
    lost, warmth._Lost.seconds = warmth._Lost.seconds, -np.inf
    yield
    warmth._Lost.seconds = lost


def seconds(work: Callable[[], Any]) -> float:
    """The wall time of one call."""
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def race(
    runners: dict[str, Callable[[], Any]], repeats: int = 5, warm: bool = True
) -> dict[str, float]:
    """Each runner's median time. They take turns, so that a slow spell hits them all."""
    for work in runners.values() if warm else ():
        work()
    laps = [{name: seconds(work) for name, work in runners.items()} for _ in range(repeats)]
    return {name: statistics.median(lap[name] for lap in laps) for name in runners}


def per_call(work: Callable[[Any], Any], inputs: Sequence[Any]) -> float:
    """The median time of a call, over several inputs, after one to warm up."""
    work(inputs[0])
    return statistics.median(seconds(lambda each=each: work(each)) for each in inputs)


def run(*command: Any) -> None:
    """Run a whole process to its end."""
    done = subprocess.run(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    if done.returncode:
        sys.exit(done.stderr.decode())


def measured(*command: Any) -> tuple[float, float]:
    """A whole process's seconds and peak GiB.

    A small parent starts it, because a child's peak begins at the size of its parent.
    """
    parent = (
        "import resource, subprocess, sys, time; start = time.perf_counter(); "
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True); "
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    done = subprocess.run([sys.executable, "-c", parent, *map(str, command)], capture_output=True)
    if done.returncode:
        sys.exit(done.stderr.decode())
    wall, peak = map(float, done.stdout.split())
    return wall, peak / (2**30 if sys.platform == "darwin" else 2**20)


def spell(time: float) -> str:
    """A time in a fitting unit."""
    return f"{time * 1000:.3g} ms" if time < 0.9995 else f"{time:.3g} s"


def header(*names: str) -> None:
    """Start a Markdown table."""
    print()
    line(*names)
    line(*["---"] * len(names))


def line(*cells: Any) -> None:
    """A row of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def ratio_header() -> None:
    """Start the table that `faster` and `within` add to."""
    header("Work", "recgraph", "Peer", "Ratio", "Target")


def faster(work: str, ours: float, peers: dict[str, float], target: float) -> None:
    """A row for a target of being so many times faster than the quickest peer."""
    name = min(peers, key=lambda each: peers[each])
    ratio = peers[name] / ours
    goal = f"{target:g}x" + (" MISSED" if ratio < target else "")
    line(work, spell(ours), f"{name}, {spell(peers[name])}", f"{ratio:,.1f}x faster", goal)


def within(work: str, ours: float, name: str, theirs: float, target: float) -> None:
    """A row for a target of taking at most so many times as long."""
    goal = f"at most {target:g}x" + (" MISSED" if ours > target * theirs else "")
    line(work, spell(ours), f"{name}, {spell(theirs)}", f"{ours / theirs:.2f}x the time", goal)


def sample(values: Iterable[Any], count: int, seed: int = 0) -> list[Any]:
    """Some of the values, the same on every run."""
    values = list(values)
    return [values[n] for n in np.random.default_rng(seed).choice(len(values), count, False)]
