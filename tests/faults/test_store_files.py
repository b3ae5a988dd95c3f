"""A store's file among other programs, other accounts and killed processes."""

import csv
import fcntl
import gzip
import os
import re
import select
import shutil
import stat
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from xml.etree import ElementTree

import duckdb
import pytest

from recgraph import RecgraphError, Recommender

from ..graphs import TOY, contents, items, loaded, pairs

files = pytest.mark.parametrize("kind", ["duckdb", "graphml"])
NOBODY = 65534


def run(script, *arguments, **settings):
    command = [sys.executable, "-c", f"if True:\n{script}", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **settings)


def commit_and_die(path, then="SELECT 1"):
    """Another program gives v the item c, and ends with its change still in DuckDB's log."""
    script = """
        import duckdb, os, sys
        connection = duckdb.connect(sys.argv[1])
        connection.execute('''INSERT INTO items (id) VALUES ('c');
            INSERT INTO events ("user", item, kind, count) VALUES ('v', 'c', 'interacted', 1)''')
        connection.execute(sys.argv[2])
        os._exit(0)"""
    run(script, path, then, check=True)
    assert Path(f"{path}.wal").exists()
    time.sleep(0.02)  # A file's times move in steps of some milliseconds.


@pytest.fixture
def small(place):
    rec = loaded(pairs("u-a v-a v-b"), place("duckdb"))
    assert items(rec.recommend("u")) == ["b"]
    return rec


def test_a_commit_that_is_only_in_the_log_shows_and_is_kept(small, place):
    commit_and_die(place("duckdb"))
    assert items(small.recommend("u")) == ["b", "c"]
    small.add("w", "a")
    small.remove(user="w")
    assert items(Recommender(place("duckdb")).recommend("u")) == ["b", "c"]


def test_a_commit_is_kept_when_its_program_dies_in_a_larger_write(small, place):
    large = "BEGIN; CREATE TABLE big AS SELECT hash(range) AS a FROM range(3000000)"
    commit_and_die(place("duckdb"), then=large)
    assert items(small.recommend("u")) == ["b", "c"]


@pytest.mark.parametrize("backup_is_older", [False, True])
def test_a_backup_copied_over_the_store_gets_no_stale_log(small, place, tmp_path, backup_is_older):
    shutil.copyfile(place("duckdb"), tmp_path / "backup")
    if backup_is_older:
        small.add("v", "d")
    commit_and_die(place("duckdb"))
    shutil.copyfile(tmp_path / "backup", place("duckdb"))
    assert items(Recommender(place("duckdb")).recommend("u")) == ["b"]
    small.add("v", "e")
    assert items(small.recommend("u")) == ["b", "e"]


def test_a_log_that_may_be_stale_is_neither_replayed_nor_dropped(small, place, tmp_path):
    shutil.copy2(place("duckdb"), tmp_path / "backup")
    commit_and_die(place("duckdb"))
    shutil.copy2(tmp_path / "backup", place("duckdb"))  # This looks just like a chmod.
    with pytest.raises(RecgraphError, match="If you restored a backup, delete that log"):
        small.recommend("u")
    Path(f"{place('duckdb')}.wal").unlink()
    assert items(small.recommend("u")) == ["b"]


@pytest.mark.parametrize("holder", ["another process", "this process"])
def test_a_store_that_a_notebook_holds_is_in_use_and_not_damaged(tmp_path, holder, caplog):
    path = tmp_path / "already-read-corrupt.duckdb"
    rec = loaded(TOY, path)
    script = "import duckdb, sys; held = duckdb.connect(sys.argv[1]); print(flush=True); input()"
    if holder == "this process":
        notebook = duckdb.connect(path)
    else:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        notebook = subprocess.Popen([sys.executable, "-c", script, path], **pipes)
        notebook.stdout.readline()
    with notebook, pytest.raises(RecgraphError, match="is in use") as caught:
        rec.recommend("A")
    assert type(caught.value).__name__ == "StoreBusyError"
    assert "Waiting for another program to close" in caplog.text
    assert len(rec.recommend("A")) > 0


def test_a_reader_that_waits_for_a_write_says_so(small, place, tmp_path):
    with (tmp_path / ".store.duckdb.lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        command = [sys.executable, "-m", "recgraph", "stats", "--db", place("duckdb")]
        environment = os.environ | {"RECGRAPH_CACHE": str(tmp_path / "cache")}
        reader = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment)
        try:
            assert select.select([reader.stderr], [], [], 30)[0]
            assert "Waiting for another recgraph" in reader.stderr.readline()
        finally:
            lock.close()
            reader.communicate()
    assert reader.returncode == 0


# The process dies at the last moment before a finished draft takes the store's place.
KILLED = """
        import os, sys, recgraph
        os.fsync = lambda _: os._exit(9)
        rec = recgraph.Recommender(sys.argv[1])
        {act}"""


