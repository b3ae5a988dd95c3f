"""Which method answers one asker, such as a cart or a new user, when the caller names none."""

from collections.abc import Iterable

import numpy as np

from ...auto.choice import without_trend
from ...errors import UsageError, option
from ...graph.bipartite import Graph
from ...methods import ranking_method
from ...methods.shared.base import Method
from ...ranking.query import NO_PROFILE, UserProfile
from ...support.arrays import Array, row
from .asker import Asker
from .plan import Plan


def plan_for(plan: Plan, asker: Asker, new_user: bool = False) -> Plan:
    """The plan, with a method that can use what is known of the asker. A chosen method stands."""
    needed = {} if asker.profile is NO_PROFILE else _needed_for(asker.profile)
    if plan.request.in_database or _is_named(plan):
        _check_uses(plan, needed)
        return _for_cart(plan, asker)
    graph, history, cart = plan.graph, asker.history, list(asker.cart)
    methods = [ranking_method(spec) for spec in needed.values()]
    if (history and len(history.likes.data)) or any(graph.item_degree[item] for item in cart):
        plan = _for_cart(plan, asker)
        if methods:
            methods = [without_trend(plan.method), *methods]
    elif spec := _for_unliked(graph, cart):
        methods.append(ranking_method(spec))
    elif new_user and history and history.user >= 0 and not methods:
        if len(row(graph.friends, history.user)[0]):
            methods = [ranking_method("friends")]
        elif graph.users.attributes[history.user]:
            methods = [ranking_method("demographic")]
    elif plan.choice and plan.fills and not history and not methods:
        methods = [plan.filler]
        plan = plan.noting(f"There is no history to go on, so these come from {plan.filler.name}.")
    return plan.using(_evenly_blended(methods)) if methods else plan


def plans_for_items(plan: Plan) -> tuple[list[Plan], Array]:
    """What `plan_for` gives for each item alone: some plans, and each item's place among them."""
    which = np.zeros(len(plan.listed), np.int8)
    plans = [plan]
    if plan.request.in_database or _is_named(plan):
        return plans, which
    places: dict[str | None, int] = {None: 0}
    for item in np.flatnonzero(plan.graph.item_degree == 0).tolist():
        spec = _for_unliked(plan.graph, [item])
        if spec and spec not in places:
            places[spec] = len(plans)
            plans.append(plan.using(ranking_method(spec)))
        which[item] = places[spec]
    return plans, which


def _needed_for(profile: UserProfile) -> dict[str, str]:
    """For each option that describes a new user, the method that uses it."""
    stated = {
        "profile": ("demographic", profile.attributes),
        "interests": ("interests", profile.interests),
        "friends": ("friends", profile.friends),
    }
    return {name: spec for name, (spec, values) in stated.items() if values}


def _is_named(plan: Plan) -> bool:
    """Whether the caller asked for a method other than `auto`."""
    return bool(plan.request.method) and not plan.choice


def _for_cart(plan: Plan, asker: Asker) -> Plan:
    """The plan with what `auto` chooses for the asker's cart, if they have one."""
    if not plan.choice or not asker.cart or plan.is_similar or plan.instead:
        return plan
    return plan.using(plan.choice.for_cart(asker.user is not None, plan.request.include_seen))


def _for_unliked(graph: Graph, items: Iterable[int]) -> str | None:
    """Items that nobody likes go by their links, or else by their content."""
    if any(len(row(graph.links, item)[0]) for item in items):
        return "links"
    return "content" if any(graph.items.attributes[item] for item in items) else None


def _check_uses(plan: Plan, needed: dict[str, str]) -> None:
    for name, spec in needed.items():
        if plan.request.in_database:
            raise UsageError(f"{option(name)} does not go with {option('engine', 'cypher')}.")
        if spec not in [method.name for method, _ in _parts(plan.method)]:
            raise UsageError(
                f"{plan.method.name} does not use the {name}. "
                f"Leave out {option('method')}, or use {spec}."
            )


def _evenly_blended(methods: list[Method]) -> Method:
    if len(methods) == 1:
        return methods[0]
    from ...methods.hybrid import Hybrid

    shares = []
    for parts in map(_parts, methods):
        total = sum(weight for _, weight in parts)
        shares += [(method, weight / total) for method, weight in parts]
    return Hybrid(shares)


def _parts(method: Method) -> list[tuple[Method, float]]:
    from ...methods.hybrid import Hybrid

    return list(method.parts) if isinstance(method, Hybrid) else [(method, 1.0)]
