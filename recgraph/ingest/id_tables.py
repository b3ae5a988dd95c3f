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
from .names import is_doubtful_item, is_known, is_near, is_usual, spellings, squeezed
from .raw import Raw
from .sources import Part, Sources

_ROLES = ("user", "item")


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
            sources = Sources(stack.enter_context(scratch_folder()), stack)
            parts = [part for part in sources.parts(source, None) if not _is_blank(part.content)]
            tables = [_read(part, noun, separator, sources.scratch) for part in parts]
    except (duckdb.Error, OSError) as error:
        cause = getattr(error, "strerror", None) or str(error).splitlines()[0]
        raise InputError(f"Cannot read {label}: {cause}") from error
    if not tables:
        return IdTable(label, pa.table({noun: pa.array([], pa.string())}))
    if len({tuple(table.cells.column_names) for table in tables}) > 1:
        raise InputError(f"{label} holds tables with different columns. Name one of them.")
    cells = pa.concat_tables(table.cells for table in tables)
    return IdTable(label, cells, any(table.by_spaces for table in tables))


def _read(part: Part, noun: str, separator: str | None, scratch: Path) -> IdTable:
    # A named column tells the reader that this need not be a table of events.
    spec = replace(part.spec, columns={noun: "id"}, separator=separator)
    with connect() as connection:
        raw = read_raw(connection, [part._replace(spec=spec)], scratch)
        by_spaces = raw.separator == SPACES and not _names_several(raw.names)
        if raw.broken and by_spaces:  # Each line is one cell, with spaces in it.
            return _read(part, noun, "tab", scratch)
        if raw.broken:
            raise InputError(raw.first_broken)
        columns = _columns(raw, noun, part.label, by_spaces)
        listed = ", ".join(f'{raw.cell(n)}::VARCHAR AS "{name}"' for name, n in columns.items())
        cells = connection.sql(f"SELECT {listed} FROM raw").to_arrow_table()
    if raw.has_header and cells.column_names == ["first"]:  # That header may be the first id.
        cells = pa.concat_tables([pa.table({"first": [raw.names[0].strip()]}), cells])
    return IdTable(part.label, cells, by_spaces)


def _names_several(words: list[str]) -> bool:
    """Whether a line's words are a header of several columns, as `Product ID` is not."""
    return sum(map(is_known, words)) > 1 and not is_known(" ".join(words))


def _is_blank(content: object) -> bool:
    """Whether a source has no rows at all, as the lists that nobody has been shown yet."""
    if isinstance(content, Path):
        return content.stat().st_size < 10 and content.read_bytes().strip() in (b"", b"[]")
    return isinstance(content, list | tuple) and not content


def _columns(raw: Raw, noun: str, label: str, by_spaces: bool) -> dict[str, int]:
    """The position of each column that is needed."""
    names = raw.names
    is_one_list = len(names) == 1 and not any(_column(names, role, noun) == 0 for role in _ROLES)
    if not raw.has_header or by_spaces or is_one_list:
        return dict(zip(("first", "second"), range(len(names)), strict=False))
    found = {role: _column(names, role, noun) for role in _ROLES}
    if found[noun] is None:
        listed = ", ".join(repr(name[:40]) for name in names[:30])
        raise InputError(
            f"{label}: no column looks like the {noun}. Its columns are {listed}. "
            f"Call the one with the ids {noun!r}."
        )
    return {role: place for role, place in found.items() if place is not None}


def _column(names: list[str], role: str, noun: str) -> int | None:
    """The column of a role's ids. For the `noun` that is needed, a vaguer name will do."""
    ranks, keys = spellings(role), [squeezed(name) for name in names]
    usual = sorted((n for n, key in enumerate(keys) if key in ranks), key=lambda n: ranks[keys[n]])
    found = [n for n in usual if not is_doubtful_item(names[n])]
    found += [n for n, name in enumerate(names) if is_near(name, role)]
    if role == "user":  # As in a load, a session is the user where there is no other.
        found += [n for n, name in enumerate(names) if is_usual(name, "session")]
    if role == noun:
        found += [n for n, key in enumerate(keys) if key == "id"]
    if role == noun == "item":
        found += [n for n, name in enumerate(names) if is_usual(name, "title")] + usual
    return found[0] if found else None
