"""A Dataset's tables as people want them."""

import pyarrow as pa
import pyarrow.compute as pc

from ...data.schema import TEXT, Dataset
from .bundle import Column, Part, Reading, guarded
from .columns import as_json, attribute_values, iso_times, value_types


def for_people(dataset: Dataset, as_text: bool) -> dict[str, Part]:
    """A file a table, with a column an attribute. Only the events are written when empty."""
    tables = dataset.tables().items()
    return {n: _part(n, table, as_text) for n, table in tables if len(table) or n == "events"}


def _part(name: str, table: pa.Table, as_text: bool) -> Part:
    headers: list[str] = []
    arrays: list[Column] = []
    reading: Reading = []
    for header, key, column, coding in _columns(name, table, as_text):
        if as_text and coding == "json":
            is_number = pc.match_substring_regex(column, r"^-\d+(\.\d+)?$")
            column, coding = pc.if_else(is_number, column, guarded(column)), "guarded json"
        elif as_text and column.type == TEXT:
            column, coding = guarded(column), "guarded"
        elif key == "time":
            column = iso_times(column) if as_text else column.cast(pa.timestamp("us", "UTC"))
        while header in headers:
            header += "_"
        headers.append(header)
        arrays.append(column)
        reading.append((key, coding))
    if as_text:
        headers = list(map(str, guarded(pa.chunked_array([headers])).to_pylist()))
    return Part(pa.table(arrays, headers), reading)


def _columns(name: str, table: pa.Table, as_text: bool) -> list[tuple[str, str, Column, str]]:
    """Each column's header, its name for reading back, its cells and their coding."""
    if name not in ("users", "items"):
        return [
            (key, key, table[key], "plain")
            for key in table.column_names
            if key not in ("basket", "position") or table[key].null_count < len(table)
        ]
    columns = [(name[:-1], "id", table["id"], "plain")]
    for key, values in attribute_values(table).items():
        types = value_types(values)
        if types == {(str, False)} or (len(types) == 1 and not as_text):
            columns.append((key, f".{key}", pa.table({key: values})[key], "plain"))
        else:
            columns.append((key, f".{key}", pa.chunked_array([list(map(as_json, values))]), "json"))
    return columns
