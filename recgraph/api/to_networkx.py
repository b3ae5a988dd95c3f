"""The `to_networkx` command."""

from collections.abc import Mapping
from typing import Any

import networkx as nx
from scipy.sparse import triu

from ..errors import UsageError, unknown
from ..graph.bipartite import Graph
from ..methods.wide_walk import EXTRA_EDGES, all_edges


def to_networkx(graph: Graph, extra: Mapping[str, float]) -> Any:
    """The graph that personal-rank walks, on which `nx.pagerank` equals it."""
    for name in extra.keys() - {*EXTRA_EDGES}:
        raise UsageError(unknown("kind of edge", name, EXTRA_EDGES))
    result, keys = nx.Graph(), []
    for side, nodes in enumerate((graph.users, graph.items)):
        own = [(nodes.noun, each) for each in nodes.ids.all]
        records = (nodes.attributes_of(n) | {"bipartite": side} for n in range(len(nodes)))
        result.add_nodes_from(zip(own, records, strict=True))
        keys += own
    edges, topics = all_edges(graph, extra)
    edges, keys = triu(edges), keys + topics
    triples = zip(edges.row.tolist(), edges.col.tolist(), edges.data.tolist(), strict=True)
    result.add_weighted_edges_from((keys[one], keys[other], w) for one, other, w in triples)
    return result
