"""Sparse matrices from parts that are known to be right."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

_OTHER_FIELDS = vars(csr_array((1, 1)))


def assembled(
    values: NDArray[Any],
    indices: NDArray[np.integer],
    indptr: NDArray[np.integer],
    shape: tuple[int, int],
) -> "csr_array[Any, tuple[int, int]]":
    """`csr_array((values, indices, indptr), shape)`, for indices and bounds of one type.

    scipy's checks take longer than all the arithmetic of a small query, so this skips them.
    """
    matrix = object.__new__(csr_array)
    matrix.__dict__ = dict(_OTHER_FIELDS, data=values, indices=indices, indptr=indptr, _shape=shape)
    return matrix
