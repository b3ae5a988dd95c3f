"""A Dataset's tables as people want them, and as `neo4j-admin database import` does."""

import json
import re
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ...data.metadata import FORMAT_VERSION
from ...data.schema import TEXT, Dataset, decode_attributes
from .bundle import Part, guarded

_NEO4J_TYPES = {str: "string", int: "long", float: "double", bool: "boolean"}
_NODE_FILES = ("users", "items", "genres", "marker")
_BETWEEN = "\x1f"  # the values of an array


def for_people(dataset: Dataset, as_text: bool) -> dict[str, Part]:
    """A file a table, with a column an attribute. Only the events are written when empty."""
    parts = {}
    for name, table in dataset.tables().items():
        columns = [(key, key, table[key], "plain") for key in table.column_names]
        if name in ("users", "items"):
            columns = [(name[:-1], "id", table["id"], "plain")]
            for key, values in _attributes(table).items():
                kinds = {_kind(value) for value in values if value is not None}
                plain = kinds == {(str, False)} or (len(kinds) == 1 and not as_text)
                cells = values if plain else [_json(value) for value in values]
                columns.append((key, f".{key}", pa.array(cells), "plain" if plain else "json"))
        headers: list[str] = []
        arrays, reading = [], []
        for header, key, column, coding in columns:
            if as_text and column.type == TEXT and coding == "plain":
                column, coding = guarded(column), "guarded"
            if key == "time":
                column = _iso(column) if as_text else column.cast(pa.timestamp("us", "UTC"))
            headers.append(header + "_" * headers.count(header))
            arrays.append(column)
            reading.append((key, coding))
        headers = guarded(pa.array(headers)).to_pylist() if as_text else headers
        if len(table) or name == "events":
            parts[name] = Part(pa.table(arrays, headers), list(reading))
    return parts


def for_neo4j_admin(dataset: Dataset) -> dict[str, Part]:
    """recgraph's Neo4j model. Columns marked IGNORE are there for reading the export back."""
    events, parts = dataset.events, {}
    kinds = pc.unique(events["kind"])
    types = [kind.upper() for kind in kinds.to_pylist()]
    whole = pc.all(pc.equal(events["count"], pc.round(events["count"]))).as_py()
    whole = whole and pc.max(pc.abs(events["count"])).as_py() < 2**53
    parts["events"] = _part(
        (":START_ID(User)", "user", events["user"]),
        (":END_ID(Item)", "item", events["item"]),
        (":TYPE", None, pa.array(types, TEXT).take(pc.index_in(events["kind"], kinds))),
        ("kind:IGNORE", "kind", events["kind"]),
        ("rating:double", "rating", events["rating"]),
        (
            f"count:{'long' if whole else 'double'}",
            "count",
            events["count"].cast("int64" if whole else "double"),
        ),
        ("time:datetime", "time", _iso(events["time"])),
        ("text", "text", events["text"]),
    )
    for name, label in (("users", "User"), ("items", "Item")):
        table = getattr(dataset, name)
        properties = [
            (f"{key}:{form}", None, cells)
            for key, values in _attributes(table).items()
            if re.fullmatch(r"[^:(){}\n\r]+", key) and (name, key) != ("items", "genres")
            for form, cells in [_typed(values)]
        ]
        parts[name] = _part(
            (f"id:ID({label})", "id", table["id"]),
            (":LABEL", None, [label] * len(table)),
            ("attributes:IGNORE", "attributes", table["attributes"]),
            *properties,
        )
    described = zip(
        dataset.items["id"].to_pylist(), _attributes(dataset.items).get("genres", []), strict=False
    )
    members = [(item, genre) for item, genres in described for genre in genres or ()]
    genres = sorted({genre for _, genre in members})
    parts["genres"] = _part(
        ("name:ID(Genre)", None, genres), (":LABEL", None, ["Genre"] * len(genres))
    )
    parts["in_genre"] = _part(
        (":START_ID(Item)", None, [item for item, _ in members]),
        (":END_ID(Genre)", None, [genre for _, genre in members]),
        (":TYPE", None, ["IN_GENRE"] * len(members)),
    )
    for name, label, kind in (("friends", "User", "FRIEND"), ("links", "Item", "RELATED")):
        table = getattr(dataset, name)
        headers = f":START_ID({label})", f":END_ID({label})", "weight:double"
        own = zip(headers, table.column_names, table.columns, strict=False)
        parts[name] = _part(*own, (":TYPE", None, [kind] * len(table)))
    marker = {
        "id:ID(Recgraph)": "graph",
        ":LABEL": "Recgraph",
        "metadata": dataset.metadata.to_json(),
    }
    marker |= {"format_version:long": str(FORMAT_VERSION), "loads:long": "0"}
    marker |= {
        "kinds:string[]": _BETWEEN.join(kinds.to_pylist()),
        "types:string[]": _BETWEEN.join(types),
    }
    parts["marker"] = _part(*((header, None, [value]) for header, value in marker.items()))
    return {name: part for name, part in parts.items() if len(part.table)}


def admin_command(parts: dict[str, Part]) -> str:
    """The command that imports these files into an empty database."""
    # Newer releases refuse a file name that has no folder.
    files = (f"--{'nodes' if n in _NODE_FILES else 'relationships'}=./{n}.csv" for n in parts)
    options = "--multiline-fields=true --array-delimiter=U+001F"
    return f"neo4j-admin database import full {options} {' '.join(files)} -- neo4j"


def _part(*columns: tuple[str, str | None, Any]) -> Part:
    headers, keys, cells = zip(*columns, strict=True)
    return Part(pa.table(list(cells), list(headers)), [key and (key, "plain") for key in keys])


def _attributes(nodes: Any) -> dict[str, list[Any]]:
    records = list(map(decode_attributes, nodes["attributes"].to_pylist()))
    names = sorted(set().union(*records), key=lambda name: (name != "title", name))
    return {name: [record.get(name) for record in records] for name in names}


def _typed(values: list[Any]) -> tuple[str, Any]:
    """A column's Neo4j type and its cells. Values of several types all become text."""
    kinds = {_kind(value) for value in values if value is not None}
    kinds = {(float, False)} if kinds == {(int, False), (float, False)} else kinds
    kind, is_list = kinds.pop() if len(kinds) == 1 else (str, False)

    def text(value: Any) -> str | None:
        if is_list and isinstance(value, list):
            return _BETWEEN.join(map(str, value))
        return value if isinstance(value, str) else _json(value)

    return _NEO4J_TYPES[kind] + "[]" * is_list, pa.array(map(text, values), TEXT)


def _kind(value: Any) -> tuple[type, bool]:
    return (type(value[0]), True) if isinstance(value, list) else (type(value), False)


def _json(value: Any) -> str | None:
    return None if value is None else json.dumps(value, ensure_ascii=False)


def _iso(times: Any) -> Any:
    whole = pc.all(pc.equal(pc.subsecond(times), 0)).as_py()
    texts = times.cast(pa.timestamp("s" if whole else "us")).cast(TEXT)
    return pc.binary_join_element_wise(pc.binary_replace_slice(texts, 10, 11, "T"), "Z", "")
