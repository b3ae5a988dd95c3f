"""A Dataset as `neo4j-admin database import` wants it."""

import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from ...data.metadata import FORMAT_VERSION
from ...data.schema import TEXT, Dataset
from ...neo4j.attribute_nodes import GENRES, check_names, kept_as_nodes, memberships, node_names
from .bundle import Column, Part
from .columns import as_json, attribute_values, iso_times, value_types

_NEO4J_TYPES: dict[type, str] = {str: "string", int: "long", float: "double", bool: "boolean"}
_BETWEEN = "\x1f"  # the values of an array


def for_neo4j_admin(dataset: Dataset) -> dict[str, Part]:
    """recgraph's Neo4j model. Columns marked IGNORE are there for reading the export back."""
    kinds = list(map(str, pc.unique(dataset.events["kind"]).to_pylist()))
    types = [kind.upper() for kind in kinds]
    check_names(dataset.metadata.nodes, types)
    of_items = attribute_values(dataset.items)
    as_nodes = {name: of_items.pop(name, []) for name in kept_as_nodes(dataset.metadata.nodes)}
    parts = {
        "events": _events(dataset.events, kinds, types),
        "users": _nodes(dataset.users, "User", attribute_values(dataset.users)),
        "items": _nodes(dataset.items, "Item", of_items),
    }
    for attribute, values in as_nodes.items():
        parts |= _attribute_nodes(attribute, dataset.items, values)
    for name, label, kind in (("friends", "User", "FRIEND"), ("links", "Item", "RELATED")):
        table = dataset.tables()[name]
        headers = f":START_ID({label})", f":END_ID({label})", "weight:double"
        own = zip(headers, table.column_names, table.columns, strict=False)
        parts[name] = _part(*own, (":TYPE", None, [kind] * len(table)))
    marker = {
        "id:ID(Recgraph)": "graph",
        ":LABEL": "Recgraph",
        "metadata": dataset.metadata.to_json(),
        "format_version:long": str(FORMAT_VERSION),
        "loads:long": "0",
        "kinds:string[]": _BETWEEN.join(kinds),
        "types:string[]": _BETWEEN.join(types),
    }
    parts["marker"] = _part(*((header, None, [value]) for header, value in marker.items()))
    return {name: part for name, part in parts.items() if len(part.table)}


def admin_command(parts: dict[str, Part]) -> str:
    """The command that imports these files into an empty database."""
    # Newer releases refuse a file name that has no folder.
    files = (
        f"--{'nodes' if ':LABEL' in part.table.column_names else 'relationships'}=./{name}.csv"
        for name, part in parts.items()
    )
    options = "--multiline-fields=true --array-delimiter=U+001F"
    return f"neo4j-admin database import full {options} {' '.join(files)} -- neo4j"


def _events(events: pa.Table, kinds: list[str], types: list[str]) -> Part:
    counts = events["count"]
    whole = pc.all(pc.equal(counts, pc.round(counts))).as_py()
    whole = whole and pc.max(pc.abs(counts)).as_py() < 2**53
    numbers = pc.index_in(events["kind"], pa.array(kinds, TEXT))
    return _part(
        (":START_ID(User)", "user", events["user"]),
        (":END_ID(Item)", "item", events["item"]),
        (":TYPE", None, pa.chunked_array([types], TEXT).take(numbers)),
        ("kind:IGNORE", "kind", events["kind"]),
        ("rating:double", "rating", events["rating"]),
        ("count:long", "count", counts.cast("int64"))
        if whole
        else ("count:double", "count", counts),
        ("time:datetime", "time", iso_times(events["time"])),
        ("text", "text", events["text"]),
        ("basket", "basket", events["basket"]),
        ("position:double", "position", events["position"]),
    )


def _nodes(table: pa.Table, label: str, attributes: dict[str, list[object]]) -> Part:
    properties = []
    for name, values in attributes.items():
        if re.fullmatch(r"[^:(){}\n\r]+", name):
            form, cells = _typed(values)
            properties.append((f"{name}:{form}", None, cells))
    return _part(
        (f"id:ID({label})", "id", table["id"]),
        (":LABEL", None, [label] * len(table)),
        ("attributes:IGNORE", "attributes", table["attributes"]),
        *properties,
    )


def _attribute_nodes(attribute: str, items: pa.Table, values: list[object]) -> dict[str, Part]:
    """The nodes of an attribute's values, in a file for each type, and the edges to them."""
    kind, label = node_names(attribute)
    numbers: dict[tuple[bool, object], int] = {}  # To Neo4j, 1 equals 1.0 but not true.
    starts, ends, positions = [], [], []
    for item, value in zip(items["id"].to_pylist(), values, strict=False):
        if isinstance(value, str | int | float | list):
            for name, position in memberships(attribute, value):
                starts.append(item)
                ends.append(numbers.setdefault((isinstance(name, bool), name), len(numbers)))
                positions.append(position)
    parts, stem = {}, GENRES if attribute == GENRES else f"{label.lower()}-nodes"
    for python_type, neo4j_type in _NEO4J_TYPES.items():
        named = {n: name for (_, name), n in numbers.items() if type(name) is python_type}
        parts[stem if python_type is str else f"{stem}-{neo4j_type}"] = _part(
            (f":ID({label})", None, list(named)),
            (f"name:{neo4j_type}", None, list(named.values())),
            (":LABEL", None, [label] * len(named)),
        )
    parts[kind.lower()] = _part(
        (":START_ID(Item)", None, starts),
        (f":END_ID({label})", None, ends),
        (":TYPE", None, [kind] * len(starts)),
        ("position:long", None, pa.chunked_array([positions], pa.int64())),
    )
    return parts


def _part(*columns: "tuple[str, str | None, Column | Sequence[object]]") -> Part:
    headers, keys, cells = zip(*columns, strict=True)
    return Part(pa.table(list(cells), list(headers)), [key and (key, "plain") for key in keys])


def _typed(values: list[object]) -> tuple[str, Column]:
    """A column's Neo4j type and its cells. Values of several types all become text."""
    types = value_types(values)
    types = {(float, False)} if types == {(int, False), (float, False)} else types
    kind, is_list = types.pop() if len(types) == 1 else (str, False)

    def text(value: object) -> str | None:
        if is_list and isinstance(value, list):
            return _BETWEEN.join(map(str, value))
        return value if isinstance(value, str) else as_json(value)

    form = f"{_NEO4J_TYPES[kind]}[]" if is_list else _NEO4J_TYPES[kind]
    return form, pa.chunked_array([list(map(text, values))], TEXT)
