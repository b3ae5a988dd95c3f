"""`--engine cypher`: a method's traversal inside Neo4j, in the place of its arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..graph.weighting import Weighting
from ..methods.parameters import Parameterized
from ..methods.popular import Popular
from ..ranking.ranker import Lists
from ..request import Request
from ..support.arrays import Array
from ..support.checks import time_limit
from .outline import Outline
from .rendering import facts_under, rendered, statement_of
from .weights import min_rating


def predict_in_database(
    outline: Outline,
    weighting: Weighting,
    method: Parameterized,
    user: str,
    items: list[str],
    timeout: float,
) -> tuple[Array, Array]:
    """A predictor's unclipped ratings and their support."""
    statement, parameters = statement_of(method)
    stored = outline.layout.stored_id
    parameters |= {"user": stored("user", user), "items": [stored("item", each) for each in items]}
    text = rendered(statement.text, weighting, outline.layout, facts_under(outline, weighting))
    parameters["scale"] = None
    _, records, _ = outline.store.database.connection.query(text, parameters, timeout)
    found = {record["item"]: record for record in records}
    ratings, support = ([found[each][name] for each in items] for name in ("rating", "support"))
    return np.array(ratings, float), np.array(support, int)


@dataclass(frozen=True, eq=False)
class Engine:
    """Answers one request's queries, each with one read-only statement."""

    request: Request
    outline: Outline

    def rank(self, user: int | None, basket: list[int]) -> Lists:
        """One query's list, filled from `popular` through the same filters."""
        request, nodes = self.request, self.request.listed
        method = request.method.for_users() if request.of_users else request.method
        found = self._run(method, user, basket, [], request.n)
        scored = len(found)
        if request.fallback and scored < min(request.n, len(nodes)):
            taken = [self._stored(nodes.noun, name) for name, _ in found]
            found += self._run(Popular(), user, basket, taken, request.n - scored)
        # A node that was made a moment ago is not in the outline, and cannot be listed yet.
        numbers = [nodes.ids.find(name) for name, _ in found]
        lists = Lists.empty(min(request.n, len(nodes)), 1)
        known = [place for place, number in enumerate(numbers) if number is not None]
        for place, source in enumerate(known):
            lists.items[0, place], lists.scores[0, place] = numbers[source], found[source][1]
            lists.filled[0, place] = source >= scored
        return lists

    def _run(
        self, method: Parameterized, user: int | None, basket: list[int], taken: list[Any], n: int
    ) -> list[tuple[str, float]]:
        request, outline = self.request, self.outline
        statement, parameters = statement_of(method)
        (exclude, only), timeout = self._filters, time_limit(request.timeout)
        parameters |= {
            "user": None if user is None else self._stored("user", outline.log.users.ids[user]),
            "items": self._ids(np.array(basket, int)),
            "n": min(n, len(request.listed)),
            "min_rating": min_rating(request.weighting),
            "include_seen": request.include_seen,
            "exclude": exclude + taken,
            "only": only,
        }
        text = rendered(
            statement.text,
            request.weighting,
            outline.layout,
            facts_under(outline, request.weighting),
            request.of_users,
        )
        _, records, _ = outline.store.database.connection.query(text, parameters, timeout)
        return [(record["item"], record["score"]) for record in records]

    @cached_property
    def _filters(self) -> tuple[list[Any], list[Any] | None]:
        """`$exclude` and `$only`: whichever is the shorter list says it."""
        allowed = self.request.allowed
        if allowed is None:
            return [], None
        if allowed.mean() > 0.5:
            return self._ids(np.flatnonzero(~allowed)), None
        return [], self._ids(np.flatnonzero(allowed))

    def _ids(self, numbers: Array) -> list[Any]:
        nodes = self.request.listed
        return [self._stored(nodes.noun, name) for name in nodes.ids.take(numbers)]

    def _stored(self, noun: str, name: str) -> Any:
        return self.outline.layout.stored_id(noun, name)
