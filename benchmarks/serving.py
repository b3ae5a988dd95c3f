"""`recgraph serve` under wrk on loopback, on Gowalla: beside implicit, under writes, from Cypher.

`python -m benchmarks.serving [PART…] [--short]`. It needs wrk on the path. `PEER_PYTHON` names
another Python that has implicit, FastAPI and uvicorn.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from neo4j import Driver, GraphDatabase

from recgraph import Recommender
from scripts.neo4j_server import free_port
from tests.server.harness import BROKEN, Client, Process, arriving, posting, until

from . import common
from .common import DATA, SCRATCH, faster, header, line, seconds, spell
from .neo4j_store import PAGE_RANK, PROJECT
from .server import running

USERS, ITEMS = (list(map(str, range(count))) for count in (29_858, 40_981))
METHODS = ("default", "item-cf", "factors")
REPORT = """done = function(summary, latency)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  print(summary.requests / summary.duration * 1e6, latency:percentile(99) / 1e6, failed)
end
"""
ASKING = f"""request = function()
  return wrk.format("GET", "/recommend?user=" .. math.random(0, {len(USERS) - 1}))
end
"""
ADDING = f"""request = function()
  local user, item = math.random(0, {len(USERS) - 1}), math.random(0, {len(ITEMS) - 1})
  local event = string.format('{{"user": "%d", "item": "%d"}}', user, item)
  return wrk.format("POST", "/events", {{["Content-Type"] = "application/json"}}, event)
end
"""
OUTSIDE = """MERGE (user:User {id: $user}) MERGE (item:Item {id: $item})
CREATE (user)-[:INTERACTED {count: 1, time: datetime()}]->(item)"""
LOAD_CSV = """LOAD CSV WITH HEADERS FROM $url + '/recommend?format=csv&user=' + $user AS row
MATCH (item:Item {id: row.item})
RETURN item.id, toFloat(row.score) AS score ORDER BY score DESC"""
Store = Callable[[dict[str, str]], str | None]


class Load(NamedTuple):
    """Answers a second, the seconds of the 99th percentile, and the number of failures."""

    rate: float
    slow: float
    failed: float


def wrk(url: str, script: str, duration: float, connections: int = 32) -> Load:
    """Send requests for some seconds, each as soon as its connection is free."""
    path = SCRATCH / "wrk.lua"
    path.write_text(script + REPORT)
    options = f"-t1 -c{connections} -d{duration:.0f}s --timeout 30s".split()
    printed = subprocess.check_output(["wrk", *options, "-s", path, url], text=True)
    return Load(*map(float, printed.splitlines()[-1].split()))


def goal(text: str, is_met: bool) -> str:
    """A target, marked if it is missed."""
    return text if is_met else f"{text} MISSED"


def gowalla() -> Path:
    """A store of Gowalla that may be written to."""
    return shutil.copyfile(common.store("gowalla"), SCRATCH / f"{time.time_ns()}.duckdb")


def beside_implicit(duration: float) -> None:
    """Quiet answers a second. The two servers take turns."""
    port, python = free_port(), os.environ.get("PEER_PYTHON", sys.executable)
    app, peer = Path(__file__).with_name("implicit_app.py"), Client(f"http://127.0.0.1:{port}")

    def answers() -> bool:
        assert theirs.poll() is None, "The peer needs implicit, FastAPI and uvicorn."
        try:
            return bool(peer.rows("/recommend", user=0))
        except BROKEN:
            return False

    with subprocess.Popen([python, app, DATA / "gowalla", str(port)]) as theirs:
        try:
            with Process(common.store("gowalla"), "item-cf") as ours:
                until(answers, 300)
                fields = [list(each.rows("/recommend", user=0)[0]) for each in (ours, peer)]
                assert fields[0] == fields[1]
                laps = [[wrk(s.url, ASKING, duration) for s in (ours, peer)] for _ in range(3)]
        finally:
            theirs.kill()
    assert not any(load.failed for lap in laps for load in lap)
    our_rate, their_rate = np.median([[load.rate for load in lap] for lap in laps], axis=0)
    header("Answers a second", "recgraph", "implicit behind FastAPI", "Ratio", "Target")
    ratio = our_rate / their_rate
    line(
        "item-cf", f"{our_rate:,.0f}", f"{their_rate:,.0f}", f"{ratio:.2f}x", goal("1x", ratio >= 1)
    )


def lags(server: Client, store: Store, stopped: threading.Event, found: list[float]) -> None:
    """Time how long a stranger's events take to make a new item similar to others."""
    while not stopped.is_set():
        name = f"probe-{time.time_ns()}"
        assert not store({"user": name, "item": ITEMS[0]})
        assert not store({"user": name, "item": name})
        start = time.monotonic()
        while not server.get("/similar", item=name).json.get("rows"):
            if stopped.wait(0.1):
                return
        found.append(time.monotonic() - start)


