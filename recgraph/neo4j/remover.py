"""Removing users, items and pairs from Neo4j, and merging users.

A small change is one transaction. A large one is first noted in the marker, and every step of it
can be done again, so whoever comes next can finish it. The nodes go with the mark, in the last
transaction, so that their ids are known for as long as there is something to finish.
"""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ..data.change import Change
from ..data.metadata import Metadata
from ..errors import UsageError
from ..stores.base import Written
from . import writer
from .changes import Copy
from .database import ROWS_A_STATEMENT, Database, Step, chunks
from .interruptions import REMOVING, interrupted
from .layout import Layout, all_forms, id_forms
from .locking import finishing, marking, present_layout
from .merging import plan_merges
from .node_writer import unlinking

_UNLIMITED = 2**62
_FIELDS = ("removed_users", "removed_items", "removed_pairs", "merged_users")


def removes(change: Change) -> bool:
    """Whether a change removes or merges. One that could not be done a second time is refused."""
    if not any(_noted(change)):
        return False
    written = change.written
    if change.replace or any(map(len, written.tables().values())) or written.metadata != Metadata():
        raise UsageError("One change to Neo4j cannot both write and remove.")
    gone = set(change.removed_users)
    for old, new in change.merged_users:
        if gone & {old, new}:
            raise UsageError("One change to Neo4j cannot merge a user whom it has already erased.")
        gone |= {old} - {new}
    return True


def remove(database: Database, layout: Layout, change: Change) -> Written:
    """Make a change that removes or merges, as the holder of the lock."""
    if layout.unfinished == REMOVING:
        noted, removed = finish_removal(database, layout)
        layout = present_layout(database)
        if _noted(noted) != _noted(change):
            removed = _Removal(database, layout, change).run()
    elif layout.unfinished:
        raise interrupted(database.shown, layout.marker)
    else:
        removed = _Removal(database, layout, change).run()
    return writer.totals(database, layout.names, layout.metadata)._replace(removed=removed)


def finish_removal(database: Database, layout: Layout) -> tuple[Change, tuple[int, ...]]:
    """Complete an interrupted change, and return it with the counts of the whole of it."""
    (users, items, pairs, merges), removed = json.loads(layout.marker["removal"])
    change = Change(removed_users=tuple(users), removed_items=tuple(items))
    change = replace(
        change, removed_pairs=tuple(map(tuple, pairs)), merged_users=tuple(map(tuple, merges))
    )
    _Removal(database, layout, change).finish()
    return change, tuple(removed)


class _Removal:
    def __init__(self, database: Database, layout: Layout, change: Change) -> None:
        self.database, self.layout, self.change = database, layout, change
        self.merges = plan_merges(database, layout.names, change)
        self.users = all_forms([*change.removed_users, *self.merges.erased])
        self.items = all_forms(change.removed_items)
        users, items = set(change.removed_users), set(change.removed_items)
        self.pairs = [
            (user_form, item_form)
            for user, item in dict.fromkeys(change.removed_pairs)
            if user not in users and item not in items
            for user_form in id_forms(user)
            for item_form in id_forms(item)
        ]

    def run(self) -> tuple[int, ...]:
        """Make the change, and return how many events each of its targets had."""
        removed, size = self._count()
        if size <= writer.BATCH:
            moves = [step for steps in self._moves() for step in steps]
            detachments = self._detachments()
            self.database.commit([*moves, *detachments, *self._unlinkings(), *self._last_steps()])
            return removed
        step = marking(
            self.database,
            True,
            state=REMOVING,
            load=_description(self.change),
            loads=self.layout.marker.get("loads", 0) + 1,
            removal=json.dumps([_noted(self.change), removed]),
        )
        self.database.commit([step])
        self.finish()
        return removed

    def finish(self) -> None:
        """Do whatever is left of a change that the marker notes."""
        for steps in self._moves():
            self.database.commit(steps)
        for step in self._detachments():
            writer.in_batches(self.database, step)
        for step in self._unlinkings():
            self.database.commit([step])
        self.database.commit(self._last_steps())

    def _count(self) -> tuple[tuple[int, ...], int]:
        """The events of each target, counted for the first that has them, and the work in all."""
        change = self.change
        [found] = self.database.run(
            "count-removed",
            self.layout.names,
            users=self.users,
            items=self.items,
            pairs=self.pairs,
        )
        events: Counter[tuple[str | None, str | None]] = Counter()
        targets = [
            *((str(user), None) for user in self.users),
            *((None, str(item)) for item in self.items),
            *((str(user), str(item)) for user, item in self.pairs),
        ]
        for target, count in zip(
            targets, found["users"] + found["items"] + found["pairs"], strict=True
        ):
            events[target] += count
        asked = [
            *((user, None) for user in change.removed_users),
            *((None, item) for item in change.removed_items),
            *change.removed_pairs,
        ]
        removed = (*(events.pop(target, 0) for target in asked), *self.merges.moved)
        return removed, found["relationships"] + sum(found["pairs"]) + len(self.merges.folds)

    def _moves(self) -> Iterator[list[Step]]:
        """The transactions of the merges. An event moves within one, and so exactly once."""
        database = self.database
        for rows in chunks(self.merges.heirs):
            yield [(database.text("inherit"), {"rows": rows})]
        for folds in chunks(self.merges.folds, min(writer.BATCH, ROWS_A_STATEMENT)):
            copies: dict[str, list[Copy]] = {}
            for fold in folds:
                copies.setdefault(fold.type, []).append(fold.copy)
            obsolete = [element for fold in folds for element in fold.elements]
            yield [
                *writer.copying(database, copies, summed=False),
                *writer.deleting(database, self.layout.names, obsolete),
            ]

    def _detachments(self) -> Iterator[Step]:
        text = self.database.text("detach", self.layout.names)
        nothing = {"users": [], "items": [], "pairs": [], "batch": _UNLIMITED}
        for name in ("users", "items", "pairs"):
            for chunk in chunks(getattr(self, name)):
                yield text, nothing | {name: chunk}

    def _unlinkings(self) -> Iterator[Step]:
        for attribute in self.layout.node_attributes:
            yield from unlinking(self.database, attribute, self.items)

    def _last_steps(self) -> list[Step]:
        nodes = {"users": self.users, "items": self.items}
        return [(self.database.text("erase-nodes"), nodes), finishing(self.database, True)]


def _noted(change: Change) -> list[object]:
    return [getattr(change, name) for name in _FIELDS]


def _description(change: Change) -> str:
    parts = [
        *(f"removing user {user!r}" for user in change.removed_users),
        *(f"removing item {item!r}" for item in change.removed_items),
        *(f"removing user {u!r}'s events with item {i!r}" for u, i in change.removed_pairs),
        *(f"merging user {old!r} into {new!r}" for old, new in change.merged_users),
    ]
    return ", ".join(parts[:3]) + (f", and {len(parts) - 3:,} more" if len(parts) > 3 else "")
