"""What the Cypher engine and the explorations know of a graph without reading its events."""

from dataclasses import replace
from typing import Any

from ..graph.log import build_log
from ..snapshot import Snapshot
from .layout import Layout
from .store import Neo4jStore
from .weights import Facts


class Outline(Snapshot):
    """A snapshot without the events, which stay in the database: enough to resolve ids."""

    store: Neo4jStore
    _KEY = "outline"

    def _read(self) -> Any:
        dataset, self.revision = self.store.read(events=False)
        layout = self.store.database.layout()
        [found] = self.store.database.run("facts", layout.schema)
        facts = Facts(*found)
        rated = facts.lowest_rating is not None
        metadata = layout.metadata_for(
            (found["lowest_rating"], found["highest_rating"]) if rated else None
        )
        log = replace(build_log(dataset), kinds=tuple(layout.kinds.values()), metadata=metadata)
        return log, layout, facts

    @property
    def layout(self) -> Layout:
        """How to address the graph."""
        return self._extras[0]

    @property
    def facts(self) -> Facts:
        """What the events are like."""
        return self._extras[1]
