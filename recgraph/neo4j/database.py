"""Running the store's statements, and what the marker node says about the graph."""

import time
from collections.abc import Iterable, Mapping
from typing import Any

from ..data.metadata import Metadata, check_format
from ..errors import RecgraphError
from .connection import Connection, neo4j
from .layout import Layout
from .mapping import Schema
from .statements import shipped


class Database:
    """One database, under recgraph's model or, read-only, under someone else's schema."""

    def __init__(self, connection: Connection, foreign: Schema | None) -> None:
        self.connection, self.foreign = connection, foreign
        self.shown = f"Neo4j at {connection.place}"

    def run(
        self, name: str, schema: Schema | None = None, bookmarks: Any = None, **parameters: Any
    ) -> list[Any]:
        """The records of a statement in `cypher/store/` that only reads."""
        with self.connection.session(bookmarks=bookmarks) as session:
            return list(session.run(self.text(name, schema), parameters))

    def commit(self, steps: Iterable[tuple[str, Mapping[str, Any]]]) -> list[Any]:
        """Run rendered statements in one transaction, retrying it if it is rolled back."""
        steps = list(steps)

        @neo4j.unit_of_work(metadata={"recgraph": "write"})
        def work(transaction: Any) -> list[Any]:
            return [r for text, values in steps for r in transaction.run(text, dict(values))]

        with self.connection.session() as session:
            return session.execute_write(work)

    def change(self, name: str, schema: Schema | None = None, **parameters: Any) -> list[Any]:
        """The records of a statement in `cypher/store/` that writes."""
        return self.commit([(self.text(name, schema), parameters)])

    def text(self, name: str, schema: Schema | None = None) -> str:
        """A statement in `cypher/store/`, rendered."""
        return (schema or self.foreign or Schema()).render(shipped(f"store/{name}").text)

    def refuse_foreign(self) -> None:
        """Stop a write to someone else's graph."""
        if self.foreign:
            raise RecgraphError(
                "A graph that --schema describes is not changed, except by --save on "
                "recommend and similar."
            )

    def token(self) -> tuple[str, Any]:
        """The revision, and the bookmarks that a read must wait for to see it."""
        with self.connection.session() as session:
            record = session.run(shipped("store/revision").text).single()
            bookmarks = session.last_bookmarks()
        return f"{record['id']} {record['started']} {sorted(bookmarks.raw_values)}", bookmarks

    def find_layout(self, bookmarks: Any = None) -> Layout | None:
        """The layout, or None where nothing uses our labels. A stranger's graph is refused."""
        found = self.run("read-marker", bookmarks=bookmarks)[0]
        marker = found["marker"]
        if schema := self.foreign:
            for noun, label in (("user", schema.user_label), ("item", schema.item_label)):
                if found[f"{noun}_id"] is None:
                    key = getattr(schema, f"{noun}_id")
                    raise RecgraphError(
                        f"{self.shown} has no :{label} nodes with the property {key!r}. "
                        "Check the schema."
                    )
            whole = tuple(n for n in ("user", "item") if isinstance(found[f"{n}_id"], int))
            kinds = {each: each.lower() for each in schema.event_types}
            return Layout(schema, kinds, Metadata(scale=schema.scale), {}, whole)
        if marker:
            check_format(marker["format_version"], self.shown)
            kinds = dict(zip(marker.get("types", ()), marker.get("kinds", ()), strict=True))
            metadata = Metadata.from_json(marker.get("metadata") or Metadata().to_json())
            return Layout(Schema().with_types(list(kinds)), kinds, metadata, marker)
        if found["users"] or found["items"] or found["genres"]:
            raise RecgraphError(
                f"{self.shown} has :User, :Item or :Genre nodes that recgraph did not make, so it "
                "was left as it is. To use that graph as it stands, describe it with --schema."
            )
        return None

    def layout(self, bookmarks: Any = None) -> Layout:
        """The layout of a graph that is whole. A running load is waited for."""
        while True:
            layout = self.find_layout(bookmarks)
            if layout is None:
                raise RecgraphError(
                    f"{self.shown} holds no recgraph graph. Make one with `recgraph load`, or "
                    "describe another graph with --schema."
                )
            if not layout.marker.get("state"):
                return layout
            if not self.open_transactions("lock") and self.find_layout() == layout:
                raise RecgraphError(self.interrupted(layout.marker))
            time.sleep(0.2)

    def open_transactions(self, role: str) -> int:
        """How many writers hold or await the `lock`, or are in a `write`."""
        return self.run("count-writers", role=role)[0]["open"]

    def interrupted(self, marker: Mapping[str, Any]) -> str:
        """The message for a load that stopped half way."""
        whole = "old" if marker["state"] == "adding" else "new"
        return (
            f"A load into {self.shown} was interrupted ({marker['load']}). All of the {whole} "
            "events are there, mixed with some of the others. Run that load again to complete "
            "it, or load with --replace."
        )
