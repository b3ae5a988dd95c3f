"""`Store.apply` against an oracle in every store, and the local stores' log of changes."""

import random
import shutil
import subprocess
import sys

import duckdb
import pytest

from recgraph.api.add import as_dataset
from recgraph.data.change import Change
from recgraph.data.normalize import Event
from recgraph.data.schema import Dataset, table
from recgraph.errors import InputError
from recgraph.stores import change_log, memory, parts, side_files
from recgraph.stores.opening import open_store

from . import oracle

local = pytest.mark.parametrize("kind", ["memory", "graphml", "duckdb"])
files = pytest.mark.parametrize("kind", ["graphml", "duckdb"])


def event(user, item, count=1, time=1):
    events = table("events", [(user, item, "view", None, count, time)])
    return Change(Dataset(events, table("users", [(user,)]), table("items", [(item,)])))


def steps(store, seed, count):
    """Makes random changes. After each it yields the change, and what the store should hold."""
    chance, held = random.Random(seed), oracle.empty()
    for _ in range(count):
        change, before = oracle.random_change(chance, held), held
        try:
            held, replaced, removed = oracle.applied(held, change)
        except oracle.Refused:
            with pytest.raises(InputError, match="counts='add'"):
                store.apply(change)
        else:
            written = store.apply(change)
            sizes = [len(held[name]) for name in ("users", "items", "events")]
            assert [written.users, written.items, written.events] == sizes
            assert written.guests == ("(guest) 7" in held["users"])
            assert written.removed == removed
            if not change.erases:
                added = len(held["events"]) - len(before["events"])
                assert (written.added, written.replaced) == (added, replaced)
        yield change, held


@pytest.mark.parametrize(("seed", "few_rows"), [(1, 1000), (2, 0)])
def test_each_change_does_what_the_oracle_says(rec, monkeypatch, seed, few_rows):
    monkeypatch.setattr(parts, "_FEW_ROWS", few_rows)
    for _, held in steps(rec._store, seed, 30):
        assert oracle.plain(rec._store.read()[0]) == held


def patched(held, touched):
    """What a reader who had `held` makes of the changes since."""
    current = oracle.plain(touched.current)
    named = {key[0] for key in current["events"]}.union(*current["friends"])
    assert named <= set(current["users"])
    named = {key[1] for key in current["events"]}.union(*current["links"])
    assert named <= set(current["items"])
    users, items = set(touched.users), set(touched.items)
    kept = {
        "events": {key: each for key, each in held["events"].items() if key[0] not in users},
        "friends": {pair for pair in held["friends"] if users.isdisjoint(pair)},
        "links": {pair: each for pair, each in held["links"].items() if items.isdisjoint(pair)},
    }
    return {name: kept.get(name, held[name]) | current[name] for name in held}


@local
def test_the_log_brings_a_reader_up_to_date_from_any_revision_since_an_erasure(place, kind):
    store = open_store(place(kind))
    reader = store if kind == "memory" else open_store(place(kind))
    since_erasure, earlier, erasures = {}, [], None
    for change, held in steps(store, 3, 40):
        has_erased = change.erases or erasures is None
        assert (reader.erasures() != erasures) == has_erased
        erasures = reader.erasures()
        if has_erased:
            earlier, since_erasure = list(since_erasure), {}
        since_erasure[reader.revision()] = held
        for revision, then in since_erasure.items():
            touched = reader.changes_since(revision)
            assert (patched(then, touched), touched.revision) == (held, reader.revision())
        assert [reader.changes_since(revision) for revision in earlier] == [None] * len(earlier)
        history = oracle.plain(reader.history_of("ann"))
        assert history["events"] == {k: v for k, v in held["events"].items() if k[0] == "ann"}
        assert history["users"] == {k: v for k, v in held["users"].items() if k == "ann"}


def test_a_group_of_many_users_events_is_logged_as_additions(place):
    store, chance, held = open_store(place("duckdb")), random.Random(0), {}
    store.apply(Change(Dataset(users=table("users", [("u0", '{"age":30}')]))))
    for _ in range(12):
        held[store.revision()] = oracle.plain(store.read()[0])
        users = chance.sample(range(7), chance.choice([1, 4, 5]))
        times = (len(held) - (chance.random() < 0.2) for _ in users)
        events = [
            Event(f"u{user}", f"i{chance.randrange(2)}", "view", None, len(held), time, *[None] * 3)
            for user, time in zip(users, times, strict=True)
        ]
        store.apply(Change(as_dataset(events)))
        now = oracle.plain(store.read()[0])
        assert len(now["events"]) == len(store.read()[0].events)
        for revision, then in held.items():
            touched = store.changes_since(revision)
            assert patched(then, touched) == now
            added = sum(key[0] not in touched.users for key in then["events"])
            assert added + len(touched.current.events) == len(now["events"])
        history = oracle.plain(store.history_of("u0"))
        assert history["events"] == {k: v for k, v in now["events"].items() if k[0] == "u0"}
    log = change_log.entries(store._beside.log, store.revision())
    assert {bool(entry.added_to) for entry in log} == {True, False}


