"""Reading Neo4j while others write to it."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from recgraph import Recommender
from recgraph.neo4j import database, locking, reader, writer

from ..graphs import items, loaded, pairs
from .foreign_graphs import films


@pytest.fixture
def during_scans(monkeypatch, analyst):
    """Makes a statement commit during each scan, and returns a list with an entry for each."""
    read, scans = reader.read_dataset, []

    def start(statement):
        def overlapped(*arguments):
            scans.append(read(*arguments))
            analyst(statement)
            return scans[-1]

        monkeypatch.setattr(reader, "read_dataset", overlapped)
        return scans

    return start


@pytest.mark.parametrize(
    ("statement", "reads"),
    [
        ("CREATE (:Noise)", 1),
        (
            'MATCH (u:User {id: "u0"}) CREATE (u)-[:RATED]->(:Item {id: randomUUID()})',
            1,
        ),
        ("MATCH ()-[e:RATED]->() SET e.rating = e.rating - 1", 2),
    ],
    ids=["unrelated", "one event", "every event"],
)
def test_only_a_write_that_changes_much_costs_a_second_read(
    neo4j_uri, during_scans, statement, reads
):
    with loaded([(f"u{n}", f"i{n % 7}", 5) for n in range(30)], neo4j_uri) as rec:
        scans = during_scans(statement)
        assert rec.recommend("u1", method="popular") and len(scans) == reads
        assert any("max_age='5m'" in each for each in rec.recommend("u1", method="popular").notices)


def test_under_max_age_the_asker_is_current_and_nothing_is_read_again(
    neo4j_uri, analyst, during_scans, tmp_path, monkeypatch
):
    films(analyst)
    (tmp_path / "s.toml").write_text(
        """user = { label = "User", id = "userId" }
        item = { label = "Movie", id = "movieId" }
        event = { match = "(user)-[r:RATED]->(item)", rating = "r.rating" }"""
    )
    scans, options = during_scans("CREATE (:Noise)"), {"method": "item-cf", "max_age": "1h"}
    with Recommender(neo4j_uri, tmp_path / "s.toml") as rec:
        before = rec.recommend(3, **options)
        assert rec.recommend(3, **options) == before
        analyst(
            """MATCH (u:User {userId: "3"}), (m:Movie {movieId: $item})
            CREATE (u)-[:RATED {rating: 1.0}]->(m)""",
            item=before[0].item,
        )
    with Recommender(neo4j_uri, tmp_path / "s.toml") as rec:
        assert items(rec.recommend(3, **options)) == items(before)[1:]
    assert len(scans) == 1


def test_a_reader_who_cannot_see_a_loads_transactions_waits_for_it(neo4j_uri, monkeypatch):
    """Community has no roles, so the one statement that depends on them is made to see nothing."""
    sweep, halfway, beats = writer.Load._sweep, threading.Event(), threading.Semaphore(0)

    def slow_sweep(load):
        halfway.set()
        for _ in range(8):  # The reader looks this often, over longer than a silence may last.
            assert beats.acquire(timeout=20)
        sweep(load)

    with loaded(pairs("u-a"), neo4j_uri) as rec, Recommender(neo4j_uri) as other:
        monkeypatch.setattr(writer.Load, "_sweep", slow_sweep)
        monkeypatch.setattr(locking, "_HEARTBEAT_SECONDS", 0.05)
        monkeypatch.setattr(database, "SILENT_SECONDS", 1.0)
        seen = other._store.database
        layout_in = seen.layout_in
        monkeypatch.setattr(seen, "open_transactions", lambda role: 0)
        monkeypatch.setattr(seen, "layout_in", lambda found: beats.release() or layout_in(found))
        with ThreadPoolExecutor() as pool:
            loading = pool.submit(rec.load, pairs("x-y x-z"), replace=True)
            halfway.wait(60)
            try:
                assert other.stats()[0].events == 2
            finally:
                beats.release(8)
            loading.result()
