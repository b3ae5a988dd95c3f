"""Loading into Neo4j, so that an interruption leaves all of the old events or all of the new.

A load first works out all that it will do, which is when it may be refused. A small one is then
one transaction. A large one marks the graph `adding`, creates what is missing, marks it
`sweeping`, deletes what is superseded, and clears the mark. Readers wait while there is a mark,
and report one whose writer is gone.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from ..data.change import Change
from ..data.metadata import Metadata
from ..data.sql import connect
from ..stores.base import Written
from ..stores.refusals import check_kinds
from ..support.ids import GUEST
from ..support.parallel import in_threads
from ..support.progress import progress
from .attribute_nodes import check_names
from .changes import STATEMENT_BYTES, Changes, Copy, Rules, compare, creations, user_batches
from .database import Database, Step, chunks
from .histories import read_histories
from .interruptions import ADDING, SWEEPING, interrupted
from .layout import Layout, all_forms
from .locking import constraint, finishing, marking
from .node_writer import NodeWriter
from .own_names import OwnNames
from .returns import index_counts
from .validation import check_tables, check_types

BATCH = 25_000  # rows that may change in one transaction
_USERS_A_STATEMENT = 200


class Load:
    """One load. Making it reads and checks, and only `run` writes."""

    def __init__(self, database: Database, layout: Layout, change: Change) -> None:
        self.database, self.layout, self.change = database, layout, change
        self.replace = change.replace
        check_tables(change.written)
        self.dataset = change.written.admitted_to(Metadata() if self.replace else layout.metadata)
        self.own_kinds = _distinct(self.dataset.events["kind"])
        self.types = {kind: name for name, kind in layout.kinds.items()}
        check_kinds(set() if self.replace else set(self.types), set(self.own_kinds))
        self.types |= {kind: kind.upper() for kind in self.own_kinds}
        check_types(self.types, self.own_kinds)
        check_names(self.dataset.metadata.nodes, self.types.values())
        self.names = OwnNames(tuple(self.types.values()))
        self.notices: list[str] = []

        self.had_nodes = bool(layout.marker and database.run("read-marker")[0]["has_nodes"])
        self.nodes = NodeWriter(database, layout, self.dataset, self.replace, self.had_nodes)
        tables = self.dataset.tables().values()
        self.staged = bool(
            self.replace
            or layout.unfinished
            or self.nodes.converted
            or sum(map(len, tables)) > BATCH
            or sum(table.nbytes for table in tables) > 4 * STATEMENT_BYTES
        )
        self.digest = _digest(change) if self.staged else None
        self.stage = self._first_stage()
        self.summing = self.staged and change.counts == "add" and not self.replace
        rules = Rules(self.types, self.replace, change.counts, self.stage == SWEEPING)
        batches = list(user_batches(self.dataset.events))
        self.changes = list(in_threads(lambda batch: self._compare(batch, rules), batches))
        self.obsolete = [element for each in self.changes for element in each.obsolete]

    def run(self) -> Written:
        """Write, as the holder of the lock."""
        for attribute in self.nodes.constrained:
            self.database.commit([constraint(self.database, attribute)])
        if self.staged:
            self._begin()
            self._add()
            self.database.commit([marking(self.database, False, state=SWEEPING)])
            self._sweep()
            if len(self.dataset.events) > BATCH:
                index_counts(self.database, [self.types[kind] for kind in self.own_kinds])
            self.database.commit([self._finish()])
        else:
            events = [step for each in self.changes for step in self._creations(each)]
            deletions = deleting(self.database, self.names, self.obsolete)
            self.database.commit(
                [*self.nodes.merges(), *events, *deletions, *self.nodes.relations(), self._finish()]
            )
        superseded = sum(each.superseded for each in self.changes)
        copied = sum(len(rows) for each in self.changes for rows in each.copies.values())
        adopted = () if self.replace else self.layout.names.types
        counted = OwnNames(tuple(dict.fromkeys([*self.names.types, *adopted])))
        return totals(self.database, counted, self.dataset.metadata)._replace(
            added=sum(len(each.fresh) for each in self.changes) - superseded,
            replaced=copied + superseded,
            notices=tuple(self.notices),
        )

    def _description(self) -> str:
        events, users = len(self.dataset.events), len(self.dataset.users)
        return f"{events:,} events of {users:,} users" + (", replacing" if self.replace else "")

    def _first_stage(self) -> str:
        """Where to begin. Only the same load, or one that replaces, may follow an interruption."""
        marker, unfinished = self.layout.marker, self.layout.unfinished
        if unfinished and marker.get("digest") == self.digest:
            return unfinished
        if not unfinished or self.replace:
            return ADDING
        only_size_is_known = "digest" not in marker and self.change.counts != "add"
        if not only_size_is_known or marker["load"] != self._description():
            raise interrupted(self.database.shown, marker)
        self.notices.append(
            "An earlier version of recgraph was interrupted in a load of this size, so this was "
            "taken to complete it. If that was other data, load it again too."
        )
        return ADDING

    def _compare(self, batch: pa.Table, rules: Rules) -> Changes:
        if not self.had_nodes:
            return compare(batch, {}, rules)
        stored = read_histories(self.database, self.names, _distinct(batch["user"]))
        return compare(batch, stored, rules)

    def _begin(self) -> None:
        """Mark the graph, and note every type and label before its first use."""
        held = self.layout.metadata
        nodes = tuple(sorted({*held.nodes, *self.dataset.metadata.nodes}))
        description = self._description()
        if not len(self.dataset.events):
            description = f"{len(self.dataset.users):,} users and {len(self.dataset.items):,} items"
        if self.summing:
            description += ", adding their counts"
        step = marking(
            self.database,
            self.replace,
            state=self.stage,
            load=description,
            digest=self.digest,
            loads=self.layout.marker.get("loads", 0) + 1,
            metadata=replace(held, nodes=nodes).to_json(),
            **_kinds(self.types),
        )
        self.database.commit([step])

    def _add(self) -> None:
        def send(changes: Changes) -> int:
            self._commit_each(self._creations(changes))
            return _size(changes)

        # What a replace leaves of the old graph keeps its properties until the sweep.
        nodes = self.nodes.merges(bare=self.replace and self.had_nodes)
        list(in_threads(lambda step: self.database.commit([step]), list(nodes)))
        with progress("Writing to Neo4j", sum(map(_size, self.changes)), "events") as bar:
            for size in in_threads(send, self.changes):
                bar.update(size)

    def _sweep(self) -> None:
        database, active = self.database, _distinct(self.dataset.events["user"])
        self._commit_each(deleting(database, self.names, self.obsolete))
        if self.replace and self.had_nodes:
            idle = sorted(self.nodes.stored["users"].keys() - set(active))
            for users in chunks(all_forms(idle), _USERS_A_STATEMENT):
                stored = read_histories(database, self.names, users).values()
                elements = [each.element for twins in stored for each in twins]
                self._commit_each(deleting(database, self.names, elements))
            in_batches(database, (database.text("delete-extras"), {}))
            self._commit_each(self.nodes.clearing())
            kept = sum(database.commit([step])[0]["kept"] for step in self.nodes.deletions())
            if kept:
                self.notices.append(
                    f"Kept {kept:,} old users and items, because other people's data links to them."
                )
            self._commit_each(self.nodes.merges())
        self._commit_each(self.nodes.relations())
        # The marks go last, since they tell a second run which of two twins is the new one.
        if self.summing or (self.replace and self.layout.unfinished):
            text = database.text("unmark-events", self.names)
            for users in chunks(active, _USERS_A_STATEMENT):
                in_batches(database, (text, {"users": users}))
        for attribute in self.nodes.released:
            database.commit([constraint(database, attribute, "release-values")])

    def _creations(self, changes: Changes) -> Iterator[Step]:
        for kind, parameters in creations(changes.fresh, self.summing):
            names = OwnNames((self.types[kind],))
            yield self.database.text("create-events", names), parameters
        yield from copying(self.database, changes.copies, self.summing)

    def _finish(self) -> Step:
        types = {kind: self.types[kind] for kind in self.own_kinds} if self.replace else self.types
        metadata = self.dataset.metadata.to_json()
        return finishing(self.database, self.replace, metadata=metadata, **_kinds(types))

    def _commit_each(self, steps: Iterable[Step]) -> None:
        for step in steps:
            self.database.commit([step])


def copying(database: Database, copies: Mapping[str, list[Copy]], summed: bool) -> Iterator[Step]:
    """The steps that copy events, which are listed by relationship type."""
    for name, rows in copies.items():
        text = database.text("copy-events", OwnNames((name,)))
        for chunk in chunks(rows):
            yield text, {"rows": chunk, "summed": summed or None}


def deleting(database: Database, names: OwnNames, elements: list[str]) -> Iterator[Step]:
    """The steps that delete events by their element ids."""
    for chunk in chunks(elements):
        yield database.text("delete-events", names), {"rows": chunk}


def in_batches(database: Database, step: Step) -> None:
    """Repeat a statement that changes up to `$batch` things and counts them, until all are done."""
    text, parameters = step
    while database.commit([(text, {**parameters, "batch": BATCH})])[0][0] == BATCH:
        pass


def totals(database: Database, names: OwnNames, metadata: Metadata) -> Written:
    """What the store holds, as the report of a write that changed nothing."""
    users, items, guests, of_type, from_users, to_items = database.run("count", names, guest=GUEST)[
        0
    ]
    events = min(from_users, to_items)
    if max(from_users, to_items) < of_type:  # Others use these types between nodes of their own.
        [(events,)] = database.run("count-events", names)
    return Written(0, 0, users, items, events, metadata, guests=guests)


def _size(changes: Changes) -> int:
    return len(changes.fresh) + sum(map(len, changes.copies.values()))


def _distinct(column: "pa.ChunkedArray[pa.StringScalar]") -> list[str]:
    return list(map(str, pc.unique(column).to_pylist()))


def _kinds(types: Mapping[str, str]) -> dict[str, list[str]]:
    return {"kinds": sorted(types), "types": [types[kind] for kind in sorted(types)]}


def _digest(change: Change) -> str:
    """Stands for what a load writes, in whatever order its rows come.

    Titles are left out: a file of events offers one only to an item that has none yet, so a
    second run of the same load has fewer.
    """
    untitled = """id, json_merge_patch(coalesce(attributes, '{}'), '{"title": null}')"""
    parts: list[object] = [change.replace, change.counts == "add"]
    with connect() as connection:
        for name, table in change.written.tables().items():
            if not len(table):
                continue
            connection.register("written", table)
            row = untitled if name == "items" else "*COLUMNS(*)"
            [(total,)] = connection.execute(f"SELECT sum(hash({row})) FROM written").fetchall()
            parts += [name, total]
    return " ".join(map(str, parts))