def under_writes(
    db: Any, methods: Sequence[str], writers: dict[str, Store | None], duration: float
) -> None:
    """Each method when all is quiet, and while 100 events a second arrive by each writer."""
    for method in methods:
        with Process(db, *[method] * (method != "default")) as server:
            quiet = wrk(server.url, ASKING, duration)
            for name, outside in writers.items():
                store, stopped, shown = outside or posting(server), threading.Event(), list[float]()
                probing = threading.Thread(target=lags, args=(server, store, stopped, shown))
                loads, refreshes, start = [], [], time.monotonic()
                with arriving(store, USERS, ITEMS) as traffic:
                    time.sleep(0.5)
                    probing.start()
                    # The first probe comes just too late for a refresh, which is the worst case.
                    while probing.is_alive() and not (shown and len(loads) > 1):
                        loads.append(wrk(server.url, ASKING, duration))
                        refreshes.append(server.metric("recgraph_refresh_seconds"))
                    stopped.set()
                    events = len(traffic.acknowledged) / (time.monotonic() - start)
                    lag, refresh = max(shown), statistics.median(filter(None, refreshes))
                probing.join()
                rate = statistics.mean(load.rate for load in loads)
                slow = max(load.slow for load in loads)
                failed = quiet.failed + sum(load.failed for load in loads) + len(traffic.refused)
                line(
                    f"{name}, {events:.0f} a second",
                    method,
                    f"{quiet.rate:,.0f}",
                    goal(f"{rate:,.0f} ({rate / quiet.rate:.0%})", 2 * rate >= quiet.rate),
                    spell(quiet.slow),
                    goal(f"{spell(slow)} ({slow / quiet.slow:.1f}x)", slow <= 10 * quiet.slow),
                    goal(f"{failed:.0f}", not failed),
                    spell(refresh),
                    goal(spell(lag), lag <= max(2, 5 * refresh)),
                )


def writes_header() -> None:
    """Start the table that `under_writes` adds to."""
    answers = "Quiet answers a second", "Under writes", "Quiet 99th percentile", "Under writes"
    header("Events", "Method", *answers, "Failures", "A refresh", "An event shows after")


def storing(name: str, db: Any, duration: float) -> None:
    """Events a second from 32 clients that each send one at a time, beside `add` in a loop."""
    with Recommender(db) as rec:
        rec.add(USERS[0], ITEMS[0])
        start, added = time.monotonic(), 0
        while time.monotonic() < start + duration:
            added += len(rec.add(USERS[added], ITEMS[added]))
        alone = added / (time.monotonic() - start)
    with Process(db, "item-cf") as server:
        server.write("POST", "/events", [{"user": user, "item": ITEMS[0]} for user in USERS[:32]])
        load = wrk(server.url, ADDING, 2 * duration, connections=32)
    assert not load.failed
    header("Events a second", "32 clients", "`add` in a loop", "Ratio", "Target")
    ratio = load.rate / alone
    line(name, f"{load.rate:,.0f}", f"{alone:.1f}", f"{ratio:.1f}x", goal("20x", ratio >= 20))


def from_cypher(name: str, kind: str, uri: str, driver: Driver, count: int) -> None:
    """PersonalRank through `LOAD CSV`, beside GDS on a ready projection. They take turns."""

    def cypher(text: str, **parameters: object) -> list[Any]:
        with driver.session() as session:
            return session.run(text, parameters).values()

    with Recommender(uri) as rec:
        rec.config(min_rating=0 if kind == "RATED" else None)  # The projection has every rating.
    cypher(PROJECT % kind)
    users = common.sample((row[0] for row in cypher("MATCH (u:User) RETURN u.id")), count)
    with Process(uri, "personal-rank") as server:
        runners = [partial(cypher, text, url=server.url) for text in (LOAD_CSV, PAGE_RANK)]
        for user in users[:3]:
            ours, theirs = ([score for _, score in run(user=user)] for run in runners)
            assert np.allclose(ours, theirs, 0, 1e-6)
        for _ in range(100):  # GDS is warm after three calls, which run its loops many times.
            runners[0](user=users[0])
        laps = [[seconds(partial(run, user=user)) for run in runners] for user in users]
    cypher('CALL gds.graph.drop("g")')
    through, gds = np.median(laps, axis=0)
    common.ratio_header()
    faster(f"{name}: PersonalRank by `LOAD CSV`", through, {"GDS on a ready projection": gds}, 15)


@contextmanager
def neo4j() -> Iterator[tuple[str, Driver, Callable[[str], None]]]:
    """A server with GDS: its address, a driver, and what puts a data set into it."""
    with (
        running(SCRATCH / "neo4j") as server,
        GraphDatabase.driver(server.uri, auth=("neo4j", server.password)) as driver,
    ):

        @cache
        def hold(name: str) -> None:
            with Recommender(server.uri) as rec:
                rec.load(common.store(name), replace=True)

        yield server.uri, driver, hold


def main() -> None:
    """Run the parts that are asked for, or all."""
    parser, parts = (
        argparse.ArgumentParser(description=__doc__),
        ("peer", "file", "cypher", "neo4j"),
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--short", action="store_true", help="only item-cf, in runs of 2 s")
    given = parser.parse_args()
    wanted, duration = given.parts or parts, 2 if given.short else 4
    if unknown := set(wanted) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    methods = ["item-cf"] if given.short else METHODS
    if "peer" in wanted:
        beside_implicit(duration)
    if "file" in wanted:
        storing("DuckDB", gowalla(), duration)
        writes_header()
        under_writes(gowalla(), methods, {"DuckDB": None}, duration)
    if not {"cypher", "neo4j"} & set(wanted):
        return
    with neo4j() as (uri, driver, hold):

        def outside(event: dict[str, str]) -> None:
            driver.execute_query(OUTSIDE, event, bookmark_manager_=None)

        for name, kind in (("ml-100k", "RATED"), ("gowalla", "INTERACTED")) * ("cypher" in wanted):
            hold(name)
            from_cypher(name, kind, uri, driver, 5 if given.short else 15)
        if "neo4j" in wanted:
            hold("gowalla")
            storing("Neo4j", uri, duration)
            writes_header()
            under_writes(uri, methods, {"Neo4j": None, "Neo4j, from outside": outside}, duration)


if __name__ == "__main__":
    main()
