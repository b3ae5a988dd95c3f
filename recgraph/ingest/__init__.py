"""From files, data frames and rows to a Dataset. One table reader serves every source."""

import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import duckdb

from ..data.metadata import Metadata, Scale
from ..data.schema import Dataset, table
from ..data.sql import connect
from ..errors import RecgraphError
from ..support.progress import progress
from .convert import Converter, Tally
from .description import Description, find_description
from .formats import read_raw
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
    copied: int = 0  # events that came from other stores


def read_sources(
    sources: Iterable[Any],
    loader: str | Path | None = None,
    options: Mapping[str, Any] | None = None,
    scale: Scale | None = None,
    skip_bad_rows: bool = False,
    sentiment: bool = False,
    stored: Dataset | None = None,
) -> Reading:
    """Read every source as one load. `options` override the keys of each table's description.

    `stored` is what the load will be added to: its scale checks each row, and its titles stand.
    """
    sources, metadata, reading = list(sources), Metadata(scale=scale), Reading()
    stored = stored or Dataset()
    chosen = find_description(loader) if loader else None
    if len(sources) == 1 and isinstance(sources[0], Dataset) and not scale and not sentiment:
        return Reading(sources[0], copied=len(sources[0].events))
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="recgraph-")))
        staging = Staging(stack.enter_context(connect()))
        staging.connection.execute("SET TimeZone = 'UTC'")
        label = "the load"
        try:
            for source in sources:
                if isinstance(source, Dataset):
                    metadata = _joined(metadata, source.metadata, scale)
                    reading.copied += len(source.events)
                    for name, rows in source.tables().items():
                        staging.add(name, rows)
                    continue
                for part in parts_of(source, chosen, scratch, stack):
                    label, about = part.label, part.description
                    metadata = _joined(metadata, Metadata(about.name, about.scale), scale)
                    bounds = stored.metadata.admit(metadata, None).scale
                    given = dict(options or {})
                    given["columns"] = part.spec.columns | given.get("columns", {})
                    part = part._replace(spec=replace(part.spec, **given))
                    with progress(f"Reading {label}"):
                        raw = read_raw(staging.connection, part, scratch)
                        converter = Converter(staging, raw, part.spec, label, bounds)
                        reading.tallies.append(converter.run(skip_bad_rows))
                    reading.notices += raw.notices + _notices(reading.tallies[-1], about)
            if sentiment:
                reading.notices.append(read_comments(staging.connection))
            with progress("Merging repeats"):
                reading.dataset = staging.dataset(metadata, stored.items)
        except (duckdb.Error, OSError) as error:
            cause = getattr(error, "strerror", None) or str(error).splitlines()[0]
            raise RecgraphError(f"Cannot read {label}: {cause}") from error
    reading.notices = list(dict.fromkeys(reading.notices))
    return reading


def tidy(rows: Mapping[str, list[tuple[Any, ...]]], metadata: Metadata) -> Dataset:
    """A dataset from typed rows of its tables, which may repeat and need not list every node."""
    with connect() as connection:
        staging = Staging(connection)
        for name, each in rows.items():
            staging.add(name, table(name, each))
        return staging.dataset(metadata)


def _joined(metadata: Metadata, more: Metadata, scale: Scale | None) -> Metadata:
    if metadata.name and more.name and metadata.name != more.name:
        raise RecgraphError(
            f"{metadata.name} and {more.name} use the same ids for different users and items. "
            "Load each into a store of its own, with --db."
        )
    scales = [each for each in (metadata.scale, more.scale) if each]
    widest = (min(each[0] for each in scales), max(each[1] for each in scales)) if scales else None
    defaults, insists = metadata.defaults | more.defaults, ("scale",) * bool(scale)
    return Metadata(metadata.name or more.name, scale or widest, defaults, insists)


def _notices(tally: Tally, description: Description) -> list[str]:
    notices = [description.credit] if description.credit else []
    columns = ", ".join(f"{role}={name}" for role, name in tally.columns.items())
    unused = f" Not used: {', '.join(tally.unused[:12])}." if tally.unused else ""
    if not tally.has_header:
        notices.append(f"{tally.label} has no header, so assumed {columns}.{unused}")
    elif not description.credit:
        notices.append(f"Read {tally.holds} from {tally.label}, {tally.form}: {columns}.{unused}")
    if tally.skipped:
        notices.append(f"Skipped {tally.skipped:,} of {tally.rows:,} rows. {tally.first_problem}")
    return notices
