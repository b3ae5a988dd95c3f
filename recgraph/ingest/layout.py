"""The shape of a delimited file: its separator, and where its header and its rows start."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from .description import TableSpec
from .names import is_known, squeezed
from .raw import check_width
from .refusal import EmptyFileError, QuestionError, Remedy

if TYPE_CHECKING:
    from _csv import Reader

SPACES = " "  # any run of spaces and tabs
_SEPARATORS = ("::", "\t", ";", ",", "|", SPACES)
_WORDS = {"tab": "\t", "\\t": "\t", "space": SPACES, "comma": ",", "semicolon": ";"}
_NUMBER = re.compile(r"[-+]?\d[\d.,:/ TZ+-]*")
_MOMENT = re.compile(r"\d{9,}|[\d/.-]{8,10}[ T]\d\d?:(?!00:00$)\d\d.*")


class Layout(NamedTuple):
    """`skip` counts the records before the first row of data. `above` is the text over a table."""

    separator: str
    header: list[str] | None
    width: int
    skip: int
    above: list[str]


def split(lines: list[str], separator: str, quote: str | None) -> list[list[str]]:
    """The cells of each record."""
    csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))
    if separator == SPACES:
        lines = [re.sub(r"[ \t]+", " ", line.strip()) + "\n" for line in lines]
    elif len(separator) > 1:
        lines, separator = [line.replace(separator, "\x1f") for line in lines], "\x1f"
    return list(csv_reader(lines, separator, quote))


def csv_reader(lines: Iterable[str], separator: str, quote: str | None) -> "Reader":
    """Python's reader, for a separator of one character. A quote mark of "" means none."""
    if quote == "":
        return csv.reader(lines, delimiter=separator, quoting=csv.QUOTE_NONE)
    return csv.reader(lines, delimiter=separator, quotechar=quote or '"')


def given_separator(spec: TableSpec) -> str | None:
    """The separator that a description or an option names, perhaps by a word such as `tab`."""
    return _WORDS.get(spec.separator or "", spec.separator)


def find_layout(lines: list[str], spec: TableSpec, label: str) -> Layout:
    """Work out from the first lines whatever `spec` leaves open."""
    present = [each for each in _SEPARATORS if each == SPACES or each in "".join(lines)]
    separator = given_separator(spec) or max(
        dict.fromkeys(["::", *present]),
        key=lambda each: _fit(lines, each, spec),
    )
    records = split(lines, separator, spec.quote)
    filled = [(n, cells) for n, cells in enumerate(records) if any(map(str.strip, cells))]
    if not filled:
        raise EmptyFileError(f"{label} is empty.")
    width = len(spec.names) or _usual_width([cells for _, cells in filled])[0]
    named = None if spec.header is False or spec.names else _header_place(filled, spec)
    # With no header to go by, only a lone cell is taken for a title, so that no row is lost.
    wide = (k for k, (_, cells) in enumerate(filled) if _filled(cells) > 1 or _is_data(cells))
    first = named if named is not None else next(wide, 0) if width > 1 else 0
    start, cells = filled[first]
    above = [" ".join(each).strip() for _, each in filled[:first]]
    # A data frame whose columns have no names saves their numbers, after a gap for its index.
    if cells[2:] and cells == ["", *map(str, range(len(cells) - 1))] and spec.header is None:
        return Layout(separator, None, len(cells), start + 1, above)
    has_header = False if spec.names and spec.header is None else spec.header
    if has_header is None:
        rest = [each for _, each in filled[first + 1 :]]
        has_header = named is not None or _is_header(cells, rest, separator, spec, label)
    width = len(cells) if has_header else width
    check_width(width, label)
    return Layout(separator, cells if has_header else None, width, start + has_header, above)


def _fit(lines: list[str], separator: str, spec: TableSpec) -> tuple[int, float]:
    """How well a separator fits: the usual names that it uncovers, and how even the rows are."""
    filled = [cells for cells in split(lines, separator, spec.quote) if any(map(str.strip, cells))]
    width, share = _usual_width(filled)
    if width < 2:
        return 0, 0.0
    if separator == SPACES:  # In `Order date,Item name` spaces uncover usual names by chance.
        unmarked = [line for line in lines[:100] if not re.search("[\t,;|]", line)]
        filled = split(unmarked, separator, spec.quote)
    names = max((_known(cells, spec) for cells in filled[:30] if len(cells) == width), default=0)
    # Spaces come last: they cut titles and dates evenly too.
    return (names if names > 1 else 0), share * (0.55 if separator == SPACES else 1)


def _usual_width(records: list[list[str]]) -> tuple[int, float]:
    widths = Counter(len(cells) for cells in records)
    width = max(
        widths,
        key=lambda each: (each > 1 and widths[each] * 5 > len(records), widths[each]),
        default=0,
    )
    return width, widths[width] / max(1, len(records))


def _known(cells: list[str], spec: TableSpec) -> int:
    if any(map(_MOMENT.fullmatch, cells[:200])):  # Data may have words such as "Track" in it too.
        return 0
    given = {squeezed(c) for c in map(str, spec.columns.values()) if not c.isdigit()} - {""}
    return sum(is_known(cell) or squeezed(cell) in given for cell in cells[:200])


def _header_place(filled: list[tuple[int, list[str]]], spec: TableSpec) -> int | None:
    """The first record with two usual names, or with one if it opens the table."""
    opening = True
    for place, (_, cells) in enumerate(filled[:30]):
        known = _known(cells, spec)
        alone = _filled(cells) == 1 and any(_filled(each) > 1 for _, each in filled[place:])
        if known > 1 or (known and opening and not alone and not any(map(_is_number, cells))):
            later = (_known(each, spec) for _, each in filled[place + 1 : 30])
            if known > 1 or max(later, default=0) < 2:
                return place
        opening &= alone
    return None


def _is_header(
    cells: list[str], rest: list[list[str]], separator: str, spec: TableSpec, label: str
) -> bool:
    """Whether a first row that has no usual name is a header all the same."""
    if any(map(_is_number, cells)):
        return False
    columns = [
        [row[n] for row in rest if n < len(row) and row[n].strip()] for n in range(len(cells))
    ]
    if any(column and all(map(_is_number, column)) for column in columns):
        return True
    if any(cell in column for cell, column in zip(cells, columns, strict=True)):
        return False
    digits = any(re.search(r"\d", cell) for cell in cells)
    if not digits and any(c and all(re.search(r"\d", each) for each in c) for c in columns):
        return True
    if digits or spec.columns or separator in ("\t", SPACES) or len(cells) == 1:
        return False
    first = ", ".join(repr(cell[:40]) for cell in cells[:12])
    raise QuestionError(
        f"{label}: no column looks like the user or the item. Its first row is {first}.",
        Remedy("If that row is data, with a user and then an item", {"header": False}),
        Remedy(
            "If it is a header, over users and then items",
            {"header": True, "columns": {"user": 1, "item": 2}},
        ),
        Remedy("If each line is a basket", {"loader": "baskets"}),
    )


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _is_data(cells: list[str]) -> bool:
    return not cells[0].strip() or _is_number(cells[0])


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))
