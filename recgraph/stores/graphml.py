"""A Dataset from a networkx graph, and to and from GraphML."""

import json
import math
import re
from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import ParseError

import networkx as nx

from ..data.metadata import FORMAT_VERSION, Metadata, check_format
from ..errors import RecgraphError
from ..support import limits
from ..support.clock import iso, parse_instant
from ..support.ids import id_text

if TYPE_CHECKING:
    from ..data.schema import Dataset

_SIDES = ("user", "item")
# XML cannot hold most control characters, so they and the escape itself are written as \uXXXX.
_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\ufffe\uffff]|\\\\(?=u[0-9a-f]{4})")


def from_networkx(graph: Any) -> "Dataset":
    """Copy a graph. An edge is an event, a friendship or an item link, by its two ends.

    An edge's `weight` becomes its count, and makes `weight_by="count"` the store's default.
    """
    from ..data.schema import encode_attributes
    from ..ingest import tidy

    names = {node: _name(graph, node) for node in graph}
    if len(set(names.values())) < len(names):
        raise RecgraphError("Two nodes of one side have the same name as text, such as 1 and '1'.")
    if not all(0 < len(name.encode()) <= limits.ID_BYTES for _, name in names.values()):
        raise RecgraphError(f"A node's name must have from 1 to {limits.ID_BYTES:,} bytes.")
    rows: dict[str, list[Any]] = {k: [] for k in ("events", "users", "items", "friends", "links")}
    for node, data in graph.nodes(data=True):
        side, name = names[node]
        attributes = {str(k): v for k, v in data.items() if k not in ("bipartite", "id")}
        rows[f"{side}s"].append((name, encode_attributes(attributes)))
    weighted = False
    for one, other, data in graph.edges(data=True):
        (side, first), (other_side, second) = names[one], names[other]
        try:
            if side != other_side:
                pair = (first, second) if side == "user" else (second, first)
                rows["events"].append((*pair, *_event(data)))
                weighted |= "count" not in data and data.get("weight", 1) != 1
            elif side == "user":
                rows["friends"].append((first, second))
            elif _number(data.get("weight", 1)) <= 0:
                raise ValueError("a link's weight must be above 0.")
            else:
                rows["links"].append((first, second, _number(data.get("weight", 1))))
        except (TypeError, ValueError, RecgraphError) as error:
            raise RecgraphError(f"The edge from {one!r} to {other!r} is wrong: {error}") from None
    if "recgraph" in graph.graph:
        return tidy(rows, Metadata.from_json(graph.graph["recgraph"]))
    return tidy(rows, Metadata(defaults={"weighting": {"weight_by": "count"}} if weighted else {}))


def write_graphml(dataset: "Dataset", path: Path) -> None:
    """Write everything. GraphML has no lists, so those and other odd values go in as JSON."""
    from ..data.schema import decode_attributes

    graph = nx.MultiDiGraph(recgraph=dataset.metadata.to_json(), format_version=FORMAT_VERSION)

    def key(side: str, name: str) -> str:
        return _escaped(f"{side}:{name}")

    def lines(table: Any) -> Any:
        return zip(*(column.to_pylist() for column in table.columns), strict=True)

    for number, (side, table) in enumerate((("user", dataset.users), ("item", dataset.items))):
        for name, text in lines(table):
            attributes = decode_attributes(text)
            simple = {k: v for k, v in attributes.items() if _is_simple(k, v)}
            rest = {k: v for k, v in attributes.items() if k not in simple}
            more = {"json": json.dumps(rest)} if rest else {}
            graph.add_nodes_from([(key(side, name), simple | more | {"bipartite": number})])
    events = dataset.events.set_column(5, "time", dataset.events["time"].cast("int64"))
    for user, item, kind, rating, count, time, text, *_ in lines(events):
        data = {"kind": _escaped(kind), "rating": rating, "count": count}
        data |= {"time": None if time is None else iso(time), "text": text and _escaped(text)}
        known = {name: value for name, value in data.items() if value is not None}
        graph.add_edge(key("user", user), key("item", item), **known)
    graph.add_edges_from((key("user", a), key("user", b)) for a, b in lines(dataset.friends))
    graph.add_weighted_edges_from(
        (key("item", a), key("item", b), weight) for a, b, weight in lines(dataset.links)
    )
    nx.write_graphml_xml(graph, path, prettyprint=False)


def read_graphml(path: Path, to_rewrite: bool = False) -> "Dataset":
    """Read our own GraphML whole, or anyone's bipartite graph."""
    try:
        graph = nx.read_graphml(path, force_multigraph=True)
    except (ParseError, nx.NetworkXError, KeyError, ValueError) as error:
        raise RecgraphError(
            f"{path} is not valid GraphML, and was left as it is: {error}"
        ) from None
    if "recgraph" not in graph.graph:
        if to_rewrite:
            raise RecgraphError(
                f"{path} was not written by recgraph, and a write would change its node names. "
                f"Copy it into a store first: recgraph load {path.name} --db NEW"
            )
        return from_networkx(graph)
    check_format(graph.graph["format_version"], path)
    for _, data in graph.nodes(data=True):
        data.update(json.loads(data.pop("json", "{}")))
    for _, _, data in graph.edges(data=True):
        data.update({name: _unescaped(data[name]) for name in ("kind", "text") if name in data})
    keys = {node: tuple(_unescaped(node).split(":", 1)) for node in graph}
    return from_networkx(nx.relabel_nodes(graph, keys))


def _name(graph: Any, node: Hashable) -> tuple[str, str]:
    if isinstance(node, tuple) and len(node) == 2 and node[0] in _SIDES:
        return node[0], id_text(node[1])
    side = graph.nodes[node].get("bipartite")
    if side in (0, 1) or side in _SIDES:
        return side if side in _SIDES else _SIDES[int(side)], id_text(node)
    raise RecgraphError(
        f"The node {node!r} is neither a user nor an item. Give each node the attribute "
        "bipartite=0 (a user) or bipartite=1 (an item)."
    )


def _event(data: dict[str, Any]) -> tuple[Any, ...]:
    rating = data.get("rating")
    rating = None if rating is None or rating != rating else _number(rating)
    time = data.get("time", data.get("timestamp"))
    return (
        str(data.get("kind") or ("interacted" if rating is None else "rated")).lower(),
        rating,
        _number(data.get("count", data.get("weight", 1))),
        None if time is None else parse_instant(time),
        None if data.get("text") is None else str(data["text"]),
    )


def _number(value: Any) -> float:
    if not math.isfinite(float(value)):
        raise ValueError(f"{value} is not a finite number.")
    return float(value)


def _is_simple(name: str, value: Any) -> bool:
    if name in ("json", "bipartite") or not name.isidentifier():
        return False
    if isinstance(value, str):
        return bool(value) and not _UNWRITABLE.search(value)
    return isinstance(value, int | float)


def _escaped(text: str) -> str:
    return _UNWRITABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _unescaped(text: str) -> str:
    return re.sub(r"\\u([0-9a-f]{4})", lambda match: chr(int(match[1], 16)), text)
