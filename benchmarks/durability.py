"""`recgraph serve` on Gowalla through kills, outages, ten minutes of load, and Schemathesis.

`python -m benchmarks.durability [PART…] [--short]`. Nothing here is timed, so the machine need not
be quiet. `--disk FOLDER` names a small file system of its own, which the run then really fills.
"""

import argparse
import itertools
import os
import re
import secrets
import shutil
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from recgraph import Recommender
from scripts.neo4j_server import Server
from tests.server import harness
from tests.server.harness import Process, arriving, posting

from . import common
from .common import SCRATCH, header, line
from .serving import ITEMS, USERS, goal, gowalla

PARTS = ("kills", "disk", "neo4j", "memory", "fuzz")


def kills(name: str, db: Path | str, count: int) -> None:
    """Kill the server while it answers and takes 100 events a second."""
    acknowledged, lost = harness.kill_trial(db, USERS, ITEMS, count, seconds=2)
    result = f"{len(acknowledged):,} events acknowledged, {len(lost)} lost"
    line(f"{count} kills, {name}", goal(result, not lost))


@contextmanager
def filled(folder: Path) -> Iterator[None]:
    """Leave no room in a folder's file system."""
    if shutil.disk_usage(folder).free > 2**30:
        raise SystemExit(f"{folder} has over 1 GiB free, so it is no small file system of its own.")
    with suppress(OSError), open(folder / "filler", "wb", buffering=0) as file:
        while file.write(bytes(2**16)):
            pass
    try:
        yield
    finally:
        (folder / "filler").unlink()


def full_disk(folder: Path | None) -> None:
    """Take the room away from a running server, and give it back."""
    db = shutil.move(gowalla(), folder) if folder else gowalla()
    with Process(db, "item-cf") as server:
        outage = filled(folder) if folder else harness.no_room(server)
        error = harness.outage_trial(server, db, USERS[0], outage)
    line("A full disk" if folder else "A limit on files' size", f"503, then recovered: {error}")


def on_neo4j(count: int) -> None:
    """Stop Neo4j under a running server and start it again. Then the kills."""
    neo4j = Server(SCRATCH / "neo4j", secrets.token_hex(8))
    os.environ |= {"NEO4J_USERNAME": "neo4j", "NEO4J_PASSWORD": neo4j.password}
    os.environ.pop("NEO4J_DATABASE", None)

    @contextmanager
    def stopped() -> Iterator[None]:
        neo4j.stop()
        yield
        neo4j.start()

    neo4j.start()
    try:
        with Recommender(neo4j.uri) as rec:
            rec.load(common.store("gowalla"))
        with Process(neo4j.uri, "item-cf") as server:
            error = harness.outage_trial(server, neo4j.uri, USERS[0], stopped())
        line("A stopped Neo4j", f"503, then recovered: {error}")
        kills("Neo4j", neo4j.uri, count)
    finally:
        neo4j.kill()


def memory(duration: float) -> None:
    """Resident memory in each fifth of a run, with 100 events and some 50 answers a second."""
    samples = []
    with (
        Process(gowalla(), "item-cf") as server,
        arriving(posting(server), USERS, ITEMS) as traffic,
    ):
        users, end = itertools.cycle(USERS), time.monotonic() + duration
        while time.monotonic() < end:
            for user in itertools.islice(users, 25):
                server.rows("/recommend", user=user)
            samples.append(server.metric("process_resident_memory_bytes") / 2**20)
            time.sleep(0.5)
    fifths = [statistics.median(samples[part]) for part in fifths_of(len(samples))]
    sizes = ", ".join(f"{each:,.0f}" for each in fifths)
    result = f"{sizes} MiB; {len(traffic.acknowledged):,} events, {len(traffic.refused)} refused"
    # The first fifth has the allocator's warming up, and the graph itself grows by a few percent.
    line(f"Memory over {duration:.0f} s", goal(result, fifths[-1] <= 1.1 * fifths[1]))


def fifths_of(count: int) -> list[slice]:
    """The fifths of a list."""
    return [slice(count * part // 5, count * (part + 1) // 5) for part in range(5)]


def fuzz(examples: int) -> None:
    """Schemathesis on the demo, which has every kind of data, writes included."""
    Recommender(SCRATCH / "demo.duckdb").load("demo")
    with Process(SCRATCH / "demo.duckdb", "item-cf", "personal-rank", "baseline") as server:
        users = [f"scifi-fan-{number}" for number in range(1, 20)]
        done = harness.schemathesis_trial(server, users, ITEMS[1:70], examples)
        faults = re.findall(r'count\{.*status="500"\}', server.get("/metrics").text)
    if done.returncode:
        print(done.stdout, done.stderr, *server.log)
    cases = re.search(r"\d+ generated.*", done.stdout)
    line("Schemathesis", goal(cases[0] if cases else "", not done.returncode and not faults))


def main() -> None:
    """Run the parts that are asked for, or all."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--short", action="store_true", help="a tenth of each")
    parser.add_argument("--disk", type=Path, metavar="FOLDER")
    given = parser.parse_args()
    if unknown := set(given.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    size = 1 if given.short else 10
    trials = {
        "kills": lambda: kills("DuckDB", gowalla(), 2 * size),
        "disk": lambda: full_disk(given.disk),
        "neo4j": lambda: on_neo4j(size // 2 + 1),
        "memory": lambda: memory(60 * size),
        "fuzz": lambda: fuzz(10 * size),
    }
    header("Trial", "Result")
    for part in given.parts or PARTS:
        trials[part]()


if __name__ == "__main__":
    main()