@local
def test_a_large_load_is_not_logged_and_erases_nothing(place, kind, monkeypatch):
    store = open_store(place(kind))
    store.apply(event("u", "a"))
    revision, erasures = store.revision(), store.erasures()
    with monkeypatch.context() as patch:
        patch.setattr(parts, "_FEW_ROWS", 2)
        store.apply(event("u", "b"))
    store.apply(event("v", "a"))
    assert (store.changes_since(revision), store.erasures()) == (None, erasures)
    assert len(store.history_of("u").events) == 2


@local
def test_a_refused_write_leaves_the_revision_and_the_log(place, kind):
    store = open_store(place(kind))
    first = store.apply(event("u", "a", time=None)).revisions[1]
    second = store.apply(event("u", "b")).revisions[1]
    with pytest.raises(InputError):
        store.apply(event("u", "a", count=2, time=None))
    assert store.revision() == second
    assert store.changes_since(first).items == ("b",)


def test_many_small_writes_in_memory_copy_nothing_and_stay_in_few_chunks():
    store, users = open_store(None), [(f"u{n}",) for n in range(5000)]
    events = table("events", [(user, "a", "view", None, 1, 0) for (user,) in users])
    store.apply(Change(Dataset(events, table("users", users), table("items", [("a",)]))))
    for time in range(1, 200):
        store.apply(event("new", "a", time=time))
    store.apply(event("new", "a", count=2))
    after = store.read()[0].events
    assert (len(after), sum(after["count"].to_pylist())) == (5199, 5200)
    assert after["user"].num_chunks < 70
    buffers = (each["user"].chunk(0).buffers()[2].address for each in (events, after))
    assert len(set(buffers)) == 1


def test_another_process_catches_up_without_duckdb_and_revisions_need_no_arrow(place):
    store = open_store(place("duckdb"))
    revision = store.apply(event("u", "a")).revisions[1]
    store.apply(event("u", "b"))
    script = """if True:
        import sys
        from recgraph.stores.opening import open_store
        store = open_store(sys.argv[1])
        store.revision(), store.erasures()
        assert "pyarrow" not in sys.modules
        touched = store.changes_since(sys.argv[2])
        print(len(touched.current.events), len(store.history_of("u").events))
        assert "duckdb" not in sys.modules"""
    command = [sys.executable, "-c", script, place("duckdb"), revision]
    assert subprocess.check_output(command, text=True) == "2 2\n"


@files
def test_a_file_copied_over_the_store_ends_the_log_and_counts_as_an_erasure(place, kind, tmp_path):
    store, backup = open_store(place(kind)), tmp_path / "backup"
    first = store.apply(event("u", "a")).revisions[1]
    shutil.copy2(place(kind), backup)
    second, erasures = store.apply(event("u", "b")).revisions[1], store.erasures()
    shutil.copy2(backup, place(kind))
    replaced = store.erasures()
    assert replaced != erasures
    assert len(store.history_of("u").events) == 1
    store.apply(event("v", "c"))
    assert (store.changes_since(first), store.changes_since(second)) == (None, None)
    assert store.erasures() == replaced


def test_an_outside_write_ends_the_log(place):
    store = open_store(place("duckdb"))
    first = store.apply(event("u", "a")).revisions[1]
    store.apply(event("u", "b"))
    with duckdb.connect(place("duckdb")) as connection:
        connection.execute("DELETE FROM events WHERE item = 'b'")
    assert store.changes_since(first) is None
    assert store.history_of("u").events["item"].to_pylist() == ["a"]


def test_an_outside_write_that_ours_has_waited_for_is_not_passed_over(place, monkeypatch):
    store = open_store(place("duckdb"))
    store.apply(event("v", "a"))
    revision, erasures = store.apply(event("u", "a")).revisions[1], store.erasures()
    with duckdb.connect(place("duckdb")) as notebook:

        def finish(seconds):
            notebook.execute("DELETE FROM events WHERE \"user\" = 'v'").close()

        monkeypatch.setattr(side_files.time, "sleep", finish)
        assert store.apply(event("u", "b")).revisions[0] is None
    assert store.changes_since(revision) is None
    assert store.erasures() != erasures


def test_the_log_in_memory_is_bounded(monkeypatch):
    monkeypatch.setattr(memory, "_MOST_LOGGED_ROWS", 7)
    store = open_store(None)
    revisions = [store.apply(event(f"u{n}", "a")).revisions[1] for n in range(5)]
    assert store.changes_since(revisions[1]) is None
    assert store.changes_since(revisions[2]).users == ("u3", "u4")


def test_the_log_is_bounded_and_survives_harm(place, tmp_path, monkeypatch):
    monkeypatch.setattr(change_log, "MOST_BYTES", 20_000)
    store, log = open_store(place("graphml")), tmp_path / ".store.graphml.changes"
    revisions = [store.apply(event(f"u{n}", "a")).revisions[1] for n in range(30)]
    whole = log.read_bytes()
    assert len(whole) <= 20_000
    assert store.changes_since(revisions[0]) is None
    assert store.changes_since(revisions[-3]).users == ("u28", "u29")
    for harmed in (b"", whole[:-1], whole.replace(b"u29", b"u92"), whole + b"\0" * 50):
        log.write_bytes(harmed)
        assert store.changes_since(revisions[-3]) is None
    store.apply(event("v", "a"))
    assert store.changes_since(revisions[-1]).users == ("v",)
