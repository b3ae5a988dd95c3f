"""Bulk work where nothing can be written, and on a cluster that loses a worker."""

import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import recgraph

from ..graphs import loaded

# This many edges make the default method take the compiled loop.
BULK = """
from recgraph import Recommender
rec = Recommender()
rec.load([(u, (u + k * k) % 2000) for u in range(64) for k in range(2000)]
         + [(u, u + k) for u in range(64, 128) for k in range(700)])
print(len(rec.recommend_all(n=1, method="personal-rank")))
"""


@pytest.mark.parametrize("has_cache", [True, False])
def test_a_read_only_install_with_no_home_does_bulk_work(tmp_path, has_cache):
    package = tmp_path / "recgraph"
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(recgraph.__file__).parent, package, ignore=ignored)
    # A file in the place of a folder stops root too, whom permissions would not.
    for folder in list(package.rglob("__init__.py")):
        (folder.parent / "__pycache__").touch()
    (tmp_path / "home").touch()
    environment = {"HOME": str(tmp_path / "home"), "PYTHONPATH": str(tmp_path)}
    if has_cache:
        environment["RECGRAPH_CACHE"] = str(tmp_path / "cache")

    def run():
        command = [sys.executable, "-c", BULK]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
        assert done.stdout.split() == [b"128"], done.stderr.decode()[-300:]
        return done.stderr.decode()

    assert ("once after installing" if has_cache else "set RECGRAPH_CACHE") in run()
    if has_cache:
        assert "Compiling" not in run()


def test_a_job_outlives_the_worker_that_held_the_only_copy_of_the_model(monkeypatch):
    distributed = pytest.importorskip("distributed")
    rec = loaded([(user, (user * k) % 97) for user in range(1500) for k in (1, 2, 5)])
    expected = rec.recommend_all().to_dicts()
    for module in [each for name, each in sys.modules.items() if name.startswith("recgraph.")]:
        monkeypatch.setattr(module, "_ROWS_A_BLOCK", 300, raising=False)
    settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, **settings) as cluster,
        distributed.Client(cluster) as client,
    ):

        def holders():
            copies = client.run_on_scheduler(
                lambda dask_scheduler: [
                    [worker.address for worker in task.who_has or ()]
                    for task in dask_scheduler.tasks.values()
                    if task.run_spec is None
                ]
            )
            return copies[0]

        blocks = rec.recommend_blocks(cluster=cluster.scheduler_address)
        rows = next(blocks).to_dicts()
        # The scheduler does this by itself every few seconds, while the client is idle.
        for _ in range(300):
            client.amm.run_once()
            if len(holders()) == 1:
                break
            time.sleep(0.1)
        [holder] = holders()
        os.kill(client.run(os.getpid)[holder], signal.SIGKILL)
        rows += [row for block in blocks for row in block.to_dicts()]
    assert rows == expected
