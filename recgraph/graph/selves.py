"""Graphs whose users are also the items, as where people follow people."""

import numpy as np

from ..support.arrays import Array, Sparse, one_each, with_values
from .log import Log
from .nodes import Nodes


def with_selves(hidden: Sparse, log: Log, owners: Nodes, numbers: Array) -> Sparse:
    """What each row's list must not hold, with its owner added if the store has `exclude_self`.

    A row's owner is one of `owners`, or -1. The columns are the nodes of the other side.
    """
    if not log.metadata.defaults.get("exclude_self"):
        return hidden
    listed = log.items if owners.noun == "user" else log.users
    selves, known = np.full(len(numbers), -1), numbers >= 0
    places, found = listed.ids.locate(owners.ids.take(numbers[known]))
    selves[known] = np.where(found, places, -1)
    return with_values(hidden, np.ones(hidden.nnz)) + one_each(selves, len(listed))
