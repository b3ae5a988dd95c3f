"""Kept until `api/to_networkx.py` uses `graph/relations.py`."""

from collections.abc import Mapping

from ..graph.bipartite import Graph
from ..graph.relations import joined, weighted_relations
from ..support.arrays import Sparse

EXTRA_EDGES = ("genre", "tag", "friend", "link")


def all_edges(graph: Graph, weights: Mapping[str, float]) -> tuple[Sparse, list[tuple[str, str]]]:
    return joined(graph, weighted_relations(graph, weights, EXTRA_EDGES))
