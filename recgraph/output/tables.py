"""Columns as a table for people. Users' text stays text."""

import html
import io
import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from numpy.typing import NDArray

Column: TypeAlias = "Sequence[Any] | NDArray[Any]"
Columns: TypeAlias = Mapping[str, Column]
# Control characters, and the marks that reverse the direction of what follows them.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_PROSE = ("title", "reason", "path", "about")


def printable(text: str) -> str:
    r"""Text that cannot command a terminal.

    >>> print(printable("a\x1b[2J"))
    a\x1b[2J
    """
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def values_of(column: Column) -> Sequence[object]:
    """A column's values as plain Python objects."""
    return column if isinstance(column, Sequence) else column.tolist()


def table_text(columns: Columns, width: int | None = None) -> str:
    """An aligned table. Columns with nothing in them are left out; long text wraps to `width`."""
    from rich.cells import cell_len

    shown, notes = _for_people(columns)
    if not shown:
        return ""
    below = "".join(f"{printable(note)}\n" for note in notes)
    cells = {name: _cells(values) for name, values in shown.items()}
    widths = {name: max(map(cell_len, [name, *texts])) for name, texts in cells.items()}
    numeric = {name for name, values in shown.items() if _is_numeric(values)}
    if width and sum(widths.values()) + 2 * len(widths) - 2 > width:
        return _wrapped(cells, widths, numeric, width) + below

    def padded(name: str, text: str) -> str:
        gap = " " * (widths[name] - cell_len(text))
        return gap + text if name in numeric else text + gap

    aligned = [[padded(n, text) for text in [printable(n), *texts]] for n, texts in cells.items()]
    return "".join("  ".join(line).rstrip() + "\n" for line in zip(*aligned, strict=True)) + below


def table_html(columns: Columns, notices: Iterable[str] = ()) -> str:
    """An HTML table, for notebooks and pages."""
    shown, about = _for_people(columns)
    styles = [' class="number"' if _is_numeric(values) else "" for values in shown.values()]

    def line(tag: str, values: Iterable[str]) -> str:
        texts = (html.escape(printable(value)) for value in values)
        cells = (f"<{tag}{style}>{text}</{tag}>" for style, text in zip(styles, texts, strict=True))
        return f"<tr>{''.join(cells)}</tr>"

    head = line("th", shown)
    body = "".join(line("td", values) for values in zip(*map(_cells, shown.values()), strict=True))
    notes = "".join(f"<p>{html.escape(notice)}</p>" for notice in [*about, *notices])
    return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>{notes}"


def sideways(columns: Columns) -> Columns:
    """One row of many fields, turned so that each field has a line."""
    shown = _filled_columns(columns)
    return {"field": list(shown), "value": [cell(values[0]) for values in shown.values()]}


def in_parts(columns: Columns, width: int) -> list[Columns]:
    """A table that is too wide as several that fit, each with the first column."""
    (key, labels), *others = _filled_columns(columns).items()
    parts: list[dict[str, Column]] = []
    room = 0
    for name, values in others:
        needed = 2 + max(map(len, [name, *_cells(values)]))
        if needed > room:
            parts.append({key: labels})
            room = width - min(max(map(len, _cells(labels))), width // 2)
        parts[-1][name], room = values, room - needed
    return list(parts)


def cell(value: object) -> str:
    """A value as a person reads it."""
    if isinstance(value, float):
        return f"{value:.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.4g}"
    if type(value) is dict:
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, list):
        return ", ".join(map(cell, value))
    return "" if value is None else str(value)


def _for_people(columns: Columns) -> tuple[dict[str, Sequence[object]], list[str]]:
    """A list's columns with its method said once, below it, and with scores of a handy size."""
    shown = _filled_columns(columns)
    if "rank" not in shown or "score" not in shown:
        return shown, []
    specs = list(dict.fromkeys(map(str, shown.get("method", ()))))
    if len(specs) == 1:
        del shown["method"]
    elif specs:
        shown["method"] = [str(spec).partition(":")[0] for spec in shown["method"]]
    notes = [f"method: {spec}" for spec in specs if len(specs) == 1 or ":" in spec]
    largest = max((abs(score) for score in shown["score"] if isinstance(score, float)), default=0)
    if 1e-12 < largest < 1e-3:
        factor = 1000 ** math.ceil(-math.log10(largest * 10) / 3)
        scaled = [each * factor if isinstance(each, float) else each for each in shown["score"]]
        shown["score"] = scaled
        shown = {f"score ×{factor:,}" if n == "score" else n: part for n, part in shown.items()}
    return shown, notes


def _cells(values: Sequence[object]) -> list[str]:
    """A column as a person reads it. Fractions share one number of decimals, so that they align."""
    numbers = [value for value in values if isinstance(value, float)]
    largest = max(map(abs, numbers), default=0)
    if not 0 < largest < 1e15 or all(number.is_integer() for number in numbers):
        return [printable(cell(value)) for value in values]
    decimals = max(0, 3 - math.floor(math.log10(largest)))

    def written(number: float) -> str:
        if largest < 1e-3:
            return f"{number:.3e}"
        # A number that the shared decimals would leave with fewer than three digits gets its own.
        return (
            f"{number:#.3g}" if 0 < abs(number) < 10 ** (2 - decimals) else f"{number:.{decimals}f}"
        )

    return [written(v) if isinstance(v, float) else printable(cell(v)) for v in values]


def _wrapped(
    cells: dict[str, list[str]], widths: dict[str, int], right: set[str], width: int
) -> str:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for name in cells:
        short = widths[name] <= 12 and name not in _PROSE
        table.add_column(
            Text(printable(name)),
            justify="right" if name in right else "left",
            overflow="fold",
            no_wrap=short,
        )
    for line in zip(*cells.values(), strict=True):
        table.add_row(*map(Text, line))
    out = io.StringIO()
    # Narrower than this, rich would cut numbers short.
    least = sum(min(each, 12) + 2 for each in widths.values())
    Console(file=out, width=max(width, least), color_system=None, force_jupyter=False).print(table)
    return "".join(line.rstrip() + "\n" for line in out.getvalue().splitlines())


def _filled_columns(columns: Columns) -> dict[str, Sequence[object]]:
    plain = {name: values_of(column) for name, column in columns.items()}
    return {name: values for name, values in plain.items() if any(v is not None for v in values)}


def _is_numeric(values: Iterable[object]) -> bool:
    return all(value is None or isinstance(value, int | float) for value in values)
