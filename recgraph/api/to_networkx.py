"""The `to_networkx` command."""

from collections.abc import Mapping

import networkx as nx
from scipy.sparse import triu

from ..graph.bipartite import Graph
from ..graph.relations import joined, weighted_relations
from ..methods.personal_rank import PersonalRank


def to_networkx(graph: Graph, extra: Mapping[str, float]) -> "nx.Graph[tuple[str, str]]":
    """The graph that personal-rank walks, on which `nx.pagerank` equals it."""
    relations = weighted_relations(graph, extra, PersonalRank.relation_parameters)
    result: nx.Graph[tuple[str, str]] = nx.Graph()
    keys = []
    for side, nodes in enumerate((graph.users, graph.items)):
        own = [(nodes.noun, each) for each in nodes.ids.all]
        records = (nodes.attributes_of(n) | {"bipartite": side} for n in range(len(nodes)))
        result.add_nodes_from(zip(own, records, strict=True))
        keys += own
    both_ways, values = joined(graph, relations)
    edges, keys = triu(both_ways, format="coo"), keys + values
    triples = zip(edges.row.tolist(), edges.col.tolist(), edges.data.tolist(), strict=True)
    result.add_weighted_edges_from((keys[one], keys[other], w) for one, other, w in triples)
    return result
