"""Running the store's statements, and what the marker node says about the graph."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from ..data.metadata import Metadata, check_format
from ..errors import RecgraphError, option
from ..support.parallel import blocks
from .connection import Connection, neo4j
from .interruptions import interrupted
from .layout import Layout
from .mapping import Schema, is_name
from .statements import shipped

T = TypeVar("T")
ROWS_A_STATEMENT = 10_000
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

    def run(
        self,
        name: str,
        schema: Schema | None = None,
        bookmarks: neo4j.Bookmarks | None = None,
        **parameters: object,
    ) -> list[neo4j.Record]:
        """The records of a statement in `cypher/store/` that only reads."""
        with self.connection.session(bookmarks=bookmarks) as session:
            return list(session.run(self.text(name, schema), parameters))

    def commit(self, steps: Iterable[Step]) -> list[neo4j.Record]:
        """Run rendered statements in one transaction, retrying it if it is rolled back."""
        steps = list(steps)

        @neo4j.unit_of_work(metadata={"recgraph": "write"})
        def work(transaction: neo4j.ManagedTransaction) -> list[neo4j.Record]:
            return [r for text, values in steps for r in transaction.run(text, dict(values))]

        with self.connection.session() as session:
            return session.execute_write(work)

    def change(
        self, name: str, schema: Schema | None = None, **parameters: object
    ) -> list[neo4j.Record]:
        """The records of a statement in `cypher/store/` that writes."""
        return self.commit([(self.text(name, schema), parameters)])

    def text(self, name: str, schema: Schema | None = None) -> str:
        """A statement in `cypher/store/`, rendered."""
        return (schema or self.foreign or Schema()).render(shipped(f"store/{name}").text)

    def refuse_foreign(self) -> None:
        """Stop a write to someone else's graph."""
        if self.foreign:
            raise RecgraphError(
                f"A graph that {option('schema')} describes is not changed, except by "
                f"{option('save', True)} on recommend and similar."
            )

    def token(self) -> Token:
        """The database's present revision, from one small statement."""
        with self.connection.session() as session:
            record = session.run(shipped("store/revision").text).single(strict=True)
            bookmarks = session.last_bookmarks()
        self.id = record["id"]
        source = f"{record['id']} {record['started']} {self.foreign or ''}"
        return Token(
            f"{source} {sorted(bookmarks.raw_values)}", f"{source} {record['erasures']}", bookmarks
        )

    def find_layout(self, bookmarks: neo4j.Bookmarks | None = None) -> Layout | None:
        """The layout, or None where nothing uses our labels. A stranger's graph is refused."""
        found = self.run("read-marker", bookmarks=bookmarks)[0]
        marker = found["marker"]
        if self.foreign:
            return self._foreign_layout(self.foreign, found)
        if marker:
            check_format(marker["format_version"], self.shown)
            named = zip(marker.get("types", ()), marker.get("kinds", ()), strict=True)
            # Format 1 noted a load's types before Neo4j had taken them, and some it never did.
            kinds = {name: kind for name, kind in named if is_name(name)}
            metadata = Metadata.from_json(marker.get("metadata") or Metadata().to_json())
            return Layout(Schema().with_types(list(kinds)), kinds, metadata, marker)
        if found["users"] or found["items"] or found["genres"]:
            raise RecgraphError(
                f"{self.shown} has :User, :Item or :Genre nodes that recgraph did not make, so it "
                "was left as it is. To use that graph as it stands, describe it with "
                f"{option('schema')}."
            )
        return None

    def settled_layout(self, bookmarks: neo4j.Bookmarks | None = None) -> Layout:
        """The layout once no large write is running, though one may have been interrupted."""
        while True:
            layout = self.find_layout(bookmarks)
            if layout is None:
                raise RecgraphError(
                    f"{self.shown} holds no recgraph graph. Make one with `recgraph load`, or "
                    f"describe another graph with {option('schema')}."
                )
            if not layout.unfinished:
                return layout
            if not self.open_transactions("lock") and self.find_layout() == layout:
                return layout
            time.sleep(0.2)

    def layout(self, bookmarks: neo4j.Bookmarks | None = None) -> Layout:
        """The layout of a graph that is whole. A running write is waited for."""
        layout = self.settled_layout(bookmarks)
        if layout.unfinished:
            raise interrupted(self.shown, layout.marker)
        return layout

    def open_transactions(self, role: str) -> int:
        """How many writers hold or await the `lock`, or are in a `write`."""
        return int(self.run("count-writers", role=role)[0]["open"])

    def _foreign_layout(self, schema: Schema, found: neo4j.Record) -> Layout:
        for noun, label in (("user", schema.user_label), ("item", schema.item_label)):
            if found[f"{noun}_id"] is None:
                key = getattr(schema, f"{noun}_id")
                raise RecgraphError(
                    f"{self.shown} has no :{label} nodes with the property {key!r}. "
                    "Check the schema."
                )
        whole = tuple(n for n in ("user", "item") if isinstance(found[f"{n}_id"], int))
        kinds = {each: each.lower() for each in schema.event_types}
        layout = Layout(schema, kinds, Metadata(scale=schema.scale), {}, whole)
        # A schema may describe recgraph's own graph, and must not show half of a write to it.
        ours = {schema.user_label, schema.item_label} & {"User", "Item"}
        if ours and (found["marker"] or {}).get("state"):
            return replace(layout, marker=found["marker"])
        return layout


def chunks(rows: Sequence[T], size: int = ROWS_A_STATEMENT) -> list[Sequence[T]]:
    """Rows in parts that suit one statement."""
    return [rows[block] for block in blocks(len(rows), size)]
