"""An export's files, and the manifest that says how to read them back exactly."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, TypedDict

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ...data.metadata import FORMAT_VERSION, Metadata, check_format
from ...data.schema import SCHEMAS, TEXT, TIME, Dataset, encode_attributes
from ...errors import RecgraphError
from ...support.files import replacing
from ..formulas import INNER_FORMULA, LEADING_FORMULA

#: A column of any type.
Column: TypeAlias = "pa.ChunkedArray[Any]"
Reading: TypeAlias = list[tuple[str, str] | None]
_VERSION_1_FORMULA = r"(^)('*[=+\-@\t\r])"


class Part(NamedTuple):
    """One file. For each of its columns, `reading` has a name and a coding, or None to skip it.

    A name is a column of the Dataset's table, or else `.` and an attribute. A coding is `plain`,
    or has the words `json` and `guarded` (against formulas, with apostrophes) as they apply.
    """

    table: pa.Table
    reading: Reading


class _File(TypedDict):
    file: str
    sha256: str
    columns: Reading


class _Manifest(TypedDict):
    format_version: int
    metadata: str
    files: dict[str, _File]


def manifest_of(place: Path, is_file: bool) -> Path:
    """Where the manifest of a file or a folder lies."""
    return place.with_name(place.name + ".recgraph") if is_file else place / "export.recgraph"


def guarded(texts: Column) -> Column:
    """Texts that a spreadsheet will not run."""
    different = pc.unique(texts)
    for formula in (INNER_FORMULA, LEADING_FORMULA):
        if pc.any(pc.match_substring_regex(different, formula)).as_py():
            texts = pc.replace_substring_regex(texts, formula, r"\1'\2")
    return texts


def _unguarded(texts: Column, version: int) -> Column:
    if pc.any(pc.match_substring(texts, "'")).as_py():
        for formula in [_VERSION_1_FORMULA] if version == 1 else [LEADING_FORMULA, INNER_FORMULA]:
            texts = pc.replace_substring_regex(texts, formula.replace(")(", ")'(", 1), r"\1\2")
    return texts


def write_bundle(
    parts: Mapping[str, Part],
    paths: Mapping[str, Path],
    manifest: Path,
    metadata: Metadata,
    named: Path,
) -> None:
    """Write every file before any takes its place. Only `named` and an earlier export give way."""
    earlier = (
        [manifest.with_name(f["file"]) for f in _read(manifest)["files"].values()]
        if manifest.exists()
        else []
    )
    for path in paths.values():
        if path.exists() and path != named and path not in earlier:
            raise RecgraphError(f"{path} is in the way, and is no part of an earlier export.")
    manifest.parent.mkdir(exist_ok=True)
    with ExitStack() as drafts:
        # A file that is new to an export is as private as the export was, and has its owner.
        like = named if named.is_file() else manifest
        listing = drafts.enter_context(replacing(manifest, like))
        files: dict[str, _File] = {}
        for name, (table, reading) in parts.items():
            draft = drafts.enter_context(replacing(paths[name], like))
            if paths[name].suffix.lower() == ".parquet":
                import pyarrow.parquet as pq

                pq.write_table(table, draft)
            else:
                pyarrow.csv.write_csv(table, draft)
            files[name] = {"file": paths[name].name, "sha256": _digest(draft), "columns": reading}
        about = {"format_version": FORMAT_VERSION, "metadata": metadata.to_json(), "files": files}
        listing.write_text(json.dumps(about, indent=1))
    for path in set(earlier).difference(paths.values()):
        path.unlink(missing_ok=True)


def read_bundle(manifest: Path) -> Dataset:
    """The Dataset that was exported."""
    about, tables = _read(manifest), {}
    for name, entry in about["files"].items():
        path = manifest.with_name(entry["file"])
        if not path.is_file() or _digest(path) != entry["sha256"]:
            raise RecgraphError(
                f"{path} is missing, or has changed since it was exported. To read the files as "
                f"ordinary tables, delete {manifest}."
            )
        if name in SCHEMAS:
            tables[name] = _table(name, path, entry["columns"], about["format_version"])
    return Dataset(**tables, metadata=Metadata.from_json(about["metadata"]))


def _table(name: str, path: Path, reading: Reading, version: int) -> pa.Table:
    if path.suffix.lower() == ".parquet":
        import pyarrow.parquet as pq

        stored = pq.ParquetFile(path).read()
    else:
        names = list(map(str, range(len(reading))))
        stored = pyarrow.csv.read_csv(
            path,
            pyarrow.csv.ReadOptions(column_names=names, block_size=2**24),
            pyarrow.csv.ParseOptions(newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, TEXT),
                null_values=[""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )[1:]
    columns: dict[str, Column] = {}
    attributes: dict[str, list[object]] = {}
    for column, how in zip(stored.columns, reading, strict=True):
        key, coding = how or ("", "")
        if "guarded" in coding:
            column = _unguarded(column, version)
        if key.startswith("."):
            values = column.to_pylist()
            decoded = (text and json.loads(text) for text in values)
            attributes[key[1:]] = list(decoded if "json" in coding else values)
        elif key == "time":
            columns[key] = column.cast(pa.timestamp("us", "UTC")).cast(TIME)
        else:
            columns[key] = column
    if "attributes" in SCHEMAS[name].names and "attributes" not in columns:
        records = ({key: each[n] for key, each in attributes.items()} for n in range(len(stored)))
        columns["attributes"] = pa.chunked_array([list(map(encode_attributes, records))], TEXT)
    absent = pa.chunked_array([pa.nulls(len(stored))])
    names = SCHEMAS[name].names
    return pa.table([columns.get(key, absent) for key in names], names).cast(SCHEMAS[name])


def _read(manifest: Path) -> _Manifest:
    try:
        about: _Manifest = json.loads(manifest.read_bytes())
        check_format(about["format_version"], manifest)
    except (ValueError, KeyError, TypeError):
        raise RecgraphError(
            f"{manifest} is damaged. Delete it to read the files as tables."
        ) from None
    return about


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
