"""The ways in which a change reaches a DuckDB file."""

from dataclasses import replace

import pyarrow.compute as pc

from ..data.change import Change
from ..data.schema import Dataset
from . import parts
from .base import Touched, Written
from .duckdb_file import DuckDBFile
from .refusals import check_kinds
from .removing import remove
from .tables import Tables
from .writing import write


def create(file: DuckDBFile, change: Change) -> Written:
    """Make a store where there is none."""
    with file.replaced():
        return write(Tables.create(file.connection), change)


def is_small(change: Change) -> bool:
    """Whether a change only writes a few rows, and so can be logged."""
    return not change.erases and parts.is_small(change.written)


def apply(
    file: DuckDBFile, tables: Tables, change: Change, log_path: str
) -> tuple[Written, Touched | None]:
    """Change an open store, which migrates it too. Return the report, and what to log."""
    # Deleted rows stay in a file's bytes, so erasing a user takes a new file.
    if change.replace or change.removed_users or change.merged_users:
        with file.replaced() as draft:
            with file.copied_into(draft) as copy:
                copy.migrate()
                copy.set_log_path(None)
                removed = remove(copy, change)
            return write(Tables(file.connection), change)._replace(removed=removed), None
    with file.transaction():
        tables.migrate()
        if is_small(change):
            tables.set_log_path(log_path)
            return _write_small(tables, change)
        removed = remove(tables, change)
        return write(tables, change)._replace(removed=removed), None


def _write_small(tables: Tables, change: Change) -> tuple[Written, Touched | None]:
    """Most small writes only append, and then one scan of the events serves them and the log."""
    written = change.written.admitted_to(tables.metadata)
    if parts.is_group_of_events(written) and (done := _append_group(tables, written)):
        return done
    held = parts.part_of(tables.find, written, written.metadata)
    new = parts.additions(held, written)
    if new is None:
        report = write(tables, change)
        held = parts.part_of(tables.find, written, written.metadata)
    else:
        report, held = _append(tables, held, new), parts.joined([held, new])
    return report, parts.touched_by(written, held, tables.find)


def _append_group(tables: Tables, written: Dataset) -> tuple[Written, Touched] | None:
    """Append events with no scan of the older ones, and log them alone. None if one is stored."""
    users, items = parts.ids_in(written.users), parts.ids_in(written.items)
    held = Dataset(
        tables.events_since(pc.min(written.events["time"]).as_py(), users),
        tables.find("users", ["id"], users),
        tables.find("items", ["id"], items),
    )
    new = parts.additions(held, written)
    if new is None:
        return None
    logged = replace(parts.joined([held, new]), events=new.events)
    return _append(tables, held, new), Touched((), (), logged, "")


def _append(tables: Tables, held: Dataset, new: Dataset) -> Written:
    kinds = set(parts.ids_in(new.events, "kind")).difference(parts.ids_in(held.events, "kind"))
    if not all(map(tables.has_kind, kinds)):
        check_kinds(tables.kinds(), kinds)
    tables.set_metadata(new.metadata)
    for name, rows in new.tables().items():
        tables.append(name, rows)
    return tables.report(len(new.events), 0)
