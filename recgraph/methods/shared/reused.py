"""A model from one revision of the store, asked about the graph of another."""

from dataclasses import dataclass, replace

import numpy as np

from ...errors import UsageError, option
from ...graph.bipartite import Graph
from ...graph.nodes import Nodes
from ...ranking.query import Queries, dense
from ...support.arrays import Array
from .base import Contributions, Model


class TooOldError(UsageError):
    """What is asked needs a newer graph or a newer model than the one at hand."""


def reused(model: Model, then: Graph, now: Graph) -> Model:
    """A model that was fitted on `then`, for queries that are numbered as in `now`."""
    users, items = _renumbered(now.users, then.users), _renumbered(now.items, then.items)
    sides = (users, then.users), (items, then.items)
    if all(np.array_equal(numbers, np.arange(len(nodes))) for numbers, nodes in sides):
        return model
    return ReusedModel(model, np.append(users, -1), items, len(then.items))


def _renumbered(now: Nodes, then: Nodes) -> Array:
    """Each node's earlier number, or -1 for a new one."""
    if np.array_equal(now.ids.offsets, then.ids.offsets) and np.array_equal(
        now.ids.data, then.ids.data
    ):
        return np.arange(len(now))
    earlier = {name: number for number, name in enumerate(then.ids.all)}
    return np.array([earlier.get(name, -1) for name in now.ids.all], int)


@dataclass(frozen=True, eq=False)
class ReusedModel(Model):
    """Histories are the present ones. An item that the model never met has no score."""

    model: Model
    users: Array
    items: Array
    earlier_item_count: int

    @property
    def min_score(self) -> float:
        return self.model.min_score

    @property
    def block_size(self) -> int:
        return min(32, self.model.block_size)

    def score(self, queries: Queries) -> Array:
        friends = self.users[list(queries.profile.friends)]
        earlier = replace(
            queries.renumbered(self.items, self.earlier_item_count),
            users=self.users[queries.users],
            profile=replace(queries.profile, friends=tuple(friends[friends >= 0])),
            newcomer=bool(queries.from_user.all()),
        )
        scores = dense(self.model.score(earlier), len(queries))[:, self.items]
        scores[:, self.items < 0] = -np.inf
        return scores

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        raise TooOldError(
            "Reasons describe the present graph, and this model is older. "
            f"Leave out {option('max_age')} or {option('reuse_model', True)}."
        )
