"""From the text columns of an item or user table to typed attributes."""

import json
import re
import unicodedata
from collections.abc import Mapping

import pyarrow as pa

from ..data.schema import decode_attributes, encode_attributes
from ..errors import InputError, UsageError, unknown
from ..support import limits
from ..support.ids import as_list
from .description import TableSpec
from .names import untyped

Record = dict[str, object]
#: The cells of a column that are not empty, by their rows.
Cells = dict[int, str]
_LISTS = ("genres", "tags", "categories", "keywords")
_PROSE = ("title", "description", "summary", "overview", "plot", "text", "url", "zip")
_PLAIN = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d\d?)?")
# A number with each decimal mark, and perhaps with the other between its thousands.
_WRITTEN = {
    mark: re.compile(rf"-?(0|[1-9]\d{{0,14}}|[1-9]\d?\d?([{other} ]\d{{3}})+)([{mark}]\d+)?")
    for mark, other in (".,", ",.")
}
_ABSENT = re.compile(r"(?i)n/?a|nan|null|\\n|-|#.*[!?]|#n/a")


def attributes(
    columns: list[tuple[str, Cells]], roles: dict[str, int], spec: TableSpec
) -> dict[int, Record]:
    """The attributes of each row that has any. Every column but the id's is one."""
    named = {position: role for role, position in roles.items() if role in ("title", "genres")}
    flagged = {name for group in spec.flags.values() for name in group}
    chosen = {name: key for key, name in spec.attributes.items()}
    absent = dict.fromkeys(spec.missing)
    typed: dict[str, Mapping[int, object]] = {}
    for position, (name, cells) in enumerate(columns):
        is_id = position in roles.values() and position not in named
        if is_id or name in flagged or name in spec.ignore or not name.strip():
            continue
        if chosen and name not in chosen and position not in named:
            continue
        key = chosen.get(name) or named.get(position) or _key(name)
        while key in typed or key == "id":
            key += "_2"
        if meaning := absent | spec.values.get(key, {}):
            meant = ((row, meaning.get(cell, cell)) for row, cell in cells.items())
            cells = {row: cell for row, cell in meant if cell is not None}
        values = _values(key, set(cells.values()), name, spec)
        typed[key] = {row: values.get(cell) for row, cell in cells.items()}
    by_name = dict(columns)
    for key, group in spec.flags.items():
        raised: dict[int, list[str]] = {}
        for name in group:
            for row, cell in by_name.get(name, {}).items():
                if cell == "1":
                    raised.setdefault(row, []).append(name)
        typed[key] = raised
    if spec.year_in_title and "title" in typed:
        years = ((row, re.findall(r"\((\d{4})\)", str(t))) for row, t in typed["title"].items())
        typed["year"] = {row: int(found[-1]) for row, found in years if found}
    records: dict[int, Record] = {}
    for key, column in typed.items():
        for row, value in column.items():
            records.setdefault(row, {})[key] = value
    return records


def gathered(ids: list[str], records: list[Record]) -> dict[str, str | None]:
    """Each id's attributes in their stored form. Rows that repeat an id gather their values.

    >>> gathered(["1", "1"], [{"year": 1988, "actor": "Hanks"}, {"year": 1988, "actor": "Perkins"}])
    {'1': '{"actor":["Hanks","Perkins"],"year":1988}'}
    """
    rows: dict[str, list[Record]] = {}
    for name, record in zip(ids, records, strict=True):
        rows.setdefault(name, []).append(record)
    return {
        name: encode_attributes(each[0] if len(each) == 1 else _gathered(each))
        for name, each in rows.items()
    }


