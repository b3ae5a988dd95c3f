"""Choosing a reader by a source's content, and the readers for everything but delimited text."""

import csv
import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any, TypeGuard

import pyarrow as pa

from ..data.normalize import INEXACT, cell_text, shown
from ..data.sql import Connection
from ..errors import InputError, UsageError, option, require, unknown
from ..support import limits
from .delimited import read_adjacency, read_delimited
from .description import TableSpec
from .raw import Raw, fill, numbered
from .roles import is_known
from .sources import Part
from .unpack import as_utf8, check_unpacked, new_file

if TYPE_CHECKING:
    from pandas import DataFrame, Series


def read_raw(connection: Connection, part: Part, scratch: Path) -> Raw:
    """Put a part's cells into the table `raw`."""
    try:
        return _read(connection, part, scratch)
    except UnicodeEncodeError as error:  # JSON and Python can both spell half a surrogate pair.
        raise InputError(f"{part.label}: {shown(error.object)} is not valid Unicode.") from None


def _read(connection: Connection, part: Part, scratch: Path) -> Raw:
    label, content, spec, _ = part
    if not isinstance(content, Path):
        return _read_object(connection, content, label, spec.header)
    with content.open("rb") as file:
        magic = file.read(4)
    if magic == b"PAR1":
        return _read_parquet(connection, content, label)
    if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        return _read_workbook(connection, content, spec, label, scratch)
    path, encoding = as_utf8(content, label, spec.encoding, scratch)
    if spec.layout == "adjacency":
        raw = read_adjacency(connection, path)
    elif not spec.separator and _is_json(path, label):
        raw = _read_json(connection, path, label)
    else:
        raw = read_delimited(connection, path, spec, label)
    raw.options += ("encoding",)
    if encoding not in ("ascii", "utf-8", "utf-8-sig"):
        raw.form += f", in {encoding}"
    return raw


def _read_object(connection: Connection, source: object, label: str, header: bool | None) -> Raw:
    if _is_pandas(source):
        frame = source.reset_index(drop=not any(source.index.names))
        has_header = not all(isinstance(name, int) for name in frame.columns)
        names = list(map(str, frame.columns)) if has_header else numbered(frame.shape[1])
        columns = [_arrow_column(frame.iloc[:, n]) for n in range(len(names))]
        raw = _read_arrow(connection, pa.table(columns, names), "as a data frame")
        return replace(raw, has_header=has_header)
    if hasattr(source, "__arrow_c_stream__"):
        return _read_arrow(connection, pa.table(source), "as a data frame")
    if not isinstance(source, Iterable) or isinstance(source, Mapping | bytes):
        raise UsageError(f"Cannot load a {type(source).__name__}: give a path, a frame or rows.")
    rows = [row._asdict() if hasattr(row, "_asdict") else row for row in source]
    if all(isinstance(row, Mapping) for row in rows):
        return _read_records(connection, rows, lambda rowid: f"row {rowid + 1}", "as rows", label)
    if any(isinstance(row, str | Mapping) or not hasattr(row, "__len__") for row in rows):
        raise UsageError("Rows must all be tuples, such as (user, item, rating), or all be dicts.")
    width = max(map(len, rows))
    named = len(rows[0]) == width and sum(is_known(str(cell)) for cell in rows[0]) > 1
    named = named if header is None else header
    names = list(map(str, rows.pop(0))) if named else []
    names += numbered(width)[len(names) :]
    fill(
        connection, [[cell_text(r[n]) if n < len(r) else None for r in rows] for n in range(width)]
    )
    return Raw(
        names,
        lambda rowid: f"row {rowid + 1 + named}",
        "as rows",
        has_header=named,
        typed=_without_text([row[n] for row in rows if n < len(row)] for n in range(width)),
        options=("header",),
    )


def _without_text(columns: Iterable[Iterable[object]]) -> frozenset[int]:
    """The positions of the columns in which no value came as text."""
    return frozenset(n for n, values in enumerate(columns) if not any(_is_text(v) for v in values))


def _is_text(value: object) -> bool:
    return isinstance(value, str) and not isinstance(value, _Digits)


def _is_pandas(source: object) -> "TypeGuard[DataFrame]":
    return hasattr(source, "reset_index") and hasattr(source, "columns")


def _arrow_column(series: "Series[Any]") -> "pa.Array[Any] | pa.ChunkedArray[Any]":
    try:
        column: pa.Array[Any] = pa.array(series, from_pandas=True)
        return column
    except (pa.ArrowException, OverflowError):  # mixed types, or integers beyond 64 bits
        return pa.array(
            [cell_text(value) for value in series.where(series.notna(), None)], pa.string()
        )


def _read_parquet(connection: Connection, path: Path, label: str) -> Raw:
    import pyarrow.parquet as pq

    try:
        return _read_arrow(connection, pq.ParquetFile(path).read(), "as Parquet")
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{label} is not a sound Parquet file: {error}") from None


