"""Reading the whole graph while others may write to it. Neo4j does not isolate a scan."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from threading import Event, Thread

from ..data.schema import Dataset
from ..errors import RecgraphError
from . import reader
from .connection import DeletedMeanwhileError
from .database import Database, Token
from .interruptions import interrupted
from .layout import Layout

_WATCH_SECONDS = 0.1
_REVISIONS_WHEN_BUSY = 3


def scan(database: Database, events: bool) -> tuple[Dataset, str | None]:
    """The graph, and its revision if that held still during the scan.

    After a lone write the scan is made once more, so that no part of that write is seen without
    the rest. Where writes go on all the time a second scan would be no better, and the first is
    used. The nodes alone can be read after an interrupted write, since finishing it needs them.
    """
    repeated = False
    while True:
        token, layout = _starting_point(database)
        if layout.unfinished and events:
            raise interrupted(database.shown, layout.marker)
        try:
            with _watching(database) as revisions:
                dataset = reader.read_dataset(database, layout, token.bookmarks, events)
        except DeletedMeanwhileError:
            if database.token().revision == token.revision:
                raise
            continue
        dataset = replace(dataset, metadata=layout.metadata_for(dataset.rating_range()))
        later = database.token()
        if later.revision == token.revision:
            return dataset, None if layout.unfinished else token.revision
        if not _only_small_writes(layout, database.settled_layout(later.bookmarks)):
            continue
        busy = len({*revisions, later.revision} - {token.revision}) >= _REVISIONS_WHEN_BUSY
        if busy or repeated:
            return reader.without_deleted(database, dataset, later.bookmarks), None
        repeated = True


def _starting_point(database: Database) -> tuple[Token, Layout]:
    """A revision at which no large write is running, and its layout."""
    while True:
        token = database.token()
        layout = database.find_layout(token.bookmarks)
        if layout and not layout.unfinished:
            return token, layout
        if (settled := database.settled_layout()) == layout:
            return token, settled


@contextmanager
def _watching(database: Database) -> Iterator[set[str]]:
    """Collect some of the revisions that the database has while the block runs."""
    revisions: set[str] = set()
    done = Event()

    def watch() -> None:
        with suppress(RecgraphError):  # The scan meets the same failure, and reports it.
            while not done.wait(_WATCH_SECONDS):
                revisions.add(database.token().revision)

    watcher = Thread(target=watch)
    watcher.start()
    try:
        yield revisions
    finally:
        done.set()
        watcher.join()


def _only_small_writes(before: Layout, after: Layout) -> bool:
    """Whether a scan between these may be used. One that overlapped a large write never is."""
    keys = "loads", "state", "types", "metadata"
    return all(before.marker.get(key) == after.marker.get(key) for key in keys)
