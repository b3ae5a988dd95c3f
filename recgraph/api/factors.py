"""The `factors` verb."""

import numpy as np
from scipy.sparse import csr_array

from ..errors import UsageError
from ..methods.factors import FactorModel
from ..ranking.top_k import best
from ..request import Request
from ..rows import Rows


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
