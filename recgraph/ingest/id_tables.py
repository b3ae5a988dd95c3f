"""The columns of ids in any table that `load` reads, for the files that list rules name."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import duckdb
import pyarrow as pa

from ..data.sql import connect
from ..errors import InputError
from ..support.files import scratch_folder
from .formats import read_raw
from .layout import SPACES
from .raw import Raw
from .roles import is_known, spellings, squeezed
from .sources import parts_of

# In a table of what is for sale, a column of this name is a quantity.
_NO_ID = "stock"


class IdTable(NamedTuple):
    """Cells as text, under `user`, `item` or both. With no header, under `first` and `second`."""

    label: str
    cells: pa.Table
    by_spaces: bool = False


def read_ids(source: object, noun: str, separator: str | None = None) -> IdTable:
    """A table that names users or items, whichever `noun` says, and perhaps the others too."""
    label = str(source) if isinstance(source, str | Path) else "the table"
    try:
        with ExitStack() as stack:
            scratch = stack.enter_context(scratch_folder())
            connection = stack.enter_context(connect())
            part, *others = parts_of(source, None, scratch, stack)
            if others:
                raise InputError(f"{label} holds several tables. Name one.")
            if isinstance(part.content, Path) and _is_blank(part.content):
                return IdTable(label, pa.table({noun: pa.array([], pa.string())}))
            # A named column tells the reader that this need not be a table of events.
            spec = replace(part.spec, columns={noun: "id"}, separator=separator)
            raw = read_raw(connection, part._replace(spec=spec), scratch)
            by_spaces = raw.separator == SPACES and not _names_several(raw.names)
            if raw.broken and by_spaces:  # Each line is one cell, with spaces in it.
                return read_ids(source, noun, "tab")
            if raw.broken:
                raise InputError(f"{label}, {raw.first_broken.removeprefix(f'{label}, ')}")
            listed = (
                f'{raw.cell(n)} AS "{name}"' for name, n in _columns(raw, noun, label).items()
            )
            cells = connection.sql(f"SELECT {', '.join(listed)} FROM raw").to_arrow_table()
    except (duckdb.Error, OSError) as error:
        cause = getattr(error, "strerror", None) or str(error).splitlines()[0]
        raise InputError(f"Cannot read {label}: {cause}") from error
    if raw.has_header and cells.column_names == ["first"]:  # That header may be the first id.
        cells = pa.concat_tables([pa.table({"first": [raw.names[0].strip()]}), cells])
    return IdTable(label, cells, by_spaces)


def _names_several(words: list[str]) -> bool:
    """Whether a line's words are a header of several columns, as `Product ID` is not."""
    return sum(map(is_known, words)) > 1 and not is_known(" ".join(words))


def _is_blank(path: Path) -> bool:
    """Whether a file has no rows at all, as a list that nobody has been shown yet."""
    return path.stat().st_size < 10 and path.read_bytes().strip() in (b"", b"[]")


def _columns(raw: Raw, noun: str, label: str) -> dict[str, int]:
    """The position of each column that is needed."""
    keys = [squeezed(name) for name in raw.names]
    if not raw.has_header or (len(keys) == 1 and not is_known(raw.names[0])):
        return dict(zip(("first", "second"), range(len(keys)), strict=False))
    names = {role: [n for n in spellings(role) if n != _NO_ID] for role in ("user", "item")}
    names[noun].append("id")
    if noun == "item":
        names["item"] += spellings("title")
    columns = {}
    for role, usual in names.items():
        if found := [keys.index(name) for name in usual if name in keys]:
            columns[role] = found[0]
    if noun not in columns:
        listed = ", ".join(repr(name[:40]) for name in raw.names[:30])
        raise InputError(
            f"{label}: no column looks like the {noun}. Its columns are {listed}. "
            f"Call the one with the ids {noun!r}."
        )
    return columns
