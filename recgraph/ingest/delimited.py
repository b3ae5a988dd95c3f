"""Reading delimited text and adjacency lists.

DuckDB's own detection is off, because it drops rows and leading zeros without a word.
"""

import re
from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate, islice
from pathlib import Path

from ..data.sql import Connection, literal
from ..errors import InputError
from ..support import limits
from .description import TableSpec
from .layout import SPACES, Layout, csv_reader, find_layout, split
from .raw import Raw, column_words, numbered
from .unpack import new_file

_LINES_FOR_LAYOUT = 500
_SEPARATOR_NAMES = {",": "commas", ";": "semicolons", "\t": "tabs", SPACES: "spaces"}


def read_delimited(connection: Connection, files: Mapping[Path, str], spec: TableSpec) -> Raw:
    """Read UTF-8 files, which have these labels and all start with the same header, into `raw`."""
    paths, labels = list(files), list(files.values())
    with paths[0].open(encoding="utf-8") as file:
        layout = find_layout(file.readlines(2**16)[:_LINES_FOR_LAYOUT], spec, labels[0])
    if layout.separator == SPACES:
        paths = list(map(_single_spaced, paths))
    quote = '"' if spec.quote is None else spec.quote
    broken = _scan(connection, paths, layout, quote)
    if spec.quote is None and layout.separator not in ",;" and broken and broken.stray_quote:
        # Such files seldom quote, so `"Weird Al" Yankovic` is just a name.
        quote = ""
        broken = _scan(connection, paths, layout, quote)
    starts = [0]
    if len(paths) > 1:
        sizes = dict(connection.execute("SELECT part, count(*) FROM raw GROUP BY part").fetchall())
        starts += accumulate(sizes.get(n, 0) for n in range(len(paths) - 1))

    def place(rowid: int) -> str:
        n = bisect_right(starts, rowid) - 1
        return f"{labels[n]}, line {_line_of(paths[n], layout, quote, rowid - starts[n])}"

    names = spec.names or layout.header or numbered(layout.width)
    words = _SEPARATOR_NAMES.get(layout.separator, repr(layout.separator))
    tab = "\t" if layout.separator == "\t" else ""
    raw = Raw(
        list(names),
        place,
        f"separated by {words}",
        has_header=bool(spec.names or layout.header),
        by_hand=True,
        options=("separator", "header"),
        separator=layout.separator,
        notices=[f"{labels[0]}: passed over {t[:60]!r}, above the table." for t in layout.above],
        has_parts=len(paths) > 1,
        is_bare=not spec.quote and all(_is_bare(path, tab) for path in paths),
    )
    if broken:
        raw.broken = broken.rows
        problem = broken.describe(paths[broken.file], layout, names)
        raw.first_broken = f"{labels[broken.file]}, {problem}"
        if broken.swallows:
            raise InputError(f"{raw.first_broken} The rows after it cannot be read.")
        raw.overlong = split(broken.overlong, layout.separator, quote)
    return raw


def read_adjacency(connection: Connection, path: Path, label: str) -> Raw:
    """Read lines of a user and then their items. A user with no items adds no row."""
    layout = Layout("\x1f", None, 1, 0, [])
    connection.execute(
        f"""CREATE OR REPLACE TABLE raw AS
        SELECT cells[1] AS c0, unnest(cells[2:]) AS c1
        FROM (SELECT regexp_extract_all(c0, '[^\\s,]+') AS cells
              FROM {_reader([path], layout, "")}))"""
    )
    return Raw(
        ["user", "item"],
        lambda rowid: f"{label}, pair {rowid + 1}",
        "as adjacency lists",
        layout="adjacency",
        is_bare=_is_bare(path, " \t"),
    )


def _is_bare(path: Path, separators: str) -> bool:
    """Whether a file is printable ASCII with no space, quote or plus sign but its separators."""
    bare = (
        bytes(range(ord("!"), ord("~") + 1)).translate(None, b"\"'+") + f"\n{separators}".encode()
    )
    with path.open("rb") as file:
        chunks = iter(lambda: file.read(2**20), b"")
        return not any(chunk.translate(None, bare) for chunk in chunks)


class _Broken:
    """The rows that DuckDB could not split, other than blank ones."""

    def __init__(self, connection: Connection, separator: str) -> None:
        real = f"trim(csv_line, {literal(separator)} || ' ' || chr(9) || chr(10)) <> ''"
        quoted = "error_type = 'UNQUOTED VALUE'"
        [(self.rows, self.stray_quote, swallowing, first, overlong)] = connection.execute(
            f"""SELECT count(DISTINCT (file_id, line)), bool_or({quoted}),
                arg_min(error, (file_id, line))
                    FILTER ({quoted} AND trim(csv_line, chr(10)) LIKE '%\n%'),
                arg_min(error, (file_id, line, column_idx)),
                list(DISTINCT trim(csv_line, chr(10))) FILTER (error_type = 'TOO MANY COLUMNS')
            FROM (SELECT *, [file_id::VARCHAR, line_byte_position::VARCHAR, column_idx::VARCHAR,
                             error_type::VARCHAR, csv_line] AS error
                  FROM reject_errors WHERE {real})"""
        ).fetchall()
        self.swallows, self.overlong = bool(swallowing), overlong or []
        found: list[str] = swallowing or first or ["0"]
        self.file, self._first = int(found[0]), found[1:]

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
        return f"line {line}, {what}"


def _scan(connection: Connection, paths: list[Path], layout: Layout, quote: str) -> _Broken:
    cells = "*, file_index::INTEGER AS part" if len(paths) > 1 else "*"
    connection.execute(
        f"""DROP TABLE IF EXISTS reject_errors; DROP TABLE IF EXISTS reject_scans;
        CREATE OR REPLACE TABLE raw AS
        SELECT {cells} FROM {_reader(paths, layout, quote)}, store_rejects = true)"""
    )
    return _Broken(connection, layout.separator)


def _reader(paths: list[Path], layout: Layout, quote: str) -> str:
    """A call of read_csv, left open for more options."""
    columns = ", ".join(f"c{n}: 'VARCHAR'" for n in range(layout.width))
    return (
        f"read_csv([{', '.join(map(literal, paths))}], auto_detect = false, header = false, "
        f"skip = {layout.skip}, delim = {literal(layout.separator)}, quote = {literal(quote)}, "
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
