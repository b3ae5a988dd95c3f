"""The local stores' files, a user's own networkx graph, and the cache."""

import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import duckdb
import networkx as nx
import pytest

from recgraph import RecgraphError, Recommender
from recgraph.support.files import scratch_folder

from ..graphs import TOY, items, loaded, pairs, scores

files = pytest.mark.parametrize("kind", ["duckdb", "graphml"])


@files
def test_reading_never_creates_a_store(place, kind, tmp_path):
    with pytest.raises(RecgraphError, match="no store at"):
        Recommender(place(kind)).recommend("u")
    assert not list(tmp_path.iterdir())


def test_a_newer_format_is_refused(place):
    loaded(TOY, place("duckdb")), loaded(TOY, place("graphml"))
    with duckdb.connect(place("duckdb")) as connection:
        connection.execute("UPDATE recgraph SET format_version = 99")
    graph = nx.read_graphml(place("graphml"))
    graph.graph["format_version"] = 99
    nx.write_graphml(graph, place("graphml"))
    for kind in ("duckdb", "graphml"):
        for act in (lambda rec: rec.stats(), lambda rec: rec.load(TOY, replace=True)):
            with pytest.raises(RecgraphError, match=r"format version 99.*Upgrade"):
                act(Recommender(place(kind)))


@files
@pytest.mark.parametrize("harm", ["truncated", "overwritten", "foreign"])
def test_a_damaged_store_is_reported_and_left_untouched(place, kind, harm):
    path = place(kind)
    loaded("demo", path)
    whole = path.read_bytes()
    harmed = {
        "truncated": whole[: len(whole) // 2],
        "overwritten": whole[:13_000] + b"\xff" * (len(whole) - 13_000),
        "foreign": b"user,item\n1,2\n",
    }[harm]
    path.write_bytes(harmed)
    for act in (lambda rec: rec.stats(), lambda rec: rec.load(TOY), lambda rec: rec.add(1, 2)):
        with pytest.raises(RecgraphError, match="left as it is"):
            act(Recommender(path))
    assert path.read_bytes() == harmed


def test_someone_elses_duckdb_file_is_not_replaced(place):
    with duckdb.connect(place("duckdb")) as connection:
        connection.execute("CREATE TABLE events AS SELECT 1")
    with pytest.raises(RecgraphError, match="not a recgraph store"):
        loaded(TOY, place("duckdb"), replace=True)


@files
@pytest.mark.parametrize("how", ["removed", "merged", "removed after a move"])
def test_an_erased_user_is_in_no_file(place, kind, how, tmp_path, cache):
    rec = loaded([*TOY, ("zq-secret-id", "a")], place(kind))
    rec.add("zq-secret-id", "b", kind="comment", text="zq-secret-words")
    rec.recommend("A", method="user-cf")

    def holders():
        every = [*tmp_path.rglob("*"), *cache.rglob("*")]
        return [path for path in every if path.is_file() and b"zq-secret" in path.read_bytes()]

    assert len(holders()) > 1
    if how == "merged":
        rec.remove(user="zq-secret-id", item="b")
        rec.add("zq-secret-id", "a")
        rec.merge("zq-secret-id", "A")
    else:
        if how == "removed after a move":
            (tmp_path / "elsewhere").mkdir()
            rec = Recommender(place(kind).rename(tmp_path / f"elsewhere/moved.{kind}"))
        rec.remove(user="zq-secret-id")
    assert holders() == []
    assert rec.stats()[0].events == len(TOY) + (how == "merged")


def test_a_scratch_folder_is_private_and_stays_while_it_is_in_use():
    with scratch_folder() as first, scratch_folder() as second:
        assert first.is_dir()
        assert stat.S_IMODE(first.parent.stat().st_mode) == 0o700
    assert not first.parent.exists()
    assert not second.parent.exists()


def test_a_users_own_graph_is_copied_and_ranks_as_networkx_does():
    graph = nx.Graph()
    graph.add_nodes_from([1, 2, 3], bipartite=0)
    graph.add_nodes_from("abc", bipartite=1, title="T")
    graph.add_weighted_edges_from([(1, "a", 3), ("a", 2, 1), (2, "b", 5), (3, "a", 1), (3, "c", 2)])
    untouched, exact = graph.copy(), nx.pagerank(graph, 0.8, {1: 1}, tol=1e-15, max_iter=999)
    rec = Recommender(graph)
    found = scores(rec.recommend(1, method="personal-rank"))
    assert found == pytest.approx({name: exact[name] for name in "bc"}, abs=1e-6)
    assert scores(Recommender(rec.to_networkx()).recommend(1, method="personal-rank")) == found
    rec.add(1, "z")
    assert nx.utils.graphs_equal(graph, untouched)


def test_a_graph_with_no_sides_is_refused():
    with pytest.raises(RecgraphError, match="bipartite=0"):
        Recommender(nx.path_graph(3))


def test_a_users_own_graphml_is_read_and_never_rewritten(tmp_path):
    nx.write_graphml(nx.complete_bipartite_graph(2, 3), tmp_path / "own.graphml")
    rec = Recommender(tmp_path / "own.graphml")
    assert items(rec.similar(2)) == ["3", "4"]
    with pytest.raises(RecgraphError, match="not written by recgraph"):
        rec.add(0, 9)


def test_a_cached_query_imports_nothing_heavy(place):
    loaded(TOY, place("duckdb")).recommend("A", method="item-cf")
    script = (
        "import sys, recgraph.cli\n"
        "assert 'numpy' not in sys.modules\n"
        "recgraph.Recommender(sys.argv[1]).recommend('A', method='item-cf')\n"
        "print({'duckdb', 'pyarrow', 'networkx', 'numba', 'neo4j', 'pandas'} & set(sys.modules))"
    )
    command = [sys.executable, "-c", script, place("duckdb")]
    assert subprocess.check_output(command, text=True).strip() == "set()"


def test_a_file_copied_over_the_store_is_noticed(tmp_path):
    rec = loaded(pairs("u-a v-a v-b"), tmp_path / "one.duckdb")
    loaded(pairs("u-a v-a v-c"), tmp_path / "two.duckdb")
    assert items(rec.recommend("u")) == ["b"]
    before = os.stat(tmp_path / "one.duckdb")
    shutil.copyfile(tmp_path / "two.duckdb", tmp_path / "one.duckdb")
    os.utime(tmp_path / "one.duckdb", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert items(rec.recommend("u")) == ["c"]


def test_the_cache_is_private_drops_old_revisions_and_survives_harm(place, cache):
    rec = loaded(TOY, place("duckdb"))
    rec.recommend("A")
    rec.add("A", "c")
    expected = Recommender(place("duckdb")).recommend("A")
    [store] = (cache / "stores").iterdir()
    assert len(list(store.iterdir())) == 1
    assert stat.S_IMODE(store.stat().st_mode) == 0o700
    for path in [p for p in store.rglob("*") if p.is_file()][::4]:
        for size in (0, path.stat().st_size - 1):
            os.truncate(path, size)
            assert Recommender(place("duckdb")).recommend("A") == expected
    shutil.rmtree(cache)
    assert Recommender(place("duckdb")).recommend("A") == expected
    shutil.rmtree(cache)
    Path(cache).write_text("a file is in the way")
    assert Recommender(place("duckdb")).recommend("A") == expected


def test_small_writes_leave_no_file_open_and_reach_the_right_store(tmp_path):
    one, other = (loaded(pairs("u-a:5"), tmp_path / f"{name}.duckdb") for name in "ab")
    for item in "bcd":
        one.add("u", item, 4)
        with pytest.raises(RecgraphError, match="outside the scale"):
            other.add("u", item, 40)
        other.add("v", item + item, 4)
    script = (
        "import duckdb, sys; print(*duckdb.connect(sys.argv[1]).sql(sys.argv[2]).fetchall()[0])"
    )
    query = "SELECT string_agg(item ORDER BY item) FROM events"
    for name, held in (("a", "a,b,c,d"), ("b", "a,bb,cc,dd")):
        command = [sys.executable, "-c", script, tmp_path / f"{name}.duckdb", query]
        assert subprocess.check_output(command, text=True).strip() == held


def test_a_process_may_fork_between_small_writes(tmp_path):
    rec = loaded(pairs("u-a"), tmp_path / "store.duckdb")
    script = """if True:
        import os, sys, recgraph
        rec = recgraph.Recommender(sys.argv[1])
        rec.add("u", "b")
        child = os.fork()
        rec.add("u", "c" if child else "d")
        sys.exit(child and os.waitstatus_to_exitcode(os.wait()[1]))"""
    subprocess.run(
        [sys.executable, "-c", script, tmp_path / "store.duckdb"], check=True, timeout=60
    )
    assert rec.stats()[0].events == 4


@pytest.mark.parametrize("kind", ["memory", "duckdb"])
def test_a_process_may_fork_while_another_thread_writes(place, kind):
    script = """if True:
        import os, signal, sys, threading, recgraph
        rec = recgraph.Recommender(sys.argv[1] or None)
        rec.add("u", "a"), rec.add("u", "b")
        done = threading.Event()

        def keep_adding():
            while not done.is_set():
                rec.add("u", "a")

        threading.Thread(target=keep_adding).start()
        statuses = []
        for number in range(4):
            done.wait(0.05)
            if not os.fork():
                signal.alarm(30)
                rec.add(f"child-{number}", "a")
                os._exit(len(rec._store.history_of(f"child-{number}").events) - 1)
            statuses.append(os.wait()[1])
        done.set()
        sys.exit(any(statuses))"""
    subprocess.run([sys.executable, "-c", script, place(kind) or ""], check=True, timeout=150)
