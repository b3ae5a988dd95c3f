"""At most so many of one genre or brand in a list: `--max-per`."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..graph.nodes import Nodes
from ..support.arrays import Array, Sparse, row_numbers
from .top_k import Best, best


@dataclass(frozen=True, eq=False)
class Caps:
    """For each attribute, how many nodes of a list may share one of its values."""

    nodes: Nodes
    limits: dict[str, int]

    def values_of(self, node: int) -> list[tuple[str, object]]:
        """A node counts toward each of its values. One with none is never held back."""
        record, found = self.nodes.records[node], []
        for name in self.limits:
            held = record.get(name, [])
            found += [(name, each) for each in (held if isinstance(held, list) else [held])]
        return list(dict.fromkeys(found))


class CappedLists:
    """Lists that grow from the best node down, passing over each that would break a cap."""

    def __init__(self, caps: Caps, length: int, hidden: Sparse, allowed: Array | None) -> None:
        rows, self._caps = hidden.shape[0], caps
        self.found = Best(np.full((rows, length), -1), np.full((rows, length), -np.inf))
        self.lengths = np.zeros(rows, int)
        self._counts: list[Counter[tuple[str, object]]] = [Counter() for _ in range(rows)]
        # What a list can no longer take: it is hidden, is listed, or has a value that is used up.
        self._closed = np.zeros(hidden.shape, bool)
        self._closed[row_numbers(hidden), hidden.indices] = True
        if allowed is not None:
            self._closed |= ~allowed

    def extend(
        self, scores: Array, min_score: float, pool: int, reorder: Callable[[Best], Best] | None
    ) -> None:
        """Take from a `pool` of each row's best at a time, until its list is full or none is left.

        `reorder` may put the first pool in another order.
        """
        length = self.found.columns.shape[1]
        rows = np.flatnonzero(self.lengths < length)
        while len(rows):
            open_scores = np.where(self._closed[rows], -np.inf, scores[rows])
            found = best(open_scores, pool, csr_array(open_scores.shape), None, min_score)
            found, reorder = reorder(found) if reorder else found, None
            for row, nodes, values in zip(rows.tolist(), *found, strict=True):
                for node, score in zip(nodes.tolist(), values.tolist(), strict=True):
                    if node < 0 or self.lengths[row] == length:
                        break
                    if not self._closed[row, node]:
                        self._take(row, node, score)
            rows = rows[(self.lengths[rows] < length) & (found.columns[:, -1] >= 0)]

    def _take(self, row: int, node: int, score: float) -> None:
        place, counts = self.lengths[row], self._counts[row]
        self.found.columns[row, place], self.found.scores[row, place] = node, score
        self.lengths[row] += 1
        self._closed[row, node] = True
        for name, value in self._caps.values_of(node):
            counts[name, value] += 1
            if counts[name, value] == self._caps.limits[name]:
                self._closed[row, self._caps.nodes.facet(name)[value]] = True
