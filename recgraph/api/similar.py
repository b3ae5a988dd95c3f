"""The `similar` command."""

from collections.abc import Iterator
from dataclasses import replace

from ..errors import UsageError
from ..graph.lookup import find
from ..request import Request
from ..rows import Rows
from ..snapshots.snapshot import Snapshot
from ..state import State
from ..support.ids import Id
from .listing.asker import Asker
from .listing.cold_start import plan_for
from .listing.lists import one_list
from .listing.named import Named
from .listing.plan import Plan, answer_from, plan_of, snapshot_for


def similar(state: State, request: Request, item: Id | None, user: Id | None) -> Rows:
    """The list for a cart of one item or, on the transposed graph, of one user."""
    source = item if user is None else user
    if source is None or (item is not None and user is not None):
        raise UsageError("Give either an item or a user.")
    if user is not None and request.allowed_age is not None:
        # A user's own events must be current, and on the transposed graph they are edges.
        request = replace(request, max_age=None, reuse_model=False)

    def answer(snapshot: Snapshot) -> Rows:
        plan = plan_of(state, snapshot, request, of_users=user is not None, is_similar=True)
        asker = Asker(cart={find(plan.listed, source): 1.0})
        plan = plan_for(plan, asker)
        if plan.of_users and plan.method.settings() and plan.scoring_method != plan.method:
            plan = plan.noting(f"Between users, that method is {plan.scoring_method.spec}.")
        return one_list(plan, asker)

    return answer_from(state, request, answer, Named(user, item, lists_users=user is not None))


def similar_all(state: State, request: Request) -> Iterator[Rows]:
    """A list for every item."""
    from .listing.bulk import all_lists

    snapshot = snapshot_for(state, request, for_everyone=True)
    return all_lists(Plan.of(snapshot, request, is_similar=True))
