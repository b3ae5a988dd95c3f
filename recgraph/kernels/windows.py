"""Sums over the moments that lie near other moments of the same user."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, eye_array, vstack

from ..support.arrays import Array, Sparse, dense_row, row, take_rows
from ..support.locks import cached_property
from .blocks import KERNEL_ROWS
from .product import Product

_ROW_COST = 10_000  # Starting on a row takes numpy as long as this many moments do.


class _Allowance:
    """How many more moments numpy visits in this process before the compiled loop takes over.

    They take about as long as importing numba. So a short command never waits for that, and a long
    one, or a server, loses that time only once.
    """

    left = 40_000_000


@dataclass(frozen=True, eq=False)
class Windows:
    """Each user's moments in order, one user after another.

    `holds` is moments by items, with no empty row, and `enters` is items by moments. `owner` has
    each moment's user, and user u's moments run from `bounds[u]` up to `bounds[u + 1]`. A `kernel`
    has a weight for each distance from -w to w moments.
    """

    holds: Sparse
    enters: Sparse
    owner: Array
    bounds: Array
    ones: bool

    @classmethod
    def of(cls, holds: Sparse, enters: Sparse, owner: Array, user_count: int) -> Self:
        """From the moments' sorted owners."""
        bounds = owner.searchsorted(np.arange(user_count + 1, dtype=np.int32)).astype(np.int32)
        return cls(holds, enters, owner, bounds, bool((holds.data == 1).all()))

    def near(self, moments: Array, values: Array, kernel: Array) -> tuple[Array, Array]:
        """The moments in each one's window, and its value times their distance's weight."""
        reach, owners = len(kernel) // 2, self.owner[moments]
        others = moments[:, None] + np.arange(-reach, reach + 1, dtype=moments.dtype)
        inside = (others >= self.bounds[owners, None]) & (others < self.bounds[owners + 1, None])
        return others[inside], np.outer(values, kernel)[inside]

    def sums(self, starts: Sparse, per_user: Sparse, kernel: Array) -> Sparse:
        """`starts @ enters`, times `per_user` of each moment's owner, near by `kernel`, `@ holds`.

        The cost is that of the windows that are entered, whatever the number of moments.
        """
        count = starts.shape[0]
        if not count:
            return starts
        if _Allowance.left > 0:
            indptr, items = self.enters.indptr, starts.indices
            entered = int((indptr[items + 1] - indptr[items]).sum())
            _Allowance.left -= entered * len(kernel) + count * _ROW_COST
            if count < KERNEL_ROWS or _Allowance.left > 0:
                rows = [self._sums_of_row(starts, per_user, n, kernel) for n in range(count)]
                return rows[0] if count == 1 else vstack(rows, format="csr")
        from .compiled.windows import spread

        index = self.holds, self.enters, self.owner, self.bounds, self.ones
        return spread(*index, starts, per_user, kernel)

    def _sums_of_row(self, starts: Sparse, per_user: Sparse, number: int, kernel: Array) -> Sparse:
        items, weights = row(starts, number)
        entered = take_rows(self.enters, items)
        moments, places = np.unique(entered.indices, return_inverse=True)
        flow = np.bincount(places, entered.data * weights.repeat(np.diff(entered.indptr)))
        flow = flow * dense_row(per_user, number)[self.owner[moments]]
        reached, arrivals = self.near(moments, flow, kernel)
        parts = arrivals, reached, np.array([0, len(reached)], reached.dtype)
        sums: Sparse = csr_array(parts, shape=(1, len(self.owner))) @ self.holds
        return sums

    def as_scores(self, sums: Sparse, scale: Array) -> Product | Array:
        """Sums times each item's `scale`. A product lets the cut skip the other items."""
        if sums.shape[0] < KERNEL_ROWS:
            scores: Array = sums.toarray() * scale
            return scores
        return Product(sums, self._identity, scale, ones=True)

    @cached_property
    def _identity(self) -> Sparse:
        return eye_array(self.holds.shape[1], format="csr")
