"""Putting data into a store, and the report of a load."""

import dataclasses
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..data.change import Change, Counts
from ..data.kinds import default_kind_weight
from ..data.metadata import like_threshold, parse_scale, scale_in_words, threshold_in_words
from ..data.normalize import event_kind
from ..data.schema import Dataset
from ..errors import InputError, RecgraphError, UsageError, option, unknown
from ..ingest import Reading, read_sources
from ..ingest.attributes import node_attributes
from ..output.export.bundle import manifest_of, read_bundle
from ..rows import Rows
from ..state import State
from ..stores.base import Store, Written
from ..stores.opening import is_neo4j, is_store, open_store
from ..support.ids import GUEST, as_list
from ..support.progress import progress

_COUNTS: dict[str | None, Counts | None] = {None: None, "add": "add", "replace": "replace"}
# What each option is for, as its refusal says where no source is such a thing.
_PURPOSES = {
    "loader": "files, frames and rows that have no description of their own",
    "columns": "files, frames and rows",
    "as_": "files, frames and rows",
    "skip_bad_rows": "files, frames and rows",
    "kind": "tables of events",
    "counts": "events",
    "separator": "delimited text",
    "encoding": "text files",
    "header": "delimited text, workbooks and rows of tuples",
    "decimal": "numbers that are written as text",
    "time_format": "tables of events with a column of times",
    "sheet": "workbooks",
    "sentiment": "events with a column of text",
}


