"""Writing to Neo4j, so that an interruption leaves all of the old events or all of the new.

One writer at a time holds the lock. A small write is one transaction. A large one marks the graph
`adding`, creates what is missing, marks it `sweeping`, deletes what is superseded, and clears the
mark. Readers wait while there is a mark, and report one whose writer is gone.
"""

import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import pyarrow.compute as pc

from ..data.metadata import FORMAT_VERSION, Metadata
from ..data.schema import Dataset, decode_attributes
from ..errors import RecgraphError
from ..stores.base import Written
from ..support.parallel import blocks, in_threads
from ..support.progress import progress
from .changes import Changes, compare, creations, user_batches
from .database import Database
from .layout import Layout
from .mapping import Schema
from .reader import read_nodes

Step = tuple[str, Mapping[str, Any]]
BATCH = 25_000
_DETACH_BATCH = 50_000


@contextmanager
def locked(database: Database) -> Iterator[Layout]:
    """Hold the writers' lock, first marking the graph as ours if it is new."""
    database.refuse_foreign()
    layout = database.find_layout()
    if layout is None or not layout.marker.get("constrained"):  # new, or from neo4j-admin
        for name in ("marker", "users", "items", "genres"):
            with suppress(RecgraphError):  # another first load may be making the same one
                database.change(f"constrain-{name}")
                continue
            database.change(f"constrain-{name}")
        blank = {"format_version": FORMAT_VERSION, "kinds": [], "types": [], "loads": 0}
        database.change("create-marker", marker=blank)
    with (
        database.connection.session() as session,
        session.begin_transaction(metadata={"recgraph": "lock"}, timeout=0) as transaction,
    ):
        transaction.run(database.text("lock")).consume()
        layout = database.find_layout()
        assert layout
        # A killed writer's last batches may still be committing.
        while layout.marker.get("state") and database.open_transactions("write"):
            time.sleep(0.05)
        yield layout
        transaction.rollback()


def write(database: Database, dataset: Dataset, replace: bool) -> Written:
    """Add a dataset, or put it in the place of what is there."""
    if not database.foreign and database.find_layout() is None:
        dataset.admitted_to(Metadata())  # a load that is refused must not leave a marker
    with locked(database) as layout:
        return _Load(database, layout, dataset, replace).run()


def delete(database: Database, user: str | None, item: str | None) -> int:
    """Remove a user, an item or a pair. The node goes last, so a stopped removal can be redone."""
    database.layout()
    with locked(database) as layout:
        schema, events = layout.schema, 0
        if user is not None and item is not None:
            return database.change("delete-pair", schema, user=user, item=item)[0]["events"]
        while True:
            [found] = database.change(
                "detach-node", schema, user=user, item=item, batch=_DETACH_BATCH
            )
            events += found["events"]
            if found["deleted"] < _DETACH_BATCH:
                break
        database.change("erase-node", user=user, item=item)
        return events


