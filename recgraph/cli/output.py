"""Data to standard output or a file, and notices to standard error."""

import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from ..errors import UsageError
from ..output.tables import in_parts, printable, sideways
from ..output.writing import write
from ..rows import Rows
from ..support.files import replacing


def safe_lines(message: str) -> str:
    """A message of ours that may quote users' text, fit for a terminal."""
    return "\n".join(map(printable, message.split("\n")))


def show(
    result: Rows | Iterable[Rows] | str, form: str | None, shape: str, output: str | None
) -> None:
    """Print a command's result. Blocks of rows are written as they come."""
    if isinstance(result, str):
        click.echo(safe_lines(result) if sys.stdout.isatty() else result)
        return
    notices: list[str] = []

    def blocks() -> Iterator[Rows]:
        for rows in [result] if isinstance(result, Rows) else result:
            notices.extend(rows.notices)
            yield rows

    if output:
        _to_file(blocks(), Path(output), form)
    elif form in (None, "table"):
        fits = sys.stdout.isatty() or shutil.get_terminal_size((0, 0)).columns
        width = shutil.get_terminal_size().columns if fits else None
        shaped: Iterable[Rows] = blocks()
        if shape == "record":
            shaped = (Rows(sideways(rows.columns)) for rows in shaped)
        elif shape == "wide":
            shaped = (
                Rows(part) for rows in shaped for part in in_parts(rows.columns, width or 110)
            )
        _to_stdout(shaped, "table", width)
    else:
        _to_stdout(blocks(), str(form), None)
    for notice in notices:
        click.echo(safe_lines(notice), err=True)


def _to_stdout(blocks: Iterable[Rows], form: str, width: int | None) -> None:
    if hasattr(sys.stdout, "reconfigure"):
        encoding = sys.stdout.encoding if form == "table" else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
    write(blocks, form, sys.stdout, width, escape=sys.stdout.isatty())
    sys.stdout.flush()


def _to_file(blocks: Iterator[Rows], path: Path, form: str | None) -> None:
    if form and path.suffix.lower() == ".parquet":
        raise UsageError(f"--format {form} does not go with a .parquet file.")
    form = form or path.suffix.lower()[1:]
    if form not in ("table", "csv", "json", "jsonl", "parquet"):
        raise UsageError(
            "--output must end in .csv, .json, .jsonl or .parquet, or have a --format."
        )
    with replacing(path) as draft:
        if form == "parquet":
            _to_parquet(blocks, draft)
            return
        with draft.open("w", encoding="utf-8", newline="") as file:
            write(blocks, form, file)


def _to_parquet(blocks: Iterator[Rows], path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    first = next(blocks).to_arrow()
    # A first block with no titles must not fix their type as null.
    schema = pa.schema(f.with_type(pa.string()) if f.type == pa.null() else f for f in first.schema)
    with pq.ParquetWriter(path, schema) as writer:
        writer.write_table(first.cast(schema))
        for rows in blocks:
            writer.write_table(rows.to_arrow().cast(schema))
