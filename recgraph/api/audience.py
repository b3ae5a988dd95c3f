"""The `audience` command."""

from dataclasses import replace

import numpy as np

from ..graph.lookup import find
from ..graph.selves import with_selves
from ..ranking.personal import either
from ..ranking.query import Queries, dense
from ..ranking.ranker import Ranker
from ..request import Request
from ..rows import Rows
from ..snapshots.snapshot import Snapshot
from ..state import State
from ..support.arrays import Array, Sparse, keeping
from ..support.ids import Id
from .listing.asker import Asker
from .listing.cold_start import plan_for
from .listing.plan import Plan, answer_from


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
    graph, (scores, hidden) = plan.graph, _scores(plan, number)
    hidden = with_selves(hidden, graph.log, graph.items, np.array([number]))
    ranker = Ranker(graph, plan.model, request.n, plan.allowed, caps=plan.rules.caps)
    found = ranker.cut(scores[None], hidden, request.offset + request.n)
    users, values = found.items[0, request.offset :], found.scores[0, request.offset :]
    users, values, notices = users[users >= 0], values[users >= 0], list(plan.notices)
    if len(users) < request.n:
        passed = "filtered out or on earlier pages" if request.offset else "filtered out"
        notices.append(
            f"Only {len(users)} of the {request.n} asked for: the others have seen it, are "
            f"{passed}, or have no score for it."
        )
    columns = {
        "rank": np.arange(len(users)) + 1 + request.offset,
        "user": graph.users.ids.take(users),
        **plan.rules.columns(users),
        "score": values,
    }
    return Rows({**columns, "method": [plan.method.spec] * len(users)}, notices)


def _scores(plan: Plan, item: int) -> tuple[Array, Sparse]:
    """Every user's score for an item, and in one row the users whom it is hidden from."""
    graph, model, personal = plan.graph, plan.model, plan.rules.personal
    scores, seen = model.audience(graph, item), graph.seen[:, [item]].T.tocsr()
    barred = personal.barred_from(graph.log, item) if personal else None
    if not plan.hides_by_kind:
        return scores, either(seen, barred)
    hidden = either(keeping(seen, seen.data != 0), barred)
    # A model need not score what a user has seen, unless the query allows it.
    scores = scores.copy()
    for users in plan.ranker.blocks(np.setdiff1d(seen.indices, hidden.indices)):
        queries = Queries.of_users(graph, users, include_seen=True)
        scores[users] = dense(model.score(queries), len(users))[:, item]
    return scores, hidden
