"""Choosing a reader by a source's content."""

from dataclasses import replace
from pathlib import Path, PurePath

import pyarrow as pa

from ..data.normalize import shown
from ..data.sql import Connection
from ..errors import InputError
from . import frames, matrices
from .delimited import read_adjacency, read_delimited
from .description import TableSpec
from .lines import is_baskets, read_lines
from .raw import Raw
from .records import read_json, read_rows
from .sources import Part
from .unpack import as_utf8
from .workbooks import sheet_as_csv


def read_raw(connection: Connection, parts: list[Part], scratch: Path) -> Raw:
    """Put a part's cells into the table `raw`. Several are delimited text with one header."""
    label, content, spec = parts[0].label, parts[0].content, parts[0].spec
    try:
        if not isinstance(content, Path):
            return _read_object(connection, content, spec, label)
        if matrices.is_matrix_file(content):
            return _read_object(connection, matrices.open_matrix(content, label), spec, label)
        with content.open("rb") as file:
            magic = file.read(4)
        if magic == b"PAR1":
            return frames.read_parquet(connection, content, label)
        if magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
            return _read_workbook(connection, content, spec, label, scratch)
        copies = [as_utf8(Path(str(p.content)), p.label, spec.encoding, scratch) for p in parts]
        files = {path: part.label for (path, _), part in zip(copies, parts, strict=True)}
        raw = _read_text(connection, files, spec)
    except UnicodeEncodeError as error:  # JSON and Python can both spell half a surrogate pair.
        raise InputError(f"{label}: {shown(error.object)} is not valid Unicode.") from None
    raw.options += ("encoding",)
    if others := {encoding for _, encoding in copies} - {"ascii", "utf-8", "utf-8-sig"}:
        raw.form += f", in {' and '.join(sorted(others))}"
    return raw


def _read_object(connection: Connection, source: object, spec: TableSpec, label: str) -> Raw:
    if matrices.is_matrix(source, spec, label):
        return matrices.read_matrix(connection, source, label)
    if frames.is_pandas(source):
        return frames.read_pandas(connection, source, label)
    if hasattr(source, "__arrow_c_stream__"):
        return frames.read_arrow(connection, pa.table(source), "as a data frame", label)
    return read_rows(connection, source, spec, label)


def _read_workbook(
    connection: Connection, path: Path, spec: TableSpec, label: str, scratch: Path
) -> Raw:
    sheet = sheet_as_csv(path, spec, label, scratch)
    raw = _read_text(connection, {sheet.copy: label}, replace(spec, separator=",", quote='"'))
    if raw.by_hand:
        raw.form, raw.typed = f"from the sheet {sheet.name!r}", sheet.exact
    return replace(raw, options=("sheet", "header"))


def _read_text(connection: Connection, files: dict[Path, str], spec: TableSpec) -> Raw:
    path, label = next(iter(files.items()))
    if spec.layout == "matrix":
        return matrices.read_matrix_text(connection, path, spec, label)
    if spec.layout == "adjacency" and not spec.separator:
        return read_adjacency(connection, path, label)
    if spec.layout:
        return read_lines(connection, path, spec, label)
    if not spec.separator and _is_json(path, label):
        return read_json(connection, path, spec, label)
    if is_baskets(path, spec, label):
        return read_lines(connection, path, replace(spec, layout="baskets"), label)
    return read_delimited(connection, files, spec)


def _is_json(path: Path, label: str) -> bool:
    with path.open(encoding="utf-8") as file:
        start = "".join(file.read(4096).split())
    by_name = PurePath(label.removesuffix(".gz")).suffix in (".json", ".jsonl", ".ndjson")
    return by_name or start.startswith(('{"', '[{"'))
