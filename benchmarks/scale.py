"""Made-up logs of 25 and 100 million events, and a graph with one huge hub, as whole processes.

`python -m benchmarks.scale [films] [shop] [sparse] [hub]`. It needs Linux, and about 20 GB of disk.
"""

import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from . import common
from .common import RECGRAPH, SCRATCH, line, spell, within
from .synthetic import write_hub, write_log

SEED = 1
STORE = SCRATCH / "scale.duckdb"
STEPS = {
    "`load`": ["load", SCRATCH / "log.csv"],
    "the first answer": ["recommend", 1000],
    "lists for all users": ["recommend", "--all", "-o", SCRATCH / "all.parquet"],
}
SPARSE = (
    *("personal-rank", "paths", "path-count", "short-path", "low-degree", "filtered-walk"),
    *("user-cf", "item-cf", "cosine", "next", "trending", "repeat", "popular"),
)


def measured(*arguments: Any) -> tuple[float, float]:
    """A command's seconds, and its peak GiB with mapped files aside, sampled 20 times a second."""
    start, peak = time.perf_counter(), 0
    command = map(str, [*RECGRAPH, *arguments, "--db", STORE])
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            for entry in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                if entry.startswith("RssAnon:"):
                    peak = max(peak, int(entry.split()[1]))
            time.sleep(0.05)
    if process.returncode:
        sys.exit(f"recgraph {arguments} failed.")
    return time.perf_counter() - start, peak / 2**20


def start_anew() -> None:
    """Remove the store and its cache."""
    STORE.unlink(missing_ok=True)
    shutil.rmtree(SCRATCH / "cache", ignore_errors=True)


def growth(shape: str) -> None:
    """Each step with no option, at both sizes. Users and items grow with the events."""
    found = []
    for millions in (25, 100):
        start_anew()
        write_log(SCRATCH / "log.csv", shape, millions * 10**6, SEED)
        found.append({name: measured(*step) for name, step in STEPS.items()})
    common.header(shape, "25 million", "100 million", "Growth")
    for name in STEPS:
        small, large = (each[name] for each in found)
        cells = (f"{spell(seconds)}, {memory:.2f} GiB" for seconds, memory in (small, large))
        line(name, *cells, f"{large[0] / small[0]:.1f}x")


def sparse() -> None:
    """Every method whose memory follows the edges, on the wider shape at 25 million events."""
    start_anew()
    measured("load", write_log(SCRATCH / "log.csv", "shop", 25 * 10**6, SEED))
    measured("recommend", 1000, "-m", "popular")
    common.header("shop, 25 million", "The fit and one answer", "Peak GiB")
    commands = {spec: ["recommend", 1000] for spec in SPARSE}
    commands |= {spec: ["predict", 1000, 7] for spec in ("baseline", "user-knn", "item-knn")}
    for spec, command in commands.items():
        seconds, memory = measured(*command, "-m", spec)
        line(f"`{spec}`", spell(seconds), f"{memory:.2f}")


def hub() -> None:
    """200,000 users who all have one item, beside as many events that are spread evenly."""
    steps = {"`recommend --all`": STEPS["lists for all users"], "`evaluate`": ["evaluate"]}
    common.ratio_header()
    for is_timed in (False, True):
        found = []
        for has_hub in (True, False):
            start_anew()
            measured("load", write_hub(SCRATCH / "log.csv", has_hub, is_timed, SEED))
            found.append({name: measured(*step)[0] for name, step in steps.items()})
        for name in steps:
            work = f"{name} with a hub, {'with' if is_timed else 'without'} times"
            within(work, found[0][name], "an even graph", found[1][name], 3)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("films", "shop", "sparse", "hub"):
        if part in ("films", "shop"):
            growth(part)
        else:
            {"sparse": sparse, "hub": hub}[part]()
