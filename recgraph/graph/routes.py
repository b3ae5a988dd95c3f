"""Simple paths between a user and an item. Nodes are numbered users first, and then items."""

from collections.abc import Iterator
from itertools import count

import numpy as np
from scipy.sparse import block_array
from scipy.sparse.csgraph import dijkstra, yen

from ..support.arrays import Array, Sparse, dense_row, row_numbers, with_values
from .bipartite import Graph

_NODES_A_PATH = 100


def distance(graph: Graph, start: int, end: int) -> float:
    """The fewest hops between two nodes, by a search of the whole graph."""
    return float(dijkstra(_square(graph.likes), indices=[start], unweighted=True)[0, end])


def path_counts(graph: Graph, user: int, item: int) -> Iterator[tuple[int, int]]:
    """Each odd length, with the number of paths of that length that repeat no node.

    With the two ends taken out, this counts walks that never turn straight back. Such a walk needs
    four hops to return to a node, so the count is exact up to length 5, and to the distance + 2.
    """
    links = with_values(graph.likes, np.ones(graph.likes.nnz))
    first, last = dense_row(links, user), dense_row(graph.liked_by, item) > 0
    yield 1, int(first[item])
    user_degree, item_degree = np.diff(links.indptr) - last, np.diff(graph.liked_by.indptr) - first
    at_users, at_items = np.zeros(len(last)), first
    at_items[item] = 0
    for length in count(3, 2):
        at_users = links @ at_items - (user_degree - 1) * at_users
        at_users[user] = 0
        yield length, int(at_users @ last)
        at_items = at_users @ links - (item_degree - (length > 3)) * at_items
        at_items[item] = 0


def strongest_paths(graph: Graph, start: int, end: int, n: int) -> list[tuple[Array, float]]:
    """The nodes and the strength of the `n` strongest simple paths, or of all if there are fewer.

    They are sought among the nodes near either end, and further out until no path through another
    node could be among them.
    """
    users, degree = len(graph.users), np.r_[graph.user_degree, graph.item_degree]
    half = np.log(degree, out=np.zeros_like(degree), where=degree > 0) / 2
    radius = max(half[start], half[end], 0)
    while True:
        (one, out), (other, back) = (
            _near(graph, half, *ends, radius) for ends in ((start, end), (end, start))
        )
        nodes, bound = np.flatnonzero(one | other), out + back
        split = nodes.searchsorted(users)
        edges = _square(graph.likes[nodes[:split]][:, nodes[split:] - users])
        costs = with_values(edges, _costs(edges, half[nodes], half[nodes]))
        first, last = nodes.searchsorted([start, end])
        found, paths = _cheapest(costs, first, last, n)
        if np.isinf(bound) or (len(found) == n and found[-1] <= bound):
            break
        radius = max(min(out, back), min(radius + 1, found[-1] / 2 if len(found) == n else np.inf))
        radius = np.inf if edges.nnz > graph.likes.nnz / 2 else radius
    return [
        (nodes[path], float(edges[path[:-1], path[1:]].prod() / degree[nodes[path[1:-1]]].prod()))
        for path in paths
    ]


def _square(likes: Sparse) -> Sparse:
    return block_array([[None, likes], [likes.T.tocsr(), None]], format="csr")


def _costs(edges: Sparse, of_rows: Array, of_columns: Array) -> Array:
    """Half of each end's log degree goes on an edge, so that no cost is below 0."""
    costs = of_rows[row_numbers(edges)] + of_columns[edges.indices] - np.log(edges.data)
    positive: Array = costs.clip(min=1e-12)
    return positive


def _near(graph: Graph, half: Array, start: int, stop: int, radius: float) -> tuple[Array, float]:
    """The nodes within `radius` of `start`, not through `stop`, and the least cost of another."""
    if np.isinf(radius):
        return np.ones(len(half), bool), np.inf
    users, cost, frontier = len(graph.users), np.full(len(half), np.inf), np.array([start])
    cost[start] = 0
    while len(frontier):
        of_users = frontier[0] < users
        edges = graph.likes[frontier] if of_users else graph.liked_by[frontier - users]
        offset = users if of_users else 0
        reached = cost[frontier][row_numbers(edges)] + _costs(edges, half[frontier], half[offset:])
        better = reached < cost[offset:][edges.indices]
        nodes, reached = edges.indices[better] + offset, reached[better]
        np.minimum.at(cost, nodes, reached)
        frontier = np.unique(nodes[(reached <= radius) & (nodes != stop)])
    cost[stop] = 0
    return cost <= radius, cost.min(where=cost > radius, initial=np.inf)


def _cheapest(costs: Sparse, start: int, end: int, n: int) -> tuple[Array, list[Array]]:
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
    return found, paths
