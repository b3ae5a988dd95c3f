"""`Windows.sums` and `Windows.shared`, for a block of rows."""

import numpy as np
from numba import njit, uint32

from ...support.arrays import Array, Sparse
from ..assembly import assembled
from . import Matrix, compiled, csr_arrays, csr_pattern
from .scratch import scratch
from .top import prefetch

_AHEAD = 8  # windows
_ENTERED = 1e-300  # It marks a sum, and is too small to change it.


def spread(
    holds: Sparse,
    enters: Sparse,
    moment_of: Array,
    owner: Array,
    bounds: Array,
    ones: bool,
    starts: Sparse,
    per_user: Sparse,
    kernel: Array,
) -> Sparse:
    """The sums at the items, a row for each row of `starts`."""
    matrices = csr_arrays(holds), csr_arrays(enters), csr_arrays(starts), csr_arrays(per_user)
    sums = _spread(*matrices, moment_of, owner.view(np.uint32), bounds, ones, kernel)
    return assembled(*sums, starts.shape)


@compiled()
def _spread(
    holds: Matrix,
    enters: Matrix,
    starts: Matrix,
    per_user: Matrix,
    moment_of: Array,
    owner: Array,
    bounds: Array,
    ones: bool,
    kernel: Array,
) -> Matrix:
    start_from, start_items, start_values = starts
    user_from, users, user_values = per_user
    rows, width, reach = len(start_from) - 1, len(enters[0]) - 1, len(kernel) // 2
    held_from, held, held_values = holds
    factors, sums = np.zeros(len(bounds)), np.zeros(width)
    touched = np.empty(width + 1, np.uint32)
    values, columns = np.empty(rows * width + 1), np.empty(rows * width + 1, np.int32)
    indptr, count = np.zeros(rows + 1, np.int32), 0
    for row in range(rows):
        for entry in range(user_from[row], user_from[row + 1]):
            factors[users[entry]] = user_values[entry]
        own = slice(start_from[row], start_from[row + 1])
        moments, flow = _entered(enters, start_items[own], start_values[own])
        # Where windows overlap much, each moment's arrivals are summed before its items get them.
        is_crowded = len(moments) * len(kernel) > len(owner)
        arrivals = np.zeros(len(owner) if is_crowded else 0)
        if len(moment_of) and not is_crowded:
            moments, flow = _merged(moments, flow)
        # A row that reaches most items is quicker to scan whole than to keep a list for.
        whole, size = is_crowded or len(moments) * len(kernel) > width, uint32(0)
        for place in range(len(moments)):
            # Each window is a wait for memory, unless it was asked for early.
            if place + 2 * _AHEAD < len(moments) and not is_crowded:
                far, near = moments[place + 2 * _AHEAD], moments[place + _AHEAD]
                prefetch(owner, far)
                prefetch(held_from, far - reach)
                prefetch(held_from, far + reach + 1)
                prefetch(factors, owner[near])
                prefetch(bounds, owner[near])
                for step in (-reach, 0, reach):
                    prefetch(held, held_from[near] + step)
                    prefetch(moment_of, held_from[near] + step)
                    if not ones:
                        prefetch(held_values, held_from[near] + step)
            moment = moments[place]
            user = owner[moment]
            amount = flow[place] * factors[user]
            if amount == 0:
                continue
            first, stop = (
                max(bounds[user], moment - reach),
                min(bounds[user + 1], moment + reach + 1),
            )
            offset = reach - moment
            if is_crowded:
                for step in range(uint32(stop - first)):
                    arrivals[uint32(first + step)] += amount * kernel[uint32(first + offset + step)]
                continue
            entries = range(held_from[uint32(first)], held_from[uint32(stop)])
            if whole and ones:
                for entry in entries:
                    other = moment_of[entry] if len(moment_of) else np.int32(entry)
                    sums[held[entry]] += amount * kernel[uint32(other + offset)]
                continue
            for entry in entries:
                other = moment_of[entry] if len(moment_of) else np.int32(entry)
                column, arriving = held[entry], amount * kernel[uint32(other + offset)]
                if not whole:
                    touched[size] = column
                    size = uint32(size + (sums[column] == 0))
                # A tiny floor keeps an underflow from being listed twice. It is dropped below.
                sums[column] += max(arriving if ones else arriving * held_values[entry], 1e-300)
        for entry in range(uint32(len(held) if is_crowded else 0)):
            arriving = arrivals[uint32(moment_of[entry] if len(moment_of) else entry)]
            sums[held[entry]] += arriving if ones else arriving * held_values[entry]
        for place in range(width if whole else np.int64(size)):
            column = uint32(place) if whole else touched[place]
            columns[count], values[count] = column, sums[column]
            count += sums[column] > 1e-290
            sums[column] = 0
        indptr[row + 1] = count
        for entry in range(user_from[row], user_from[row + 1]):
            factors[users[entry]] = 0
    return values[:count], columns[:count], indptr


