"""A request for lists, resolved against one snapshot. Every kind of list goes through it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np

from ...auto.choice import Choice
from ...auto.keeping import choice_for
from ...errors import option
from ...graph.bipartite import Graph
from ...graph.filters import allowed_nodes
from ...graph.nodes import Nodes
from ...graph.weighting import Weighting
from ...methods import DEFAULT_METHOD, ranking_method
from ...methods.cypher_file import names_file
from ...methods.popular import PopularModel, for_everyone
from ...methods.shared.base import Method, Model
from ...ranking.ranker import Ranker
from ...request import Request
from ...snapshots.snapshot import Snapshot
from ...state import State
from ...stores.opening import as_neo4j
from ...support.arrays import Array
from ...support.locks import own_property
from .named import Named, outline_for
from .own_cypher import with_queries
from .rules import Rules

Answer = TypeVar("Answer")
_PLANS_KEPT = 8


def snapshot_for(
    state: State, request: Request, for_everyone: bool = False, named: Named | None = None
) -> Snapshot:
    """What a request reads: the arrays, or under the Cypher engine only the nodes that it needs."""
    if request.in_database:
        return outline_for(state, request, named)
    if request.timeout and request.where_cypher is None and not names_file(str(request.method)):
        request.refuse(["timeout"], f"limits Cypher, so it needs {option('engine', 'cypher')}.")
    return state.snapshot(request.allowed_age, for_everyone)


def plan_of(
    state: State, snapshot: Snapshot, request: Request, of_users: bool, is_similar: bool
) -> "Plan":
    """The plan for one list. A request that comes again, while the store is the same, shares it."""
    key, plans = (request, of_users, is_similar), state.plans_for(snapshot)
    plan = plans.get(key)
    if not isinstance(plan, Plan):
        plan = Plan.of(snapshot, request, of_users, is_similar)
        if request.is_shared and plan.is_reusable:
            if len(plans) >= _PLANS_KEPT:
                plans.clear()
            plans[key] = plan
    return plan


def answer_from(
    state: State, request: Request, answer: Callable[[Snapshot], Answer], named: Named | None = None
) -> Answer:
    """Answer from as old a snapshot as the request allows, unless that lacks one of its ids."""
    if request.allowed_age is None:
        return answer(snapshot_for(state, request, named=named))
    return state.answer(answer, request.allowed_age)


@dataclass(frozen=True, eq=False)
class Plan:
    """With `of_users` the graph is transposed, and so the lists hold users.

    `asked` is the caller's method, or else the store's default. Where that is `auto`, `method` is
    what it chooses for a known user or a similar item. `allowed` is a mask over what may be
    listed, or None for all of it.
    """

    request: Request
    snapshot: Snapshot
    weighting: Weighting
    asked: Method
    allowed: Array | None
    rules: Rules
    notices: list[str]
    of_users: bool = False
    is_similar: bool = False
    #: The method for one asker, where the usual one does not suit them.
    instead: Method | None = None

    @classmethod
    def of(
        cls, snapshot: Snapshot, request: Request, of_users: bool = False, is_similar: bool = False
    ) -> Self:
        """Refuse what is wrong before any work is done."""
        log, saved = snapshot.log, snapshot.log.metadata.defaults
        if request.save:
            as_neo4j(snapshot.store, option("save"))
        spec = saved.get("similar" if is_similar else "method", DEFAULT_METHOD)
        allowed, notices = allowed_nodes(
            log.users if of_users else log.items, request, saved, snapshot.is_current
        )
        rules = Rules.of(log, request, allowed, of_users, is_similar)
        notices += rules.notices + snapshot.take_notices()
        weighting, method = (
            snapshot.weighting(request.weighting),
            ranking_method(request.method or spec),
        )
        if request.method:
            method, warnings = with_queries(method, snapshot.store, request)
            notices += warnings
        parts = weighting, method, rules.allowed, rules, notices
        return cls(request, snapshot, *parts, of_users, is_similar)

    @own_property
    def choice(self) -> Choice | None:
        """What `auto` chooses by, if it was asked for."""
        if self.asked.name != DEFAULT_METHOD:
            return None
        if self.request.in_database:
            from ...neo4j.outline import Outline

            assert isinstance(self.snapshot, Outline)
            sketch = self.snapshot.sketch()
            return Choice.in_database(sketch.relationships, sketch.traits)
        return choice_for(self.snapshot, self.weighting)

    @own_property
    def method(self) -> Method:
        """The method that runs."""
        if self.instead or not self.choice:
            return self.instead or self.asked
        if self.is_similar:
            return self.choice.for_similar(self.of_users)
        return self.choice.for_user(self.request.include_seen)

    @own_property
    def filler(self) -> Method:
        """What a short list is filled from."""
        return self.choice.for_nobody() if self.choice else ranking_method("popular")

    @own_property
    def filler_model(self) -> Model:
        """The fitted filler, which has one score an item for everyone."""
        if self.filler.name == "popular":
            return PopularModel(self.graph)
        return self.snapshot.model(self.weighting, self.filler)

    def using(self, method: Method) -> "Plan":
        """The same plan with another method."""
        key = method.key, method.spec
        if key not in self._others:
            self._others[key] = replace(self, instead=method)
        return self._others[key]

    def noting(self, *notices: str) -> Self:
        """The same plan with more notices."""
        return replace(self, notices=[*self.notices, *notices]) if notices else self

    @property
    def is_reusable(self) -> bool:
        """Whether it rests on nothing but its snapshot, and has no notice to give only once."""
        return self.request.is_self_contained and self.asked.built_in and not self.notices

    @own_property
    def _others(self) -> "dict[tuple[str, str], Plan]":
        return {}

    @own_property
    def labels(self) -> Array:
        """What a row says of where it came from: the method, and then the filler."""
        return np.array([self.method.spec, self.filler.spec], object)

    @own_property
    def listed(self) -> Nodes:
        """The nodes that a list is drawn from."""
        return self.snapshot.log.users if self.of_users else self.snapshot.log.items

    @property
    def fills(self) -> bool:
        """Whether a short list is filled. What is merely popular is not similar."""
        return self.request.fallback and not self.is_similar

    @own_property
    def shows_seen(self) -> bool:
        """Whether a list may hold what its user has had already."""
        return self.request.include_seen or self.hides_by_kind or self.method.lists_seen

    @property
    def hides_by_kind(self) -> bool:
        """Whether only some kinds of event hide an item from their user."""
        return bool(self.rules.personal and self.rules.personal.kinds)

    @property
    def scoring_method(self) -> Method:
        """The form of the method that runs on this plan's graph."""
        return self.method.for_users() if self.of_users else self.method

    @own_property
    def graph(self) -> Graph:
        """The graph under the weighting."""
        return self.snapshot.graph(self.weighting, self.of_users)

    @own_property
    def model(self) -> Model:
        """The fitted method."""
        return self.snapshot.model(self.weighting, self.scoring_method, self.of_users)

    @own_property
    def ranker(self) -> Ranker:
        """What turns queries into lists."""
        request = self.request
        fallback = for_everyone(self.filler_model, self.graph) if self.fills else None
        order = self.shows_seen, request.diversity, request.novelty, request.offset
        rules = self.rules.caps, self.rules.personal
        return Ranker(self.graph, self.model, request.n, self.allowed, fallback, *order, *rules)
