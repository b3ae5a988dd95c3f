"""The `factors` command."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from ..errors import UsageError, option
from ..methods.factors import FactorModel
from ..ranking.top_k import best
from ..request import Request
from ..rows import Rows
from ..state import State
from .listing.plan import Plan


def factors(state: State, request: Request, n: int) -> Rows:
    """Each latent factor's top `n` items."""
    request = replace(request, n=n, method=request.method or "factors")
    plan = Plan.of(state.snapshot(), request)
    model, items = plan.model, plan.graph.items
    if not isinstance(model, FactorModel):
        raise UsageError(f"{plan.method.name} has no factors. Use {option('method', 'factors')}.")
    axes = model.axes().T
    found = best(axes, request.n, csr_array(axes.shape), plan.allowed)
    factor, place = np.nonzero(found.columns >= 0)
    numbers = found.columns[factor, place]
    return Rows(
        {
            "factor": factor + 1,
            "rank": place + 1,
            "item": items.ids.take(numbers),
            "title": items.titles_of(numbers),
            "weight": found.scores[factor, place],
        }
    )