def _read_arrow(connection: Connection, table: pa.Table, form: str) -> Raw:
    while any(pa.types.is_struct(column.type) for column in table.schema):
        table = table.flatten()
    cells = []
    for n, column in enumerate(table.schema):
        cell = f"c{n}::VARCHAR"
        if pa.types.is_floating(column.type):  # a gap makes floats of a frame's whole numbers
            cell = f"""CASE WHEN isnan(c{n}) THEN NULL
                WHEN abs(c{n}) >= {INEXACT} THEN printf('%.16e', c{n})
                WHEN c{n} = trunc(c{n}) THEN c{n}::BIGINT::VARCHAR ELSE {cell} END"""
        elif pa.types.is_nested(column.type):
            cell = f"to_json(c{n})::VARCHAR"
        cells.append(f"{cell} AS c{n}")
    connection.register("cells", table.rename_columns([f"c{n}" for n in range(len(cells))]))
    connection.execute(
        f"CREATE OR REPLACE TABLE raw AS SELECT {', '.join(cells or ['1'])} FROM cells"
    )
    connection.unregister("cells")
    tests = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_temporal
    typed = (n for n, form in enumerate(table.schema.types) if any(test(form) for test in tests))
    return Raw(table.column_names, lambda rowid: f"row {rowid + 1}", form, typed=frozenset(typed))


def _read_workbook(
    connection: Connection, path: Path, spec: TableSpec, label: str, scratch: Path
) -> Raw:
    """A sheet goes the way of a CSV file, since it may have the same titles and gaps."""
    calamine = require("python_calamine", "excel")
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                size = sum(member.file_size for member in archive.infolist())
            check_unpacked(size, path.stat().st_size, label)
        with path.open("rb") as file:
            book = calamine.CalamineWorkbook.from_filelike(file)
        sheet = partial(book.get_sheet_by_name, load_merged_cells=False)
        sheets = [name for name in book.sheet_names if sheet(name).height]
    except calamine.CalamineError as error:
        raise InputError(f"{label} is not a sound workbook or zip file: {error}") from None
    if spec.sheet and spec.sheet not in sheets:
        raise InputError(f"{label}: {unknown('sheet', spec.sheet, sheets)}")
    if not sheets:
        raise InputError(f"{label} is empty.")
    if not spec.sheet and len(sheets) > 1:
        raise InputError(
            f"{label} has the sheets {', '.join(sheets)}. Choose one with {option('sheet')}."
        )
    name, copy = spec.sheet or sheets[0], new_file(scratch)
    with copy.open("w", encoding="utf-8", newline="") as file:
        rows = sheet(name).to_python(skip_empty_area=False)
        cells = ([re.sub("\r\n?", "\n", cell_text(cell) or "") for cell in row] for row in rows)
        csv.writer(file, lineterminator="\n").writerows(cells)
    raw = read_delimited(connection, copy, replace(spec, separator=",", quote='"'), label)
    return replace(raw, form=f"from the sheet {name!r}", options=("sheet", "header"))


def _is_json(path: Path, label: str) -> bool:
    with path.open(encoding="utf-8") as file:
        start = "".join(file.read(4096).split())
    by_name = PurePath(label.removesuffix(".gz")).suffix in (".json", ".jsonl", ".ndjson")
    return by_name or start.startswith(('{"', '[{"'))


class _Digits(str):
    """A number in JSON, as it was written."""


def _read_json(connection: Connection, path: Path, label: str) -> Raw:
    """JSON Lines, or one array of objects. Numbers stay text, so that no long id is rounded."""
    decode = json.JSONDecoder(parse_int=_Digits, parse_float=_Digits).decode
    records: list[Mapping[str, object]] = []
    places, broken = [], []
    with path.open(encoding="utf-8") as file:
        whole = file.read(4096).lstrip().startswith("[")
        file.seek(0)
        for number, text in enumerate([file.read()] if whole else file, 1):
            try:
                found = decode(text) if whole else [decode(text)] if text.strip() else []
            except RecursionError:
                raise _too_deep(label) from None
            except json.JSONDecodeError as error:
                line = error.lineno if whole else number
                broken.append(f"line {line}, column {error.colno}: not JSON ({error.msg}).")
                continue
            if all(isinstance(each, dict) for each in found):
                records += found
                places += [number] * len(found)
            else:
                broken.append(f"line {number}, column 1: a record must be a JSON object.")
    if broken and not records:
        raise InputError(f"{label}, {broken[0]}")

    def place(rowid: int) -> str:
        return f"record {rowid + 1}" if whole else f"line {places[rowid]}"

    raw = _read_records(connection, records, place, "as JSON", label)
    return replace(raw, broken=len(broken), first_broken=broken[0] if broken else "")


def _read_records(
    connection: Connection,
    records: Sequence[Mapping[str, object]],
    place: Callable[[int], str],
    form: str,
    label: str,
) -> Raw:
    def flattened(
        record: Mapping[str, object], prefix: str, depth: int
    ) -> Iterator[tuple[str, object]]:
        if depth > limits.NESTING:
            raise _too_deep(label)
        for key, value in record.items():
            if isinstance(value, dict):
                yield from flattened(value, f"{prefix}{key}.", depth + 1)
            else:
                yield f"{prefix}{key}", value

    columns: dict[str, list[object]] = {}
    for number, record in enumerate(records):
        for name, value in flattened(record, "", 1):
            if name not in columns:
                if len(columns) == limits.COLUMNS:
                    raise InputError(f"{label} has over {limits.COLUMNS:,} fields, the limit.")
                columns[name] = [None] * len(records)
            columns[name][number] = value
    if not columns:
        raise InputError(f"There is nothing to load in {label}.")
    fill(connection, [list(map(cell_text, values)) for values in columns.values()])
    return Raw(list(columns), place, form, typed=_without_text(columns.values()))


def _too_deep(label: str) -> InputError:
    return InputError(f"{label} is nested deeper than the limit of {limits.NESTING} levels.")
