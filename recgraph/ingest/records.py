"""Reading JSON, and rows that are dicts or tuples."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..data.normalize import cell_text
from ..data.sql import Connection
from ..errors import InputError, UsageError
from ..support import limits
from .description import TableSpec
from .names import is_known, squeezed
from .raw import Raw, check_width, fill, numbered
from .refusal import EmptyFileError

# Past this many fields, one that few records have is kept apart, so that memory follows the values.
_DENSE_FIELDS = 50


class _Digits(str):
    """A number in JSON, as it was written."""


def read_json(connection: Connection, path: Path, spec: TableSpec, label: str) -> Raw:
    """JSON Lines, or one array of objects. Numbers stay text, so that no long id is rounded."""
    decode = json.JSONDecoder(parse_int=_Digits, parse_float=_Digits).decode
    records: list[Mapping[str, object]] = []
    places, broken = [], []
    with path.open(encoding="utf-8") as file:
        whole = file.read(4096).lstrip().startswith("[")
        file.seek(0)
        for number, text in enumerate([file.read()] if whole else file, 1):
            if not whole and len(text) > limits.LINE_BYTES:
                broken.append(
                    f"line {number}, column 1: the row is longer than the limit of "
                    f"{limits.LINE_BYTES:,} bytes."
                )
                continue
            try:
                found = decode(text) if whole else [decode(text)] if text.strip() else []
            except RecursionError:
                raise _too_deep(label) from None
            except json.JSONDecodeError as error:
                line = error.lineno if whole else number
                broken.append(f"line {line}, column {error.colno}: not JSON ({error.msg}).")
                continue
            if all(isinstance(each, dict) for each in found):
                records += found
                places += [number] * len(found)
            else:
                broken.append(f"line {number}, column 1: a record must be a JSON object.")
    if broken and not records:
        raise InputError(f"{label}, {broken[0]}")

    def place(rowid: int) -> str:
        return f"{label}, record {rowid + 1}" if whole else f"{label}, line {places[rowid]}"

    raw = _read_records(connection, records, place, spec, label)
    first = f"{label}, {broken[0]}" if broken else ""
    return replace(raw, form="as JSON", broken=len(broken), first_broken=first)


def read_rows(connection: Connection, source: object, spec: TableSpec, label: str) -> Raw:
    """Dicts, named tuples or plain tuples."""
    if not isinstance(source, Iterable) or isinstance(source, Mapping | bytes):
        raise UsageError(f"Cannot load a {type(source).__name__}: give a path, a frame or rows.")
    rows = [row._asdict() if hasattr(row, "_asdict") else row for row in source]
    if all(isinstance(row, Mapping) for row in rows):
        return _read_records(connection, rows, lambda n: f"{label}, row {n + 1}", spec, label)
    if any(isinstance(row, str | Mapping) or not hasattr(row, "__len__") for row in rows):
        raise UsageError("Rows must all be tuples, such as (user, item, rating), or all be dicts.")
    width = max(map(len, rows))
    check_width(width, label)
    named = len(rows[0]) == width and sum(is_known(str(cell)) for cell in rows[0]) > 1
    named = named if spec.header is None else spec.header
    names = list(map(str, rows.pop(0))) if named else []
    names += numbered(width)[len(names) :]
    fill(
        connection, [[cell_text(r[n]) if n < len(r) else None for r in rows] for n in range(width)]
    )
    return Raw(
        names,
        lambda rowid: f"{label}, row {rowid + 1 + named}",
        "as rows",
        has_header=named,
        typed=_without_text([row[n] for row in rows if n < len(row)] for n in range(width)),
        options=("header",),
    )


def _read_records(
    connection: Connection,
    records: Sequence[Mapping[str, object]],
    place: Callable[[int], str],
    spec: TableSpec,
    label: str,
) -> Raw:
    def flattened(
        record: Mapping[str, object], prefix: str, depth: int
    ) -> Iterator[tuple[str, object]]:
        if depth > limits.NESTING:
            raise _too_deep(label)
        for key, value in record.items():
            if isinstance(value, dict):
                yield from flattened(value, f"{prefix}{key}.", depth + 1)
            else:
                yield f"{prefix}{key}", value

    named = {squeezed(str(each)) for each in (*spec.columns.values(), *spec.attributes.values())}
    columns: dict[str, list[object]] = {}
    late: dict[str, dict[int, object]] = {}
    for number, record in enumerate(records):
        for name, value in flattened(record, "", 1):
            if name in columns:
                columns[name][number] = value
            elif len(columns) < _DENSE_FIELDS:
                columns[name] = [None] * len(records)
                columns[name][number] = value
            else:
                late.setdefault(name, {})[number] = value
        if len(columns) + len(late) > limits.COLUMNS:
            raise InputError(f"{label} has over {limits.COLUMNS:,} fields, the limit.")
    if not columns:
        raise EmptyFileError(f"There is nothing to load in {label}.")
    rare = {}
    for name, values in late.items():
        if 4 * len(values) > len(records) or is_known(name) or squeezed(name) in named:
            columns[name] = [values.get(number) for number in range(len(records))]
        else:
            rare[name] = {n: text for n, value in values.items() if (text := cell_text(value))}
    fill(connection, [list(map(cell_text, values)) for values in columns.values()])
    return Raw(list(columns), place, "as rows", typed=_without_text(columns.values()), rare=rare)


def _without_text(columns: Iterable[Iterable[object]]) -> frozenset[int]:
    """The positions of the columns in which no value came as text."""
    return frozenset(n for n, values in enumerate(columns) if not any(_is_text(v) for v in values))


def _is_text(value: object) -> bool:
    return isinstance(value, str) and not isinstance(value, _Digits)


def _too_deep(label: str) -> InputError:
    return InputError(f"{label} is nested deeper than the limit of {limits.NESTING} levels.")
