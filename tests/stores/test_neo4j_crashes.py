"""Neo4j and its clients, killed outright."""

import shutil
import signal
import subprocess
import sys
import time

import pytest

from recgraph import RecgraphError
from recgraph.neo4j import database

from ..graphs import items, loaded, pairs
from .test_failures import write_events

COUNTS = """MATCH (marker:Recgraph) RETURN marker.state AS state,
    COUNT { ()-[{rating: 4.0}]->() } AS old, COUNT { ()-[{rating: 5.0}]->() } AS new"""
# The command line, with transactions so small that a small load takes dozens. It waits at the end
# of the stage that is named, so that the harm comes during that stage however slow the watcher is.
LOADER = """
import sys
from recgraph.cli import run
from recgraph.neo4j import changes, connection, writer

changes.CREATED, changes.COMPARED, connection._RETRY_SECONDS = 200, 2000, 0.5
writer.chunks = lambda rows, size=100, chunks=writer.chunks: chunks(rows, size)
name = sys.argv.pop(1)
stage = getattr(writer.Load, name)
setattr(writer.Load, name, lambda load: (stage(load), sys.stdin.read()))
run()
"""


def interrupt_each_stage(uri, folder, harm):
    """Harm a replacing load while it adds, and then its second run while it sweeps."""
    old = write_events(folder / "old.csv", range(150), 4)
    new = write_events(folder / "new.csv", range(100, 350), 5)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with loaded(old, uri) as rec:
        for stage, name in (("adding", "_add"), ("sweeping", "_sweep")):
            command = [sys.executable, "-c", LOADER, name, "load", new, "--replace", "--db", uri]
            with subprocess.Popen(command, **pipes) as loading:
                while (now := rec.cypher(COUNTS)[0]).state != stage or not now.new:
                    assert loading.poll() is None
                    time.sleep(0.02)
                harm(loading)
            with pytest.raises(RecgraphError, match="interrupted"):
                rec.recommend("u120")
            [now] = rec.cypher(COUNTS)
            assert now.state == stage
            assert now.old == 4500 if stage == "adding" else now.new == 7500
        rec.load(new, replace=True)
        assert rec.cypher(COUNTS).to_dicts() == [{"state": None, "old": 0, "new": 7500}]


def test_a_load_whose_client_is_killed_is_reported_and_completed_by_running_it_again(
    neo4j_uri, tmp_path, monkeypatch
):
    monkeypatch.setattr(database, "SILENT_SECONDS", 0.5)
    interrupt_each_stage(neo4j_uri, tmp_path, lambda loading: loading.kill())


def test_a_load_whose_server_is_killed_is_reported_and_completed_by_running_it_again(
    own_server, tmp_path, monkeypatch
):
    monkeypatch.setattr(database, "SILENT_SECONDS", 0.5)

    def kill_the_server(loading):
        own_server.kill()
        assert b"Cannot reach Neo4j" in loading.communicate()[1]
        own_server.start()

    interrupt_each_stage(own_server.uri, tmp_path, kill_the_server)


def test_a_restored_backup_is_noticed(own_server, tmp_path):
    data, bookmarks = own_server.home / "data", []
    with loaded(pairs("u-a v-a"), own_server.uri) as rec:
        own_server.process.send_signal(signal.SIGSTOP)
        shutil.copytree(data, tmp_path / "backup")
        own_server.process.send_signal(signal.SIGCONT)
        for item in "bc":
            if item == "c":
                own_server.kill()
                shutil.rmtree(data)
                shutil.copytree(tmp_path / "backup", data)
                own_server.start()
            rec.add("v", item)
            assert items(rec.recommend("u", method="path-count")) == [item]
            bookmarks.append(rec._store.database.token().bookmarks.raw_values)
    assert bookmarks[0] == bookmarks[1], "The bookmark alone would have told the two apart."
