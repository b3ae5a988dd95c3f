"""The `recommend` command."""

from collections.abc import Iterator
from pathlib import Path

from ..errors import UsageError, option
from ..options import rereadable
from ..ranking.query import NO_PROFILE
from ..request import Request, Where
from ..rows import Rows
from ..snapshots.snapshot import Snapshot
from ..state import State
from ..support.ids import Id, Ids
from .listing.asker import Asker, Cart, cart_of, known_user, profile_of
from .listing.cold_start import plan_for
from .listing.lists import one_list
from .listing.named import Named
from .listing.plan import Plan, answer_from, plan_of, snapshot_for


def recommend(
    state: State,
    request: Request,
    user: Id | None,
    items: Cart,
    new_user: bool,
    attributes: Where,
    interests: Ids,
    friends: Ids,
    html: str | Path | None,
) -> Rows:
    """The list for a user, a cart, a new user's profile, or several of these together."""
    if html and request.in_database:
        raise UsageError(f"{option('html')} does not go with {option('engine', 'cypher')}.")
    if user is None:
        request.refuse(["hide_kind"], "needs a user.")
    items, attributes = rereadable(items), rereadable(attributes)
    interests, friends = rereadable(interests), rereadable(friends)

    def answer(snapshot: Snapshot) -> Rows:
        plan = plan_of(state, snapshot, request, of_users=False, is_similar=False)
        cart, unknown_items = cart_of(snapshot, items)
        profile, unknown_friends = profile_of(snapshot, attributes, interests, friends)
        plan = plan.noting(*unknown_items, *unknown_friends)
        if user is None and not cart and not new_user and profile == NO_PROFILE:
            raise UsageError(
                f"Say who this is for: a user, {option('items')} or {option('new_user', True)}."
            )
        if request.save and (user is None or cart or new_user):
            raise UsageError(f"{option('save')} needs a known user and no cart.")
        asker = Asker() if user is None else known_user(plan, user, new_user)
        asker = Asker(asker.user, asker.history, cart, profile)
        return one_list(plan_for(plan, asker, new_user), asker, html)

    return answer_from(state, request, answer, Named(user, items, new_user))


def recommend_all(state: State, request: Request) -> Iterator[Rows]:
    """A list for every user who is no guest."""
    from .listing.bulk import all_lists

    return all_lists(Plan.of(snapshot_for(state, request, for_everyone=True), request))
