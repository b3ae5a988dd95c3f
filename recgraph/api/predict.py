"""The `predict` command."""

import numpy as np

from ..errors import RecgraphError, UsageError
from ..graph.lookup import find
from ..methods import DEFAULT_PREDICTOR, rating_method
from ..request import Request
from ..rows import Rows
from ..state import State
from ..support.ids import Id, Ids, as_list
from .listing.named import Named
from .listing.plan import snapshot_for


def predict(state: State, request: Request, user: Id, items: Ids) -> Rows:
    """A row an item."""
    items = as_list(items)
    snapshot = snapshot_for(state, request, named=Named(user, items))
    log, weighting = snapshot.log, snapshot.weighting(request.weighting)
    method = rating_method(
        request.method or log.metadata.defaults.get("predictor", DEFAULT_PREDICTOR)
    )
    number = find(log.users, user)
    numbers = np.array([find(log.items, item) for item in items], int)
    if not len(numbers):
        raise UsageError("Give at least one item.")
    if not log.metadata.scale:
        raise RecgraphError("There are no ratings here, so none can be predicted.")
    name, ids = log.users.ids[number], log.items.ids.take(numbers)
    if request.in_database:
        from .listing.in_database import predict_in_database

        ratings, support = predict_in_database(snapshot, request, method, name, list(ids))
    else:
        model = snapshot.model(weighting, method)
        ratings, support = model.predict(np.full(len(numbers), number), numbers)
    return Rows(
        {
            "user": [name] * len(ids),
            "item": ids,
            "title": log.items.titles_of(numbers),
            "rating": log.clipped(ratings),
            "support": support,
            "method": [method.spec] * len(ids),
        }
    )
