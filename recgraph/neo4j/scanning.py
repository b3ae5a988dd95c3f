"""Reading the whole graph while others may write to it. Neo4j does not isolate a scan."""

from collections import Counter
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from ..data.schema import Dataset
from . import reader
from .connection import DeletedMeanwhileError, retried
from .database import Database, Token
from .interruptions import interrupted
from .layout import Layout

_USERS_SAMPLED = 100
_LARGE_SHARE = 0.1


def scan(database: Database, events: bool, for_lists: bool) -> tuple[Dataset, str | None]:
    """The graph, and its revision if that held still during the scan.

    A scan that a write overlaps is used, though it may hold a part of that write. It is made once
    more only after an erasure, or a write that changed much of the graph. The nodes alone can be
    read after an interrupted write, since finishing it needs them.
    """
    repeated = False
    while True:
        token, layout = _starting_point(database)
        if layout.unfinished and events:
            raise interrupted(database.shown, layout.marker)
        database.fitted(layout, token.bookmarks)  # This refuses a schema that does not fit.
        try:
            dataset = reader.read_dataset(database, layout, token.bookmarks, events, for_lists)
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
        has_erased = later.erasures != token.erasures
        if repeated or not (has_erased or (events and _changed_much(database, layout, dataset))):
            return reader.without_deleted(database, layout, dataset, later.bookmarks), None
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


def _changed_much(database: Database, layout: Layout, scanned: Dataset) -> bool:
    """Whether many users, in a sample from the whole length of a scan, now have other events."""
    everyone = scanned.users["id"]
    sample = everyone[:: 1 + len(everyone) // _USERS_SAMPLED]
    ids = list(map(str, sample.to_pylist()))
    now = retried(lambda: reader.read_events_of(database, layout.mapping, ids))
    then = scanned.events.filter(pc.field("user").isin(sample.combine_chunks()))
    before, after = _rows(then), _rows(now)
    changed = {user for user, *_ in (before - after) + (after - before)}
    return len(changed) > _LARGE_SHARE * len(ids)


def _rows(events: pa.Table) -> Counter[tuple[object, ...]]:
    return Counter(zip(*(column.to_pylist() for column in events.columns), strict=True))


def _only_small_writes(before: Layout, after: Layout) -> bool:
    """Whether a scan between these may be used. One that overlapped a large write never is."""
    keys = "loads", "state", "types", "metadata"
    return all(before.marker.get(key) == after.marker.get(key) for key in keys)
