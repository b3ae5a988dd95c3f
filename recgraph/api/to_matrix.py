"""The `to_matrix` command."""

import numpy as np
from scipy.sparse import csr_matrix

from ..data.matrix import Matrix
from ..errors import UsageError, option, unknown
from ..graph.bipartite import Graph
from ..support.arrays import keeping


def to_matrix(graph: Graph, values: str) -> Matrix:
    """A copy of the likes or of the ratings, in the form that implicit takes without converting."""
    if values not in ("likes", "ratings"):
        raise UsageError(unknown(f"value of {option('values')}", values, ("likes", "ratings")))
    ratings = graph.ratings
    cells = graph.likes if values == "likes" else keeping(ratings, ~np.isnan(ratings.data))
    matrix = csr_matrix(cells, dtype=np.float32, copy=True)
    return Matrix(matrix, list(graph.users.ids.all), list(graph.items.ids.all))
