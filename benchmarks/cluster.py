"""`--cluster` with a scheduler and two workers that share no network stack and no data folder.

It needs Linux, root and iproute2. The caller, the scheduler and each worker get a network namespace
of their own, joined by a bridge that leads nowhere else. For all but the caller, an empty tmpfs
covers the store, the cache and the data. Only the installed code is common to them.
"""

import json
import math
import os
import shlex
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from . import common
from .common import DATA, RECGRAPH, SCRATCH, header, line

WORKERS = ("worker1", "worker2")
ADDRESSES = {name: f"10.0.0.{n}" for n, name in enumerate(("scheduler", "caller", *WORKERS), 1)}
SCHEDULER = f"tcp://{ADDRESSES['scheduler']}:8786"
DASK = str(Path(sys.executable).with_name("dask"))
COMMANDS = (
    "recommend --all",
    "recommend --all -m personal-rank --where genre=Drama --max-per genre=6",
    "recommend --all -m hybrid:item-cf=1,content=1,factors=1 --diversity 0.5",
    "evaluate",
    "evaluate -m next --split next --fits 2 --sample 50",
    "tune -m paths --trials 4",
)
TIMES = ("fit_seconds", "query_ms")
# This waits for both workers, and prints whether each sees the store and how many tasks it has run.
INSPECT = f"""
import json, os, sys, distributed
with distributed.Client("{SCHEDULER}", timeout=120) as client:
    client.wait_for_workers({len(WORKERS)}, timeout=120)
    sees = client.run(os.path.exists, sys.argv[1])
    tasks = client.run(lambda dask_worker: dask_worker.state.executed_count)
    print(json.dumps([[sees[worker], tasks[worker]] for worker in sorted(sees)]))
"""


def namespace(host: str) -> str:
    """The name of a host's network namespace, which no other run has."""
    return f"recgraph-{os.getpid()}-{host}"


def on(host: str, *command: Any) -> list[str]:
    """A command as it is run in a host's network namespace."""
    return ["ip", "netns", "exec", namespace(host), *map(str, command)]


def output(command: list[str]) -> Any:
    """The JSON that a command prints."""
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout)


@contextmanager
def network() -> Iterator[None]:
    """A namespace for each host and one for the bridge. Deleting them deletes their links too."""

    def ip(host: str, words: str) -> None:
        common.run("ip", "-netns", namespace(host), *words.split())

    with ExitStack() as cleanup:
        for host in ("switch", *ADDRESSES):
            common.run("ip", "netns", "add", namespace(host))
            cleanup.callback(common.run, "ip", "netns", "delete", namespace(host))
            ip(host, "link set lo up")
        ip("switch", "link add name br0 up type bridge")
        for host, address in ADDRESSES.items():
            ip("switch", f"link add name {host} type veth peer name eth0 netns {namespace(host)}")
            ip("switch", f"link set dev {host} master br0 up")
            ip(host, f"address add {address}/24 dev eth0")
            ip(host, "link set eth0 up")
        yield


@contextmanager
def dask(host: str, *words: str) -> Iterator[None]:
    """A Dask process on a host, with empty folders in the place of the caller's."""
    hiding = [f"mount -t tmpfs none {shlex.quote(str(folder))}" for folder in (SCRATCH, DATA)]
    start = shlex.join([DASK, *words, "--host", ADDRESSES[host], "--no-dashboard"])
    command = on(host, "unshare", "--mount", "sh", "-c", " && ".join([*hiding, f"exec {start}"]))
    settings = {"TMPDIR": str(SCRATCH), "DASK_LOGGING__DISTRIBUTED": "error"}
    with subprocess.Popen(command, env=os.environ | settings, start_new_session=True) as process:
        try:
            yield
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def rows(command: str, *options: Any) -> list[dict[str, Any]]:
    """A command's rows, without the fields that are timings."""
    found = output(on("caller", *RECGRAPH, *command.split(), "--format=json", *options))
    return [{name: value for name, value in row.items() if name not in TIMES} for row in found]


def agree(ours: list[dict[str, Any]], theirs: list[dict[str, Any]]) -> bool:
    """Whether rows are equal. numpy and a compiled loop may differ in a score's last digit."""

    def equal(a: Any, b: Any) -> bool:
        return math.isclose(a, b, rel_tol=1e-12) if type(a) is type(b) is float else a == b

    return len(ours) == len(theirs) and all(
        a.keys() == b.keys() and all(equal(a[name], b[name]) for name in a)
        for a, b in zip(ours, theirs, strict=True)
    )


def tasks_run(store: Path) -> list[int]:
    """How many tasks each worker has run so far."""
    workers = output(on("caller", sys.executable, "-c", INSPECT, store))
    if any(sees_store for sees_store, _ in workers):
        sys.exit("A worker can see the store, so this run would show nothing.")
    return [tasks for _, tasks in workers]


def main() -> None:
    """Run each command on ML-100k with and without the cluster, and fail if the rows differ."""
    if os.geteuid():
        sys.exit("This needs root, to make network namespaces.")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))  # The clean-up then runs.
    store, failed = common.store("ml-100k"), False
    with network(), dask("scheduler", "scheduler"), ExitStack() as workers:
        for host in WORKERS:
            workers.enter_context(dask(host, "worker", SCHEDULER, "--nthreads=1", "--no-nanny"))
        header("Command", "Rows", "Equal to the local ones", "Tasks on each worker")
        before = tasks_run(store)
        for command in COMMANDS:
            there = rows(command, "--db", store, "--cluster", SCHEDULER)
            same, after = agree(there, rows(command, "--db", store)), tasks_run(store)
            tasks = [now - then for now, then in zip(after, before, strict=True)]
            line(f"`{command}`", f"{len(there):,}", "yes" if same else "NO", tasks)
            before, failed = after, failed or not same or not any(tasks)
    if failed:
        sys.exit("A command gave other rows on the cluster, or did not use it.")


if __name__ == "__main__":
    main()
