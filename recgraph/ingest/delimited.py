"""Reading delimited text and adjacency lists.

DuckDB's own detection is off, because it drops rows and leading zeros without a word.
"""

import re
from itertools import islice
from pathlib import Path

from ..data.sql import Connection, literal
from ..errors import InputError, option
from ..support import limits
from .description import TableSpec
from .layout import SPACES, Layout, csv_reader, find_layout
from .raw import Raw, numbered
from .unpack import new_file

_SEPARATOR_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", SPACES: "spaces"}


def read_delimited(connection: Connection, path: Path, spec: TableSpec, label: str) -> Raw:
    """Read a UTF-8 file into `raw`."""
    with path.open(encoding="utf-8") as file:
        layout = find_layout(file.readlines(2**16), spec, label)
    if layout.separator == SPACES:
        path = _single_spaced(path)
    quote = '"' if spec.quote is None else spec.quote
    broken = _scan(connection, path, layout, quote)
    if spec.quote is None and layout.separator not in ",;" and broken and broken.stray_quote:
        # Such files seldom quote, so `"Weird Al" Yankovic` is just a name.
        quote = ""
        broken = _scan(connection, path, layout, quote)
    names = spec.names or layout.header or numbered(layout.width)
    words = _SEPARATOR_NAMES.get(layout.separator, repr(layout.separator))
    raw = Raw(
        names,
        lambda rowid: f"line {_line_of(path, layout, quote, rowid)}",
        f"separated by {words}",
        has_header=bool(spec.names or layout.header),
        by_hand=True,
        options=("separator", "header"),
        separator=layout.separator,
        notices=[f"{label}: passed over {text[:60]!r}, above the table." for text in layout.above],
    )
    if broken:
        raw.broken, raw.first_broken = broken.rows, broken.describe(path, layout, names)
        if broken.swallows:
            raise InputError(f"{label}, {raw.first_broken} The rows after it cannot be read.")
    return raw


def read_adjacency(connection: Connection, path: Path) -> Raw:
    """Read lines of a user and then their items. A user with no items adds no row."""
    layout = Layout("\x1f", None, 1, 0, [])
    connection.execute(
        f"""CREATE OR REPLACE TABLE raw AS
        SELECT cells[1] AS c0, unnest(cells[2:]) AS c1
        FROM (SELECT regexp_extract_all(c0, '[^\\s,]+') AS cells
              FROM {_reader(path, layout, "")}))"""
    )
    return Raw(["user", "item"], lambda rowid: f"pair {rowid + 1}", "as adjacency lists")


class _Broken:
    """The rows that DuckDB could not split, other than blank ones."""

    def __init__(self, connection: Connection, separator: str) -> None:
        real = f"trim(csv_line, {literal(separator)} || ' ' || chr(9) || chr(10)) <> ''"
        quoted = "error_type = 'UNQUOTED VALUE'"
        [(self.rows, self.stray_quote, swallowing, first)] = connection.execute(
            f"""SELECT count(DISTINCT line), bool_or({quoted}),
                arg_min(error, line) FILTER ({quoted} AND trim(csv_line, chr(10)) LIKE '%\n%'),
                arg_min(error, (line, column_idx))
            FROM (SELECT *, [line_byte_position::VARCHAR, column_idx::VARCHAR, error_type::VARCHAR,
                             csv_line] AS error FROM reject_errors WHERE {real})"""
        ).fetchall()
        self.swallows, self._first = bool(swallowing), swallowing or first

    def __bool__(self) -> bool:
        return bool(self.rows)

    def describe(self, path: Path, layout: Layout, names: list[str]) -> str:
        byte, column, kind, text = self._first
        with path.open("rb") as file:
            before = file.read(max(0, int(byte) - 1))
        line = before.count(b"\n") + 1 + len(text) - len(text.lstrip("\n"))
        position, mark = int(column or 1), layout.separator
        if kind == "TOO MANY COLUMNS":
            what = f"column {position}: the row has more than {layout.width} fields. "
            what += f"Is there an unquoted {mark!r} in it?"
        elif kind == "MISSING COLUMNS":
            what = f"{column_words(names, position)}: the row ends before it."
        elif kind == "UNQUOTED VALUE":
            what = f"{column_words(names, position - 1)}: a quote is not closed, or is not doubled."
        else:
            what = f"column 1: the row is longer than the limit of {limits.LINE_BYTES:,} bytes."
        if mark == SPACES and not layout.header:
            adjacency = option("loader", "adjacency")
            what += f" For lines of a user and then their items, use {adjacency}."
        return f"line {line}, {what}"


def column_words(names: list[str], position: int) -> str:
    """How a message names a column."""
    name = names[min(position, len(names) - 1)].strip()
    return name if name.startswith("column ") else f"column {position + 1} ({name})"


def _scan(connection: Connection, path: Path, layout: Layout, quote: str) -> _Broken:
    connection.execute(
        f"""DROP TABLE IF EXISTS reject_errors; DROP TABLE IF EXISTS reject_scans;
        CREATE OR REPLACE TABLE raw AS FROM {_reader(path, layout, quote)}, store_rejects = true)"""
    )
    return _Broken(connection, layout.separator)


def _reader(path: Path, layout: Layout, quote: str) -> str:
    """A call of read_csv, left open for more options."""
    columns = ", ".join(f"c{n}: 'VARCHAR'" for n in range(layout.width))
    return (
        f"read_csv({literal(path)}, auto_detect = false, header = false, skip = {layout.skip}, "
        f"delim = {literal(layout.separator)}, quote = {literal(quote)}, "
        f"escape = {literal(quote)}, "
        f"new_line = '\\n', max_line_size = {limits.LINE_BYTES}, columns = {{{columns}}}"
    )


def _single_spaced(path: Path) -> Path:
    target = new_file(path.parent)
    with path.open("rb") as source, target.open("wb") as out:
        while lines := source.readlines(2**22):
            chunk = re.sub(rb"  +", b" ", b"".join(lines).replace(b"\t", b" "))
            out.write(chunk.replace(b" \n", b"\n").replace(b"\n ", b"\n").strip(b" "))
    return target


def _line_of(path: Path, layout: Layout, quote: str, rowid: int) -> int:
    """Where a row of `raw` starts, in a file with no broken row before it."""
    with path.open(encoding="utf-8") as file:
        lines = (line.replace(layout.separator, "\x1f") for line in file)
        reader = csv_reader(lines, "\x1f", quote)
        for _ in islice(reader, layout.skip):
            pass
        start = reader.line_num + 1
        for cells in reader:
            fits = len(cells) >= layout.width and not any(cells[layout.width :])
            if fits and (rowid := rowid - 1) < 0:
                break
            start = reader.line_num + 1
    return start
