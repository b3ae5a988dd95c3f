"""Which methods suit some events, for when the caller names none."""

from ..auto.facts import FOR_LARGE_GRAPHS
from .setup import Setup

_TRAVERSALS = ("personal-rank:alpha=0.5,beta=0.5", "paths", "low-degree", "user-cf", "item-cf")
# EASE inverts a matrix of items by items, which takes seconds up to these sizes.
_ITEMS_FOR_QUICK_EASE, _ITEMS_FOR_EASE = 4000, 6000


def baselines(setup: Setup) -> list[str]:
    """What any method must beat."""
    return ["popular", "trending"] if setup.traits.has_times else ["popular"]


def to_compare(setup: Setup) -> list[str]:
    """The default, and the methods that suit the events and are quick to fit."""
    if setup.kind.startswith("cold"):
        return _for_cold_starts(setup)
    if setup.is_large:
        return [setup.default(), FOR_LARGE_GRAPHS, "item-cf", *_for_traits(setup)]
    ease = ["ease"] if len(setup.log.items) <= _ITEMS_FOR_QUICK_EASE else []
    return [setup.default(), *_TRAVERSALS, *ease, *_for_traits(setup)]


def to_tune(setup: Setup) -> list[str]:
    """Every method that suits the events."""
    if setup.kind.startswith("cold"):
        return [*_for_cold_starts(setup), *baselines(setup)]
    log = setup.log
    specs = [*_for_traits(setup), "paths", "user-cf", "item-cf", "personal-rank", "low-degree"]
    specs.append("ease" if len(log.items) <= _ITEMS_FOR_EASE else f"ease:items={_ITEMS_FOR_EASE}")
    specs += ["factors", "filtered-walk", "learned", *baselines(setup)]
    extras = {"content": log.items.attribute_names, "friends": log.friends.nnz}
    extras |= {"links": log.links.nnz}
    return [*specs, *(name for name, amount in extras.items() if amount)]


def _for_traits(setup: Setup) -> list[str]:
    traits = setup.traits
    suits = {
        "next": traits.has_order,
        "repeat": traits.repeat_share > 0 and setup.request.include_seen,
        "together": traits.has_baskets,
    }
    return [name for name, suited in suits.items() if suited]


def _for_cold_starts(setup: Setup) -> list[str]:
    log = setup.log
    if setup.kind == "cold-users":
        has_data = {"friends": log.friends.nnz, "demographic": len(log.users.attribute_names)}
    else:
        has_data = {"content": 1, "links": log.links.nnz}
    return [name for name, amount in has_data.items() if amount]
