"""From the parts of a load to tables. Files with the same columns are read as one."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from itertools import accumulate, groupby
from pathlib import Path, PurePath
from typing import Any

from ..errors import InputError
from ..support.progress import progress
from .description import TableSpec, shipped
from .formats import read_raw
from .names import suggests
from .refusal import EmptyFileError, QuestionError
from .reshape import add_constant
from .sources import PLAIN, Part
from .staging import Staging
from .table import Table

_NO_KEYS = TableSpec()


@dataclass
class Reader:
    """Reads parts into tables of text. `options` override the keys of each one's description."""

    staging: Staging
    scratch: Path
    options: Mapping[str, Any]
    _count: int = 0

    def tables(self, parts: list[Part]) -> tuple[list[Table], list[tuple[Part, InputError]]]:
        """The tables in their order, and the files of a folder that may well hold no data."""
        tables, unreadable = [], []
        for _, run in groupby(parts, _shared_header):
            alike = list(run)
            self.staging.label = alike[0].label
            try:
                with progress(f"Reading {alike[0].label}"):
                    tables.append(self._table(alike))
            except InputError as error:
                is_note = PurePath(alike[0].name).suffix in (".txt", ".json")
                is_doubtful = is_note or isinstance(error, QuestionError | EmptyFileError)
                if not (alike[0].is_found and len(alike) == 1 and is_doubtful):
                    raise
                unreadable.append((alike[0], error))
        return [self._merged(list(run)) for _, run in groupby(tables, _shared_columns)], unreadable

    def _table(self, parts: list[Part]) -> Table:
        own, given = parts[0].spec, dict(self.options)
        # Which table a column of the options is for is settled later. Here it shows the header.
        named = {key.rpartition(":")[2]: name for key, name in given.pop("columns", {}).items()}
        given["missing"] = [*own.missing, *given.get("missing", ())]
        hinted = replace(own, **given, columns=own.columns | named)
        raw = read_raw(
            self.staging.connection, [p._replace(spec=hinted) for p in parts], self.scratch
        )
        self._count += 1
        raw.table = f"raw_{self._count}"
        self.staging.connection.execute(f"ALTER TABLE raw RENAME TO {raw.table}")
        table = Table(
            self.staging.connection, parts, raw, replace(own, **given), parts[0].description
        )
        for name, value in parts[0].partition:
            if not table.has(name):
                add_constant(table, name, value)
        # Whoever names the item has a reading of their own.
        if table.description is not PLAIN or not named.keys() & {"item", "items"}:
            _recognize(table)
        return table

    def _merged(self, tables: list[Table]) -> Table:
        """Tables of single files that have the same columns, as one."""
        first, raws = tables[0], [table.raw for table in tables]
        if len(tables) == 1:
            return first
        name, sizes = f"{first.raw.table}_all", []
        self.staging.connection.execute(
            f"CREATE TABLE {name} AS SELECT *, 0 AS part FROM {raws[0].table} LIMIT 0"
        )
        for n, raw in enumerate(raws):
            added = self.staging.connection.execute(
                f"INSERT INTO {name} SELECT *, {n} FROM {raw.table}"
            )
            sizes.append(added.fetchall()[0][0])
            self.staging.connection.execute(f"DROP TABLE {raw.table}")
        starts = [0, *accumulate(sizes[:-1])]

        def place(rowid: int) -> str:
            n = bisect_right(starts, rowid) - 1
            return raws[n].place(rowid - starts[n])

        merged = replace(
            first.raw,
            table=name,
            place=place,
            has_parts=True,
            is_bare=all(raw.is_bare for raw in raws),
            broken=sum(raw.broken for raw in raws),
            first_broken=next((raw.first_broken for raw in raws if raw.broken), ""),
            notices=[notice for raw in raws for notice in raw.notices],
            typed=frozenset.intersection(*(raw.typed for raw in raws)),
            overlong=[row for raw in raws for row in raw.overlong],
        )
        return replace(first, parts=[table.parts[0] for table in tables], raw=merged)


def _recognize(table: Table) -> None:
    """Give a table the shipped description that its header or its first row shows it to have."""
    is_chosen = any(spec.goes_by_content for spec in table.description.tables)
    if table.description is not PLAIN and not is_chosen:
        return
    first_row = None
    if not table.raw.has_header:
        first_row = [cell for column in table.columns for cell in column.cells[:1]]
    for description in [table.description] if is_chosen else shipped(by_content=True).values():
        for spec in description.tables:
            is_wanted = table.spec.holds in (None, spec.holds)
            if is_wanted and spec.matches(table.raw.names, first_row):
                given = {
                    each.name: value
                    for each in fields(spec)
                    if (value := getattr(table.spec, each.name)) != getattr(_NO_KEYS, each.name)
                }
                given["missing"] = [*spec.missing, *table.spec.missing]
                table.spec, table.description = replace(spec, **given), description
                table.is_recognized = True
                if spec.names:
                    table.raw.names[: len(spec.names)] = spec.names
                    table.raw.has_header = True
                    table.changed()
                return
    if is_chosen and not table.parts[0].is_found:
        wanted = " or ".join(", ".join(spec.has or spec.names) for spec in table.description.tables)
        raise InputError(f"{table.label} is not what that loader reads, which has {wanted}.")


def _is_log(names: list[str]) -> bool:
    """Whether a header is one of events or of orders, which often come as a file a day."""
    roles = ("user", "session", "basket", "item")
    return sum(any(suggests(name, role) for name in names[:100]) for role in roles) > 1


def _shared_header(part: Part) -> object:
    """What is equal for delimited files that DuckDB can read in one go."""
    spec = part.spec
    if isinstance(part.content, Path) and not (part.partition or spec.layout or spec.names):
        with part.content.open("rb") as file:
            line = file.readline(4096).decode(errors="replace")
        is_text = (
            line.endswith("\n") and line.lstrip("\ufeff").strip().replace("\t", "").isprintable()
        )
        is_table = is_text and "{" not in line and spec.holds in (None, "events")
        if is_table and _is_log(re.split(r"[,;|\t]", line)):
            return line, spec, part.description
    return object()


def _shared_columns(table: Table) -> object:
    """What is equal for tables that can be appended to each other."""
    raw = table.raw
    is_log = table.spec.holds == "events" or (not table.spec.holds and _is_log(raw.names))
    if not is_log or raw.has_parts or raw.rare or not isinstance(table.parts[0].content, Path):
        return object()
    return raw.names, raw.form, table.spec, table.description
