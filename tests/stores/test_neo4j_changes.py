"""Changes to Neo4j that take several transactions, stopped between any two of them."""

import random
from datetime import datetime

import pytest

from recgraph import RecgraphError, Recommender
from recgraph.data.change import Change
from recgraph.data.schema import Dataset, table
from recgraph.errors import InputError
from recgraph.neo4j import changes, writer
from recgraph.neo4j.statements import shipped

from ..graphs import contents, loaded, pairs
from ..interruptions import each_interruption, kill


@pytest.fixture
def rec(neo4j_uri):
    with Recommender(neo4j_uri) as recommender:
        yield recommender


@pytest.fixture
def in_batches(monkeypatch):
    monkeypatch.setattr(changes, "COMPARED", 3)
    monkeypatch.setattr(changes, "CREATED", 2)
    monkeypatch.setattr(writer, "BATCH", 2)


def dataset(*events):
    """Events as (user, item, rating, count, day, basket), of which the last may be left out."""
    full = [event + (None,) * (6 - len(event)) for event in events]
    rows = [
        (user, item, "play", rating, count, day and datetime(2024, 1, day), None, basket)
        for user, item, rating, count, day, basket in full
    ]
    nodes = [table("users", [(n,) for n in {row[side] for row in rows}]) for side in (0, 1)]
    return Dataset(table("events", rows), *nodes)


def stored(rec):
    found = (
        (e["user"], e["item"], e["rating"], e["count"], e["time"] and e["time"].day, e["basket"])
        for e in contents(rec)["events"]
    )
    return sorted(found, key=repr)


def leftovers(analyst):
    keys = analyst("MATCH ()-[e]->() UNWIND keys(e) AS key RETURN DISTINCT key")
    return {key for (key,) in keys} - {"rating", "count", "time", "basket"}


OLD = dataset(("u", "a", 2, 5), ("u", "b", 4, 1, 1), ("v", "a", None, 1), ("v", "b", None, 7))
MORE = dataset(
    ("u", "a", None, 2),
    ("u", "b", None, 1, 1, "x"),
    ("u", "b", None, 3, 1, "y"),
    ("v", "a", None, 1),
    ("w", "a", None, 4),
    ("w", "a", None, 9, None, "z"),
)


def test_a_load_that_adds_counts_adds_them_once_wherever_it_was_stopped(rec, analyst, in_batches):
    def add():
        return rec._store.apply(Change(MORE, counts="add"))

    for _ in each_interruption(lambda: rec._store.apply(Change(OLD, replace=True)), add):
        with pytest.raises(RecgraphError, match="interrupted"):
            rec._store.apply(Change(MORE, counts="replace"))
        add()
        assert stored(rec) == [
            ("u", "a", 2, 7, None, None),
            ("u", "b", 4, 1, 1, "x"),
            ("u", "b", 4, 3, 1, "y"),
            ("v", "a", None, 2, None, None),
            ("v", "b", None, 7, None, None),
            ("w", "a", None, 4, None, None),
            ("w", "a", None, 9, None, "z"),
        ]
        assert not leftovers(analyst)


@pytest.mark.parametrize("way_out", ["replace", "abandon"])
def test_no_mark_outlives_a_load_that_is_never_completed(rec, analyst, in_batches, way_out):
    def is_sweeping():
        return analyst("MATCH (marker:Recgraph) RETURN marker.state") == [("sweeping",)]

    rec._store.apply(Change(OLD))
    kill(lambda: rec._store.apply(Change(MORE, counts="add")), is_sweeping)
    assert leftovers(analyst)
    if way_out == "replace":
        rec._store.apply(Change(dataset(("w", "a", None, 4)), replace=True))
        assert stored(rec) == [("w", "a", None, 4, None, None)]
    else:
        analyst(shipped("store/abandon-load").text)
        assert [event[:4] for event in stored(rec) if event[0] == "u"] == [
            ("u", "a", 2, 7),
            ("u", "b", 4, 1),
            ("u", "b", 4, 3),
        ]
    assert not leftovers(analyst)


