"""`--reuse-model`: a model from an earlier state of the store, asked about the present one."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import UsageError, option
from ..graph.bipartite import Graph
from ..graph.nodes import Nodes
from ..ranking.query import Queries, dense
from ..support.arrays import Array, Sparse, one_each, with_values
from .base import Contributions, Model


def renumbered(now: Nodes, then: Nodes) -> Array:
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
    to_earlier: Sparse

    @classmethod
    def of(cls, model: Model, then: Graph, now: Graph) -> "ReusedModel":
        """Wrap a model that was fitted on `then`."""
        users, items = renumbered(now.users, then.users), renumbered(now.items, then.items)
        return cls(model, np.append(users, -1), items, one_each(items, len(then.items)))

    @property
    def min_score(self) -> float:
        return self.model.min_score

    @property
    def block_size(self) -> int:
        return min(32, self.model.block_size)

    def score(self, queries: Queries) -> Array:
        friends = self.users[list(queries.profile.friends)]
        earlier = replace(
            queries,
            history=queries.history @ self.to_earlier,
            users=self.users[queries.users],
            hidden=with_values(queries.hidden, np.ones(queries.hidden.nnz)) @ self.to_earlier,
            profile=replace(queries.profile, friends=tuple(friends[friends >= 0])),
        )
        scores = dense(self.model.score(earlier), len(queries))[:, self.items]
        scores[:, self.items < 0] = -np.inf
        return scores

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        reuse = option("reuse_model", True)
        raise UsageError(f"Reasons describe the present graph, so they do not go with {reuse}.")
