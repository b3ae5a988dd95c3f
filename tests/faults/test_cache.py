"""What the cache may keep, and sharing a process between threads."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from recgraph import Recommender
from recgraph.support.parallel import BLAS_LIMIT

from ..graphs import TOY, items, loaded, pairs

SECRET = "zq-secret-id"
ROWS = [*TOY, (SECRET, "a"), (SECRET, "rare")]
REUSED = {"method": "user-cf", "reuse_model": True, "fallback": False}
files = pytest.mark.parametrize("kind", ["duckdb", "graphml"])


def holders(folder, text=SECRET):
    return [p for p in folder.rglob("*") if p.is_file() and text.encode() in p.read_bytes()]


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


@files
@pytest.mark.parametrize("name_is_taken", [False, True])
def test_erasing_reaches_the_entries_under_a_stores_earlier_name(
    tmp_path, cache, kind, name_is_taken
):
    old, new, other = (tmp_path / f"{name}.{kind}" for name in ("old", "new", "other"))
    loaded(pairs("bystander-a"), other).stats()
    loaded(ROWS, old).recommend("A", **REUSED)
    old.rename(new)
    if name_is_taken:
        old.write_bytes(other.read_bytes())
    assert holders(cache)
    Recommender(new).remove(user=SECRET)
    assert not holders(cache)
    assert holders(cache, "bystander")


def test_erasing_reaches_the_entries_under_another_address_and_schema(neo4j_uri, cache, tmp_path):
    schema = tmp_path / "schema.toml"
    schema.write_text(
        'user = { label = "User", id = "id" }\nitem = { label = "Item", id = "id" }\n'
        'event = { types = ["INTERACTED"] }\n'
    )
    by_number = neo4j_uri.replace("localhost", "127.0.0.1")
    with loaded(ROWS, by_number) as rec, Recommender(by_number, schema) as described:
        rec.recommend("A", **REUSED)
        rec.recommend("A", method="popular", engine="cypher")
        described.recommend("A", **REUSED)
        assert holders(cache)
        with Recommender(by_number.replace("127.0.0.1", "localhost")) as other:
            other.remove(user=SECRET)
        assert not holders(cache)
        assert "rare" not in items(described.recommend("A", **REUSED))


@pytest.mark.parametrize("kind", ["duckdb", "graphml", "neo4j"])
@pytest.mark.parametrize("still_running", [False, True])
def test_another_caches_reused_model_drops_an_erased_user_at_its_next_use(
    place, cache, tmp_path, monkeypatch, kind, still_running
):
    db = place(kind)
    rec = loaded(ROWS, db)
    assert "rare" in items(rec.recommend("A", **REUSED))
    with monkeypatch.context() as patch, Recommender(db) as elsewhere:
        patch.setenv("RECGRAPH_CACHE", str(tmp_path / "another-cache"))
        elsewhere.remove(user=SECRET)
    assert holders(cache)
    with rec, Recommender(db) as later:
        assert "rare" not in items((rec if still_running else later).recommend("A", **REUSED))
    assert not holders(cache)


def test_the_entries_of_a_deleted_store_go(tmp_path, cache):
    loaded(ROWS, tmp_path / "gone.duckdb").recommend("A", **REUSED)
    (tmp_path / "gone.duckdb").unlink()
    loaded(TOY, tmp_path / "other.duckdb").recommend("A")
    assert not holders(cache)


def test_the_cache_keeps_to_its_size_limit_and_drops_the_least_used_first(
    tmp_path, cache, monkeypatch
):
    def use(name):
        rows = [(f"{name}-{user}", item) for user in range(300) for item in range(user % 9 + 1)]
        return items(loaded(rows, tmp_path / f"{name}.duckdb").recommend(f"{name}-0"))

    expected = use("first")
    limit = 2.5 * size_of(cache)
    monkeypatch.setenv("RECGRAPH_CACHE_GIB", str(limit / 2**30))
    assert use("other") == use("third") == expected
    assert size_of(cache) <= limit
    assert [bool(holders(cache, f"{n}-0")) for n in ("first", "other", "third")] == [0, 1, 1]
    monkeypatch.setenv("RECGRAPH_CACHE_GIB", "0")
    assert use("empty") == expected
    assert not list(cache.rglob("*.npy"))


def test_a_killed_process_leaves_no_draft_in_the_cache_for_good(tmp_path, cache):
    rec = loaded(ROWS, tmp_path / "store.duckdb")
    rec.stats()
    script = (
        "import os, sys, recgraph\n"
        "os.rename = lambda *paths: os._exit(7)\n"
        "recgraph.Recommender(sys.argv[1]).recommend('A', method='popular')\n"
    )
    before = set(cache.rglob("tree.json"))
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "store.duckdb"]).returncode == 7
    [draft] = set(cache.rglob("tree.json")) - before
    rec.recommend("A", method="user-cf")
    assert not draft.parent.exists()


def test_without_a_home_folder_nothing_is_cached_in_the_working_one(tmp_path, monkeypatch):
    import pwd

    def nobody(uid):
        raise KeyError(uid)

    (tmp_path / "working").mkdir()
    monkeypatch.chdir(tmp_path / "working")
    monkeypatch.setattr(pwd, "getpwuid", nobody)
    for name in ("HOME", "XDG_CACHE_HOME", "RECGRAPH_CACHE"):
        monkeypatch.delenv(name, raising=False)
    rec = loaded(pairs("u-a v-a v-b w-a"), tmp_path / "store.duckdb")
    assert items(rec.recommend("u", reuse_model=True)) == ["b"]
    rec.remove(user="w")
    assert os.listdir() == []


def test_threads_may_share_more_entries_than_memory_keeps():
    rec = loaded(TOY)
    snapshot = rec._snapshot()
    weightings = [snapshot.weighting({"min_rating": number}) for number in range(12)]

    class Yielding(str):
        """A key that lets another thread run in the middle of every use of a dict."""

        def __hash__(self):
            time.sleep(0.0001)
            return super().__hash__()

    def ask(start):
        return [snapshot.graph(weightings[(start + n) % 12]).likes.nnz for n in range(60)]

    with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(6) as pool:
        patch.setattr(type(weightings[0]), "__repr__", lambda self: Yielding(self.min_rating))
        assert set().union(*pool.map(ask, range(0, 12, 2))) == {len(TOY)}


def test_overlapping_bulk_calls_give_blas_its_threads_back(monkeypatch):
    rec = loaded([(user, item) for user in range(1500) for item in (user % 150, user % 7 + 200)])

    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2, user_api="blas"):
        first, second = (rec.recommend_blocks(150, "popular") for _ in range(2))
        next(first), next(second)
        assert 1 in threads()
        list(first), list(second)
        assert threads() == {2}


def test_blas_gets_its_threads_back_from_whichever_thread_ends_last():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    before, first, second = threads(), BLAS_LIMIT.held(), BLAS_LIMIT.held()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(first.__enter__).result()
        with second:
            pool.submit(first.__exit__, None, None, None).result()
            assert threads() == {1}
        assert threads() == before
