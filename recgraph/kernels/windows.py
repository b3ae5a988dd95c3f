"""Sums over the moments that lie near other moments of the same user."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array, eye_array, vstack

from ..support.arrays import Array, Sparse, dense_row, row, row_numbers, row_sizes, take_rows
from ..support.locks import cached_property
from . import loops
from .product import Product, times
from .warmth import is_warm

# The seconds that the compiled loop saves on each row, and on each moment that it visits.
_SAVING_A_ROW, _SAVING_A_MOMENT = 1e-4, 1e-8
_FANS_A_SEARCH = 8  # Looking for one user among an item's fans costs as much as visiting so many.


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
    has_hubs: bool

    @classmethod
    def of(cls, holds: Sparse, enters: Sparse, owner: Array, user_count: int) -> Self:
        """From the moments' sorted owners."""
        bounds = owner.searchsorted(np.arange(user_count + 1, dtype=np.int32)).astype(np.int32)
        visits = np.bincount(holds.indices, minlength=holds.shape[1])
        has_hubs = bool((visits > _FANS_A_SEARCH * row_sizes(enters)).any())
        return cls(holds, enters, owner, bounds, bool((holds.data == 1).all()), has_hubs)

    def near(self, moments: Array, values: Array, kernel: Array) -> tuple[Array, Array]:
        """The moments in each one's window, and its value times their distance's weight."""
        reach, owners = len(kernel) // 2, self.owner[moments]
        others = moments[:, None] + np.arange(-reach, reach + 1, dtype=moments.dtype)
        inside = (others >= self.bounds[owners, None]) & (others < self.bounds[owners + 1, None])
        return others[inside], np.outer(values, kernel)[inside]

    def shared(self, shares: Sparse, fans: Sparse) -> Sparse:
        """`shares @ fans`, though perhaps only for the users whose moments those items enter.

        Only some of a hub's visits are entered, and its other fans would make lists quadratic.
        """
        if self.has_hubs:
            work = Product(shares, fans).work()
            is_worth_it = work > _FANS_A_SEARCH * Product(shares, self.enters).work()
            if is_worth_it and is_warm(work * _SAVING_A_MOMENT):
                return loops.windows.shared(shares, fans, self.enters, self.owner)
        return times(shares, fans)

    def sums(self, starts: Sparse, per_user: Sparse, kernel: Array) -> Sparse:
        """`starts @ enters`, times `per_user` of each moment's owner, near by `kernel`, `@ holds`.

        The cost is that of the windows that are entered, whatever the number of moments.
        """
        count = starts.shape[0]
        if not count:
            return starts
        if not is_warm(count * _SAVING_A_ROW):
            entered = Product(starts, self.enters).work()
            if not is_warm(entered * len(kernel) * _SAVING_A_MOMENT):
                rows = [self._sums_of_row(starts, per_user, n, kernel) for n in range(count)]
                return rows[0] if count == 1 else vstack(rows, format="csr")
        index = self.holds, self.enters, self._moment_of, self.owner, self.bounds, self.ones
        return loops.windows.spread(*index, starts, per_user, kernel)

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

    def as_scores(self, sums: Sparse, scale: Array) -> Product:
        """Sums times each item's `scale`. A product lets the cut skip the other items."""
        return Product(sums, self._identity, scale, ones=True)

    @cached_property
    def _moment_of(self) -> Array:
        """The moment of each entry of `holds`. It is empty where each moment has just one."""
        has_ties = self.holds.nnz > len(self.owner)
        return row_numbers(self.holds) if has_ties else np.zeros(0, np.int32)

    @cached_property
    def _identity(self) -> Sparse:
        return eye_array(self.holds.shape[1], format="csr")
