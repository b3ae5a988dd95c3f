"""The `audience` verb."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..graph.lookup import find
from ..methods.base import Method
from ..ranking.query import UserProfile
from ..ranking.top_k import best
from ..request import Request
from ..rows import Rows
from ..snapshot import Snapshot
from ..support.ids import Id
from .cold_start import suited


def audience(
    snapshot: Snapshot, item: Id, n: int, method: str | Method | None, options: Mapping[str, Any]
) -> Rows:
    """The users who have not seen an item, by their score for it. Filters apply to users."""
    asked = Request.of(snapshot, n, method, options, of_users=True)
    number = find(snapshot.log.items, item)
    request = Request(snapshot, asked.weighting, asked.chosen, asked.n, None, of_users=False)
    request = suited(request, None, [number], UserProfile())
    graph, model = request.graph, request.model
    seen = graph.seen[:, [number]].T.tocsr()
    found = best(model.audience(graph, number)[None], asked.n, seen, asked.allowed, model.min_score)
    users = found.columns[found.columns >= 0]
    why = (
        f"Only {len(users)} of the {n} asked for: the others have seen it, or have no score for it."
    )
    columns = {"rank": np.arange(len(users)) + 1, "user": graph.users.ids.take(users)}
    columns |= {"score": found.scores[found.columns >= 0]}
    return Rows(columns | {"method": [request.method.spec] * len(users)}, [why] * (len(users) < n))
