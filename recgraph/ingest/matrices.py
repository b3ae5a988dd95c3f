"""Users by items: a sheet, a frame, an array, a scipy matrix, or a file of one.

Each cell that is neither empty nor 0 becomes a row of a user, an item and a value.
"""

import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from ..data.matrix import Matrix
from ..data.normalize import MISSING, cell_text
from ..data.sql import Connection
from ..errors import InputError
from .description import TableSpec
from .frames import is_pandas, read_arrow
from .layout import csv_reader, given_separator
from .names import suggests
from .raw import Raw, fill
from .refusal import QuestionError, Remedy
from .unpack import check_unpacked

_FORM = "as users by items"
_STARTS = (b"%%MatrixMarket", b"\x93NUMPY")
_ROLES_OF_A_ROW = 4  # a user, an item, a rating and a time
#: The words that a cell may have in place of 1.
TICKS = ("true", "x", "yes")


def is_blank(cell: str) -> bool:
    """Whether a cell of a matrix is no event."""
    return not cell.strip("0.,") or cell.lower() in (*MISSING, "false", "no")


def is_matrix_file(path: Path) -> bool:
    """Whether a file is in the format of Matrix Market or of numpy."""
    with path.open("rb") as file:
        start = file.read(20)
    if start.startswith(b"PK") and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return all(name.endswith(".npy") for name in archive.namelist())
    return start.startswith(_STARTS)


def open_matrix(path: Path, label: str) -> object:
    """The matrix or the array in a file. Matrix Market counts from 1, and so do its ids."""
    from scipy import io, sparse

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                size = sum(member.file_size for member in archive.infolist())
            check_unpacked(size, path.stat().st_size, label)
            with np.load(path) as arrays:
                if len(arrays.files) == 1:
                    return arrays[arrays.files[0]]
            return sparse.load_npz(path)
        with path.open("rb") as file:
            if file.read(1) != b"%":
                return np.load(path, mmap_mode="r")
            file.seek(0)
            found = sparse.coo_matrix(io.mmread(file))
    except (ValueError, KeyError, OverflowError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{label} holds no sound matrix: {error}") from None
    shape = found.shape[0] + 1, found.shape[1] + 1
    return sparse.coo_matrix((found.data, (found.row + 1, found.col + 1)), shape)


def is_matrix(source: object, spec: TableSpec, label: str) -> bool:
    """Whether an object is users by items. An array of numbers may as well be rows of events."""
    if spec.layout == "matrix" or isinstance(source, Matrix) or hasattr(source, "tocoo"):
        return True
    if not isinstance(source, np.ndarray) or source.ndim != 2 or source.dtype.kind not in "biuf":
        return False
    if spec.columns.keys() & {"user", "item"} or spec.holds not in (None, "events"):
        return False
    rows = np.asarray(source[:: max(1, len(source) // 500)], float)
    ids = rows[:, :2]
    if not rows.size or source.dtype.kind == "b" or (ids != np.round(ids)).any():
        return bool(rows.size)
    is_wide, empty = rows.shape[1] > _ROLES_OF_A_ROW, np.mean((rows == 0) | np.isnan(rows))
    if is_wide:
        return bool(empty > 0.2 or ids.max() <= 10)
    if empty and np.nanmax(rows) <= 10:
        raise QuestionError(
            f"An array with rows such as {source[0].tolist()} has two readings.",
            Remedy("If it is users by items", {"loader": "matrix"}),
            Remedy("If each row is an event", {"columns": {"user": 1, "item": 2}}),
        )
    return False


def read_matrix(connection: Connection, source: object, label: str) -> Raw:
    """A matrix in memory. With no ids of its own, rows and columns are numbered from 0."""
    from scipy.sparse import coo_array

    if is_pandas(source):
        has_ids = not source.empty and source.dtypes.iloc[0].kind not in "biuf"
        frame = source if has_ids and not source.index.name else source.reset_index()
        corner = source.index.name or (frame.columns[0] if has_ids else "")
        cells = frame.astype(object).where(frame.notna(), None).itertuples(index=False)
        return _read_cells(connection, [corner, *frame.columns[1:]], cells, label)
    names: list[Sequence[object]] = []
    if isinstance(source, Matrix):
        names = [source.users, source.items]
        source = source.matrix
    try:
        found = source.tocoo() if hasattr(source, "tocoo") else coo_array(np.asarray(source, float))
    except (TypeError, ValueError) as error:
        raise InputError(f"Cannot read {label} as a matrix of numbers: {error}") from None
    if found.ndim != 2 or found.dtype.kind == "c":
        raise InputError(f"Cannot read {label}: a matrix has two dimensions, and real numbers.")
    if names and found.shape != tuple(map(len, names)):
        raise InputError(
            f"The matrix is {found.shape[0]:,} by {found.shape[1]:,}, but there are ids for "
            f"{len(names[0]):,} users and {len(names[1]):,} items."
        )
    values = found.data if found.dtype == np.float32 else found.data.astype(float)
    kept = (values != 0) & ~np.isnan(values)
    columns = [pa.array(each[kept]) for each in (*found.coords, values)]
    for side, ids in enumerate(names):
        columns[side] = pa.array(map(cell_text, ids), pa.string()).take(columns[side])
    raw = read_arrow(connection, pa.table(columns, ["user", "item", "value"]), _FORM, label)
    return replace(raw, layout="matrix")


def read_matrix_text(connection: Connection, path: Path, spec: TableSpec, label: str) -> Raw:
    """Delimited text with the items over its columns, and the users in the first."""
    with path.open(encoding="utf-8") as file:
        start = file.read(2**16)
        file.seek(0)
        separator = given_separator(spec) or max("\t;|,", key=lambda m: _lines_with(start, m))
        if len(separator) > 1:
            raise InputError(f"{label}: the separator of a matrix must be one character.")
        rows = (row for row in csv_reader(file, separator, spec.quote) if any(row[1:]))
        header = next(rows, [""])
        raw = _read_cells(connection, header, rows, label)
    raw.separator, raw.options = separator, ("separator",)
    return raw


def _lines_with(text: str, mark: str) -> int:
    return sum(mark in line for line in text.splitlines())


def _read_cells(
    connection: Connection, header: Sequence[object], rows: Iterable[Sequence[object]], label: str
) -> Raw:
    """If the corner names the item, as `movie` does, the rows are items and the columns users."""
    corner, *across = (cell_text(cell) or "" for cell in header)
    cells: list[tuple[str | None, str | None, str]] = []
    for name, *values in rows:
        for n, value in enumerate(values):
            text = (cell_text(value) or "").strip()
            if not is_blank(text):
                other = across[n] if n < len(across) else None
                cells.append((cell_text(name), other, "1" if text.lower() in TICKS else text))
    fill(connection, list(zip(*cells, strict=True)) or [[], [], []])
    names = ["item", "user"] if suggests(corner, "item") or suggests(corner, "title") else []
    return Raw(
        [*(names or ["user", "item"]), "value"],
        lambda rowid: f"{label}, the cell of {cells[rowid][0]!r} and {cells[rowid][1]!r}",
        _FORM,
        layout="matrix",
    )
