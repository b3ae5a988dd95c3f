"""Running the store's statements, and what the marker node says about the graph."""

import json
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from ..data.metadata import Metadata, check_format
from ..errors import RecgraphError, option
from ..support.parallel import blocks
from . import reads
from .connection import Connection, neo4j
from .defaults_file import DefaultsFile
from .interruptions import interrupted
from .layout import Layout
from .other_types import adopted_kinds
from .own_names import OwnNames
from .probing import Probe
from .schema import Schema
from .statements import shipped
from .syntax import is_name

T = TypeVar("T")
ROWS_A_STATEMENT = 10_000
#: A large write whose heartbeat is older than this has stopped.
SILENT_SECONDS = 5.0
# How a graph stores things seldom changes, so a traversal does not ask again after every write.
_PROBE_SECONDS = 60.0
#: A rendered statement and its parameters.
Step = tuple[str, Mapping[str, object]]


class Token(NamedTuple):
    """Where a database stands."""

    revision: str
    erasures: str
    #: What a read must wait for, to see that revision.
    bookmarks: neo4j.Bookmarks


class Database:
    """One database, under recgraph's model or, read-only, under someone else's schema."""

    def __init__(self, connection: Connection, foreign: Schema | None) -> None:
        self.connection, self.foreign = connection, foreign
        self.shown = f"Neo4j at {connection.place}"
        #: The database's own id, which is the same at any address, as the last token had it.
        self.id: str | None = None
        #: A process that writes also reads from a cluster's leader, and so sees its own writes.
        self.writes = False
        self.defaults = foreign and DefaultsFile(foreign)
        self.view = foreign.digest if foreign else ""
        self.marker_statement = reads.marker(foreign.mapping if foreign else None)
        self._probed: tuple[Probe, frozenset[str], float] | None = None

    def read(
        self, text: str, bookmarks: neo4j.Bookmarks | None = None, **parameters: object
    ) -> list[neo4j.Record]:
        """The records of a statement that only reads."""
        return self._read(text, bookmarks, parameters)[0]

    def run(
        self,
        name: str,
        names: OwnNames | None = None,
        bookmarks: neo4j.Bookmarks | None = None,
        **parameters: object,
    ) -> list[neo4j.Record]:
        """The records of a statement in `cypher/store/` that is not worth a retry."""
        return self.read(self.text(name, names), bookmarks, **parameters)

    def commit(self, steps: Iterable[Step]) -> list[neo4j.Record]:
        """Run rendered statements in one transaction, retrying it if it is rolled back."""
        steps = list(steps)

        @neo4j.unit_of_work(metadata={"recgraph": "write"})
        def work(transaction: neo4j.ManagedTransaction) -> list[neo4j.Record]:
            return [r for text, values in steps for r in transaction.run(text, dict(values))]

        with self.connection.session() as session:
            return session.execute_write(work)

    def change(self, name: str, **parameters: object) -> list[neo4j.Record]:
        """The records of a statement in `cypher/store/` that writes."""
        return self.commit([(self.text(name), parameters)])

    def text(self, name: str, names: OwnNames | None = None) -> str:
        """A statement in `cypher/store/`, rendered."""
        return (names or OwnNames()).render(shipped(f"store/{name}").text)

    def refuse_foreign(self) -> None:
        """Stop a write to someone else's graph."""
        if self.foreign:
            raise RecgraphError(
                f"A graph that {option('schema')} describes is not changed, except by "
                f"{option('save', True)} on recommend and similar."
            )

    def token(self) -> Token:
        """The database's present revision, from one small statement."""
        [record], bookmarks = self._read(shipped("store/revision").text, None, {})
        self.id = record["id"]
        # The servers of a cluster started at different times, and any of them may answer.
        may_be_cluster = record["edition"] != "community" and self.connection.routes
        source = f"{record['id']} {'' if may_be_cluster else record['started']} {self.view}"
        defaults = json.dumps(self.defaults.read()) if self.defaults else ""
        revision = f"{source} {sorted(bookmarks.raw_values)} {defaults}"
        return Token(revision, f"{source} {record['erasures']}", bookmarks)

    def find_layout(self, bookmarks: neo4j.Bookmarks | None = None) -> Layout | None:
        """The layout as the marker or the schema declares it, or None for an empty database."""
        return self.layout_in(self.read(self.marker_statement, bookmarks)[0])

    def layout_in(self, found: neo4j.Record) -> Layout | None:
        """As `find_layout`, from what `marker_statement` gave. A stranger's graph is refused."""
        marker = found["marker"]
        if self.foreign and self.defaults:
            mapping, defaults = self.foreign.mapping, self.defaults.read()
            if found["shares_nodes"] and mapping.users.key == mapping.items.key:
                mapping = replace(mapping, shares_nodes=True)
            if mapping.shares_nodes:
                defaults["exclude_self"] = True
            metadata = Metadata(scale=self.foreign.scale, defaults=defaults)
            # A schema may describe recgraph's own graph, and must not show half of a write to it.
            is_ours = {*mapping.users.labels, *mapping.items.labels} & {"User", "Item"}
            is_unfinished = is_ours and marker and marker.get("state")
            return Layout(mapping, {}, metadata, marker if is_unfinished else {})
        if marker:
            check_format(marker["format_version"], self.shown)
            named = zip(marker.get("types", ()), marker.get("kinds", ()), strict=True)
            # Format 1 noted a load's types before Neo4j had taken them, and some it never did.
            kinds = {name: kind for name, kind in named if is_name(name)}
            metadata = Metadata.from_json(marker.get("metadata") or Metadata().to_json())
            return Layout.own(kinds, metadata, marker, adopted_kinds(found["in_use"], metadata))
        if found["has_nodes"]:
            raise RecgraphError(
                f"{self.shown} has :User, :Item or :Genre nodes that recgraph did not make, so it "
                "was left as it is. To use that graph as it stands, describe it with "
                f"{option('schema')}. `recgraph schema` drafts the file."
            )
        return None

    def settled_layout(self, bookmarks: neo4j.Bookmarks | None = None) -> Layout:
        """The declared layout once no large write is running, though one may be interrupted."""
        return self._settled(bookmarks)[0]

    def layout(self, bookmarks: neo4j.Bookmarks | None = None) -> Layout:
        """The layout of a whole graph, as it is stored. A running write is waited for."""
        layout, reached = self._settled(bookmarks)
        if layout.unfinished:
            raise interrupted(self.shown, layout.marker)
        return self.fitted(layout, reached, _PROBE_SECONDS)

    def fitted(self, layout: Layout, bookmarks: neo4j.Bookmarks, max_age: float = 0) -> Layout:
        """A schema's layout, held against the graph at this revision or in the last seconds.

        A new type or key may be one that the schema names, so it ends those seconds at once.
        """
        if not self.foreign:
            return layout
        probe, revision, moment = self._probed or (None, None, 0.0)
        if probe and revision != bookmarks.raw_values:
            is_recent = time.monotonic() < moment + max_age
            probe = probe if is_recent and probe.knows_every_name() else None
        if not probe:
            probe = Probe(self.connection, self.foreign)
            self._probed = probe, bookmarks.raw_values, time.monotonic()
        mapping = replace(probe.mapping, shares_nodes=layout.mapping.shares_nodes)
        return replace(
            layout, mapping=mapping, whole_ids=probe.whole_ids, notices=tuple(probe.notices)
        )

    def open_transactions(self, role: str) -> int:
        """How many writers that this user can see hold or await the `lock`, or are in a `write`."""
        return int(self.run("count-writers", role=role)[0]["open"])

    def _settled(self, bookmarks: neo4j.Bookmarks | None) -> tuple[Layout, neo4j.Bookmarks]:
        while True:
            [found], reached = self._read(self.marker_statement, bookmarks, {})
            layout = self.layout_in(found)
            if layout is None:
                raise RecgraphError(
                    f"{self.shown} holds no recgraph graph. Make one with `recgraph load`, or "
                    f"describe another graph with {option('schema')}, for which `recgraph schema` "
                    "drafts the file."
                )
            if not layout.unfinished:
                return layout, reached
            is_silent = found["now"] - layout.marker.get("alive", 0) > SILENT_SECONDS * 1000
            if is_silent and not self.open_transactions("lock") and self.find_layout() == layout:
                return layout, reached
            time.sleep(0.2)

    def _read(
        self, text: str, bookmarks: neo4j.Bookmarks | None, parameters: dict[str, object]
    ) -> tuple[list[neo4j.Record], neo4j.Bookmarks]:
        with self.connection.session(not self.writes, bookmarks) as session:
            return list(session.run(text, parameters)), session.last_bookmarks()


def chunks(rows: Sequence[T], size: int = ROWS_A_STATEMENT) -> list[Sequence[T]]:
    """Rows in parts that suit one statement."""
    return [rows[block] for block in blocks(len(rows), size)]
