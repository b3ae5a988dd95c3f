"""The part of a store that a small change concerns, which is all that need be read or logged."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import reduce
from typing import TypeAlias, cast

import pyarrow as pa
import pyarrow.compute as pc

from ..data.metadata import Metadata
from ..data.schema import KEYS, REFERENCES, SCHEMAS, TEXT, Dataset
from .base import Touched
from .refusals import HUGE_COUNT

#: Gives the rows of a named table in which any of some columns holds any of some ids.
Finder: TypeAlias = Callable[[str, Sequence[str], Collection[str]], pa.Table]
Mask: TypeAlias = "pa.ChunkedArray[pa.BooleanScalar]"
_FEW_ROWS = 1_000
_USERS_OF_A_GROUP = 4
_MOST_LOGGED_ROWS = 20_000


def size(dataset: Dataset) -> int:
    """The rows in all five tables."""
    return sum(map(len, dataset.tables().values()))


def is_small(dataset: Dataset) -> bool:
    """Whether a write is worth handling row by row."""
    return size(dataset) <= _FEW_ROWS


def ids_in(table: pa.Table, column: str = "id") -> tuple[str, ...]:
    """The different texts in a column."""
    return tuple(map(str, pc.unique(table[column]).to_pylist()))


def part_of(find: Finder, written: Dataset, metadata: Metadata) -> Dataset:
    """The rows, events, friendships and links of the users and items that a write names."""
    users, items = ids_in(written.users), ids_in(written.items)
    return Dataset(
        find("events", ["user"], users),
        find("users", ["id"], users),
        find("items", ["id"], items),
        find("friends", KEYS["friends"], users),
        find("links", KEYS["links"], items),
        metadata,
    )


def additions(held: Dataset, written: Dataset) -> Dataset | None:
    """The rows to append, if that is all there is to do. `held` is the write's part of the store.

    It is None where a written row meets a stored one, and so needs the rules in `writing`.
    """
    if has_huge_count(written):
        return None
    same_items = pc.is_in(held.events["item"], written.events["item"].combine_chunks())
    compared = (
        (held.events.filter(same_items), written.events, ("user", "item", "kind", "time")),
        (held.friends, written.friends, KEYS["friends"]),
        (held.links, written.links, KEYS["links"]),
    )
    if any(not _keys(old, keys).isdisjoint(_keys(new, keys)) for old, new, keys in compared):
        return None
    new_nodes = []
    for old, new in ((held.users, written.users), (held.items, written.items)):
        known = pc.is_in(new["id"], old["id"].combine_chunks())
        if pc.any(pc.and_(known, new["attributes"].is_valid())).as_py():
            return None
        new_nodes.append(new.filter(pc.invert(known)))
    return replace(written, users=new_nodes[0], items=new_nodes[1])


def is_group_of_events(written: Dataset) -> bool:
    """Whether a write holds many users' timed events and nothing else, as a server's do."""
    if len(written.users) < _USERS_OF_A_GROUP or len(written.friends) or len(written.links):
        return False
    is_bare = all(t["attributes"].null_count == len(t) for t in (written.users, written.items))
    is_timed = len(written.events) > 0 and not written.events["time"].null_count
    return is_bare and is_timed and not has_huge_count(written)


def has_huge_count(dataset: Dataset) -> bool:
    """Whether any count is so large that a sum with it could be infinite."""
    extremes = pc.min_max(dataset.events["count"])
    return any(abs(extremes[end].as_py() or 0) > HUGE_COUNT for end in ("min", "max"))


def joined(datasets: Sequence[Dataset]) -> Dataset:
    """The rows of all, with the metadata of the last. Nothing is copied."""
    tables = {name: pa.concat_tables(getattr(each, name) for each in datasets) for name in SCHEMAS}
    return Dataset(**tables, metadata=datasets[-1].metadata)


def touched_by(written: Dataset, part: Dataset, find: Finder) -> Touched | None:
    """A write as the log keeps it, given its part of the store afterwards. It has no revision yet.

    It is None if the part is so large that the log is better off without it.
    """
    if size(part) > _MOST_LOGGED_ROWS:
        return None
    tables = part.tables()
    for side, references in REFERENCES.items():
        named = {each for name, column in references for each in ids_in(tables[name], column)}
        others = find(side, ["id"], named.difference(ids_in(tables[side])))
        tables[side] = pa.concat_tables([tables[side], others])
    current = Dataset(**tables, metadata=part.metadata)
    return Touched(ids_in(written.users), ids_in(written.items), current, "")


def combined(changes: Sequence[Touched], metadata: Metadata, revision: str) -> Touched:
    """Logged writes, oldest first, as one. None of them erased, so the newest of each row holds."""
    if len(changes) == 1:
        return changes[0]
    users: dict[str, None] = {}
    events = []
    for change in reversed(changes):
        theirs = change.current.events
        named = ids_in(theirs, "user")
        unseen = [user for user in named if user not in users]
        if len(unseen) == len(named):
            events.append(theirs)
        elif unseen:
            events.append(theirs.filter(names_any(theirs, ["user"], unseen)))
        users.update(dict.fromkeys(change.users))
    tables = joined([Dataset(), *(change.current for change in changes)]).tables()
    tables = {name: _newest(rows, KEYS[name]) for name, rows in tables.items() if name != "events"}
    tables["events"] = pa.concat_tables([Dataset().events, *events]).combine_chunks()
    items = {item for change in changes for item in change.items}
    current = Dataset(**tables, metadata=metadata)
    return Touched(tuple(sorted(users)), tuple(sorted(items)), current, revision)


def history(find: Finder, user: str, metadata: Metadata) -> Dataset:
    """One user's row and events."""
    events, row = find("events", ["user"], [user]), find("users", ["id"], [user])
    return Dataset(events, row, metadata=metadata)


def finder(dataset: Dataset) -> Finder:
    """Finds rows in a dataset that is in memory."""

    def find(name: str, columns: Sequence[str], ids: Collection[str]) -> pa.Table:
        table = dataset.tables()[name]
        if not ids or not len(table):
            return SCHEMAS[name].empty_table()
        return table.filter(names_any(table, columns, ids)).combine_chunks()

    return find


def names_any(table: pa.Table, columns: Sequence[str], ids: Collection[str]) -> Mask:
    """For each row, whether any of these columns holds any of these ids."""
    wanted = pa.array(list(ids), TEXT)
    if len(wanted) == 1:  # Comparing is several times as fast as hashing.
        return either(pc.equal(table[column], wanted[0]) for column in columns)
    return either(pc.is_in(table[column], wanted) for column in columns)


def either(masks: Iterable[object]) -> Mask:
    """Where any of the masks is true. Arrow's stubs take its results for plain arrays."""
    return cast(Mask, reduce(pc.or_, cast("Iterable[pa.BooleanArray]", masks)))


def _newest(table: pa.Table, keys: Sequence[str]) -> pa.Table:
    if not len(table):
        return table
    rows = zip(*(table[key].to_pylist() for key in keys), strict=True)
    places = {key: place for place, key in enumerate(rows)}
    return table.take(list(places.values()))


def _keys(table: pa.Table, keys: Sequence[str]) -> set[tuple[object, ...]]:
    columns = (table[key].cast(pa.int64()) if key == "time" else table[key] for key in keys)
    return set(zip(*(column.to_pylist() for column in columns), strict=True))
