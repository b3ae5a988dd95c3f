"""An export's files, and the manifest that says how to read them back exactly."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ...data.metadata import FORMAT_VERSION, Metadata, check_format
from ...data.schema import SCHEMAS, TEXT, TIME, Dataset, encode_attributes
from ...errors import RecgraphError
from ...support.files import replacing
from ..tables import FORMULA


class Part(NamedTuple):
    """One file. For each of its columns, `reading` has a name and a coding, or None to skip it.

    A name is a column of the Dataset's table, or else `.` and an attribute. A coding is `plain`,
    `guarded` (against formulas, with an apostrophe) or `json`.
    """

    table: Any
    reading: list[tuple[str, str] | None]


def manifest_of(place: Path, is_file: bool) -> Path:
    """Where the manifest of a file or a folder lies."""
    return place.with_name(place.name + ".recgraph") if is_file else place / "export.recgraph"


def guarded(texts: Any) -> Any:
    """Texts that a spreadsheet will not run."""
    if not pc.any(pc.match_substring_regex(pc.unique(texts), f"^{FORMULA}")).as_py():
        return texts
    return pc.replace_substring_regex(texts, f"^({FORMULA})", r"'\1")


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
        listing, files = drafts.enter_context(replacing(manifest)), {}
        for name, (table, reading) in parts.items():
            draft = drafts.enter_context(replacing(paths[name]))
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
            tables[name] = _table(name, path, entry["columns"])
    return Dataset(**tables, metadata=Metadata.from_json(about["metadata"]))


def _table(name: str, path: Path, reading: list[Any]) -> Any:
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
    columns: dict[str, Any] = {}
    for column, how in zip(stored.columns, reading, strict=True):
        key, coding = how or ("", "")
        if coding == "guarded" and pc.any(pc.starts_with(column, "'")).as_py():
            column = pc.replace_substring_regex(column, f"^'({FORMULA})", r"\1")
        if key.startswith("."):
            values = column.to_pylist()
            column = [text and json.loads(text) for text in values] if coding == "json" else values
        columns[key] = (
            column.cast(pa.timestamp("us", "UTC")).cast(TIME) if key == "time" else column
        )
    if "attributes" in SCHEMAS[name].names and "attributes" not in columns:
        own = {key[1:]: values for key, values in columns.items() if key.startswith(".")}
        records = ({key: values[n] for key, values in own.items()} for n in range(len(stored)))
        columns["attributes"] = pa.array(map(encode_attributes, records), TEXT)
    return pa.table(
        {key: columns.get(key, pa.nulls(len(stored))) for key in SCHEMAS[name].names}
    ).cast(SCHEMAS[name])


def _read(manifest: Path) -> dict[str, Any]:
    try:
        about = json.loads(manifest.read_bytes())
        check_format(about["format_version"], manifest)
    except (ValueError, KeyError, TypeError):
        raise RecgraphError(
            f"{manifest} is damaged. Delete it to read the files as tables."
        ) from None
    return about


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
