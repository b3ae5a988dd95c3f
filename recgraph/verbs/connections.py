"""The `paths` verb: how a user and an item are joined by likes."""

from typing import Any

import numpy as np
from scipy.sparse import block_array
from scipy.sparse.csgraph import dijkstra, yen

from ..errors import UsageError
from ..graph.bipartite import Graph
from ..graph.lookup import find
from ..rows import Rows
from ..scoring.cut import rounded
from ..support import limits
from ..support.arrays import Array, Sparse, dense_row, row_numbers, with_values
from ..support.checks import list_length
from ..support.ids import Id

_FIELDS = ("distance", "length", "count", "strength", "path")
_MOST_PATHS, _NODES_A_PATH = 1000, 100


def connections(graph: Graph, user: Id, item: Id, n: int) -> Rows:
    """The `n` strongest simple paths, and a row for each counted length that has none of them.

    A path's strength is the product of its edges' weights over that of its inner degrees.
    """
    if list_length(n) > _MOST_PATHS:
        raise UsageError(f"At most {_MOST_PATHS:,} paths can be listed.")
    offset = len(graph.users)
    start, end = find(graph.users, user), offset + find(graph.items, item)
    edges = block_array([[None, graph.likes], [graph.liked_by, None]], format="csr")
    degree = np.r_[graph.user_degree, graph.item_degree]

    def label(node: int) -> str:
        return graph.users.label(node) if node < offset else graph.items.label(node - offset)

    between = f"from {label(start)} to {label(end)}"
    hops = dijkstra(edges, indices=start, unweighted=True)[end]
    if hops > limits.PATH_LENGTH:
        far = f"The distance {between} is {hops:.0f}, past the limit of {limits.PATH_LENGTH}."
        return Rows.of(
            [], [f"No path of likes leads {between}." if np.isinf(hops) else far], _FIELDS
        )
    distance = int(hops)
    counts = _simple_path_counts(edges, start, end, max(5, distance + 2))
    records: list[dict[str, Any]] = []
    for nodes in _strongest(edges, degree, start, end, n):
        strength = edges[nodes[:-1], nodes[1:]].prod() / degree[nodes[1:-1]].prod()
        path = " → ".join(f"{label(node)} [{degree[node]:.4g}]" for node in nodes)
        records.append({"length": len(nodes) - 1, "strength": float(strength), "path": path})
    records.sort(key=lambda record: -rounded(record["strength"]))
    listed = {record["length"] for record in records}
    records += [{"length": length} for length in counts if length not in listed]
    records = [{"distance": distance, "count": counts.get(r["length"])} | r for r in records]
    tally = ", ".join(f"{count:,} of length {length}" for length, count in counts.items())
    notice = f"The distance {between} is {distance}. Paths: {tally}. Degrees are in brackets."
    return Rows.of(records, [notice], _FIELDS)


def _simple_path_counts(edges: Sparse, start: int, end: int, longest: int) -> dict[int, int]:
    """Paths that repeat no node, by length.

    With the two ends taken out, this counts walks that never turn straight back. Such a walk needs
    four hops to return to a node, so the count is exact up to length 5, and to the distance + 2.
    """
    inner = np.ones(edges.shape[0])
    inner[[start, end]] = 0
    links = with_values(edges, np.ones(edges.nnz))
    degree, last = links @ inner, dense_row(links, end) * inner
    counts = {1: int(dense_row(links, start)[end])}
    before, walks = np.zeros_like(inner), dense_row(links, start) * inner
    for hops in range(1, longest - 1):
        before, walks = walks, (links @ walks - (degree - (hops > 2)) * before) * inner
        counts[hops + 2] = int(walks @ last)
    return {length: count for length, count in counts.items() if count}


def _strongest(edges: Sparse, degree: Array, start: int, end: int, n: int) -> list[Array]:
    # Half of each end's log degree goes on an edge, so that no cost is below 0.
    half = np.log(degree, out=np.zeros_like(degree), where=degree > 0) / 2
    cost = half[row_numbers(edges)] + half[edges.indices] - np.log(edges.data)
    costs = with_values(edges, cost.clip(min=1e-12))
    # Yen's algorithm searches the graph many times, so it gets only the nodes with the cheapest
    # detours, and more of them if a path through another could still be among the best.
    detour = dijkstra(costs, indices=[start, end]).sum(axis=0)
    ranked, size = np.argsort(detour, kind="stable"), _NODES_A_PATH * n
    while True:
        kept = np.union1d(ranked[:size], [start, end])
        first, last = kept.searchsorted([start, end])
        found, trees = yen(costs[kept][:, kept], first, last, n, return_predecessors=True)
        beyond = detour[ranked[size]] if size < len(ranked) else np.inf
        if np.isinf(beyond) or (len(found) == n and found[-1] <= beyond):
            break
        size *= 8
    paths = []
    for previous in trees:
        nodes = [last]
        while nodes[-1] != first:
            nodes.append(previous[nodes[-1]])
        paths.append(kept[nodes[::-1]])
    return paths
