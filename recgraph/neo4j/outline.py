"""What the Cypher engine and the explorations know of a graph without reading its events."""

from dataclasses import replace
from typing import Self

from ..cache import Cache, Stamp
from ..graph.log import Log, build_log
from ..snapshots.snapshot import Snapshot
from ..support.progress import progress
from .layout import Layout
from .store import Neo4jStore
from .weights import Facts


class Outline(Snapshot):
    """A snapshot without the events, which stay in the database: enough to resolve ids."""

    store: Neo4jStore

    def __init__(
        self,
        store: Neo4jStore,
        stamp: Stamp,
        cache: Cache | None,
        log: Log,
        layout: Layout,
        facts: Facts,
    ) -> None:
        """`layout` says how to address the graph, and `facts` what the events are like."""
        super().__init__(store, log, stamp, cache)
        self.layout, self.facts = layout, facts

    @classmethod
    def of(cls, store: Neo4jStore, stamp: Stamp) -> Self:
        """From the cache, or else from the database."""
        cache = Cache.of(store, "outline")
        found = cache.at(stamp).load("outline", {}) if cache else None
        if isinstance(found, tuple):
            return cls(store, stamp, cache, *found)
        with progress("Reading the graph"):
            dataset, revision = store.read(events=False)
            layout = store.database.layout()
            [record] = store.database.run("facts", layout.schema)
        facts = Facts(*record)
        ratings = record["lowest_rating"], record["highest_rating"]
        metadata = layout.metadata_for(None if facts.lowest_rating is None else ratings)
        log = replace(build_log(dataset), kinds=tuple(layout.kinds.values()), metadata=metadata)
        if revision != stamp.revision:
            cache = None  # The graph has changed while it was read.
        if cache:
            cache.at(stamp).save("outline", (log, layout, facts), {})
        return cls(store, stamp, cache, log, layout, facts)
