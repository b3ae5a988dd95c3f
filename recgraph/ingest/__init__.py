"""From files, data frames and rows to a Dataset. One table reader serves every source."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path
from typing import Any

import duckdb

from ..data.change import Counts
from ..data.metadata import Metadata, Scale
from ..data.schema import Dataset
from ..data.schema import table as table_of
from ..data.sql import connect, widen
from ..errors import InputError, option
from ..support.files import scratch_folder
from ..support.progress import progress
from . import account
from .description import find_description
from .older import keep_stored_events, older_ids
from .plan import Plan
from .reading import Reader
from .sentiment import read_comments
from .sources import Sources
from .staging import Staging
from .table import Table, Tally

__all__ = ["Reading", "read_sources", "tidy"]


@dataclass
class Reading:
    """A dataset, and an account of how it was read."""

    dataset: Dataset = field(default_factory=Dataset)
    tallies: list[Tally] = field(default_factory=list)
    #: The tables that were joined to others.
    joined: list[Table] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    #: How many events came from other stores.
    copied: int = 0
    #: The options of `load` that apply to at least one of the sources.
    options: set[str] = field(default_factory=set)


def read_sources(
    sources: Iterable[object],
    loader: str | Path | None = None,
    options: Mapping[str, Any] | None = None,
    scale: Scale | None = None,
    skip_bad_rows: bool = False,
    sentiment: bool = False,
    stored: Dataset | None = None,
    counts: Counts | None = None,
    read_stored: Callable[[], Dataset] | None = None,
    may_ask: bool = False,
) -> Reading:
    """Read every source as one load. `options` override the keys of each table's description.

    `stored` is what the load will be added to, less its events: its scale checks each row, and its
    titles and its spellings of ids stand. `read_stored` gives it with its events, if they matter.
    With `may_ask`, a doubtful reading is refused, with the options of `load` that would settle it.
    """
    sources, metadata, reading = list(sources), Metadata(scale=scale), Reading()
    stored, options = stored or Dataset(), options or {}
    chosen = find_description(loader) if loader else None
    copies = [source for source in sources if isinstance(source, Dataset)]
    reading.copied = sum(len(copy.events) for copy in copies)
    if reading.copied:
        reading.options.add("counts")
    if any(copy.events["text"].null_count < len(copy.events) for copy in copies):
        reading.options.add("sentiment")
    is_one_copy = len(sources) == len(copies) == 1 and not scale and not sentiment
    if is_one_copy and not older_ids(stored.users) and not older_ids(stored.items):
        return replace(reading, dataset=copies[0])
    with ExitStack() as stack:
        opened = Sources(stack.enter_context(scratch_folder()), stack)
        staging = Staging(stack.enter_context(connect()), stored)
        widen(staging.connection)
        staging.connection.execute("SET TimeZone = 'UTC'")
        reader = Reader(staging, opened.scratch, options)
        left_out: dict[str, str] = {}
        try:
            for are_copies, run in groupby(sources, lambda each: isinstance(each, Dataset)):
                if are_copies:
                    for copy in (each for each in run if isinstance(each, Dataset)):
                        metadata = _joined(metadata, copy.metadata, scale)
                        staging.label = "the other store"
                        for name, rows in copy.tables().items():
                            staging.add(name, rows)
                    continue
                parts = [part for source in run for part in opened.parts(source, chosen)]
                tables, unreadable = reader.tables(parts)
                for about in (each.description for each in tables):
                    metadata = _joined(metadata, Metadata(about.name, about.scale), scale)
                    if about is chosen:
                        reading.options.add("loader")
                bounds = stored.metadata.admit(metadata, None).scale
                plan = Plan(staging, tables, unreadable, bounds, may_ask)
                with progress("Checking the rows"):
                    plan.run(options.get("columns", {}))
                reading.tallies += plan.tallies
                reading.joined += plan.joined
                left_out |= plan.left_out
            if not skip_bad_rows:
                account.check_bad_rows(reading.tallies)
            left_out |= dict.fromkeys(opened.passed_over, "")
            reading.notices += account.notices(reading.tallies, reading.joined, left_out)
            reading.options.update(*(tally.options for tally in reading.tallies))
            reading.notices += staging.keep_stored_ids()
            if read_stored and (reading.tallies or sentiment):
                keep_stored_events(staging.connection, staging.trimmed, read_stored)
            if sentiment:
                reading.notices += read_comments(staging.connection)
            with progress("Merging repeats"):
                reading.dataset = staging.dataset(metadata, counts)
        except (duckdb.Error, OSError) as error:
            cause = getattr(error, "strerror", None) or str(error).splitlines()[0]
            label = getattr(error, "filename", None) or staging.label
            raise InputError(f"Cannot read {label}: {cause}") from error
    reading.notices = list(dict.fromkeys(reading.notices))
    return reading


def tidy(rows: Mapping[str, Sequence[tuple[object, ...]]], metadata: Metadata) -> Dataset:
    """A dataset from normal rows of its tables, which may repeat and need not list every node."""
    with connect() as connection:
        staging = Staging(connection)
        for name, each in rows.items():
            staging.add(name, table_of(name, each))
        return staging.dataset(metadata)


def _joined(metadata: Metadata, more: Metadata, scale: Scale | None) -> Metadata:
    if metadata.name and more.name and metadata.name != more.name:
        raise InputError(
            f"{metadata.name} and {more.name} use the same ids for different users and items. "
            f"Load each into a store of its own, with {option('db')}."
        )
    scales = [each for each in (metadata.scale, more.scale) if each]
    widest = (min(each[0] for each in scales), max(each[1] for each in scales)) if scales else None
    return Metadata(
        metadata.name or more.name,
        scale or widest,
        defaults=more.defaults | metadata.defaults,
        insists=("scale",) if scale else (),
        nodes=tuple(sorted({*metadata.nodes, *more.nodes})),
    )
