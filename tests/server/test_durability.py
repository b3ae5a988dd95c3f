"""Brief forms of the trials in benchmarks/durability.py."""

import sys

import pytest

from recgraph import Recommender

from . import harness

USERS, ITEMS = ["scifi-fan-1", "crime-fan-1", "horror-fan-1"], ["1", "2", "30", "40"]


def test_a_kill_loses_no_acknowledged_event(demo_file):
    acknowledged, lost = harness.kill_trial(demo_file, USERS, ITEMS, kills=2, method="popular")
    assert acknowledged and not lost


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_full_disk_gives_a_clear_error_and_needs_no_restart(demo_file):
    with harness.Process(demo_file, "popular") as server:
        error = harness.outage_trial(server, demo_file, USERS[0], harness.no_room(server))
        server.process.terminate()
        server.process.wait()
    assert "File too large" in error and "Traceback" not in "".join(server.log)


def test_schemathesis_finds_no_500(demo, serve):
    rec = Recommender()
    rec.load(demo._store.path)
    done = harness.schemathesis_trial(serve(rec, "item-cf"), USERS, ITEMS, 4, "fuzzing")
    assert done.returncode == 0, done.stdout + done.stderr


def test_health_returns_with_neo4j_though_no_write_comes(own_server, serve):
    with Recommender(own_server.uri) as rec:
        rec.load([("u", "a"), ("v", "a"), ("v", "b")])
        server = serve(rec, "popular")
        own_server.kill()
        refusal = server.send("POST", "/events", {"user": "u", "item": "b"})
        assert refusal.status == 503 and "Is it running?" in refusal.text
        harness.until(lambda: "Reading the store" in server.get("/recommend", user="u").text)
        own_server.start()
        harness.until(lambda: server.get("/health").json["status"] == "ok")
        server.write("POST", "/events", {"user": "u", "item": "b"})
        assert server.items("/history", user="u") == ["b", "a"]
