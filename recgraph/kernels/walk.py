"""The linear system behind a random walk with restart on an undirected graph."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array

from ..errors import RecgraphError
from ..support.arrays import Array, Sparse, inverse, row_numbers, row_sizes, with_values
from ..support.locks import cached_property
from . import loops
from .blocks import LANES, outgrows_cache
from .warmth import is_warm

# From this many edges, walks are worth the compiled loops, and blocks of them float32.
KERNEL_EDGES = 50_000
_SAVING_AN_EDGE = 4e-10  # seconds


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
    scratch = np.empty_like(z)
    for _ in range(_round_limit(damping)):
        if np.einsum("ij->j", np.abs(residual, out=scratch)).max() * damping <= tol * (1 - damping):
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
    visits: Array = np.maximum(z, (level > 0) * dtype(1e-30), out=z)
    return visits


@dataclass(frozen=True, eq=False)
class TwoHops:
    """Two hops of a random walk: from items, through their fans, to items again.

    It moves a block of flows, a column a walk, and is given the flow for each unit of degree.
    """

    likes: Sparse
    user_degree: Array
    item_degree: Array

    def __call__(self, block: Array) -> Array:
        if block.dtype == np.float32:
            return loops.lanes.there_and_back(*self._in_float32, block)
        edges = len(self.likes.data)
        if block.shape[1] == 1 and edges >= KERNEL_EDGES and is_warm(edges * _SAVING_AN_EDGE):
            return loops.lanes.one_there_and_back(*self._for_one_walk, block)
        # Reading one matrix twice is kinder to the processor's cache than also using `liked_by`.
        moved: Array = self._likes_turned @ ((self.likes @ block) * self._per_user[:, None])
        return moved

    def solve(self, component: Array, restart: Sparse, alpha: float, tol: float) -> Array:
        """`solve_walk` on the items, in float32 where that is quicker and accurate enough."""
        system = self.item_degree, component, restart, alpha**2
        if tol >= 1e-6 and alpha <= 0.85 and self.quickest_type(restart.shape[0]) is np.float32:
            # A quarter of the tolerance is left for rounding.
            return solve_walk(self, *system, 0.75 * tol, np.float32)
        return solve_walk(self, *system, tol)

    def quickest_type(self, walks: int) -> type:
        """float32 where the compiled loop pays, and the weights fit that type."""
        return np.float32 if walks == LANES and self._suits_lanes else np.float64

    @cached_property
    def per_item(self) -> Array:
        """1 over each item's degree."""
        return inverse(self.item_degree)

    @cached_property
    def _per_user(self) -> Array:
        return inverse(self.user_degree)

    @cached_property
    def _for_one_walk(self) -> tuple[Sparse, bool, Array]:
        """The likes, whether all weigh 1, and each user's factor.

        Users are put in the order of their sizes, so that the processor foresees where each ends.
        """
        likes, ones = self.likes, bool((self.likes.data == 1).all())
        if outgrows_cache(likes):
            return likes, ones, self._per_user
        order = np.argsort(row_sizes(likes).clip(max=255).astype(np.uint8), kind="stable")
        return likes[order], ones, self._per_user[order]

    @cached_property
    def _likes_turned(self) -> "csc_array[np.float64]":
        return self.likes.T

    @cached_property
    def _suits_lanes(self) -> bool:
        weights = self.likes.data
        return len(weights) >= KERNEL_EDGES and bool(1e-9 <= weights.min() <= weights.max() <= 1e9)

    @cached_property
    def _in_float32(self) -> tuple[Sparse, Array]:
        likes = self.likes
        return with_values(likes, likes.data.astype(np.float32)), self._per_user.astype(np.float32)


def _round_limit(damping: float) -> int:
    """Several times the rounds that the theory of conjugate gradients allows."""
    return 200 + int(200 / math.sqrt(1 - damping))


def _dots(left: Array, right: Array) -> Array:
    dots: Array = np.einsum("ij,ij->j", left, right)
    return dots


def _ratio(top: Array, bottom: Array) -> Array:
    return np.divide(top, bottom, out=np.zeros(len(top), top.dtype), where=bottom > 0)
