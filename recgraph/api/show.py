"""`recommend --show`, which prints a list's Cypher."""

from dataclasses import replace

from ..errors import UsageError, option
from ..request import Request
from ..state import State
from ..support.ids import Id, as_list
from .listing.asker import Asker, Cart, cart_of, known_user
from .listing.cold_start import plan_for
from .listing.in_database import shown
from .listing.named import Named, outline_for
from .listing.plan import Plan


def show_recommend(
    state: State, request: Request, user: Id | None, items: Cart, everyone: bool
) -> str:
    """What the Cypher engine would run for a user, a cart, or every user."""
    request.refuse(["save", "timeout", "offset", "with_"], "does not apply to what is only shown.")
    request = replace(request, engine="cypher")
    if everyone == (user is not None or bool(as_list(items))):
        raise UsageError(f"Say who this is for: a user, {option('items')}, or else everyone.")
    plan = Plan.of(outline_for(state, request, Named(user, items)), request)
    if everyone:
        return shown(plan, None)
    asker = Asker() if user is None else known_user(plan, user)
    asker = asker._replace(cart=cart_of(plan.snapshot, items)[0])
    return shown(plan_for(plan, asker), asker)
