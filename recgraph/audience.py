"""The `audience` and `factors` verbs: a model seen from the items' side."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from .cut import best
from .errors import UsageError
from .ids import Id
from .lookup import find
from .methods.base import Method
from .methods.factors import FactorModel
from .newcomers import suited
from .query import Stated
from .request import Request
from .rows import Rows
from .snapshot import Snapshot


def audience(
    snapshot: Snapshot, item: Id, n: int, method: str | Method | None, options: Mapping[str, Any]
) -> Rows:
    """The users who have not seen an item, by their score for it. Filters apply to users."""
    asked = Request.of(snapshot, n, method, options, of_users=True)
    number = find(snapshot.log.items, item)
    request = Request(snapshot, asked.weighting, asked.chosen, asked.n, None, of_users=False)
    request = suited(request, None, [number], Stated())
    graph, model = request.graph, request.model
    seen = graph.seen[:, [number]].T.tocsr()
    found = best(model.audience(graph, number)[None], asked.n, seen, asked.allowed, model.floor)
    users = found.columns[found.columns >= 0]
    why = (
        f"Only {len(users)} of the {n} asked for: the others have seen it, or have no score for it."
    )
    columns = {"rank": np.arange(len(users)) + 1, "user": graph.users.ids.take(users)}
    columns |= {"score": found.scores[found.columns >= 0]}
    return Rows(columns | {"method": [request.method.spec] * len(users)}, [why] * (len(users) < n))


def factors(request: Request) -> Rows:
    """Each latent factor's top items."""
    model, items = request.model, request.graph.items
    if not isinstance(model, FactorModel):
        raise UsageError(f"{request.method.name} has no factors. Use -m factors:….")
    axes = model.axes().T
    found = best(axes, request.n, csr_array(axes.shape))
    factor, place = np.nonzero(found.columns >= 0)
    numbers = found.columns[factor, place]
    columns = {"factor": factor + 1, "rank": place + 1, "item": items.ids.take(numbers)}
    return Rows(
        columns | {"title": items.titles_of(numbers), "weight": found.scores[factor, place]}
    )
