"""Reading Parquet files and data frames, by way of Arrow."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

import pyarrow as pa

from ..data.normalize import INEXACT, cell_text
from ..data.sql import Connection
from ..errors import InputError
from .raw import Raw, check_width, numbered

if TYPE_CHECKING:
    from pandas import DataFrame, Series

_Cells: TypeAlias = "pa.Array[Any] | pa.ChunkedArray[Any]"


def is_pandas(source: object) -> "TypeGuard[DataFrame]":
    """Whether something is a pandas frame, without importing pandas."""
    return hasattr(source, "reset_index") and hasattr(source, "columns")


def read_pandas(connection: Connection, source: "DataFrame", label: str) -> Raw:
    """A frame, with its index if that has a name."""
    frame = source.reset_index(drop=not any(source.index.names))
    has_header = not all(isinstance(name, int) for name in frame.columns)
    names = list(map(str, frame.columns)) if has_header else numbered(frame.shape[1])
    columns = [_arrow_column(frame.iloc[:, n]) for n in range(len(names))]
    raw = read_arrow(connection, pa.table(columns, names), "as a data frame", label)
    return replace(raw, has_header=has_header)


def read_parquet(connection: Connection, path: Path, label: str) -> Raw:
    """One Parquet file."""
    import pyarrow.parquet as pq

    try:
        return read_arrow(connection, pq.ParquetFile(path).read(), "as Parquet", label)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{label} is not a sound Parquet file: {error}") from None


def read_arrow(connection: Connection, table: pa.Table, form: str, label: str) -> Raw:
    """An Arrow table. The fields of a struct become columns."""
    while any(pa.types.is_struct(column.type) for column in table.schema):
        table = table.flatten()
    if not table.num_columns:
        raise InputError(f"There is nothing to load in {label}.")
    check_width(table.num_columns, label)
    columns = [_plain(*each) for each in zip(table.schema, table.columns, strict=True)]
    cells = []
    for n, column in enumerate(columns):
        cell = f"c{n}::VARCHAR"
        if pa.types.is_floating(column.type):  # a gap makes floats of a frame's whole numbers
            cell = f"""CASE WHEN isnan(c{n}) THEN NULL
                WHEN abs(c{n}) >= {INEXACT} THEN printf('%.16e', c{n})
                WHEN c{n} = trunc(c{n}) THEN c{n}::BIGINT::VARCHAR ELSE {cell} END"""
        elif pa.types.is_nested(column.type):
            cell = f"to_json(c{n})::VARCHAR"
        elif _is_bytes(column.type):  # Some writers do not mark their strings as such.
            cell = f"coalesce(try(decode(c{n})), {cell})"
        cells.append(f"{cell} AS c{n}")
    connection.register("cells", pa.table(columns, [f"c{n}" for n in range(len(cells))]))
    connection.execute(f"CREATE OR REPLACE TABLE raw AS SELECT {', '.join(cells)} FROM cells")
    connection.unregister("cells")
    tests = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_temporal
    typed = frozenset(n for n, each in enumerate(columns) if any(t(each.type) for t in tests))
    return Raw(table.column_names, lambda rowid: f"{label}, row {rowid + 1}", form, typed=typed)


def _is_bytes(form: pa.DataType) -> bool:
    if isinstance(form, pa.DictionaryType):
        return _is_bytes(form.value_type)
    return "binary" in str(form)


def _plain(field: "pa.Field[Any]", column: _Cells) -> _Cells:
    """A column in a type that DuckDB reads rightly."""
    if pa.types.is_float16(field.type):
        return column.cast(pa.float32())
    # Arrow knows the type of a period only once pandas has told it, and else leaves a note.
    notes = field.metadata or {}
    if notes.get(b"ARROW:extension:name") == b"pandas.period":
        return _period_starts(column, json.loads(notes[b"ARROW:extension:metadata"])["freq"])
    if getattr(field.type, "extension_name", None) == "pandas.period":
        return _period_starts(column.cast(pa.int64()), field.type.freq)
    return column


def _period_starts(ordinals: _Cells, frequency: str) -> _Cells:
    import pandas as pd

    filled = ordinals.fill_null(pa.scalar(-(2**63))).to_numpy()  # This is pandas' NaT.
    return _arrow_column(pd.Series(pd.PeriodIndex.from_ordinals(filled, freq=frequency).start_time))


def _arrow_column(series: "Series[Any]") -> _Cells:
    try:
        column: pa.Array[Any] = pa.array(series, from_pandas=True)
        return column
    except (pa.ArrowException, OverflowError):  # mixed types, or integers beyond 64 bits
        return pa.array(
            [cell_text(value) for value in series.where(series.notna(), None)], pa.string()
        )
