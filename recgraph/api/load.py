"""Putting data into a store, and the report of a load."""

import dataclasses
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow.compute as pc

from ..data.change import Change
from ..data.metadata import like_threshold, parse_scale, spell, spell_threshold
from ..data.schema import Dataset
from ..errors import RecgraphError
from ..ingest import Reading, read_sources
from ..output.export.bundle import manifest_of, read_bundle
from ..rows import Rows
from ..state import State
from ..stores import Store, is_store, open_store
from ..stores.base import Written
from ..support.ids import as_list
from ..support.progress import progress


def load(
    state: State,
    sources: Sequence[Any],
    *,
    loader: str | Path | None,
    columns: Mapping[str, str | int] | None,
    as_: str | None,
    replace: bool,
    dry_run: bool,
    skip_bad_rows: bool,
    scale: tuple[float, float] | str | None,
    kind: str | None,
    separator: str | None,
    encoding: str | None,
    header: bool | None,
    decimal: str | None,
    time_format: str | None,
    sheet: str | None,
    sentiment: bool,
    schema: str | Path | None,
    counts: str | None,
    nodes: str | Iterable[str] | None,
) -> Rows:
    """Read the sources and store them. `Recommender.load` explains the keywords."""
    given = {"columns": columns, "holds": as_, "kind": kind, "separator": separator}
    given |= {"encoding": encoding, "decimal": decimal, "time_format": time_format}
    options = {
        k: v for k, v in (given | {"sheet": sheet, "header": header}).items() if v is not None
    }
    bounds = None if scale is None else parse_scale(scale)
    anew = replace or not state.store.exists()
    held, readable = Dataset() if anew else held_by(state.store), as_readable(sources, schema)
    reading = read_sources(readable, loader, options, bounds, skip_bad_rows, sentiment, held)
    if nodes:
        metadata = dataclasses.replace(reading.dataset.metadata, nodes=tuple(as_list(nodes)))
        reading.dataset = dataclasses.replace(reading.dataset, metadata=metadata)
    return store_reading(state, held, reading, replace, dry_run, counts)


def as_readable(sources: Iterable[Any], schema: str | Path | None = None) -> list[Any]:
    """The sources, with each store and each export among them read into a Dataset."""
    readable = []
    for source in sources:
        if is_store(source):
            store = open_store(source, schema)
            try:
                with progress("Reading the other store"):
                    source = store.read()[0]
            finally:
                store.close()
        elif isinstance(source, str | os.PathLike) and (
            manifest := _manifest(Path(source).expanduser())
        ):
            source = read_bundle(manifest)
        readable.append(source)
    return readable


def held_by(store: Store) -> Dataset:
    """All that a load adds to, but the events. What is wrong with a store, its write reports."""
    with suppress(RecgraphError):
        return store.read(events=False)[0]
    return Dataset()


def store_reading(
    state: State, held: Dataset, reading: Reading, replace: bool, dry_run: bool, counts: Any
) -> Rows:
    """Write what was read, unless this is a dry run, and report it."""
    dataset = reading.dataset
    if not len(dataset.users) and not len(dataset.items):
        problems = "".join(f" {tally.first_problem}" for tally in reading.tallies[:1])
        raise RecgraphError(f"There are no rows to load, so nothing was written.{problems}")
    if dry_run:
        sizes = len(dataset.users), len(dataset.items), len(dataset.events)
        written = Written(0, 0, *sizes, dataset.admitted_to(held.metadata).metadata)
        notices = [*reading.notices, *_preview(dataset), "This was a dry run: nothing was written."]
        return Rows.of([_report(reading, written)], notices)
    with progress("Storing"):
        written = state.apply(Change(dataset, replace, counts))
    return Rows.of([_report(reading, written)], [*reading.notices, *written.notices])


def _manifest(path: Path) -> Path | None:
    manifest = manifest_of(path, path.is_file())
    return manifest if os.path.isfile(manifest) else None


def _report(reading: Reading, written: Written) -> dict[str, Any]:
    events, metadata = reading.dataset.events, written.metadata
    of_events = [tally for tally in reading.tallies if tally.holds == "events"]
    read = reading.copied + sum(tally.rows for tally in of_events)
    skipped = sum(tally.skipped for tally in of_events)
    threshold = like_threshold(metadata.scale)
    threshold = metadata.defaults.get("weighting", {}).get("min_rating", threshold)
    ratings = pc.value_counts(events["rating"].drop_null()).to_pylist()
    report: dict[str, Any] = {
        "dataset": metadata.name,
        "users": written.users,
        "items": written.items,
        "events": written.events,
        "rows_read": read,
        "events_stored": len(events),
        "repeats_merged": read - skipped - len(events),
        "rows_skipped": skipped,
        "added": written.added,
        "replaced": written.replaced,
        "scale": metadata.scale and spell(metadata.scale),
        "likes": metadata.scale and spell_threshold(threshold),
        "dislikes": sum(each["counts"] for each in ratings if each["values"] < threshold),
    }
    for tally in reading.tallies:
        if tally.holds != "events":
            name = f"{tally.holds[:-1]}_rows"
            report[name] = report.get(name, 0) + tally.rows
    return report


def _preview(dataset: Dataset) -> list[str]:
    from ..output.tables import table_text

    tables = dataset.tables()
    tables |= {side: tables[side].drop_null() for side in ("users", "items")}
    return [
        f"The first {name}:\n{table_text(Rows.of(rows[:5].to_pylist())).rstrip()}"
        for name, rows in tables.items()
        if len(rows)
    ]
