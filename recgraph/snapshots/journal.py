"""What leads from an earlier revision of a store to a later one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..support.locks import Memo

# Arrow and scipy are imported inside the methods: a load needs only one, a cached query the other.
if TYPE_CHECKING:
    from ..data.change import Change
    from ..data.schema import Dataset
    from ..graph.patching import Patch
    from ..stores.base import Store, Written

_WRITES_KEPT = 1000
_MOST_EVENTS = 1000


class Journal:
    """Remembers this process's writes that only added events, and asks the store for all others."""

    def __init__(self, store: Store) -> None:
        self._store = store
        # For the revision before each write, the revision after it and what it added.
        self._additions: Memo[tuple[str, Dataset]] = Memo(_WRITES_KEPT)
        self._patches: Memo[Patch] = Memo(1)

    def record(self, change: Change, written: Written) -> None:
        """Take note of a write."""
        from dataclasses import replace

        (before, after), added = written.revisions, change.written
        if not before or not after or before == after or change.erases or written.replaced:
            return
        bare = all(t["attributes"].null_count == len(t) for t in (added.users, added.items))
        few = len(added.events) + len(added.users) + len(added.items) <= 3 * _MOST_EVENTS
        links = len(added.friends) + len(added.links)
        if bare and few and not links and written.added == len(added.events):
            self._additions.put(before, (after, replace(added, metadata=written.metadata)))

    def covers(self, earlier: str, later: str) -> bool:
        """Whether nothing but this process's additions lies between two revisions."""
        return self._between(earlier, later) is not None

    def patch(self, earlier: str, later: str) -> Patch | None:
        """What leads to `later` or to a newer revision. None where only a whole read can tell."""
        from ..graph.log import build_log
        from ..graph.patching import Patch

        if additions := self._between(earlier, later):
            return self._patches.get(
                f"{earlier} {later}", lambda: Patch(build_log(_joined(additions)), (), (), later)
            )
        touched = self._store.changes_since(earlier)
        if touched is None:
            return None
        part = build_log(touched.current)
        sides = (part.users, touched.users), (part.items, touched.items)
        if not all(nodes.ids.locate(ids)[1].all() for nodes, ids in sides):
            return None  # A node is gone.
        return Patch(part, touched.users, touched.items, touched.revision)

    def _between(self, earlier: str, later: str) -> list[Dataset] | None:
        additions: list[Dataset] = []
        while earlier != later:
            step = self._additions.find(earlier)
            if step is None or len(additions) == _WRITES_KEPT:
                return None
            earlier = step[0]
            additions.append(step[1])
        return additions


def _joined(additions: list[Dataset]) -> Dataset:
    import pyarrow as pa

    from ..data.schema import Dataset, table

    if len(additions) == 1:
        return additions[0]

    def nodes(side: str) -> pa.Table:
        ids = {name for each in additions for name in getattr(each, side)["id"].to_pylist()}
        return table(side, [(name,) for name in ids])

    events = pa.concat_tables(each.events for each in additions).combine_chunks()
    return Dataset(events, nodes("users"), nodes("items"), metadata=additions[-1].metadata)
