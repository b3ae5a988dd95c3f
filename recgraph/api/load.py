"""Putting data into a store."""

import dataclasses
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow.compute as pc

from ..data.change import Change, Counts
from ..data.metadata import parse_scale
from ..data.normalize import event_kind, node_id
from ..data.schema import Dataset
from ..errors import InputError, RecgraphError, UsageError, option, unknown
from ..ingest import Reading, read_sources
from ..ingest.attributes import node_attributes
from ..ingest.describing import description
from ..ingest.refusal import QuestionError, with_remedy
from ..ingest.reshape import check_missing
from ..output.export.bundle import manifest_of, read_bundle
from ..rows import Rows
from ..state import State
from ..stores.base import Store, Written
from ..stores.opening import is_neo4j, is_store, open_store
from ..support.ids import GUEST, Id, as_list, id_text
from ..support.progress import progress
from .load_report import LoadReport, preview

_COUNTS: dict[str | None, Counts | None] = {None: None, "add": "add", "replace": "replace"}
# The options that are for the whole load. The others override keys of each table's description.
_OF_LOADS = ("loader", "scale", "counts", "skip_bad_rows", "sentiment")
_QUESTIONS = 20
# What each option is for, as its refusal says where no source is such a thing.
_PURPOSES = {
    "loader": "files, frames and rows that have no description of their own",
    "columns": "files, frames and rows",
    "as_": "files, frames and rows",
    "skip_bad_rows": "files, frames and rows",
    "missing": "files, frames and rows",
    "kind": "tables of events",
    "user": "tables of events",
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
    missing: str | float | Iterable[str | float] | None = None,
    user: Id | None = None,
    describe: bool = False,
) -> Rows:
    """Read the sources and store them. `Recommender.load` explains the keywords."""
    if counts not in _COUNTS:
        raise UsageError(unknown(f"value of {option('counts')}", str(counts), ("add", "replace")))
    absent = [id_text(value) for value in as_list(missing)]
    check_missing(absent)
    settings: dict[str, Any] = {
        "columns": dict(columns) if columns else None,
        "kind": event_kind(kind),
        "user": None if user is None else node_id(user, "user"),
        "missing": absent or None,
        "separator": separator,
        "encoding": encoding,
        "header": header,
        "decimal": decimal,
        "time_format": time_format,
        "sheet": sheet,
        "as_": as_,
        "loader": loader,
        "scale": scale,
        "counts": counts,
        "skip_bad_rows": skip_bad_rows or None,
        "sentiment": sentiment or None,
    }
    anew = replace or not state.store.exists()
    held = Dataset() if anew else held_by(state.store)
    readable = as_readable(sources, schema)
    if describe:
        return _describe(readable, settings, held)
    reading = _read(
        readable, settings, held, (lambda: state.store.read()[0]) if len(held.users) else None
    )
    dataset = reading.dataset
    if not len(dataset.users) and not len(dataset.items):
        problems = "".join(f" {tally.first_problem}" for tally in reading.tallies[:1])
        raise InputError(f"There are no rows to load, so nothing was written.{problems}")
    for name in _given(settings):
        if name in _PURPOSES and name not in reading.options:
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
        notices = [*preview(dataset), "This was a dry run: nothing was written."]
    else:
        with progress("Storing"):
            written = state.apply(change)
        notices = list(written.notices)
    return LoadReport(reading, written, [*reading.notices, *notices])


def _read(
    sources: list[object],
    settings: Mapping[str, Any],
    held: Dataset,
    read_stored: Callable[[], Dataset] | None = None,
) -> Reading:
    of_tables = {name: value for name, value in _given(settings).items() if name not in _OF_LOADS}
    if "as_" in of_tables:
        of_tables["holds"] = of_tables.pop("as_")
    return read_sources(
        sources,
        settings["loader"],
        of_tables,
        None if settings["scale"] is None else parse_scale(settings["scale"]),
        bool(settings["skip_bad_rows"]),
        bool(settings["sentiment"]),
        held,
        _COUNTS[settings["counts"]],
        read_stored,
        may_ask=True,
    )


def _describe(sources: list[object], settings: dict[str, Any], held: Dataset) -> Rows:
    """The reading as a description. Each question gets its likeliest answer, and a comment."""
    paths = [each for each in sources if isinstance(each, str | os.PathLike) and each != "-"]
    if len(paths) < len(sources):
        raise UsageError(f"{option('describe')} is for files and folders.")
    comments: list[str] = []
    settings = settings | {"skip_bad_rows": True, "counts": "add", "sentiment": None}
    while True:
        try:
            reading = _read(sources, settings, held)
            break
        except QuestionError as question:
            if not question.remedies or question.remedies[0].source or len(comments) > _QUESTIONS:
                raise
            likeliest = question.remedies[0]
            comments += [f"Check: {question.problem}", f"  Assumed: {likeliest.condition}."]
            settings = with_remedy(settings, likeliest)
    places = [os.path.abspath(each) if os.path.exists(each) else str(each) for each in paths]
    text = description(places, reading, comments)
    return Rows.of([{"description": text}], reading.notices)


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
