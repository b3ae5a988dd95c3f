"""Which method answers each kind of question."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

from ..graph.bipartite import Graph
from ..graph.traits import Traits
from ..methods.shared.base import Method
from ..methods.shared.specs import ranking_method
from ..methods.with_trend import WithTrend
from .facts import FOR_LARGE_GRAPHS, Facts

#: It reaches furthest, which is what a graph with few paths needs.
FOR_SMALL_GRAPHS = "personal-rank:alpha=0.5,beta=0.5"
_REGULAR_WITH_A_CART = "hybrid:together=1,repeat=0.5,repeat.explore=0"


@dataclass(frozen=True, eq=False)
class Choice:
    """`validated` gives the method that did best on a holdout, with or without repeats."""

    facts: Facts
    validated: Callable[[bool], Method]

    @classmethod
    def of(cls, graph: Graph) -> Self:
        """A choice that is made anew."""
        facts = Facts.of(graph)
        return cls(facts, partial(validate, graph, facts))

    @classmethod
    def in_database(cls, events: int, traits: Traits) -> Self:
        """Among the traversals that stay near the asker, with no validation: that takes a scan."""
        facts = Facts(events, has_times=traits.has_times, has_baskets=traits.has_baskets)
        spec = "next" if traits.has_order and not traits.has_times else "paths"
        return cls(facts, lambda _: ranking_method(spec))

    def for_user(self, include_seen: bool = False) -> Method:
        """For a history."""
        if self.facts.is_small:
            return ranking_method(FOR_SMALL_GRAPHS)
        return self.validated(include_seen and self.facts.has_repeats)

    def for_cart(self, has_history: bool, include_seen: bool = False) -> Method:
        """A cart leads, so the trend has no say. A regular's list may hold what they had before."""
        if not self.facts.has_baskets:
            return without_trend(self.for_user(include_seen))
        if has_history and self.facts.has_repeats:
            return ranking_method(_REGULAR_WITH_A_CART)
        return ranking_method("together")

    def for_similar(self, of_users: bool = False) -> Method:
        """A cosine, since the methods that are best for users would give the best sellers."""
        facts = self.facts
        if of_users:
            return ranking_method("user-cf")
        if facts.is_large:
            return ranking_method("cosine:neighbors=200")
        parts = ["together=1", "cosine=0.2"] if facts.has_baskets else ["cosine=1"]
        if facts.has_words:
            parts.append("content=0.5")
        return ranking_method(f"hybrid:{','.join(parts)}" if len(parts) > 1 else "cosine")

    def for_audience(self) -> Method:
        """A blend is scaled for each user apart, so its scores cannot rank users."""
        return ranking_method(FOR_SMALL_GRAPHS if self.facts.is_small else "paths")

    def for_nobody(self) -> Method:
        """For a new user, and for the end of a short list."""
        has_trend = self.facts.has_times and not self.facts.is_small
        return ranking_method("trending" if has_trend else "popular")


def without_trend(method: Method) -> Method:
    """The personal part of a choice."""
    personal = method.method if isinstance(method, WithTrend) else method
    return ranking_method("item-cf") if personal.name in ("trending", "popular") else personal


def validate(graph: Graph, facts: Facts, with_repeats: bool) -> Method:
    """The best method on a holdout. What that takes is imported only if it comes to it."""
    from .validation import best_method

    unjudged = FOR_LARGE_GRAPHS if facts.is_large else FOR_SMALL_GRAPHS
    return best_method(graph, facts, with_repeats) or ranking_method(unjudged)
