"""The Cypher engine and an exploration under unrelated writes, beside another checkout with none.

`python -m benchmarks.cypher_live OTHER_CHECKOUT [ml-100k] [gowalla]`. The other checkout loads,
since it may not read our format.
"""

import statistics
import sys
import time
from contextlib import nullcontext
from pathlib import Path

from neo4j import Driver, GraphDatabase

from recgraph import Recommender
from recgraph.neo4j.returns import index_counts

from . import common
from .against import Checkout
from .common import DATA, SCRATCH, within
from .neo4j_live import unrelated_writes
from .server import running

USERS, SECONDS = 15, 2
WIPE = "MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 500 ROWS"
EXPLORATION = "rec.cypher('history', {'user': user})"
TRAVERSAL = "rec.recommend(user, method=%r, engine='cypher')"
THREE_HOPS = ("path-count", "paths", "user-cf")


def mean_time(checkout: Checkout, call: str, users: list[str]) -> float:
    """The mean over whole rounds of the users, for long enough that some calls follow a write."""
    end, times = time.monotonic() + SECONDS, []
    while time.monotonic() < end:
        times += [checkout.python(f"user = {user!r}; {call}") for user in users]
    return statistics.mean(times)


def compare(name: str, ours: Checkout, other: Checkout, uri: str, driver: Driver) -> None:
    """The rows of one data set."""
    other.python(f"rec.cypher({WIPE!r}, write=True); rec.load({str(DATA / name)!r})")
    with Recommender(uri) as rec:  # Our own load would have left these indexes.
        index_counts(rec._store.database, rec._store.database.layout().names.types)
    driver.execute_query("CALL db.awaitIndexes()")
    everyone = driver.execute_query("MATCH (user:User) RETURN user.id ORDER BY user.id").records
    users = common.sample((user for (user,) in everyone), USERS)

    def row(work: str, call: str, target: float, is_busy: bool, asked: list[str] = users) -> None:
        mean_time(other, call, asked)  # The first rounds read the graph, and warm the server up.
        theirs = mean_time(other, call, asked)
        if not is_busy:
            ours.python("rec.show_cypher('popular')")  # A quiet server has been surveyed.
        with unrelated_writes(driver) if is_busy else nullcontext():
            mean_time(ours, call, asked)
            found = mean_time(ours, call, asked)
        state = "under writes" if is_busy else "quiet"
        within(f"{name}: {work}, {state}", found, "the other, quiet", theirs, target)

    row("`personal-rank`", TRAVERSAL % "personal-rank", 3, False, users[:3])
    for method in THREE_HOPS:
        row(f"`{method}`", TRAVERSAL % method, 1.1, False)
    if name == "gowalla":
        row("`history`", EXPLORATION, 2, True)
        for method in THREE_HOPS:
            row(f"`{method}`", TRAVERSAL % method, 2, True)


def main() -> None:
    """Run both data sets, or those that are named."""
    with (
        running(SCRATCH / "neo4j") as server,
        GraphDatabase.driver(server.uri, auth=("neo4j", server.password)) as driver,
    ):
        roots = {"ours": Path(__file__).parents[1], "other": Path(sys.argv[1]).resolve()}
        both = [Checkout(root, name) for name, root in roots.items()]
        for each in both:
            each.python(f"rec = Recommender({server.uri!r})")
        common.ratio_header()
        for name in sys.argv[2:] or ("ml-100k", "gowalla"):
            compare(name, both[0], both[1], server.uri, driver)
        for each in both:
            each.worker.communicate()


if __name__ == "__main__":
    main()
