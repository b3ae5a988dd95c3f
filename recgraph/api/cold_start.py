"""Which method answers when the caller names none and there are no likes to start from."""

from dataclasses import replace

from ..errors import UsageError
from ..graph.filters import Where, parse_conditions
from ..graph.log import Log
from ..graph.lookup import find
from ..methods import ranking_method
from ..methods.base import Method
from ..methods.hybrid import Hybrid
from ..ranking.query import UserProfile
from ..request import Request
from ..support.arrays import row
from ..support.ids import Ids, as_list

_ANSWERED_BY = {"attributes": "demographic", "interests": "interests", "friends": "friends"}


def stated_by(log: Log, profile: Where, interests: Ids, friends: Ids) -> UserProfile:
    """What a caller says of a new user, checked."""
    conditions = parse_conditions(profile)
    if any(sign != "=" for _, sign, _ in conditions):
        raise UsageError("A profile is given as ATTRIBUTE=VALUE, as in age=25.")
    return UserProfile(
        tuple((name, value) for name, _, value in conditions),
        tuple(map(str, as_list(interests))),
        tuple(find(log.users, friend) for friend in as_list(friends)),
    )


def suited(
    request: Request,
    user: int | None,
    basket: list[int],
    stated: UserProfile,
    new_user: bool = False,
) -> Request:
    """The request with a method that has something to go on. A chosen method stands."""
    needed = {name: spec for name, spec in _ANSWERED_BY.items() if getattr(stated, name)}
    if request.in_database:
        if needed:
            raise UsageError("A profile, interests and friends do not go with --engine cypher.")
        return request
    if chosen := request.chosen:
        names = [each.name for each, _ in getattr(chosen, "parts", [(chosen, 1)])]
        for name, spec in needed.items():
            if spec not in names:
                raise UsageError(
                    f"{chosen.name} does not use the {name}. Leave out -m, or use {spec}."
                )
        return request
    graph, specs = request.graph, list(needed.values())
    liked = graph.item_degree[basket].any() or (user is not None and graph.user_degree[user] > 0)
    if liked:
        specs = [request.method.spec, *specs] if specs else []
    elif basket and graph.links[basket].nnz:
        specs.append("links")
    elif any(graph.items.attributes[item] for item in basket):
        specs.append("content")
    elif new_user and user is not None and not specs:
        specs += ["friends"] * bool(len(row(graph.friends, user)[0]))
        specs = specs or ["demographic"] * bool(graph.users.attributes[user])
    return replace(request, chosen=_blended(specs)) if specs else request


def _blended(specs: list[str]) -> Method:
    methods = list(map(ranking_method, specs))
    if len(methods) == 1:
        return methods[0]
    parts = (getattr(method, "parts", [(method, 1)]) for method in methods)
    return Hybrid([(each, w / sum(w for _, w in some)) for some in parts for each, w in some])
