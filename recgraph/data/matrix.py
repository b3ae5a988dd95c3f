"""A matrix of users by items, as implicit and scikit-learn take one."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..support.ids import Id

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


class Matrix(NamedTuple):
    """A sparse matrix, with the id of each row's user and of each column's item."""

    matrix: "csr_matrix"
    users: Sequence[Id]
    items: Sequence[Id]