class _Load:
    def __init__(self, database: Database, layout: Layout, dataset: Dataset, replace: bool) -> None:
        self.database, self.marker, self.replace = database, layout.marker, replace
        self.dataset = dataset.admitted_to(Metadata() if replace else layout.metadata)
        self.own_kinds = pc.unique(dataset.events["kind"]).to_pylist()
        self.types = {kind: name for name, kind in layout.kinds.items()}
        self.types |= {kind: kind.upper() for kind in self.own_kinds}
        if len(set(self.types.values())) < len(self.types):
            raise RecgraphError("Two kinds of event would have the same name in upper case.")
        self.schema = Schema().with_types(list(self.types.values()))
        self.had_nodes = any(database.run("read-marker")[0][:3])
        self.added = self.replaced = 0
        self.doomed: list[str] = []

    def run(self) -> Written:
        sizes = {name: len(rows) for name, rows in self.dataset.tables().items()}
        load = (
            f"{sizes['events']:,} events of {sizes['users']:,} users" + ", replacing" * self.replace
        )
        unfinished = self.marker.get("state")
        if unfinished and not self.replace and self.marker["load"] != load:
            raise RecgraphError(self.database.interrupted(self.marker))
        kept = 0
        if sum(sizes.values()) <= BATCH and not self.replace:
            changes = [self._tallied(self._compare(b)) for b in user_batches(self.dataset.events)]
            events = [step for each in changes for step in self._creations(each)]
            steps = [*self._nodes(), *events, *self._deletions(), *self._extras(), self._finish()]
            self.database.commit(steps)
        else:
            self._mark(
                "adding", load=load, loads=self.marker["loads"] + 1, **self._kinds(self.types)
            )
            self._add()
            self._mark("sweeping")
            kept = self._sweep()
            self.database.commit([self._finish()])
        users, items, total = self.database.run("count", self.schema)[0]
        notice = f"Kept {kept:,} old users and items, because other people's data links to them."
        return Written(
            self.added,
            self.replaced,
            users,
            items,
            total,
            self.dataset.metadata,
            (notice,) * bool(kept),
        )

    def _add(self) -> None:
        def send(batch: Any) -> tuple[int, Changes]:
            changes = self._compare(batch)
            self._commit_each(self._creations(changes))
            return len(batch), changes

        # What a replace leaves of the old graph keeps its properties until the sweep.
        nodes = self._nodes(bare=self.replace and self.had_nodes)
        list(in_threads(lambda step: self.database.commit([step]), list(nodes)))
        with progress("Writing to Neo4j", len(self.dataset.events), "events") as bar:
            for size, changes in in_threads(send, list(user_batches(self.dataset.events))):
                self._tallied(changes)
                bar.update(size)

    def _sweep(self) -> int:
        database, kept = self.database, 0
        if self.had_nodes and self.replace:
            users, items = read_nodes(database, "users"), read_nodes(database, "items")
            active = set(pc.unique(self.dataset.events["user"]).to_pylist())
            for names in _chunks([name for name in users if name not in active], 200):
                stored = database.run("read-histories", self.schema, users=names)
                self.doomed += [event[-1] for _, events in stored for event in events]
        self._commit_each(self._deletions())
        if self.had_nodes and self.replace:
            while database.change("delete-extras", batch=BATCH)[0]["deleted"]:
                pass
            own = [set(t["id"].to_pylist()) for t in (self.dataset.users, self.dataset.items)]
            gone = [[name, None] for name in users if name not in own[0]]
            gone += [[None, name] for name in items if name not in own[1]]
            kept = sum(database.change("delete-nodes", rows=rows)[0][0] for rows in _chunks(gone))
            self._commit_each(self._nodes(stale={"users": users, "items": items}))
            database.change("delete-genres")
        self._commit_each(self._extras())
        return kept

    def _compare(self, batch: Any) -> Changes:
        if not self.had_nodes:
            return Changes(batch)
        users = pc.unique(batch["user"]).to_pylist()
        stored = self.database.run("read-histories", self.schema, users=users)
        return compare(batch, stored, self.types, self.replace)

    def _tallied(self, changes: Changes) -> Changes:
        self.added += len(changes.fresh)
        self.replaced += sum(map(len, changes.revalued.values()))
        self.doomed += changes.doomed
        return changes

    def _creations(self, changes: Changes) -> Iterator[Step]:
        for kind, parameters in creations(changes.fresh):
            yield self._text("create-events", self.types[kind]), parameters
        for name, rows in changes.revalued.items():
            yield from self._steps("copy-events", rows, name)

    def _deletions(self) -> Iterator[Step]:
        return self._steps("delete-events", self.doomed)

    def _nodes(self, bare: bool = False, stale: Mapping[str, Any] | None = None) -> Iterator[Step]:
        """`stale` holds, for each node, the properties to remove unless they are set anew."""
        for side in ("users", "items"):
            rows = []
            for name, values in self._described(side):
                if side == "items":
                    values.pop("genres", None)
                old = dict.fromkeys(stale[side].get(name, ())) if stale else {}
                rows.append([name, {} if bare else old | values | {"id": name} if old else values])
            yield from self._steps(f"merge-{side}", rows)

    def _extras(self) -> Iterator[Step]:
        genres = [[name, v["genres"]] for name, v in self._described("items") if "genres" in v]
        yield from self._steps("set-genres", genres)
        for name in ("friends", "links"):
            rows = [list(row.values()) for row in getattr(self.dataset, name).to_pylist()]
            yield from self._steps(f"merge-{name}", rows)

    def _finish(self) -> Step:
        types = {kind: self.types[kind] for kind in self.own_kinds} if self.replace else self.types
        marker = {"state": None, "load": None, "metadata": self.dataset.metadata.to_json()}
        return self.database.text("set-marker"), {"marker": marker | self._kinds(types)}

    def _described(self, side: str) -> Iterator[tuple[str, dict[str, Any]]]:
        ids, texts = (column.to_pylist() for column in getattr(self.dataset, side).columns)
        return zip(ids, map(decode_attributes, texts), strict=True)

    def _steps(self, name: str, rows: list[Any], only: str | None = None) -> Iterator[Step]:
        text = self._text(name, only)
        return ((text, {"rows": chunk}) for chunk in _chunks(rows))

    def _text(self, name: str, only: str | None) -> str:
        return self.database.text(name, self.schema.with_types([only]) if only else self.schema)

    def _commit_each(self, steps: Iterable[Step]) -> None:
        for step in steps:
            self.database.commit([step])

    def _mark(self, state: str, **more: Any) -> None:
        self.database.change("set-marker", marker={"state": state} | more)

    @staticmethod
    def _kinds(types: dict[str, str]) -> dict[str, list[str]]:
        return {"kinds": sorted(types), "types": [types[kind] for kind in sorted(types)]}


def _chunks(rows: list[Any], size: int = 10_000) -> list[list[Any]]:
    return [rows[block] for block in blocks(len(rows), size)]
