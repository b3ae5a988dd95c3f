"""The `paths` command: how a user and an item are joined by likes."""

import numpy as np

from ..errors import UsageError
from ..graph import routes
from ..graph.bipartite import Graph
from ..graph.lookup import find
from ..kernels.rounding import rounded
from ..rows import Rows
from ..support import limits
from ..support.checks import list_length
from ..support.ids import Id

_FIELDS = ("distance", "length", "count", "strength", "path")
_MOST_PATHS = 1000


def paths(graph: Graph, user: Id, item: Id, n: int) -> Rows:
    """The `n` strongest simple paths, and a row for each counted length that has none of them.

    A path's strength is the product of its edges' weights over that of its inner degrees.
    """
    if list_length(n) > _MOST_PATHS:
        raise UsageError(f"At most {_MOST_PATHS:,} paths can be listed.")
    offset, who, what = len(graph.users), find(graph.users, user), find(graph.items, item)
    start, end = who, offset + what

    def label(node: int) -> str:
        return graph.users.label(node) if node < offset else graph.items.label(node - offset)

    def with_degree(node: int) -> str:
        degree = graph.user_degree[node] if node < offset else graph.item_degree[node - offset]
        return f"{label(node)} [{degree:.4g}]"

    between, counts = f"from {label(start)} to {label(end)}", _exact_counts(graph, who, what)
    if not counts:
        hops = routes.distance(graph, start, end)
        far = f"The distance {between} is {hops:.0f}, past the limit of {limits.PATH_LENGTH}."
        return Rows.of(
            [], [f"No path of likes leads {between}." if np.isinf(hops) else far], _FIELDS
        )
    distance = min(counts)
    strongest = routes.strongest_paths(graph, start, end, n)
    strongest.sort(key=lambda found: -rounded(found[1]))
    listed = [
        (len(path) - 1, worth, " → ".join(map(with_degree, path))) for path, worth in strongest
    ]
    unlisted = [
        (length, None, None) for length in sorted(counts.keys() - {each[0] for each in listed})
    ]
    records = [
        dict(zip(_FIELDS, (distance, length, counts.get(length), strength, path), strict=True))
        for length, strength, path in [*listed, *unlisted]
    ]
    tally = ", ".join(f"{count:,} of length {length}" for length, count in counts.items())
    notice = f"The distance {between} is {distance}. Paths: {tally}. Degrees are in brackets."
    return Rows.of(records, [notice], _FIELDS)


def _exact_counts(graph: Graph, user: int, item: int) -> dict[int, int]:
    """The numbers of paths up to length 5 or the distance + 2. None is counted past the limit."""
    counts: dict[int, int] = {}
    for length, number in routes.path_counts(graph, user, item):
        if number:
            counts[length] = number
        if length >= (max(5, min(counts) + 2) if counts else limits.PATH_LENGTH):
            break
    return counts
