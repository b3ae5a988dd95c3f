"""Stores and exports that the last release of format version 1 wrote."""

import json
import os
import random
import shlex
import shutil
import tarfile
import time
from pathlib import Path

import duckdb
import networkx as nx
import pytest

from recgraph import RecgraphError, Recommender

from ..faults.test_store_writes import OWNERS_THINGS, check_owners_things
from ..graphs import contents, loaded
from .test_failures import PROCESSES
from .version_1.make import answers

HERE = Path(__file__).with_name("version_1")
STORES = ["store.duckdb", "store.graphml"]
EXPORTS = ["export.csv", "export.parquet", "export.graphml", "csv", "parquet", "neo4j"]


@pytest.fixture
def old(tmp_path):
    with tarfile.open(HERE / "made.tar.gz") as tar:
        tar.extractall(tmp_path / "old", filter="data")
    return tmp_path / "old"


def check_same_as_then(rec, old):
    then, now = json.loads((old / "answers.json").read_text()), answers(rec)
    for event in now["tables"]["events"]:
        assert (event.pop("basket"), event.pop("position")) == (None, None)
    for rows in [*then["tables"].values(), *now["tables"].values()]:
        rows.sort(key=lambda row: json.dumps(row, sort_keys=True))
    assert now == then


def version(path):
    if path.suffix == ".graphml":
        return nx.read_graphml(path).graph["format_version"]
    with duckdb.connect(path, read_only=True) as connection:
        return connection.sql("SELECT format_version FROM recgraph").fetchall()[0][0]


@pytest.mark.parametrize("name", STORES)
def test_a_store_opens_whole_and_reading_changes_nothing(old, name):
    before = (old / name).read_bytes()
    (old / name).chmod(0o444)
    rec = Recommender(old / name)
    check_same_as_then(rec, old)
    assert len(rec._store.history_of("ann").events) == 3
    with pytest.raises(RecgraphError):
        rec.add("ann", "mat", rating=50)
    assert (version(old / name), (old / name).read_bytes()) == (1, before)


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_loads_whole(old, name):
    check_same_as_then(loaded(old / name), old)


WRITES = {
    "add": lambda rec: rec.add("ann", "mat", time=1, basket="7", position=2),
    "remove a user": lambda rec: rec.remove(user="bob"),
    "remove an item": lambda rec: rec.remove(item="rope"),
    "merge": lambda rec: rec.merge("cy", "ann"),
}


@pytest.mark.parametrize("write", WRITES)
@pytest.mark.parametrize("name", STORES)
def test_the_first_write_migrates_a_store(old, name, write):
    if name == "store.duckdb":
        with duckdb.connect(old / name) as connection:
            connection.execute(OWNERS_THINGS)
    rec, twin = Recommender(old / name), loaded(old / name)
    WRITES[write](rec)
    WRITES[write](twin)
    assert (version(old / name), contents(rec)) == (2, contents(twin))
    if name == "store.duckdb":
        check_owners_things(old / name)


def totals(rec):
    found = {}
    for event in contents(rec)["events"]:
        key = event["user"], event["item"], event["kind"]
        found[key] = found.get(key, 0) + event["count"]
    return found


def check_loading_again_doubles_nothing(rec):
    before = totals(rec)
    for _ in range(2):
        rec.load(HERE / "orders.csv")
        assert totals(rec) == before
        assert contents(rec)["events"] == contents(loaded(HERE / "orders.csv"))["events"]
    assert len({event["basket"] for event in contents(rec)["events"]} - {None}) == 6


@pytest.mark.parametrize("name", STORES)
def test_the_original_file_again_gives_baskets_and_doubles_nothing(old, name):
    check_loading_again_doubles_nothing(Recommender(old / name))


def test_a_graph_in_neo4j_opens_whole_and_takes_the_original_file_again(old, own_server):
    nodes = ("users", "items", "genres", "marker")
    files = [
        f"--{'nodes' if path.stem in nodes else 'relationships'}={path}"
        for path in (old / "neo4j").glob("*.csv")
    ]
    options = "--overwrite-destination --multiline-fields=true --array-delimiter=U+001F"
    own_server.stop()
    own_server.admin("database", "import", "full", *shlex.split(options), *files, "--", "neo4j")
    own_server.start()
    with Recommender(own_server.uri) as rec:
        assert contents(rec)["events"] == contents(Recommender(old / "store.duckdb"))["events"]
        assert answers(rec)["lists"] == json.loads((old / "answers.json").read_text())["lists"]
        check_loading_again_doubles_nothing(rec)


def write_once(path, write, ready, environment):
    os.environ.update(environment)
    rec = Recommender(path)
    apply = rec._store.apply

    def announced(change):
        ready.send(True)
        written = apply(change)
        ready.send(True)
        return written

    rec._store.apply = announced
    WRITES[write](rec)


@pytest.mark.parametrize(
    ("name", "write"),
    [("store.duckdb", "add"), ("store.duckdb", "remove a user"), ("store.graphml", "add")],
)
def test_a_migration_killed_at_any_moment_loses_nothing(old, tmp_path, name, write):
    def attempt(seconds):
        shutil.copyfile(old / name, tmp_path / name)
        hear, ready = PROCESSES.Pipe(False)
        environment = dict(os.environ, TMPDIR=str(tmp_path))
        process = PROCESSES.Process(
            target=write_once, args=(tmp_path / name, write, ready, environment)
        )
        process.start()
        assert hear.poll(60) and hear.recv()
        start = time.perf_counter()
        finished = hear.poll(seconds)
        process.kill()
        process.join()
        return finished, time.perf_counter() - start, contents(Recommender(tmp_path / name))

    before, (_, span, after) = contents(Recommender(old / name)), attempt(60)
    chance, killed = random.Random(0), 0
    for _ in range(10):
        finished, _, outcome = attempt(chance.uniform(0, span))
        assert outcome == after if finished else outcome in (before, after)
        WRITES["add"](Recommender(tmp_path / name))
        killed += not finished
    assert killed
