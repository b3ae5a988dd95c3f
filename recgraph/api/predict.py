"""The `predict` verb."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from ..errors import RecgraphError, UsageError
from ..graph.lookup import find
from ..methods import DEFAULT_PREDICTOR, rating_method
from ..methods.base import Predictor
from ..rows import Rows
from ..snapshot import Snapshot
from ..support.checks import time_limit
from ..support.ids import Id, Ids, as_list


def predict(
    snapshot: Snapshot,
    user: Id,
    items: Ids,
    spec: str | Predictor | None,
    engine: str,
    timeout: float | None,
    options: Mapping[str, Any],
) -> Rows:
    """A row an item."""
    log, weighting = snapshot.log, snapshot.weighting(options)
    method = rating_method(spec or log.metadata.defaults.get("predictor", DEFAULT_PREDICTOR))
    number = find(log.users, user)
    numbers = np.array([find(log.items, item) for item in as_list(items)], int)
    if not len(numbers):
        raise UsageError("Give at least one item.")
    if not log.metadata.scale:
        raise RecgraphError("There are no ratings here, so none can be predicted.")
    user, ids = log.users.ids[number], log.items.ids.take(numbers)
    if engine == "cypher":
        from ..neo4j.engine import predict_in_database

        ratings, support = predict_in_database(
            cast(Any, snapshot), weighting, method, user, list(ids), time_limit(timeout)
        )
    else:
        model = snapshot.model(weighting, method)
        ratings, support = model.predict(np.full(len(numbers), number), numbers)
    return Rows(
        {
            "user": [user] * len(ids),
            "item": ids,
            "title": log.items.titles_of(numbers),
            "rating": log.clipped(ratings),
            "support": support,
            "method": [method.spec] * len(ids),
        }
    )
