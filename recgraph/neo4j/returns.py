"""Knowing without a scan that no event is a return, from an index on the events' counts.

A traversal then need not read any event's count, which would nearly double its time.
"""

from collections.abc import Iterable
from contextlib import suppress

from ..errors import RecgraphError
from .connection import neo4j
from .database import Database
from .own_names import OwnNames


def index_counts(database: Database, types: Iterable[str]) -> None:
    """Have Neo4j build the indexes in the background. Answers are right without them too."""
    for name in types:
        statement = database.text("index-counts", OwnNames((name,)))
        with suppress(RecgraphError):
            database.commit([(statement, {"name": f"recgraph_counts_{name}"})])


def indexed_types(database: Database) -> set[str]:
    """The types whose index is ready. An account that may not list indexes sees none."""
    with suppress(RecgraphError):
        return {name for (name,) in database.run("list-indexed-counts")}
    return set()


def has_no_returns(database: Database, types: Iterable[str], bookmarks: neo4j.Bookmarks) -> bool:
    """Whether every count of these types is above 0, or missing."""
    answers = (database.run("find-return", OwnNames((name,)), bookmarks) for name in types)
    return not any(record["found"] for [record] in answers)
