"""Kills, a full disk, Ctrl-C and rival processes. Each runs real processes on real stores."""

import multiprocessing
import os
import random
import resource
import shutil
import signal
import sys
import time

import pytest

from recgraph import RecgraphError, Recommender

from ..graphs import items, loaded

# Forked from a server that has imported everything, a process is at work within milliseconds.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    [
        "recgraph.api.load",
        "recgraph.api.listing.lists",
        "recgraph.stores.duckdb_changes",
        "recgraph.stores.change_log",
        "recgraph.stores.datasets",
        "recgraph.stores.graphml_format",
        "recgraph.api.add",
        "recgraph.api.remove",
        "recgraph.api.recommend",
        "tests.stores.test_version_1",
        "pandas",
        __name__,
    ]
)
ACTS = {
    "load": lambda rec, source: rec.load(source),
    "replace": lambda rec, source: rec.load(source, replace=True),
    "cache": lambda rec, source: rec.recommend("u1", method="user-cf"),
}


def write_events(path, users, rating):
    rows = (f"u{u},i{(u * 7 + k * k) % 300},{rating},{k}\n" for u in users for k in range(30))
    path.write_text("user,item,rating,time\n" + "".join(rows))
    return path


def act(name, store, source, cache, ready, most_bytes=None):
    os.environ["RECGRAPH_CACHE"] = cache
    os.environ["TMPDIR"] = str(source.parent)  # a killed process cannot tidy up
    if most_bytes:
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    ready.send(True)
    try:
        ACTS[name](Recommender(store), source)
    except (RecgraphError, KeyboardInterrupt):
        sys.exit(3)


def state(store):
    with Recommender(store) as rec:
        return rec.stats().to_dicts(), rec.recommend("u700", method="user-cf").to_dicts()


@pytest.fixture(params=["duckdb", "graphml"])
def scene(request, tmp_path):
    """Runs an act on a fresh copy of a store, harms it, and returns the outcome."""
    size = 1000 if request.param == "duckdb" else 40
    old = write_events(tmp_path / "old.csv", [1, *range(700, 700 + size)], 4)
    new = write_events(tmp_path / "new.csv", range(700 - size // 2, 700 + size // 2), 5)
    original, store = (tmp_path / f"{name}.{request.param}" for name in ("original", "store"))
    loaded(old, original)

    def run(name, sign=None, after=0.0, most_bytes=None):
        shutil.copyfile(original, store)
        hear, ready = PROCESSES.Pipe(False)
        arguments = name, store, new, os.environ["RECGRAPH_CACHE"], ready, most_bytes
        process = PROCESSES.Process(target=act, args=arguments)
        process.start()
        hear.recv()
        start = time.perf_counter()
        process.join(after if sign else None)
        if sign and process.exitcode is None:
            os.kill(process.pid, sign)
        process.join()
        run.seconds, run.status = time.perf_counter() - start, process.exitcode
        outcome = state(store)
        Recommender(store).add("u1", "still-writable")
        return outcome

    run.before, run.rounds = state(original), 24 if request.param == "duckdb" else 6
    return run


@pytest.mark.parametrize("name", ACTS)
def test_a_kill_or_ctrl_c_at_any_moment_leaves_the_store_before_or_after(scene, name):
    after, chance, killed = scene(name), random.Random(0), 0
    span = scene.seconds
    for sign in [signal.SIGKILL] * scene.rounds + [signal.SIGINT] * 6:
        assert scene(name, sign, chance.uniform(0, span)) in (scene.before, after)
        killed += scene.status != 0
    assert killed > scene.rounds // 4


@pytest.mark.parametrize("name", ACTS)
def test_a_full_disk_leaves_the_store_before_or_after(scene, name):
    after, statuses = scene(name), set()
    for most_bytes in (10, 5_000, 100_000, 300_000, 560_000, 700_000):
        outcome = scene(name, most_bytes=most_bytes)
        assert outcome == after if scene.status == 0 else outcome in (scene.before, after)
        statuses.add(scene.status)
    assert statuses <= {0, 3}
    assert (3 in statuses) == (name != "cache")


def add_or_ask(store, number, environment, added):
    """Four add items to one user. The others must see each item that is known to be added."""
    os.environ.update(environment)
    with Recommender(store) as rec:
        for step in range(8):
            if number < 4:
                rec.add("v", f"new-{number}-{step}")
                added[number] = step + 1
            else:
                due = {f"new-{n}-{k}" for n in range(4) for k in range(added[n])}
                rows = rec.recommend("u", n=99, method="path-count", fallback=False)
                assert due <= set(items(rows))
                assert {row.score for row in rows} == {1}
                time.sleep(0.1)


@pytest.mark.parametrize("kind", ["duckdb", "graphml", "neo4j"])
def test_four_processes_add_while_four_ask(place, kind):
    store, added = place(kind), PROCESSES.Array("i", 4)
    with loaded([("u", "a"), ("v", "a"), ("v", "b")], store) as rec:
        rivals = [
            PROCESSES.Process(target=add_or_ask, args=(store, number, dict(os.environ), added))
            for number in range(8)
        ]
        for step in (PROCESSES.Process.start, PROCESSES.Process.join):
            list(map(step, rivals))
        assert [process.exitcode for process in rivals] == [0] * 8
        assert rec.stats()[0].events == 3 + 4 * 8
