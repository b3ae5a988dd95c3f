"""At most so many of one genre or brand in a list: `--max-per`."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from ..graph.nodes import Nodes
from ..kernels.product import Product
from ..support.arrays import Array, Sparse
from .query import Scores, dense
from .top_k import Best, best

#: An attribute and one of its values.
Value: TypeAlias = tuple[str, object]


@dataclass(frozen=True, eq=False)
class Caps:
    """For each attribute, how many nodes of a list may share one of its values."""

    nodes: Nodes
    limits: dict[str, int]

    def values_of(self, node: int) -> set[Value]:
        """A node counts toward each of its values. One with none is never held back."""
        record, found = self.nodes.records[node], set[Value]()
        for name in self.limits:
            held = record.get(name, [])
            found.update((name, each) for each in (held if isinstance(held, list) else [held]))
        return found


class CappedLists:
    """Lists that grow from the best node down, passing over each that would break a cap."""

    def __init__(self, caps: Caps, length: int, hidden: Sparse, allowed: Array | None) -> None:
        rows, self._caps, self._hidden, self._allowed = hidden.shape[0], caps, hidden, allowed
        self.found = Best(np.full((rows, length), -1), np.full((rows, length), -np.inf))
        self.lengths = np.zeros(rows, int)
        self._counts: list[Counter[Value]] = [Counter() for _ in range(rows)]
        self._used_up: list[set[Value]] = [set() for _ in range(rows)]

    def extend(
        self, scores: Scores, min_score: float, pool: int, reorder: Callable[[Best], Best] | None
    ) -> None:
        """Take from a `pool` of each row's best at a time, until its list is full or none is left.

        `reorder` may put the first pool in another order.
        """
        length = self.found.columns.shape[1]
        rows = np.flatnonzero(self.lengths < length)
        while len(rows):
            found = self._best_open(_of_rows(scores, rows), rows, pool, min_score)
            found, reorder = reorder(found) if reorder else found, None
            for row, nodes, values in zip(rows.tolist(), *found, strict=True):
                self._take(row, nodes[nodes >= 0].tolist(), values)
            rows = rows[(self.lengths[rows] < length) & (found.columns[:, -1] >= 0)]

    def _best_open(self, scores: Scores, rows: Array, pool: int, min_score: float) -> Best:
        """The best nodes that are not hidden or listed, and that have no value that is used up."""
        if self.lengths[rows].any():
            scores = dense(scores, len(rows))
            for own, row in zip(scores, rows.tolist(), strict=True):
                own[self.found.columns[row, : self.lengths[row]]] = -np.inf
                for name, value in self._used_up[row]:
                    own[self._caps.nodes.facet(name)[value]] = -np.inf
        return best(scores, pool, self._hidden[rows], self._allowed, min_score)

    def _take(self, row: int, nodes: list[int], scores: Array) -> None:
        counts, used_up, place = self._counts[row], self._used_up[row], int(self.lengths[row])
        for rank, node in enumerate(nodes):
            values = self._caps.values_of(node)
            if used_up.isdisjoint(values):
                self.found.columns[row, place], self.found.scores[row, place] = node, scores[rank]
                counts.update(values)
                used_up.update(v for v in values if counts[v] == self._caps.limits[v[0]])
                place += 1
                if place == self.found.columns.shape[1]:
                    break
        self.lengths[row] = place


def _of_rows(scores: Scores, rows: Array) -> Scores:
    """Some queries' scores, which may be changed without harm to the others."""
    if isinstance(scores, Product):
        return replace(scores, left=scores.left[rows])
    return scores if len(np.shape(scores)) == 1 else dense(scores, len(rows))[rows]
