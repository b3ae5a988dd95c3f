"""A sheet of a workbook as CSV, since it may have the same titles and gaps as a CSV file."""

import csv
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..data.normalize import cell_text
from ..errors import InputError, require, unknown
from .description import TableSpec
from .raw import check_width
from .refusal import EmptyFileError, QuestionError, Remedy
from .unpack import check_unpacked, new_file

_EXTENT = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
_ROW = re.compile(rb'(<(row|c) (?:[^>]*? )?r="[A-Z]*)(\d+)')
_MARKED_NUMBER = re.compile(r"\d[.,]\d")
_DECIMAL_COMMA = re.compile(r"\s*[-+]?[\d.]*\d,(\d\d?|\d{4,})\s*")


class Sheet(NamedTuple):
    """A sheet's name and its copy. The `exact` columns hold no number that was typed as text."""

    name: str
    copy: Path
    exact: frozenset[int]


def sheet_as_csv(path: Path, spec: TableSpec, label: str, scratch: Path) -> Sheet:
    """The only sheet that holds anything, or the one that `spec` names."""
    calamine = require("python_calamine", "excel")
    try:
        path, row_numbers = _without_gaps(path, label, scratch)
        with path.open("rb") as file:
            book = calamine.CalamineWorkbook.from_filelike(file)
        wanted = [spec.sheet] if spec.sheet in book.sheet_names else book.sheet_names
        found = (book.get_sheet_by_name(name, load_merged_cells=False) for name in wanted)
        sheets = {sheet.name: sheet for sheet in found if sheet.height}
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{label} is not a sound workbook or zip file: {error}") from None
    if spec.sheet and spec.sheet not in book.sheet_names:
        raise InputError(f"{label}: {unknown('sheet', spec.sheet, sheets)}")
    if not sheets:
        raise EmptyFileError(f"{label} is empty.")
    if len(sheets) > 1:
        largest = sorted(sheets, key=lambda name: -sheets[name].height)[:5]
        raise QuestionError(
            f"{label} has the sheets {', '.join(sheets)}.",
            *(Remedy(f"For the sheet {name!r}", {"sheet": name}) for name in largest),
        )
    [(name, sheet)] = sheets.items()
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    columns = [_texts(cells, spec.decimal) for cells in zip(*rows, strict=True)]
    copy, line = new_file(scratch), 0
    with copy.open("w", encoding="utf-8", newline="") as text:
        writer = csv.writer(text, lineterminator="\n")
        for n, row in enumerate(zip(*(cells for cells, _ in columns), strict=True)):
            number = row_numbers[n] if row_numbers else n + 1
            text.write("\n" * (number - line - 1))
            writer.writerow(row)
            line = number
    return Sheet(name, copy, frozenset(n for n, (_, exact) in enumerate(columns) if exact))


def _texts(cells: Sequence[object], decimal: str | None) -> tuple[list[str], bool]:
    """A column's cells as text, and whether it has numbers of which none was typed as text."""
    typed = [cell for cell in cells if isinstance(cell, str) and _MARKED_NUMBER.search(cell)]
    # Among numbers that were typed with a decimal comma, the real ones get one too.
    comma = typed and (
        decimal == "," or (not decimal and any(map(_DECIMAL_COMMA.fullmatch, typed)))
    )
    texts = []
    for cell in cells:
        text = cell_text(getattr(cell, "value", cell)) or ""  # An error, such as #DIV/0!, has one.
        if comma and isinstance(cell, float):
            text = text.replace(".", ",")
        texts.append(text.replace("\r\n", "\n").replace("\r", "\n"))
    return texts, not typed and any(isinstance(cell, float) for cell in cells)


def _without_gaps(path: Path, label: str, scratch: Path) -> tuple[Path, list[int]]:
    """The workbook, or a copy whose rows are closed up, with the numbers that those had.

    The reader holds every cell up to the last, so one stray cell far down would take gigabytes.
    """
    if not zipfile.is_zipfile(path):
        return path, []
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        check_unpacked(sum(member.file_size for member in members), path.stat().st_size, label)
        sheets = [
            each for each in members if re.fullmatch(r"xl/worksheets/\w+\.xml", each.filename)
        ]
        if not any(_is_sparse(archive, sheet, label) for sheet in sheets):
            return path, []
        used = sorted({int(m[3]) for sheet in sheets for m in _ROW.finditer(archive.read(sheet))})
        closed = {number: b"%d" % n for n, number in enumerate(used, 1)}
        copy = new_file(scratch)
        with zipfile.ZipFile(copy, "w") as target:
            for member in members:
                content = archive.read(member)
                if member in sheets:
                    content = _ROW.sub(lambda match: match[1] + closed[int(match[3])], content)
                target.writestr(member.filename, content)
    return copy, used


def _is_sparse(archive: zipfile.ZipFile, sheet: zipfile.ZipInfo, label: str) -> bool:
    """Whether a sheet spans far more cells than its bytes could hold."""
    with archive.open(sheet) as file:
        extent = _EXTENT.search(file.read(4096))
    if not extent:
        return False
    width = sum((letter - ord("A") + 1) * 26**n for n, letter in enumerate(extent[1][::-1]))
    is_sparse = width * int(extent[2]) > max(10**6, sheet.file_size)
    if is_sparse:
        check_width(width, label)
    return bool(is_sparse)