def load(
    state: State,
    sources: Sequence[object],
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
    if counts not in _COUNTS:
        raise UsageError(unknown(f"value of {option('counts')}", str(counts), ("add", "replace")))
    of_tables = {
        "columns": dict(columns) if columns else None,
        "kind": event_kind(kind),
        "separator": separator,
        "encoding": encoding,
        "header": header,
        "decimal": decimal,
        "time_format": time_format,
        "sheet": sheet,
    }
    anew = replace or not state.store.exists()
    held = Dataset() if anew else held_by(state.store)
    reading = read_sources(
        as_readable(sources, schema),
        loader,
        _given(of_tables | {"holds": as_}),
        None if scale is None else parse_scale(scale),
        skip_bad_rows,
        sentiment,
        held,
        _COUNTS[counts],
        read_stored=(lambda: state.store.read()[0]) if len(held.users) else None,
    )
    dataset = reading.dataset
    if not len(dataset.users) and not len(dataset.items):
        problems = "".join(f" {tally.first_problem}" for tally in reading.tallies[:1])
        raise InputError(f"There are no rows to load, so nothing was written.{problems}")
    others = {"loader": loader, "as_": as_, "counts": counts}
    flags = {"skip_bad_rows": skip_bad_rows or None, "sentiment": sentiment or None}
    for name in _given(of_tables | others | flags):
        if name not in reading.options:
            raise UsageError(
                f"{option(name)} does not apply to any source of this load: it is for "
                f"{_PURPOSES[name]}. Nothing was written."
            )
    if nodes:
        named = node_attributes(as_list(nodes), [dataset.items, held.items])
        metadata = dataclasses.replace(dataset.metadata, nodes=(*dataset.metadata.nodes, *named))
        dataset = dataclasses.replace(dataset, metadata=metadata)
    change = Change(dataset, replace, _COUNTS[counts])
    if dry_run:
        written = _rehearse(change, state.store.read()[0] if len(held.users) else held)
        notices = [*_preview(dataset), "This was a dry run: nothing was written."]
    else:
        with progress("Storing"):
            written = state.apply(change)
        notices = list(written.notices)
    return Rows.of([_report(reading, written)], [*reading.notices, *notices])


def as_readable(sources: Iterable[object], schema: str | Path | None = None) -> list[object]:
    """The sources, with each store and each export among them read into a Dataset."""
    readable = list(sources)
    if schema and not any(map(is_neo4j, readable)):
        raise UsageError(
            f"{option('schema')} does not apply to any source of this load: it describes a graph "
            "in Neo4j."
        )
    for number, source in enumerate(readable):
        if is_store(source):
            store = open_store(source, schema if is_neo4j(source) else None)
            try:
                with progress("Reading the other store"):
                    readable[number] = store.read()[0]
            finally:
                store.close()
        elif isinstance(source, str | os.PathLike):
            path = Path(source).expanduser()
            if os.path.isfile(manifest := manifest_of(path, path.is_file())):
                readable[number] = read_bundle(manifest)
    return readable


def held_by(store: Store) -> Dataset:
    """All that a load adds to, but the events. What is wrong with a store, its write reports."""
    with suppress(RecgraphError):
        return store.read(events=False)[0]
    return Dataset()


def _given(options: Mapping[str, object]) -> dict[str, object]:
    return {name: value for name, value in options.items() if value is not None}


def _rehearse(change: Change, stored: Dataset) -> Written:
    """What a store would answer to a change, from a copy of all that the change could touch."""
    dataset = change.written.admitted_to(stored.metadata)
    if not len(stored.users) and not len(stored.items):
        guests = len(dataset.users.filter(pc.starts_with(dataset.users["id"], GUEST)))
        sizes = len(dataset.users), len(dataset.items), len(dataset.events)
        return Written(len(dataset.events), 0, *sizes, dataset.metadata, guests=guests)
    near = stored.events.filter(pc.is_in(stored.events["user"], dataset.users["id"]))
    copy = open_store(None)
    copy.apply(Change(dataclasses.replace(stored, events=near)))
    written = copy.apply(change)
    return written._replace(events=written.events + len(stored.events) - len(near))


def _report(reading: Reading, written: Written) -> dict[str, object]:
    events, metadata = reading.dataset.events, written.metadata
    of_events = [tally for tally in reading.tallies if tally.holds == "events"]
    read = reading.copied + sum(tally.rows for tally in of_events)
    skipped = sum(tally.skipped for tally in of_events)
    saved = metadata.defaults.get("weighting", {})
    threshold = saved.get("min_rating", like_threshold(metadata.scale))
    weights = {
        kind: saved.get("kind_weight", {}).get(kind, default_kind_weight(kind))
        for kind in sorted(map(str, pc.unique(events["kind"]).to_pylist()))
    }
    report: dict[str, object] = {
        "dataset": metadata.name,
        "users": written.users - written.guests,
        **({"guests": written.guests} if written.guests else {}),
        "items": written.items,
        "events": written.events,
        "rows_read": read,
        "events_stored": len(events),
        "repeats_merged": read - skipped - len(events),
        "rows_skipped": skipped,
        "added": written.added,
        "replaced": written.replaced,
        "scale": metadata.scale and scale_in_words(metadata.scale),
        "likes": metadata.scale and threshold_in_words(threshold),
        "dislikes": _dislikes(events, threshold, weights),
        "kind_weights": ", ".join(f"{kind}={each:g}" for kind, each in weights.items()) or None,
    }
    rows: dict[str, int] = {}
    for tally in reading.tallies:
        if tally.holds != "events":
            name = f"{tally.holds[:-1]}_rows"
            rows[name] = rows.get(name, 0) + tally.rows
    return report | rows


def _dislikes(events: pa.Table, threshold: float, weights: Mapping[str, float]) -> int:
    """How many events count against their item: by their rating, their kind or their count."""
    # Arrow's own filters and `to_numpy` would import pandas, and so slow a load by a third.
    total = 0
    for batch in events.select(["kind", "rating", "count"]).to_batches():
        strength = np.ones(1)
        if min(weights.values()) <= 0:
            kinds = batch["kind"].dictionary_encode()
            of_kinds = np.array([weights[str(kind)] for kind in kinds.dictionary.to_pylist()])
            strength = of_kinds[np.from_dlpack(kinds.indices).astype(int)]
        against = (strength < 0) | (np.from_dlpack(batch["count"]) <= 0)
        if batch["rating"].null_count < len(batch):
            is_rated = np.from_dlpack(batch["rating"].is_valid().cast(pa.uint8())) > 0
            against[is_rated] |= np.from_dlpack(batch["rating"].drop_null()) < threshold
        total += int((against & (strength != 0)).sum())
    return total


def _preview(dataset: Dataset) -> list[str]:
    from ..output.tables import table_text

    tables = dataset.tables()
    tables |= {side: tables[side].drop_null() for side in ("users", "items")}
    return [
        f"The first {name}:\n{table_text(Rows.of(rows[:5].to_pylist()).columns).rstrip()}"
        for name, rows in tables.items()
        if len(rows)
    ]
