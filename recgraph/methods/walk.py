"""The linear system behind a random walk with restart on an undirected graph."""

import math
from collections.abc import Callable

import numpy as np

from ..errors import RecgraphError
from ..ranking.query import Queries
from ..support.arrays import Array, Sparse, inverse, row_numbers, row_sums, scaled
from ..support.parallel import in_threads
from .base import Contributions, Model


def solve_walk(
    spread: Callable[[Array], Array],
    degree: Array,
    component: Array,
    restart: Sparse,
    damping: float,
    tol: float,
    dtype: type = np.float64,
) -> Array:
    """Solve p = restart + damping · spread(p / degree), a column for each row of `restart`.

    `spread` multiplies by a symmetric matrix whose rows sum to `degree`. So in z = p / degree the
    system is symmetric and positive definite, and conjugate gradients solves it. Its slowest
    direction, a constant z over each component, is known and is solved first, exactly.

    The residual r is in units of p. Adding it to p is one more step of the walk for free, after
    which the L1 error is at most |r| · damping / (1 − damping): the solver stops on that bound.
    Nodes that the walk cannot reach get exactly 0, and all others more.
    """
    queries, nodes = row_numbers(restart), restart.indices
    volume = np.bincount(component, degree)
    level = np.zeros((len(volume), restart.shape[0]))
    np.add.at(level, (component[nodes], queries), restart.data)
    level = (level * inverse(volume)[:, None]).astype(dtype)[component]
    per_degree: Array = inverse(degree).astype(dtype)[:, None]
    degree = degree.astype(dtype)[:, None]

    residual: Array = level * -degree
    residual[nodes, queries] += restart.data * (degree[nodes, 0] > 0)
    z = level / dtype(1 - damping)
    direction, size = np.zeros_like(z), np.zeros(z.shape[1], dtype)
    scratch, ones = np.empty_like(z), np.ones(len(z), z.dtype)
    for _ in range(_round_limit(damping)):
        if (ones @ np.abs(residual, out=scratch)).max() * damping <= tol * (1 - damping):
            break
        np.multiply(residual, per_degree, out=scratch)
        size, previous = _dots(residual, scratch), size
        direction *= _ratio(size, previous)
        direction += scratch
        change = spread(direction)
        change *= -damping
        change += np.multiply(direction, degree, out=scratch)
        step = _ratio(size, _dots(direction, change))
        z += np.multiply(direction, step, out=scratch)
        residual -= np.multiply(change, step, out=change)
    else:
        raise RecgraphError(f"The walk did not converge to tol={tol:g}. Raise tol or lower alpha.")
    z *= degree
    z += residual
    return np.maximum(z, (level > 0) * dtype(1e-30), out=z)


def first_hop(edges: Sparse, from_user: Array, alpha: float) -> Sparse:
    """What each restart brings to the nodes at the end of `edges`.

    From a user the flow has made one hop to get there. A basket's starts there.
    """
    arrives = np.where(from_user, alpha, 1) * (1 - alpha)
    return scaled(edges, rows=arrives * inverse(row_sums(edges)))


class WalkedBack(Model):
    """A model that explains an item by a whole walk back from it, at the cost of a query."""

    def explain_each(
        self, query: Queries, items: Array, scores: Array
    ) -> list[list[Contributions]]:
        return list(in_threads(lambda item: self.explain(query, item), items.tolist()))


def _round_limit(damping: float) -> int:
    """Several times the rounds that the theory of conjugate gradients allows."""
    return 200 + int(200 / math.sqrt(1 - damping))


def _dots(left: Array, right: Array) -> Array:
    return np.einsum("ij,ij->j", left, right)


def _ratio(top: Array, bottom: Array) -> Array:
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom > 0)
