"""A Dataset to and from GraphML."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import networkx as nx
import pyarrow as pa

from ..data.metadata import FORMAT_VERSION, Metadata, check_format
from ..data.schema import KEYS, SCHEMAS, Dataset, decode_attributes, encode_attributes, table
from ..errors import InvalidValueError, RecgraphError
from ..support.clock import iso
from .graphml_resaved import restored
from .networkx_graph import SIDES, AnyGraph, edge_row, from_networkx

# XML cannot hold most control characters, so they and the escape itself are written as \uXXXX.
_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\ufffe\uffff]|\\\\(?=u[0-9a-f]{4})")
_TEXTS = ("kind", "text", "basket")
_EVENT = SCHEMAS["events"].names


def write_graphml(dataset: Dataset, path: Path, log_path: str | None = None) -> None:
    """Write everything. GraphML has no lists, so those and other odd values go in as JSON.

    `log_path` is where a store keeps its log of changes.
    """
    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    graph.graph.update(recgraph=dataset.metadata.to_json(), format_version=FORMAT_VERSION)
    if log_path:
        graph.graph["log_path"] = _escaped(log_path)
    for number, nodes in enumerate((dataset.users, dataset.items)):
        for name, text in _rows(nodes):
            attributes = decode_attributes(text)
            simple = {k: v for k, v in attributes.items() if _is_simple(k, v)}
            rest = {k: v for k, v in attributes.items() if k not in simple}
            more = {"json": json.dumps(rest)} if rest else {}
            data = simple | more | {"bipartite": number}
            graph.add_nodes_from([(_key(SIDES[number], name), data)])
    # networkx writes an edge's key as its id, which must be unique in the whole file.
    for number, (source, target, values) in enumerate(_edges(dataset)):
        graph.add_edge(source, target, f"e{number}", **values)
    nx.write_graphml_xml(graph, path, prettyprint=False)


def read_graphml(path: Path, to_rewrite: bool = False) -> tuple[Dataset, str | None]:
    """Our own GraphML whole, with its log's path if it has one, or anyone's bipartite graph."""
    try:
        graph = restored(nx.read_graphml(path, force_multigraph=True))
        if "recgraph" in graph.graph and not (to_rewrite and "resaved" in graph.graph):
            check_format(graph.graph["format_version"], path)
            return _own_dataset(graph), _unescaped(graph.graph.get("log_path", "")) or None
    except (ParseError, nx.NetworkXError, KeyError, ValueError, InvalidValueError) as error:
        raise RecgraphError(
            f"{path} is not valid GraphML, and was left as it is: {error}"
        ) from None
    if to_rewrite:
        raise RecgraphError(
            f"{path} was not written by recgraph, and a write would change its node names. "
            f"Copy it into a store first: recgraph load {path.name} --db NEW"
        )
    return from_networkx(graph), None


def _edges(dataset: Dataset) -> Iterator[tuple[str, str, Mapping[str, object]]]:
    events = dataset.events
    events = events.set_column(_EVENT.index("time"), "time", events["time"].cast("int64"))
    for user, item, *values in _rows(events):
        data = {name: v for name, v in zip(_EVENT[2:], values, strict=True) if v is not None}
        data.update({name: _escaped(data[name]) for name in _TEXTS if name in data})
        if "time" in data:
            data["time"] = iso(data["time"])
        yield _key("user", user), _key("item", item), data
    for user, friend in _rows(dataset.friends):
        yield _key("user", user), _key("user", friend), {}
    for item, related, weight in _rows(dataset.links):
        yield _key("item", item), _key("item", related), {"weight": weight}


def _own_dataset(graph: AnyGraph) -> Dataset:
    """What we wrote, exactly. An edge that another tool has added or doubled is read too."""
    rows: dict[str, dict[object, tuple[Any, ...]]] = {name: {} for name in SCHEMAS}
    names = {}
    for node, data in graph.nodes(data=True):
        side, _, name = _unescaped(node).partition(":")
        if side not in SIDES or not name:
            raise ValueError(f"the node {node!r} is named neither user:ID nor item:ID.")
        attributes = {k: v for k, v in data.items() if k not in ("bipartite", "json")}
        attributes |= json.loads(data.get("json", "{}"))
        names[node], rows[f"{side}s"][name] = (side, name), (name, encode_attributes(attributes))
    key_places = [_EVENT.index(key) for key in KEYS["events"]]
    for one, other, data in graph.edges(data=True):
        texts = {name: _unescaped(str(data.pop(name))) for name in _TEXTS if name in data}
        name, row = edge_row(names[one], names[other], data)
        if name != "events":
            if row[0] != row[1]:
                rows[name][row[:2]] = row
            continue
        event: dict[str, Any] = dict(zip(_EVENT, row, strict=True)) | texts
        values = tuple(event.values())
        key = tuple(values[place] for place in key_places)
        if key in rows[name]:
            event["count"] += rows[name][key][_EVENT.index("count")]
        rows[name][key] = tuple(event.values())
    tables = {name: table(name, list(each.values())) for name, each in rows.items()}
    return Dataset(**tables, metadata=Metadata.from_json(graph.graph["recgraph"]))


def _rows(rows: pa.Table) -> Iterator[tuple[Any, ...]]:
    return zip(*(column.to_pylist() for column in rows.columns), strict=True)


def _key(side: str, name: str) -> str:
    return _escaped(f"{side}:{name}")


def _is_simple(name: str, value: object) -> bool:
    if name in ("json", "bipartite") or not name.isidentifier():
        return False
    if isinstance(value, str):
        return bool(value) and not _UNWRITABLE.search(value)
    return isinstance(value, int | float)


def _escaped(text: str) -> str:
    return _UNWRITABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _unescaped(text: str) -> str:
    return re.sub(r"\\u([0-9a-f]{4})", lambda match: chr(int(match[1], 16)), text)