@compiled()
def _entered(enters: Matrix, items: Array, weights: Array) -> tuple[Array, Array]:
    """The entries of some rows, each times its row's weight."""
    indptr, indices, data = enters
    count = 0
    for item in items:
        count += indptr[item + 1] - indptr[item]
    moments, flow, count = np.empty(count, np.int32), np.empty(count), 0
    for place, item in enumerate(items):
        for entry in range(indptr[item], indptr[item + 1]):
            moments[count], flow[count] = indices[entry], weights[place] * data[entry]
            count += 1
    return moments, flow


@compiled()
def _merged(moments: Array, flow: Array) -> tuple[Array, Array]:
    """Each moment once, with the sum of its flow. A hash table stays in the processor's cache."""
    size = 2
    while size < 2 * len(moments):
        size *= 2
    table, count = np.full(size, -1, np.int32), 0
    for place in range(len(moments)):
        moment = moments[place]
        slot = (moment * 2654435761 >> 15) & (size - 1)
        while table[slot] >= 0 and moments[table[slot]] != moment:
            slot = (slot + 1) & (size - 1)
        if table[slot] >= 0:
            flow[table[slot]] += flow[place]
        else:
            table[slot], moments[count], flow[count] = count, moment, flow[place]
            count += 1
    return moments[:count], flow[:count]


def shared(shares: Sparse, fans: Sparse, enters: Sparse, owner: Array) -> Sparse:
    """Each row's sum at the users whom it enters. `fans` is sorted, and holds only ones."""
    sums, _, touched, _ = scratch(fans.shape[1])
    patterns = csr_pattern(fans), csr_pattern(enters)
    found = _shared(csr_arrays(shares), *patterns, owner.view(np.uint32), sums, touched)
    return assembled(*found, (shares.shape[0], fans.shape[1]))


@compiled()
def _shared(
    shares: Matrix,
    fans: tuple[Array, Array],
    enters: tuple[Array, Array],
    owner: Array,
    sums: Array,
    touched: Array,
) -> Matrix:
    share_from, items, amounts = shares
    (fans_from, users), (enters_from, moments) = fans, enters
    most = (enters_from[items + 1] - enters_from[items]).sum()
    values, columns = np.empty(most + 1), np.empty(most + 1, np.int32)
    indptr, count = np.zeros(len(share_from), np.int32), 0
    for row in range(len(share_from) - 1):
        size = uint32(0)
        for item in items[share_from[row] : share_from[row + 1]]:
            for entry in range(enters_from[item], enters_from[item + 1]):
                user = touched[size] = owner[moments[entry]]
                size = uint32(size + (sums[user] == 0))
                sums[user] = _ENTERED
        for place in range(share_from[row], share_from[row + 1]):
            own = users[fans_from[items[place]] : fans_from[items[place] + 1]]
            if len(own) <= 16 * size:
                for user in own:
                    sums[user] += amounts[place] if sums[user] else 0
                continue
            for user in touched[:size]:
                sums[user] += amounts[place] if _holds(own, user) else 0
        for user in touched[:size]:
            columns[count], values[count] = user, sums[user]
            count += sums[user] > _ENTERED
            sums[user] = 0
        indptr[row + 1] = count
    return values[:count], columns[:count], indptr


@njit(inline="always")
def _holds(ordered: Array, wanted: int) -> bool:
    """A binary search with no branch to foresee."""
    low, size = 0, len(ordered)
    while size > 1:
        half = size // 2
        low += half * (ordered[uint32(low + half)] <= wanted)
        size -= half
    return bool(ordered[low] == wanted)