def is_private(path, top):
    """Whether the file, or a folder above it within `top`, keeps other accounts out."""
    above = [folder for folder in path.parents if top in folder.parents]
    return any(not each.stat().st_mode & 0o077 for each in [path, *above])


@files
@pytest.mark.parametrize("act", ["rec.remove(user='A')", "rec.load([('A', 'zq')], replace=True)"])
def test_a_killed_rewrite_leaves_a_private_draft_that_the_next_read_clears(
    place, kind, act, tmp_path
):
    rec = loaded(TOY, place(kind))
    place(kind).chmod(0o600)
    before, present = contents(rec), set(tmp_path.rglob("*"))
    assert run(KILLED.format(act=act), place(kind)).returncode == 9
    left = set(tmp_path.rglob("*")) - present
    assert left
    assert all(is_private(path, tmp_path) for path in left)
    assert contents(rec) == before
    assert set(tmp_path.rglob("*")) == present


def test_the_next_run_clears_what_a_killed_load_unpacked(tmp_path):
    (tmp_path / "temp").mkdir()
    (tmp_path / "in.csv.gz").write_bytes(gzip.compress(b"user,item\nu,a\n"))
    environment = os.environ | {"TMPDIR": str(tmp_path / "temp")}
    script = """
        import os, shutil, sys, recgraph
        if sys.argv[2] == "die":
            shutil.rmtree = lambda *_, **__: os._exit(9)
        recgraph.Recommender().load(sys.argv[1])"""
    assert run(script, tmp_path / "in.csv.gz", "die", env=environment).returncode == 9
    assert list((tmp_path / "temp").iterdir())
    run(script, tmp_path / "in.csv.gz", "live", env=environment, check=True)
    assert not list((tmp_path / "temp").iterdir())


@pytest.fixture
def shared():
    """A folder like /tmp, for tests that act as two accounts."""
    if os.geteuid():
        pytest.skip("needs root, to act as a second account")
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o1777)
        yield Path(folder)


@files
def test_a_second_account_reads_a_store_in_a_shared_folder(shared, kind):
    loaded(pairs("u-a v-a v-b"), shared / f"store.{kind}").add("v", "c")
    # The first query imports everything, while the process may still read root's files.
    script = f"""
        import os, sys, recgraph
        recgraph.Recommender(sys.argv[1]).recommend("u")
        os.setgid({NOBODY}), os.setuid({NOBODY})
        os.environ["RECGRAPH_CACHE"] = sys.argv[2]
        print(*recgraph.Recommender(sys.argv[1]).recommend("u").columns["item"])"""
    environment = os.environ | {"RECGRAPH_CACHE": str(shared / "roots")}
    done = run(script, shared / f"store.{kind}", shared / "nobodys", env=environment)
    assert (done.stdout, done.stderr) == ("b c\n", "")


@files
def test_what_root_rewrites_keeps_its_owner_and_mode(shared, kind):
    store, export = shared / f"store.{kind}", shared / "out.csv"
    rec = loaded(TOY, store)
    export.touch()
    for path in list(shared.iterdir()):
        if path.name.startswith("."):
            path.unlink()
        else:
            os.chown(path, NOBODY, NOBODY)
            path.chmod(0o640)
    rec.remove(user="A")
    rec.add("B", "a")
    rec.export(export)
    found = {path.name: path.stat() for path in shared.iterdir()}
    assert len(found) > 6
    wrong = [
        name
        for name, status in found.items()
        if (status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode)) != (NOBODY, NOBODY, 0o640)
    ]
    assert wrong == []


def test_graphml_edges_have_unique_ids(demo, tmp_path):
    demo.export(tmp_path / "x.graphml")
    edges = ElementTree.parse(tmp_path / "x.graphml").findall(".//{*}edge")
    assert len({edge.get("id") for edge in edges}) == len(edges) > 3000


def test_no_cell_of_an_export_is_a_formula_whatever_the_separator(tmp_path):
    texts = ["Lamp\r=1+1", "Tent;=1+2;", "＝1+2", "a\t@b", "x;'=1", "'=1", ' "=1']
    rec = loaded([("u", "a")])
    described = [{"item": n, "title": t, "genres": [t], t: 1} for n, t in enumerate(texts)]
    rec.load(described, as_="items")
    for file in rec.export(tmp_path / "out.csv").columns["file"]:
        with open(file, newline="", encoding="utf-8") as opened:
            cells = [cell for row in csv.reader(opened) for cell in row]
        pieces = [piece for cell in cells for piece in re.split("[;\t\r\n]", cell)]
        assert [each for each in pieces if re.match('[ "]*[=+@＝-]', each)] == []
    assert contents(loaded(tmp_path / "out.csv")) == contents(rec)