def node_attributes(names: list[str], tables: list[pa.Table]) -> list[str]:
    """The attributes of items that `names` stand for, each of which must have short texts."""
    values: dict[str, list[object]] = {}
    for table in tables:
        for text in table["attributes"].drop_null().to_pylist():
            for key, value in decode_attributes(text).items():
                values.setdefault(key, []).extend(as_list(value))
    keys = []
    for name in map(str, names):
        found = [key for key in (name, _key(name), f"{_key(name)}s") if key in values]
        if not found:
            raise UsageError(unknown("attribute of items", name, sorted(values)))
        key = found[0]
        for value in values[key]:
            if not isinstance(value, str) or len(value.encode()) > limits.ID_BYTES:
                raise InputError(
                    f"The values of {key} cannot be nodes. Each must be a text of at most "
                    f"{limits.ID_BYTES:,} bytes, and one is {repr(value)[:60]}."
                )
        if key != "genres":  # Genres are always nodes.
            keys.append(key)
    return keys


def _gathered(records: list[Record]) -> Record:
    merged: Record = {}
    for key in dict.fromkeys(key for record in records for key in record):
        given = [record[key] for record in records if record.get(key) is not None]
        values = list(dict.fromkeys(each for value in given for each in as_list(value)))
        if given and (key == "title" or (len(values) == 1 and not isinstance(given[0], list))):
            merged[key] = given[-1]  # A title is never a list, so the last one stands.
        else:
            merged[key] = values
    return merged


def _key(name: str) -> str:
    """The name of the attribute that a column holds."""
    return "_".join(untyped(name).lower().split())


def _values(key: str, present: set[str], name: str, spec: TableSpec) -> Mapping[str, object]:
    """What each of a column's different cells stands for."""
    spaced, as_text = name.endswith("_seq"), name in spec.text
    if as_text or (key in _PROSE and not all(map(_json_list, present))) or key == "title":
        return {cell: cell for cell in present}
    if present and all(_json_list(cell) is not None for cell in present):
        lists = {cell: _json_list(cell) or [] for cell in present}
    elif spaced or key in _LISTS or any("|" in cell for cell in present):
        mark = r"\|" if any("|" in cell for cell in present) else r"\s+" if spaced else "[,;]"
        lists = {c: [part.strip() for part in re.split(mark, c) if part.strip()] for c in present}
    else:
        return _scalars(present, spec.decimal)
    parts = {part for each in lists.values() for part in each}
    values = {part: part for part in parts} if key in _LISTS else _scalars(parts, ".")
    return {c: [values[part] for part in each if part in values] for c, each in lists.items()}


def _scalars(texts: set[str], decimal: str | None) -> dict[str, object]:
    """Numbers or truth values if all of the texts are, and otherwise the texts themselves."""
    known = {text for text in texts if not _ABSENT.fullmatch(text)}
    if known and all(text.lower() in ("true", "false") for text in known):
        return {text: text.lower() == "true" for text in known}
    numbers = known and _numbers(known, decimal)
    if not numbers:
        return {text: text for text in texts}
    whole = all(number.is_integer() and abs(number) < 1e15 for number in numbers.values())
    return {text: int(number) if whole else number for text, number in numbers.items()}


def _numbers(texts: set[str], decimal: str | None) -> dict[str, float] | None:
    """The texts' values, if they can be read in one way alone. A currency sign is dropped."""
    if decimal != "," and all(map(_PLAIN.fullmatch, texts)):
        return {text: float(text) for text in texts}
    readings = []
    for mark in decimal or ".,":
        found = {}
        for text in texts:
            bare = unicodedata.normalize("NFKC", text).strip("$€£¥ ")
            if not _WRITTEN[mark].fullmatch(bare):
                break
            found[text] = float(re.sub(f"[^-\\d{mark}]", "", bare).replace(",", "."))
        else:
            readings.append(found)
    return readings[0] if readings and readings[0] == readings[-1] else None


def _json_list(text: str) -> list[str] | None:
    if not text.startswith("["):
        return None
    try:
        found = json.loads(text, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return None
    return [
        each if isinstance(each, str) else json.dumps(each) for each in found if each is not None
    ]
