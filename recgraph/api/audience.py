"""The `audience` command."""

from dataclasses import replace

import numpy as np

from ..graph.lookup import find
from ..graph.selves import with_selves
from ..ranking.top_k import best
from ..request import Request
from ..rows import Rows
from ..snapshots.snapshot import Snapshot
from ..state import State
from ..support.ids import Id
from .asker import Asker
from .cold_start import plan_for
from .plan import Plan, answer_from


def audience(state: State, request: Request, item: Id) -> Rows:
    """The users who have not seen an item, by their score for it. Filters apply to users."""
    return answer_from(state, request, lambda snapshot: _audience(snapshot, request, item))


def _audience(snapshot: Snapshot, request: Request, item: Id) -> Rows:
    # The list holds users, but their scores are those of the graph as it stands.
    plan = replace(Plan.of(snapshot, request, of_users=True), of_users=False)
    number = find(snapshot.log.items, item)
    if plan.choice:
        plan = plan.using(plan.choice.for_audience())
    plan = plan_for(plan, Asker(cart={number: 1.0}))
    graph, model = plan.graph, plan.model
    seen = graph.seen[:, [number]].T.tocsr()
    seen = with_selves(seen, graph.log, graph.items, np.array([number]))
    scores = model.audience(graph, number)[None]
    found = best(scores, request.n, seen, plan.allowed, model.min_score)
    users, notices = found.columns[found.columns >= 0], list(plan.notices)
    if len(users) < request.n:
        notices.append(
            f"Only {len(users)} of the {request.n} asked for: the others have seen it, are "
            "filtered out, or have no score for it."
        )
    columns = {
        "rank": np.arange(len(users)) + 1,
        "user": graph.users.ids.take(users),
        "score": found.scores[found.columns >= 0],
    }
    return Rows({**columns, "method": [plan.method.spec] * len(users)}, notices)
