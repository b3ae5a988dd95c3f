"""A Dataset from a networkx graph."""

from collections.abc import Hashable, Mapping
from typing import Any, TypeAlias

import networkx as nx

from ..data import normalize
from ..data.metadata import Metadata
from ..data.schema import SCHEMAS, Dataset, encode_attributes
from ..errors import InputError, InvalidValueError
from ..support.ids import id_text

#: A graph's nodes may be of any type that can be hashed.
AnyGraph: TypeAlias = "nx.Graph[Any]"
SIDES = ("user", "item")


def from_networkx(graph: AnyGraph) -> Dataset:
    """Copy a graph. An edge is an event, a friendship or an item link, by its two ends.

    An edge's `weight` becomes its count, and makes `weight_by="count"` the store's default.
    """
    from ..ingest import tidy

    names = {node: _name(graph, node) for node in graph}
    _check_distinct(names)
    rows: dict[str, list[tuple[object, ...]]] = {name: [] for name in SCHEMAS}
    for node, data in graph.nodes(data=True):
        side, name = names[node]
        attributes = {str(k): v for k, v in data.items() if k not in ("bipartite", "id")}
        rows[f"{side}s"].append((name, encode_attributes(attributes)))
    weighted = False
    for one, other, data in graph.edges(data=True):
        try:
            name, row = edge_row(names[one], names[other], data)
        except InvalidValueError as error:
            raise InputError(f"The edge from {one!r} to {other!r} is wrong: {error}") from None
        rows[name].append(row)
        if name == "events" and "count" not in data:
            weighted |= normalize.number(data.get("weight")) not in (None, 1)
    if "recgraph" in graph.graph:
        return tidy(rows, Metadata.from_json(graph.graph["recgraph"]))
    return tidy(rows, Metadata(defaults={"weighting": {"weight_by": "count"}} if weighted else {}))


def edge_row(
    one: tuple[str, str], other: tuple[str, str], data: Mapping[str, object]
) -> tuple[str, tuple[object, ...]]:
    """The table that an edge belongs in, and its row. Each end is a side and an id."""
    if one[0] == other[0] == "user":
        return "friends", (min(one[1], other[1]), max(one[1], other[1]))
    if one[0] == other[0]:
        weight = normalize.number(data.get("weight"))
        if weight is not None and weight <= 0:
            raise InvalidValueError("a link's weight must be above 0.")
        return "links", (one[1], other[1], weight or 1.0)
    user, item = (one[1], other[1]) if one[0] == "user" else (other[1], one[1])
    # The ids are settled already, so only the event's own values are read here.
    event = normalize.event(
        "user",
        "item",
        kind=data.get("kind"),
        rating=data.get("rating"),
        count=data.get("count", data.get("weight")),
        time=data.get("time", data.get("timestamp")),
        text=data.get("text"),
        basket=data.get("basket"),
        position=data.get("position"),
    )
    return "events", event._replace(user=user, item=item)


def _name(graph: AnyGraph, node: Hashable) -> tuple[str, str]:
    side, name = graph.nodes[node].get("bipartite"), node
    if isinstance(node, tuple) and len(node) == 2 and node[0] in SIDES:
        side, name = node
    elif side in (0, 1):
        side = SIDES[int(side)]
    elif side not in SIDES:
        raise InputError(
            f"The node {node!r} is neither a user nor an item. Give each node the attribute "
            "bipartite=0 (a user) or bipartite=1 (an item)."
        )
    if "recgraph" in graph.graph:
        return side, id_text(name)
    try:
        return side, normalize.node_id(name, side)
    except InvalidValueError as error:
        raise InputError(f"The node {normalize.shown(str(node))} is wrong: {error}") from None


def _check_distinct(names: Mapping[Hashable, tuple[str, str]]) -> None:
    first: dict[tuple[str, str], Hashable] = {}
    for node, name in names.items():
        if first.setdefault(name, node) is not node:
            raise InputError(
                f"Two nodes of one side have the same name as text: {first[name]!r} and {node!r}."
            )
