"""A real Dask scheduler with two worker processes on loopback."""

import os
import signal

import pytest
from threadpoolctl import threadpool_info

from recgraph import RecgraphError
from recgraph.support.cluster import Cluster
from scripts.neo4j_server import free_port


@pytest.fixture(scope="module")
def client():
    dask, distributed = pytest.importorskip("dask"), pytest.importorskip("distributed")
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    # A worker that is started with no nanny has a BLAS thread for each core, as these do.
    with (
        dask.config.set({"distributed.nanny.pre-spawn-environ.OPENBLAS_NUM_THREADS": 2}),
        distributed.LocalCluster(**settings) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.mark.parametrize("spec", ["personal-rank", "item-cf", "hybrid:content=1,ease=1"])
def test_a_cluster_gives_the_rows_of_one_machine(client, ml100k, spec):
    options = {"method": spec, "where": "genre=Drama"}
    found = ml100k.recommend_all(cluster=client.scheduler.address, **options)
    assert found.to_dicts() == ml100k.recommend_all(**options).to_dicts()


def blas_threads(state, job):
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_a_worker_holds_blas_to_one_thread_as_local_work_does(client):
    """With more threads, BLAS adds in another order, and scores differ in their last digits."""
    assert list(Cluster(client).map(blas_threads, None, range(4))) == [{1}] * 4


def test_a_cluster_evaluates_and_tunes_as_one_machine_does(client, demo):
    for act in (
        lambda **o: demo.evaluate("user-cf", **o),
        lambda **o: demo.tune("paths", trials=3, **o),
    ):
        here, there = act(), act(cluster=client.scheduler.address)
        assert (there.columns["method"], there.columns["ndcg"]) == (
            here.columns["method"],
            here.columns["ndcg"],
        )


def test_a_worker_killed_midway_loses_no_rows(client, ml100k, monkeypatch):
    monkeypatch.setattr("recgraph.api.listing.bulk._ROWS_A_BLOCK", 300)
    monkeypatch.setattr("recgraph.support.cluster._MOST_JOBS_A_TASK", 1)
    walk = {"method": "personal-rank"}
    victim, rows = next(iter(client.run(os.getpid).values())), []
    for number, block in enumerate(
        ml100k.recommend_blocks(cluster=client.scheduler.address, **walk)
    ):
        if number == 2:
            os.kill(victim, signal.SIGKILL)
        rows += block.to_dicts()
    assert number > 20
    assert rows == ml100k.recommend_all(**walk).to_dicts()


def test_a_missing_scheduler_is_named(demo):
    with pytest.raises(RecgraphError, match="Cannot reach a Dask scheduler"):
        demo.recommend_all(cluster=f"tcp://127.0.0.1:{free_port()}")