def test_a_merge_moves_each_event_once_wherever_it_was_stopped(rec, in_batches):
    events = [("u", item, 2, 5) for item in "abc"] + [("u", "d", 2, 5, 1)]
    events += [("v", "a", 4, 1), ("v", "b", None, 1), ("v", "d", None, 3, 1), ("w", "a", 1, 10)]
    merges = Change(merged_users=(("u", "v"), ("v", "w")))

    def reset():
        rec._store.apply(Change(dataset(*events), replace=True))
        rec.load([("u", "v"), ("u", "friend")], as_="friends")
        people = [{"user": "u", "age": 1, "town": "Ely"}, {"user": "v", "age": 2}]
        rec.load(people, as_="users")

    for _ in each_interruption(reset, lambda: rec._store.apply(merges)):
        with pytest.raises(RecgraphError, match=r"interrupted \(merging user 'u' into 'v'"):
            rec.stats()
        assert rec._store.apply(merges).removed == (4, 4)
        assert stored(rec) == [
            ("w", "a", 1, 16, None, None),
            ("w", "b", 2, 6, None, None),
            ("w", "c", 2, 5, None, None),
            ("w", "d", 2, 5, 1, None),
        ]
        found = contents(rec)
        assert found["friends"] == [{"user": "friend", "friend": "w"}]
        assert found["users"][1:] == [{"id": "w", "attributes": {"age": 2, "town": "Ely"}}]


def test_another_removal_first_finishes_an_interrupted_one(rec, analyst, in_batches):
    rec.load(pairs("u-a u-b u-c v-a w-a"))
    kill(lambda: rec.remove(user="u"), lambda: analyst("RETURN COUNT { ()-->() }") == [(3,)])
    assert rec.remove(user="v")[0].events == 1
    assert [row["id"] for row in contents(rec)["users"]] == ["w"]


@pytest.mark.parametrize(
    ("last", "counts", "cause"),
    [(2, None, "counts='add'"), (1.7e308, "add", "infinity")],
)
def test_a_large_load_is_refused_whole_for_its_last_event(rec, in_batches, last, counts, cause):
    rec._store.apply(Change(dataset(("z", "a", None, 1.7e308))))
    before = rec._store.revision()
    events = [(f"u{n}", "a", None, 1) for n in range(9)] + [("z", "a", None, last)]
    with pytest.raises(InputError, match=cause):
        rec._store.apply(Change(dataset(*events), counts=counts))
    assert rec._store.revision() == before


def test_a_refused_first_load_leaves_no_marker(rec, analyst):
    with pytest.raises(InputError, match="infinity"):
        rec._store.apply(Change(dataset(("u", "a", None, 1e308, 1), ("u", "a", None, 1e308, 2))))
    assert analyst("MATCH (n) RETURN count(n)") == [(0,)]


def test_long_texts_are_sent_in_small_statements(rec, monkeypatch):
    rows = [{"user": "u", "item": f"i{n}", "text": f"{n}" * 300} for n in range(9)]
    monkeypatch.setattr(changes, "STATEMENT_BYTES", 1000)
    rec.load(rows)
    assert contents(rec) == contents(loaded(rows))
    events = next(changes.user_batches(rec._store.read()[0].events))
    assert max(len(values["text"]) for _, values in changes.creations(events, False)) < 4


def random_change(chance):
    users, items = "uvw", "ab"
    if chance.random() < 0.7:
        keys = {
            (chance.choice(users), chance.choice(items), chance.choice([None, 1]), basket)
            for basket in chance.choices([None, None, "x", "y"], k=chance.randint(1, 6))
        }
        events = [
            (user, item, chance.choice([None, 1, 5]), chance.choice([1, 1, 2]), day, basket)
            for user, item, day, basket in sorted(keys, key=repr)
        ]
        return Change(dataset(*events), counts=chance.choice([None, "add", "replace"]))
    pair = chance.choice(users), chance.choice(items)
    first, second, third = chance.sample(users, 3)
    merges = (first, chance.choice([second, third])), (second, third)
    return chance.choice(
        [
            Change(removed_users=pair[:1], removed_items=pair[1:]),
            Change(removed_pairs=(pair, ("u", "a"))),
            Change(merged_users=merges[:1]),
            Change(merged_users=merges),
        ]
    )


def test_changes_in_batches_do_what_they_do_to_a_local_store(rec, in_batches):
    def outcome(recommender, change):
        try:
            written = recommender._store.apply(change)
        except InputError:
            return "refused", contents(recommender)
        return written._replace(revisions=()), contents(recommender)

    chance, local = random.Random(2), Recommender()
    for change in [Change(OLD), *(random_change(chance) for _ in range(30))]:
        assert outcome(rec, change) == outcome(local, change), change
