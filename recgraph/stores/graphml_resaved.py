"""Undoing what igraph and Gephi do to a graph when they save it as GraphML."""

import re

import networkx as nx

from ..data.metadata import FORMAT_VERSION, Metadata, usual_scale
from .networkx_graph import SIDES, AnyGraph

_GEPHI_LAYOUT = {"x", "y", "r", "g", "b", "size"}


def restored(graph: AnyGraph) -> AnyGraph:
    """A graph as networkx read it, with its keys' defaults filled in and its nodes' own names.

    One that recgraph wrote and another program saved again is marked `resaved`.
    """
    nodes = [data for _, data in graph.nodes(data=True)]
    for kind, records in (("node", nodes), ("edge", [d for *_, d in graph.edges(data=True)])):
        defaults = graph.graph.get(f"{kind}_default", {})
        for data in records:
            data.update(defaults | data)
            # igraph gives every node and edge every attribute, as an empty text if it has none.
            for name in [name for name, value in data.items() if value == ""]:
                del data[name]
    if nodes and all(data.keys() >= _GEPHI_LAYOUT for data in nodes):
        _undo_gephi(graph)
    elif nodes and all(re.fullmatch(r"n\d+", node) for node in graph):
        return _undo_igraph(graph)
    return graph


def _undo_gephi(graph: AnyGraph) -> None:
    """Gephi adds a layout and labels, and drops the attributes of the graph itself."""
    for node, data in graph.nodes(data=True):
        for name in (*_GEPHI_LAYOUT, "z"):
            data.pop(name, None)
        if (label := data.pop("label", node)) != node:
            data.setdefault("title", label)
    if "recgraph" not in graph.graph and all(node.startswith(("user:", "item:")) for node in graph):
        ratings = [float(data["rating"]) for *_, data in graph.edges(data=True) if "rating" in data]
        scale = usual_scale((min(ratings), max(ratings)), len(ratings)) if ratings else None
        metadata = Metadata(scale=scale).to_json()
        graph.graph.update(recgraph=metadata, format_version=FORMAT_VERSION, resaved=True)


def _undo_igraph(graph: AnyGraph) -> AnyGraph:
    """igraph numbers the nodes, keeps their names in `id` or `name`, and their side in `type`."""
    names: dict[str, object] = {}
    for node, data in graph.nodes(data=True):
        for name, value in data.items():  # It has no integers.
            if isinstance(value, float) and value.is_integer():
                data[name] = int(value)
        if "bipartite" not in data and isinstance(data.get("type"), bool):
            data["bipartite"] = int(data.pop("type"))
        key = next((key for key in ("id", "_nx_name", "name") if key in data), None)
        if key and "recgraph" in graph.graph:
            names[node], graph.graph["resaved"] = data.pop(key), True
        elif key and data.get("bipartite") in (0, 1):
            names[node] = SIDES[data["bipartite"]], data.pop(key)
    if len(set(names.values())) < len(names):
        raise ValueError("two nodes of one side have the same name.")
    return nx.relabel_nodes(graph, names)
