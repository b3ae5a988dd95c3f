"""Who or what one list is for."""

import math
from collections.abc import Mapping
from numbers import Real
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

from ...errors import UsageError
from ...graph.filters import parse_conditions
from ...graph.history import History
from ...graph.lookup import find_id, find_some, find_user, unknown_user
from ...graph.nodes import Nodes
from ...ranking.query import NO_PROFILE, Queries, UserProfile
from ...request import Where
from ...snapshots.snapshot import Snapshot
from ...support.ids import Id, Ids, as_list, id_text
from .plan import Plan

#: Items, oldest first, or a weight for each.
Cart: TypeAlias = Mapping[Id, float] | Ids
_CART_LEAD = 4  # A cart weighs at least this many times as much as the whole history.


class Asker(NamedTuple):
    """A known user, a cart, what a new user says of themselves, or several of these.

    `history` is None where there is no known user, and where Neo4j does the scoring.
    """

    user: str | None = None
    history: History | None = None
    cart: Mapping[int, float] = MappingProxyType({})
    profile: UserProfile = NO_PROFILE

    def query(self, plan: Plan) -> Queries:
        """What a model is asked. Under `auto` a cart leads, however long the history is."""
        cart = self.cart
        if cart and self.history and plan.choice:
            factor = max(1, _CART_LEAD * self.history.likes.data.sum() / sum(cart.values()))
            cart = {item: weight * factor for item, weight in cart.items()}
        rules = plan.request.include_seen, self.profile, plan.shows_seen
        return Queries.of_one(plan.graph, self.history, cart, *rules)

    def label(self, users: Nodes) -> str:
        """What a person calls the asker."""
        if self.user is None:
            return "a cart" if self.cart else "a new user"
        number = users.ids.find(self.user)
        return f"user {self.user}" if number is None else users.label(number)


def known_user(plan: Plan, user: Id, may_be_new: bool = False) -> Asker:
    """A user with their present history. An unknown one is an error, unless they may be new."""
    users = plan.snapshot.log.users
    if plan.request.in_database:
        number = find_id(users, user) if may_be_new else find_user(users, user)
        return Asker() if number is None else Asker(users.ids[number])
    history = plan.snapshot.history(plan.weighting, user)
    if history is None:
        if may_be_new:
            return Asker()
        raise unknown_user(users, user)
    return Asker(users.ids[history.user] if history.user >= 0 else id_text(user), history)


def cart_of(snapshot: Snapshot, given: Cart) -> tuple[dict[int, float], list[str]]:
    """Each known item's weight, and a notice of the unknown ones."""
    if given is None:
        return {}, []
    names = as_list(given)
    weights = list(given.values()) if isinstance(given, Mapping) else [1.0] * len(names)
    for name, weight in zip(names, weights, strict=True):
        if not isinstance(weight, Real) or not 0 < float(weight) < math.inf:
            raise UsageError(f"The weight of {name!r} must be a number above 0, not {weight!r}.")
    numbers, notices = find_some(
        snapshot.log.items, names, "of the cart", True, snapshot.is_current
    )
    cart: dict[int, float] = {}
    for number, weight in zip(numbers, weights, strict=True):
        if number is not None:
            cart[number] = max(float(weight), cart.pop(number, 0))
    return cart, notices


def profile_of(
    snapshot: Snapshot, attributes: Where, interests: Ids, friends: Ids
) -> tuple[UserProfile, list[str]]:
    """What a caller says of a new user, and a notice of any unknown friends."""
    if attributes is None and interests is None and friends is None:
        return NO_PROFILE, []
    conditions = parse_conditions(attributes)
    if any(sign != "=" for _, sign, _ in conditions):
        raise UsageError("A profile is given as ATTRIBUTE=VALUE, as in age=25.")
    numbers, notices = find_some(
        snapshot.log.users, as_list(friends), "among the friends", True, snapshot.is_current
    )
    profile = UserProfile(
        tuple((name, value) for name, _, value in conditions),
        tuple(map(str, as_list(interests))),
        tuple(number for number in numbers if number is not None),
    )
    return profile, notices
