"""The Cypher engine: a method's traversal inside Neo4j, in the place of its arrays."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..errors import UnknownIdError
from ..methods.parameters import Parameterized
from ..methods.popular import Popular
from ..neo4j.outline import Outline
from ..neo4j.rendering import facts_under, rendered, statement_of
from ..neo4j.weights import Facts, min_rating
from ..ranking.ranker import Lists
from ..request import Request
from ..snapshots.snapshot import Snapshot
from ..support.arrays import Array
from ..support.checks import time_limit
from ..support.locks import cached_property
from .plan import Plan

StoredId = str | int


def predict_in_database(
    outline: Snapshot, request: Request, method: Parameterized, user: str, items: list[str]
) -> tuple[Array, Array]:
    """A predictor's unclipped ratings and their support."""
    assert isinstance(outline, Outline)
    statement, parameters = statement_of(method)
    stored, weighting = outline.layout.stored_id, outline.weighting(request.weighting)
    parameters |= {"user": stored("user", user), "items": [stored("item", each) for each in items]}
    parameters["scale"] = None
    text = rendered(statement.text, weighting, outline.layout, outline.facts)
    connection = outline.store.database.connection
    _, records, _ = connection.query(text, parameters, time_limit(request.timeout))
    found = {record["item"]: record for record in records}
    if erased := [each for each in items if each not in found]:
        raise UnknownIdError(f"The item {erased[0]!r} is no longer in the store.")
    ratings, support = ([found[each][name] for each in items] for name in ("rating", "support"))
    return np.array(ratings, float), np.array(support, int)


@dataclass(frozen=True, eq=False)
class Engine:
    """Answers one plan's queries, each with one read-only statement."""

    plan: Plan

    def rank(self, user: str | None, cart: Mapping[int, float]) -> Lists:
        """One query's list, filled from `popular` through the same filters."""
        nodes, length = self.plan.listed, min(self.plan.request.n, len(self.plan.listed))
        found = self._run(self.plan.scoring_method, user, cart, [], length)
        scored = len(found)
        if self.plan.fills and scored < length:
            taken = [self._stored(name) for name, _ in found]
            found += self._run(Popular(), user, cart, taken, length - scored)
        # A node that was made a moment ago is not in the outline, and cannot be listed yet.
        numbers = [nodes.ids.find(name) for name, _ in found]
        lists = Lists.empty(length, 1)
        known = [place for place, number in enumerate(numbers) if number is not None]
        for place, source in enumerate(known):
            lists.items[0, place], lists.scores[0, place] = numbers[source], found[source][1]
            lists.filled[0, place] = source >= scored
        return lists

    def _run(
        self,
        method: Parameterized,
        user: str | None,
        cart: Mapping[int, float],
        taken: list[StoredId],
        n: int,
    ) -> list[tuple[str, float]]:
        plan, outline = self.plan, self._outline
        statement, parameters = statement_of(method)
        exclude, only = self._filters
        weights = {plan.listed.ids[item]: weight for item, weight in cart.items()}
        parameters |= {
            "user": None if user is None else outline.layout.stored_id("user", user),
            "items": list(map(self._stored, weights)),
            "cart": {name: weight for name, weight in weights.items() if weight != 1},
            "n": n,
            "min_rating": min_rating(plan.weighting),
            "include_seen": plan.request.include_seen,
            "exclude": exclude + taken,
            "only": only,
        }
        text = rendered(statement.text, plan.weighting, outline.layout, self._facts, plan.of_users)
        connection = outline.store.database.connection
        _, records, _ = connection.query(text, parameters, time_limit(plan.request.timeout))
        # An item that was erased while the statement ran has no id left.
        return [(each["item"], each["score"]) for each in records if each["item"] is not None]

    @property
    def _outline(self) -> Outline:
        assert isinstance(self.plan.snapshot, Outline)
        return self.plan.snapshot

    @cached_property
    def _facts(self) -> Facts:
        return facts_under(self._outline, self.plan.weighting)

    @cached_property
    def _filters(self) -> tuple[list[StoredId], list[StoredId] | None]:
        """`$exclude` and `$only`: whichever is the shorter list says it."""
        allowed = self.plan.allowed
        if allowed is None:
            return [], None
        if allowed.mean() > 0.5:
            return self._ids(~allowed), None
        return [], self._ids(allowed)

    def _ids(self, mask: Array) -> list[StoredId]:
        return list(map(self._stored, self.plan.listed.ids.take(np.flatnonzero(mask))))

    def _stored(self, name: str) -> StoredId:
        return self._outline.layout.stored_id(self.plan.listed.noun, name)
