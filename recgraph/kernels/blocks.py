"""How much work is done at a time, and how the results are put together."""

from collections.abc import Iterable

import numpy as np
from scipy.sparse import csr_array

from ..support.arrays import Sparse

LANES = 32  # The compiled loop takes this many walks at once: two cache lines of float32 a node.
# Below this many rows or cells, scipy has finished before numba has been imported.
KERNEL_ROWS, KERNEL_CELLS = 16, 2**19
SHORT_LIST = 32  # Up to this length, a list is quickest to find by insertion.
CELLS_A_BLOCK = 2**22  # A dense block of scores or of lists holds at most about this many.
CACHED_CELLS = 2**16  # Work on this many numbers at a time stays in the processor's cache.
_CACHED_ENTRIES = 2**22  # The processor's largest cache holds about this many of a matrix's.


def outgrows_cache(matrix: Sparse) -> bool:
    """Whether each pass over a matrix has to wait for main memory."""
    return len(matrix.data) > _CACHED_ENTRIES


def similarity_rows(width: int) -> int:
    """How many rows of similarities to hold at a time. Each needs several dense arrays."""
    return max(1, min(128, 2**20 // width))


def paths_a_block(unpruned: Iterable[Sparse], dense: bool) -> int:
    """How many queries to follow paths for at a time.

    A query may reach most rows of each `unpruned` matrix. With `dense`, every score is held.
    """
    unpruned = list(unpruned)
    if dense or any(map(outgrows_cache, unpruned)):
        return 16
    return 64 if unpruned else 512


def rows_for_pruning(count: int, kept: int) -> int:
    """How many rows of a square product to prune at a time, to `kept` entries each.

    There are enough blocks to share out, each large enough for the compiled loop, and none with
    many cells.
    """
    return max(64, min(max(count // 16, 2**19 // (count + 1) + 1), 2**19 // min(kept, count + 1)))


def stacked(parts: Iterable[Sparse], shape: tuple[int, int]) -> Sparse:
    """Blocks of rows as one matrix. It may be most of a fit's memory, so it is never copied."""
    values, columns, sizes = bytearray(), bytearray(), [np.zeros(1, int)]
    for part in parts:
        values += part.data.data
        columns += part.indices.data
        sizes.append(np.diff(part.indptr))
    ends = np.concatenate(sizes).cumsum()
    indptr = ends.astype(np.int32 if ends[-1] < 2**31 else np.int64)
    return csr_array((np.frombuffer(values), np.frombuffer(columns, np.int32), indptr), shape)
