"""Making a change to a Dataset in memory. Only the rows that it concerns pass through SQL."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from ..data.change import Change
from ..data.schema import KEYS, SCHEMAS, Dataset
from ..support.ids import GUEST
from . import parts
from .base import Touched, Written
from .refusals import check_kinds

_MOST_SMALL_CHUNKS = 64
_SMALL_CHUNK = 4_096


def changed(stored: Dataset, change: Change) -> tuple[Dataset, Written, Touched | None]:
    """The dataset after a change, the report of it, and what to log if it is small."""
    stored = Dataset() if change.replace else stored
    written = change.written
    tables = {name: rows.cast(SCHEMAS[name]) for name, rows in written.tables().items()}
    written = Dataset(**tables, metadata=written.metadata)
    metadata = written.admitted_to(stored.metadata).metadata
    is_small = parts.is_small(written) and not change.erases
    held = parts.part_of(parts.finder(stored), written, metadata) if is_small else Dataset()
    kinds = set(parts.ids_in(written.events, "kind"))
    if not kinds.issubset(parts.ids_in(held.events, "kind")):
        check_kinds(set(parts.ids_in(stored.events, "kind")), kinds)
    new = _additions(stored, held, written, is_small)
    if new is None or (change.erases and not change.replace):
        rest, held = _split(stored, change)
        held, done = _through_sql(held, change)
        after = parts.joined([rest, held])
    else:
        new, done = replace(new, metadata=metadata), Written(len(new.events), 0, 0, 0, 0, metadata)
        after, held = parts.joined([stored, new]), parts.joined([held, new])
    tables = {name: _compacted(rows) for name, rows in after.tables().items()}
    after = Dataset(**tables, metadata=metadata)
    guests = len(after.users["id"].filter(pc.starts_with(after.users["id"], GUEST)))
    report = done._replace(
        users=len(after.users), items=len(after.items), events=len(after.events), guests=guests
    )
    touched = parts.touched_by(written, held, parts.finder(after)) if is_small else None
    return after, report, touched


def _additions(stored: Dataset, held: Dataset, written: Dataset, is_small: bool) -> Dataset | None:
    if is_small:
        return parts.additions(held, written)
    is_empty = not len(stored.users) and not len(stored.items)
    return written if is_empty and not parts.has_huge_count(written) else None


def _split(stored: Dataset, change: Change) -> tuple[Dataset, Dataset]:
    """The rows that a change cannot affect, and those that it can."""
    if len(change.written.events) > max(len(stored.events) // 2, _SMALL_CHUNK):
        return Dataset(), stored  # Telling them apart would cost more than it saves.
    users = {*parts.ids_in(change.written.users), *change.removed_users}
    users.update(user for user, _ in change.removed_pairs)
    users.update(user for pair in change.merged_users for user in pair)
    items = {*parts.ids_in(change.written.items), *change.removed_items}
    concerned = {
        "events": parts.names_any(stored.events, ["user"], users),
        "users": parts.names_any(stored.users, ["id"], users),
        "items": parts.names_any(stored.items, ["id"], items),
        "friends": parts.names_any(stored.friends, KEYS["friends"], users),
        "links": parts.names_any(stored.links, KEYS["links"], items),
    }
    if change.removed_items:
        of_items = parts.names_any(stored.events, ["item"], change.removed_items)
        concerned["events"] = parts.either([concerned["events"], of_items])
    tables = stored.tables()
    rest = {name: _without(tables[name], rows) for name, rows in concerned.items()}
    held = {name: tables[name].filter(rows) for name, rows in concerned.items()}
    return Dataset(**rest, metadata=stored.metadata), Dataset(**held, metadata=stored.metadata)


def _without(table: pa.Table, rows: parts.Mask) -> pa.Table:
    """A table less some rows. Only the chunks that lose a row are copied."""
    kept, start = [], 0
    for batch in table.to_batches():
        lost = rows[start : start + len(batch)].combine_chunks()
        kept.append(batch.filter(pc.invert(lost)) if pc.any(lost).as_py() else batch)
        start += len(batch)
    return pa.Table.from_batches(kept, table.schema)


def _through_sql(held: Dataset, change: Change) -> tuple[Dataset, Written]:
    from ..data.sql import connect
    from .removing import remove
    from .tables import Tables
    from .writing import write

    with connect() as connection:
        tables = Tables.create(connection)
        tables.set_metadata(held.metadata)
        for name, rows in held.tables().items():
            tables.append(name, rows)
        removed = remove(tables, change)
        written = write(tables, change)._replace(removed=removed)
        return tables.read(), written


def _compacted(table: pa.Table) -> pa.Table:
    """Each small write leaves a chunk of its own, and many of those would slow every scan."""
    batches = table.to_batches()
    small = [batch for batch in batches if len(batch) < _SMALL_CHUNK]
    if len(small) <= _MOST_SMALL_CHUNKS:
        return table
    large = [batch for batch in batches if len(batch) >= _SMALL_CHUNK]
    merged = pa.Table.from_batches(small, table.schema).combine_chunks().to_batches()
    return pa.Table.from_batches(large + merged, table.schema)
