"""From files, data frames and rows to a Dataset. One table reader serves every source."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import duckdb

from ..data.change import Counts
from ..data.metadata import Metadata, Scale
from ..data.schema import Dataset, table
from ..data.sql import connect
from ..errors import InputError, option
from ..support.files import scratch_folder
from ..support.progress import progress
from .convert import Converter, Tally
from .description import Description, find_description
from .formats import read_raw
from .older import keep_stored_events, older_ids
from .sentiment import read_comments
from .sources import parts_of
from .staging import Staging

__all__ = ["Reading", "read_sources", "tidy"]


@dataclass
class Reading:
    """A dataset, and an account of how it was read."""

    dataset: Dataset = field(default_factory=Dataset)
    tallies: list[Tally] = field(default_factory=list)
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
) -> Reading:
    """Read every source as one load. `options` override the keys of each table's description.

    `stored` is what the load will be added to, less its events: its scale checks each row, and its
    titles and its spellings of ids stand. `read_stored` gives it with its events, if they matter.
    """
    sources, metadata, reading = list(sources), Metadata(scale=scale), Reading()
    stored = stored or Dataset()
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
        scratch = stack.enter_context(scratch_folder())
        staging = Staging(stack.enter_context(connect()), stored)
        staging.connection.execute("SET TimeZone = 'UTC'")
        try:
            for source in sources:
                if isinstance(source, Dataset):
                    metadata = _joined(metadata, source.metadata, scale)
                    staging.label = "the other store"
                    for name, rows in source.tables().items():
                        staging.add(name, rows)
                    continue
                for part in parts_of(source, chosen, scratch, stack):
                    staging.label, about = part.label, part.description
                    metadata = _joined(metadata, Metadata(about.name, about.scale), scale)
                    bounds = stored.metadata.admit(metadata, None).scale
                    given = dict(options or {})
                    given["columns"] = part.spec.columns | given.get("columns", {})
                    part = part._replace(spec=replace(part.spec, **given))
                    with progress(f"Reading {part.label}"):
                        raw = read_raw(staging.connection, part, scratch)
                        tally = Converter(staging, raw, part.spec, part.label, bounds).run(
                            skip_bad_rows
                        )
                    reading.tallies.append(tally)
                    reading.notices += raw.notices + _notices(tally, about)
                    reading.options |= tally.options
                    if about is chosen:
                        reading.options.add("loader")
            reading.notices += staging.keep_stored_ids()
            if read_stored and (reading.tallies or sentiment):
                keep_stored_events(staging.connection, staging.trimmed, read_stored)
            if sentiment:
                reading.notices += read_comments(staging.connection)
            with progress("Merging repeats"):
                reading.dataset = staging.dataset(metadata, counts)
        except (duckdb.Error, OSError) as error:
            cause = getattr(error, "strerror", None) or str(error).splitlines()[0]
            raise InputError(f"Cannot read {staging.label}: {cause}") from error
    reading.notices = list(dict.fromkeys(reading.notices))
    return reading


def tidy(rows: Mapping[str, Sequence[tuple[object, ...]]], metadata: Metadata) -> Dataset:
    """A dataset from normal rows of its tables, which may repeat and need not list every node."""
    with connect() as connection:
        staging = Staging(connection)
        for name, each in rows.items():
            staging.add(name, table(name, each))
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


def _notices(tally: Tally, description: Description) -> list[str]:
    notices = [description.credit] if description.credit else []
    columns = ", ".join(f"{role}={name}" for role, name in tally.columns.items())
    unused = f" Not used: {', '.join(tally.unused[:12])}." if tally.unused else ""
    if not tally.has_header:
        notices.append(f"{tally.label} has no header, so assumed {columns}.{unused}")
    elif not description.credit:
        notices.append(f"Read {tally.holds} from {tally.label}, {tally.form}: {columns}.{unused}")
    if tally.holds == "events" and "user" not in tally.columns and not description.credit:
        notices.append(
            "No column looks like the user, so each basket is a guest's. If one holds the users, "
            f"load again with {option('columns', {'user': 'NAME'})} and {option('replace', True)}."
        )
    if tally.skipped:
        notices.append(f"Skipped {tally.skipped:,} of {tally.rows:,} rows. {tally.first_problem}")
    return notices
