"""Blocks of rows as a stream of text: a table, CSV, JSON or JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from ..rows import Rows
from .formulas import guarded
from .tables import Column, cell, printable, table_text, values_of

# A spreadsheet may split at a semicolon or a tab too, and most readers at a lone return.
_NEEDS_QUOTES = re.compile('[",;\t\r\n]')


def write(
    blocks: Iterable[Rows], form: str, out: TextIO, width: int | None = None, escape: bool = False
) -> None:
    """Write blocks of rows as they come, in `table`, `json`, `jsonl` or `csv`.

    Tables and JSON always spell control characters out. CSV does so only with `escape`.
    """
    encode = json.JSONEncoder(allow_nan=False).encode
    opening = "["
    for number, rows in enumerate(blocks):
        if form == "table":
            if number and len(rows):
                out.write("\n")
            out.write(table_text(rows.columns, width))
        elif form == "csv":
            text = "".join(_csv_lines(rows, with_header=number == 0))
            out.write("\n".join(map(printable, text.split("\n"))) if escape else text)
        elif form == "jsonl":
            out.write("".join(encode(record) + "\n" for record in rows.to_dicts()))
        elif len(rows):
            out.write(opening + "\n" + ",\n".join(map(encode, rows.to_dicts())))
            opening = ","
    if form == "json":
        out.write("[]\n" if opening == "[" else "\n]\n")


def _csv_lines(rows: Rows, with_header: bool) -> Iterator[str]:
    if with_header:
        yield ",".join(map(_csv_cell, rows.columns)) + "\n"
    for cells in zip(*map(_csv_column, rows.columns.values()), strict=True):
        yield (",".join(cells) or '""') + "\n"


def _csv_column(column: Column) -> Iterable[str]:
    values = values_of(column)
    if values is column:
        return map(_csv_cell, values)
    if getattr(column, "dtype", None) != "object":
        return map(repr, values)
    # Ids and titles repeat in a large block, so each is looked at once.
    try:
        different = set(values)
    except TypeError:  # An attribute's cells may be lists.
        return map(_csv_cell, values)
    return map({value: _csv_cell(value) for value in different}.__getitem__, values)


def _csv_cell(value: object) -> str:
    if value is None or isinstance(value, int | float):
        return "" if value is None else str(value)
    text = guarded("|".join(map(str, value)) if isinstance(value, list) else cell(value))
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
