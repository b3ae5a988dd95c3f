"""A reading as a description, which can be edited and loaded."""

import json
import re
from collections.abc import Iterable
from dataclasses import fields, replace
from itertools import takewhile
from pathlib import PurePath

from ..output.tables import printable
from . import Reading
from .description import TableSpec
from .table import Table

_OF_RECOGNITION = ("has", "starts", "optional")


def description(sources: list[str], reading: Reading, comments: list[str]) -> str:
    """TOML that reads the sources as they were read."""
    tables = [tally.table for tally in reading.tallies] + reading.joined
    metadata = reading.dataset.metadata
    lines = [
        "# Edit this, save it as NAME.toml, and run: recgraph load NAME.toml",
        '# To leave a role out, give it the column "none".',
        *(f"# {printable(comment)}" for comment in comments),
    ]
    top = {"sources": sources, "name": metadata.name, "scale": metadata.scale}
    lines += [f"{key} = {_toml(value)}" for key, value in top.items() if value]
    labels = [part.label for table in tables for part in table.parts]
    for table in tables:
        for file in _patterns(table, labels):
            lines += ["", "[[table]]"]
            spec = replace(_settled(table), file=file)
            for each in fields(spec):
                value = getattr(spec, each.name)
                if value != getattr(TableSpec(), each.name) and each.name not in _OF_RECOGNITION:
                    lines.append(f"{each.name.replace('holds', 'as')} = {_toml(value)}")
            if spare := table.unstored:
                lines.append(f"# Not used: {_toml(spare[:30])[1:-1]}")
    return "\n".join(lines)


def _settled(table: Table) -> TableSpec:
    """A table's description, with all that was worked out."""
    spec = table.spec
    columns = {role: c for role, c in spec.columns.items() if c == "none" or role == "items"}
    columns = {role: table.name_of(n) for role, n in table.roles.items()} | columns
    if spec.user is not None:
        columns.pop("user", None)
    if table.is_recognized:
        spec = replace(
            spec,
            fill={k: list(filter(table.has, v)) for k, v in spec.fill.items() if table.has(k)},
            fallback={k: v for k, v in spec.fallback.items() if table.has(k) and table.has(v)},
        )
    header = False if not table.raw.has_header else spec.header
    return replace(spec, holds=table.holds, layout=table.raw.layout, header=header, columns=columns)


def _patterns(table: Table, labels: list[str]) -> list[str]:
    """The names of a table's files, as one pattern if that takes in no other file."""
    names = [part.label if part.is_found else part.name for part in table.parts]
    if len(names) == 1:
        return names
    files = [PurePath(name).name for name in names]
    ends = zip(*(reversed(name) for name in files), strict=False)
    end = _shared(ends)[::-1]
    start = _shared(zip(*(name.removesuffix(end) for name in files), strict=False))
    matched = sum(PurePath(label).match(f"{start}*{end}") for label in labels)
    return [f"{start}*{end}"] if matched == len(names) else names


def _shared(letters: Iterable[tuple[str, ...]]) -> str:
    """The letters on which some names agree, up to the first on which they differ."""
    return "".join(each[0] for each in takewhile(lambda each: len(set(each)) == 1, letters))


def _toml(value: object) -> str:
    if isinstance(value, dict):
        keys = (key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _toml(key) for key in value)
        pairs = (f"{key} = {_toml(each)}" for key, each in zip(keys, value.values(), strict=True))
        return f"{{ {', '.join(pairs)} }}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
