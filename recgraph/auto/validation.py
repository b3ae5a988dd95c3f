"""Trying the methods that suit a graph on some of its own events."""

from dataclasses import replace

import numpy as np

from ..graph.bipartite import Graph
from ..methods.learned import Learned
from ..methods.shared.base import Method
from ..methods.shared.specs import ranking_method
from ..support.progress import progress
from .blending import best_mix, judge_of
from .facts import FOR_LARGE_GRAPHS, Facts
from .holdout import Holdout, hold_out

# EASE is fitted again after each write, and for this many items that takes about half a second.
_EASE_ITEMS = 2500
_CAPPED_EASE = f"ease:items={_EASE_ITEMS}"
_LEAST_SHARE_FOR_EASE = 0.4
_MOST_EVENTS_FOR_FACTORS, _MOST_WALK_STEPS = 150_000, 5e10
# Training takes up to a minute, and each answer costs several methods, so it must be worth that.
_EVENTS_FOR_LEARNED, _LEAST_GAIN_OF_LEARNED = (100_000, 2_000_000), 0.02
_USERS_FOR_LEARNED = 8000
# Each of its lists follows thousands of visits, so lists for more users would take many minutes.
_MOST_USERS_FOR_NEXT = 500_000


def best_method(graph: Graph, facts: Facts, with_repeats: bool) -> Method | None:
    """The blend that best finds held-out events. None if there are too few to judge by."""
    if not graph.likes.nnz:
        return None
    with progress("Choosing a method"):
        holdout = hold_out(graph)
        methods = [ranking_method(spec) for spec in candidates(holdout, facts, with_repeats)]
        rivals = []
        if _suits_learned(facts):
            trained = Learned(sample=_USERS_FOR_LEARNED).trained(holdout.graph)
            rivals.append(Learned(weights=trained.weights))
        judge = judge_of(holdout, [*methods, *rivals], with_repeats, facts.is_large)
        if judge is None:
            return None
        mix = best_mix(judge, len(methods), blends=not facts.is_large)
        if replace(mix, prior=None).method([*methods, *rivals]).spec == _CAPPED_EASE:
            # Alone, it has nothing for a history or a cart of rare items.
            mix = replace(mix, weights=(max(mix.weights) / 10, *mix.weights[1:]))
        alone = judge.each_alone()[len(methods) :]
        return judge.best(mix, alone, _LEAST_GAIN_OF_LEARNED).method([*methods, *rivals])


def _suits_learned(facts: Facts) -> bool:
    """It gains most where order is all that there is, and it knows nothing of the trend."""
    fewest, most = _EVENTS_FOR_LEARNED
    is_only_ordered = facts.has_order and not facts.has_times
    return is_only_ordered and not facts.is_large and fewest <= facts.events <= most


def candidates(holdout: Holdout, facts: Facts, with_repeats: bool) -> list[str]:
    """The methods that suit a graph. The first stays unless another is clearly better."""
    if facts.is_large:
        specs = [FOR_LARGE_GRAPHS, "item-cf", "trending" if facts.has_times else "popular"]
    else:
        specs = ["paths", "low-degree", "user-cf"]
        degrees = np.sort(holdout.graph.item_degree[holdout.graph.item_degree > 0])
        if len(degrees) <= _EASE_ITEMS:
            specs.append("ease")
        elif degrees[-_EASE_ITEMS:].sum() < _LEAST_SHARE_FOR_EASE * degrees.sum():
            # Where tastes are local, long walks are the safest choice, if everyone can have one.
            if len(holdout.graph.users) * facts.events <= _MOST_WALK_STEPS:
                specs.insert(0, "filtered-walk")
        else:
            specs.append(_CAPPED_EASE)
            specs += ["factors"] if facts.events <= _MOST_EVENTS_FOR_FACTORS else []
    if facts.has_order and len(holdout.graph.users) <= _MOST_USERS_FOR_NEXT:
        # With no cut to show how long an order lasts, it is trusted only within a session.
        fades = facts.has_times and not holdout.follows_the_clock
        specs.append("next:fade=1d" if fades else "next")
    if with_repeats:
        specs.append("repeat")
    return specs
