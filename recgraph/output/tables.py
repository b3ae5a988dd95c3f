"""Rows as text: a table for people, and CSV and JSON for programs. Users' text stays text."""

from __future__ import annotations

import csv
import html
import io
import json
import math
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TextIO

if TYPE_CHECKING:
    from ..rows import Rows

# Control characters, and the marks that reverse the direction of what follows them.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# What a spreadsheet would run. Leading apostrophes count, so that the guard can be taken off.
FORMULA = r"'*[=+\-@\t\r]"
_FORMULA, _NUMBER = re.compile(FORMULA), re.compile(r"[-+]\d+(\.\d+)?")
_PROSE = ("title", "reason", "path", "about")


def printable(text: str) -> str:
    r"""Text that cannot command a terminal.

    >>> print(printable("a\x1b[2J"))
    a\x1b[2J
    """
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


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
            out.write("\n" * bool(number and len(rows)) + table_text(rows, width))
        elif form == "csv":
            text = io.StringIO()
            writer = csv.writer(text, lineterminator="\n")
            writer.writerows([map(_csv_cell, rows.columns)] * (number == 0))
            writer.writerows(zip(*map(_csv_column, rows.columns.values()), strict=True))
            lines = text.getvalue()
            out.write("\n".join(map(printable, lines.split("\n"))) if escape else lines)
        elif form == "jsonl":
            out.write("".join(encode(record) + "\n" for record in rows.to_dicts()))
        elif len(rows):
            out.write(opening + "\n" + ",\n".join(map(encode, rows.to_dicts())))
            opening = ","
    if form == "json":
        out.write("[]\n" if opening == "[" else "\n]\n")


def table_text(rows: Rows, width: int | None = None) -> str:
    """An aligned table. Columns with nothing in them are left out; long text wraps to `width`."""
    from rich.cells import cell_len

    shown = _filled_columns(rows)
    if not shown:
        return ""
    cells = {name: _cells(values) for name, values in shown.items()}
    widths = {name: max(map(cell_len, [name, *texts])) for name, texts in cells.items()}
    numeric = {name for name, values in shown.items() if _is_numeric(values)}
    if width and sum(widths.values()) + 2 * len(widths) - 2 > width:
        if len(rows) > 1 and len(set(cells.get("method", ()))) == 1:  # say it once, and gain room
            rest = {name: column for name, column in rows.columns.items() if name != "method"}
            return f"{table_text(type(rows)(rest), width)}method: {cells['method'][0]}\n"
        return _wrapped(cells, widths, numeric, width)

    def padded(name: str, text: str) -> str:
        gap = " " * (widths[name] - cell_len(text))
        return gap + text if name in numeric else text + gap

    columns = [[padded(n, text) for text in [printable(n), *texts]] for n, texts in cells.items()]
    return "".join("  ".join(line).rstrip() + "\n" for line in zip(*columns, strict=True))


def table_html(rows: Rows, notices: Iterable[str] = ()) -> str:
    """An HTML table, for notebooks and pages."""
    shown = _filled_columns(rows)
    styles = [' class="number"' * _is_numeric(values) for values in shown.values()]

    def line(tag: str, values: Iterable[Any]) -> str:
        texts = (html.escape(printable(value)) for value in values)
        cells = (f"<{tag}{style}>{text}</{tag}>" for style, text in zip(styles, texts, strict=True))
        return f"<tr>{''.join(cells)}</tr>"

    head = line("th", shown)
    body = "".join(line("td", values) for values in zip(*map(_cells, shown.values()), strict=True))
    notes = "".join(f"<p>{html.escape(notice)}</p>" for notice in notices)
    return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>{notes}"


def sideways(rows: Rows) -> Rows:
    """One row of many fields, turned so that each field has a line."""
    shown = _filled_columns(rows)
    return type(rows)(
        {"field": list(shown), "value": [cell(values[0]) for values in shown.values()]}
    )


def in_parts(rows: Rows, width: int) -> list[Rows]:
    """A table that is too wide as several that fit, each with the first column."""
    (key, labels), *others = _filled_columns(rows).items()
    parts: list[dict[str, Any]] = []
    room = 0
    for name, values in others:
        needed = 2 + max(map(len, [name, *_cells(values)]))
        if needed > room:
            parts.append({key: labels})
            room = width - min(max(map(len, labels)), width // 2)
        parts[-1][name], room = values, room - needed
    return [type(rows)(part) for part in parts]


def cell(value: Any) -> str:
    """A value as a person reads it."""
    if isinstance(value, float):
        return f"{value:.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.4g}"
    if type(value) is dict:
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, list):
        return ", ".join(map(cell, value))
    return "" if value is None else str(value)


def _cells(values: Sequence[Any]) -> list[str]:
    """A column as a person reads it. Fractions share one number of decimals, so that they align."""
    numbers = [value for value in values if isinstance(value, float)]
    largest = max(map(abs, numbers), default=0)
    if not 0 < largest < 1e15 or all(number.is_integer() for number in numbers):
        return [printable(cell(value)) for value in values]
    form = ".3e" if largest < 1e-3 else f".{max(0, 3 - math.floor(math.log10(largest)))}f"
    return [format(v, form) if isinstance(v, float) else printable(cell(v)) for v in values]


def _wrapped(
    cells: dict[str, list[str]], widths: dict[str, int], right: set[str], width: int
) -> str:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for name in cells:
        short = widths[name] <= 12 and name not in _PROSE
        justify: Any = "right" if name in right else "left"
        table.add_column(Text(printable(name)), justify=justify, overflow="fold", no_wrap=short)
    for line in zip(*cells.values(), strict=True):
        table.add_row(*map(Text, line))
    out = io.StringIO()
    # Narrower than this, rich would cut numbers short.
    least = sum(min(each, 12) + 2 for each in widths.values())
    Console(file=out, width=max(width, least), color_system=None, force_jupyter=False).print(table)
    return "".join(line.rstrip() + "\n" for line in out.getvalue().splitlines())


def _filled_columns(rows: Rows) -> dict[str, Any]:
    columns = zip(rows.columns, zip(*rows.tuples(), strict=True), strict=False)
    return {name: values for name, values in columns if any(v is not None for v in values)}


def _is_numeric(values: Iterable[Any]) -> bool:
    return all(value is None or isinstance(value, int | float) for value in values)


def _csv_column(column: Any) -> Any:
    values = column.tolist() if hasattr(column, "tolist") else column
    if getattr(column, "dtype", object) != object:  # noqa: E721
        return values
    if isinstance(column, list):
        return map(_csv_cell, values)
    # Ids and titles repeat in a large block, so each is looked at once.
    return map({value: _csv_cell(value) for value in set(values)}.__getitem__, values)


def _csv_cell(value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    text = "|".join(map(str, value)) if isinstance(value, list) else cell(value)
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
