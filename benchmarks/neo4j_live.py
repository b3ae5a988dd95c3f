"""Answers from Gowalla in Neo4j, while another program writes something unrelated once a second."""

import statistics
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from neo4j import Driver, GraphDatabase

from recgraph import Recommender

from . import common
from .common import DATA, SCRATCH, per_call, seconds, within
from .server import running

SECONDS_A_ROW = 5
METHODS = (None, "personal-rank", "item-cf")
NEWEST_EVENT = """MATCH (user:User {id: $user}), (item:Item {id: $item})
CREATE (user)-[:INTERACTED {count: 1}]->(item)"""


@contextmanager
def unrelated_writes(driver: Driver) -> Iterator[None]:
    """Commit a node of another label now, and then once a second."""
    done = threading.Event()

    def write() -> None:
        while not done.wait(1):
            driver.execute_query("CREATE (:Unrelated)")

    driver.execute_query("CREATE (:Unrelated)")
    writer = threading.Thread(target=write)
    writer.start()
    try:
        yield
    finally:
        done.set()
        writer.join()


def laps(ask: Callable[[str], object], users: Sequence[str]) -> list[float]:
    """The time of each call, for as many different users as some seconds allow."""
    end, times = time.monotonic() + SECONDS_A_ROW, []
    for user in users:
        times.append(seconds(lambda user=user: ask(user)))  # type: ignore[misc]
        if time.monotonic() > end:
            break
    return times


def under_max_age(rec: Recommender, driver: Driver, users: Sequence[str]) -> None:
    """The default engine with an older graph. No user asks twice, so no history is remembered."""
    for method in METHODS:

        def ask(user: str, method: str | None = method) -> list[str]:
            return [row.item for row in rec.recommend(user, method=method, max_age="1h")]

        rec.recommend(users[0], method=method)
        with unrelated_writes(driver):
            ask(users[0])
            laps(ask, users[::-1])  # This warms the server up.
            busy = statistics.mean(laps(ask, users))
            best = ask(users[0])[0]
            driver.execute_query(NEWEST_EVENT, user=users[0], item=best)
            assert best not in ask(users[0]), "The asker's newest event did not show."
        rec.recommend(users[0], method=method)
        quiet = statistics.mean(laps(ask, users))
        within(f"`--max-age`, {method or 'the default method'}", busy, "quiet", quiet, 3)


def without_max_age(rec: Recommender, driver: Driver, users: Sequence[str]) -> None:
    """The default engine when it must read again, beside a call that follows a lone write."""

    def after_a_write(user: str) -> None:
        driver.execute_query("CREATE (:Unrelated)")
        rec.recommend(user, method="popular")

    one_read = per_call(after_a_write, users[:7])
    with unrelated_writes(driver):
        busy = per_call(after_a_write, users[:7])
    # A second read would make it nearly twice as long.
    within("With no `--max-age`, `popular`", busy, "one read on a quiet server", one_read, 1.25)


def main() -> None:
    """Load Gowalla, and time each way of asking."""
    with (
        running(SCRATCH / "neo4j") as server,
        GraphDatabase.driver(server.uri, auth=("neo4j", server.password)) as driver,
        Recommender(server.uri) as rec,
    ):
        rec.load(DATA / "gowalla")
        everyone = driver.execute_query("MATCH (user:User) RETURN user.id").records
        users = common.sample((user for (user,) in everyone), 20_000)
        common.ratio_header()
        without_max_age(rec, driver, users)
        under_max_age(rec, driver, users)


if __name__ == "__main__":
    main()
