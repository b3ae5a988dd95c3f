"""The Cypher engine: a method's traversal inside Neo4j, as one more model for the Ranker.

Only the database knows the candidates. So the statement runs first, and the plan is then made
over the nodes that it has named.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...errors import UnknownIdError, UsageError
from ...graph.bipartite import Graph
from ...graph.nodes import Nodes
from ...graph.weighting import Weighting
from ...methods.cypher_file import CypherFile, no_such_item, oldest_first
from ...methods.hybrid import Hybrid, HybridModel
from ...methods.shared.base import Method, Model
from ...methods.shared.parameters import Parameterized
from ...neo4j.outline import Outline, look_up
from ...neo4j.own_cypher import OwnQuery, Predicate
from ...neo4j.rendering import Question, body_of, list_statement, statement_using
from ...neo4j.statements import Statement
from ...ranking.query import NOBODY, Queries
from ...ranking.ranker import Lists
from ...request import Request
from ...snapshots.snapshot import Snapshot
from ...support.arrays import Array, one_row, row
from ...support.ids import as_list
from .asker import Asker
from .plan import Plan
from .where_cypher import passing

# The statement's cut and the Ranker's may break a near tie differently.
_SPARE = 5


def predict_in_database(
    outline: Snapshot, request: Request, method: Parameterized, user: str, items: list[str]
) -> tuple[Array, Array]:
    """A predictor's unclipped ratings and their support."""
    assert isinstance(outline, Outline)
    body, live, stored = body_of(method), outline.live, outline.live.layout.stored_id
    asked = {"user": stored("user", user), "items": [stored("item", each) for each in items]}
    weighting = replace(outline.weighting(request.weighting), half_life=None)

    def compose() -> Statement:
        pieces = live.pieces(weighting)
        values = {**body.examples, **asked, "scale": None}
        return statement_using("", values, pieces.fill(body.text), pieces)

    found = {record["item"]: record for record in live.run(compose, request.timeout)[1]}
    if erased := [each for each in items if each not in found]:
        raise UnknownIdError(f"The item {erased[0]!r} is no longer in the store.")
    ratings, support = ([found[each][name] for each in items] for name in ("rating", "support"))
    return np.array(ratings, float), np.array(support, int)


class Answered(NamedTuple):
    """A plan whose model has the database's scores, with the asker and a query in its numbers."""

    plan: Plan
    asker: Asker
    query: Queries


def answered(plan: Plan, asker: Asker) -> Answered:
    """Run the statements of one list. Where the plan has every node, its numbers stay."""
    return _List(plan, asker).answered()


@dataclass(frozen=True, eq=False)
class Engine:
    """Answers the queries of a plan that has every node."""

    plan: Plan

    def rank(self, user: str | None, cart: dict[int, float]) -> Lists:
        """One query's list."""
        plan, _, query = answered(self.plan, Asker(user, cart=cart))
        return plan.ranker.rank(query)


def shown(plan: Plan, asker: Asker | None) -> str:
    """The statement of one list or, with no asker, of every user's, ready for Neo4j Browser."""
    one, method = _List(plan, asker or Asker()), plan.scoring_method
    question = replace(one.question, n=plan.request.n)
    if asker is None:
        question = replace(question, history=None, for_everyone=True)
    elif asker.user is not None and not asker.cart:
        question = replace(question, history=None)

    def statement(part: Method) -> str:
        if not isinstance(part, CypherFile):
            pieces = one.outline.live.pieces_to_show(plan.weighting, plan.of_users)
            return list_statement(part, question, pieces).for_browser()
        if asker is None:
            raise UsageError(f"{part.path} is run once for each user, so name one.")
        assert isinstance(part.query, OwnQuery)
        return part.query.for_one(asker.user, one.items).for_browser()

    if not isinstance(method, Hybrid):
        return statement(method)
    total = sum(weight for _, weight in method.parts)
    return "\n\n".join(
        f"// Each score below, over the best of them, is {weight / total:.0%} of the blend.\n"
        + statement(part)
        for part, weight in method.parts
        if weight
    )


class _List:
    """One list, in terms of ids."""

    def __init__(self, plan: Plan, asker: Asker) -> None:
        assert isinstance(plan.snapshot, Outline)
        self.plan, self.asker, self.outline = plan, asker, plan.snapshot
        self.cart = {plan.listed.ids[item]: weight for item, weight in asker.cart.items()}
        self.titles: dict[str, object] = {}
        #: Whether the statement makes the cut. Otherwise it gives every score.
        self.is_cut = not isinstance(plan.scoring_method, Hybrid | CypherFile)
        self.history: dict[str, float] = {}
        self.hidden: set[str] = set()
        self.items: list[str] = []
        self.question = self._filtered(Question(include_seen=plan.shows_seen))
        layout = self.outline.live.layout
        if asker.user is not None:
            self.question = replace(self.question, user=layout.stored_id("user", asker.user))
        if asker.user is None or asker.cart or not self.is_cut:
            self._read_history()

    def answered(self) -> Answered:
        """Score, and add the filler's best items if the list may be short."""
        plan, method = self.plan, self.plan.scoring_method
        parts = method.parts if isinstance(method, Hybrid) else ((method, 1.0),)
        scores = [(self._scores(part), weight) for part, weight in parts if weight]
        listable = {name for found, _ in scores for name in found if self._may_list(name)}
        # Where nothing passed the statement's own predicate, this brings the server's warnings.
        if plan.request.where_cypher and not (self.is_cut and listable):
            listable = passing(plan, self.asker.user, sorted(listable))
        popular: Mapping[str, float] = {}
        if plan.fills and len(listable) < self._length:
            popular = self._run(plan.filler, replace(self.question, n=self._length + len(listable)))
        outline = self._holding({*listable, *popular, *(n for found, _ in scores for n in found)})
        nodes = outline.log.users if plan.of_users else outline.log.items
        models = tuple(_Found(_vector(nodes, found, -np.inf)) for found, _ in scores)
        weights = np.array([weight for _, weight in scores])
        model: Model = models[0]
        if isinstance(method, Hybrid):
            model = HybridModel(models, weights / weights.sum(), (False,) * len(models))
        graph = outline.graph(plan.weighting, plan.of_users)
        graph = replace(graph, item_degree=_vector(nodes, popular, 0))
        allowed = _vector(nodes, dict.fromkeys([*listable, *popular], 1), 0) > 0
        plan = replace(plan, snapshot=_Scored(outline, graph, method, model), allowed=allowed)
        history, nothing = _numbered(nodes, self.history), one_row({}, len(nodes))
        query = Queries(one_row(history, len(nodes)), np.array([NOBODY]), nothing)
        return Answered(plan, self.asker._replace(cart=_numbered(nodes, self.cart)), query)

    @property
    def _length(self) -> int:
        return self.plan.request.offset + self.plan.request.n

    def _filtered(self, question: Question) -> Question:
        """The question with the plan's filters, as whichever is the shorter list of ids."""
        plan, allowed, layout = self.plan, self.plan.allowed, self.outline.live.layout
        if source := plan.request.where_cypher:
            question = replace(question, predicate=Predicate.parse(source, plan.of_users).text)
        self._only: set[str] | None = None
        self._excluded: set[str] = set()
        if allowed is None:
            return question
        is_only = allowed.mean() < 0.5 if self.outline.is_whole else plan.request.only is not None
        ids = plan.listed.ids.take(np.flatnonzero(allowed == is_only))
        stored = [layout.stored_id(plan.listed.noun, name) for name in ids]
        if is_only:
            self._only = set(ids)
            return replace(question, only=stored)
        self._excluded = set(ids)
        return replace(question, exclude=stored)

    def _read_history(self) -> None:
        """Make the query as the default engine does, from the user's events and the cart."""
        plan, asker, outline = self.plan, self.asker, self.outline
        if asker.user is not None and asker.history is None:
            if not asker.cart and not outline.is_whole:
                outline = outline.naming([asker.user], [], asker.user)
            asker = asker._replace(history=outline.history(plan.weighting, asker.user))
        plan = replace(plan, snapshot=outline)
        query, nodes, layout = asker.query(plan), plan.listed, outline.live.layout
        self.question = self.question.with_history(query, list(asker.cart), nodes, layout)
        numbers, weights = row(query.history, 0)
        self.history = dict(zip(nodes.ids.take(numbers), weights.tolist(), strict=True))
        self.hidden = set(map(str, self.question.hidden))
        self.items = oldest_first(plan.graph, query, 0)

    def _may_list(self, name: str) -> bool:
        if self.is_cut:
            return True
        is_chosen = self._only is None or name in self._only
        return is_chosen and name not in self._excluded and name not in self.hidden

    def _scores(self, method: Method) -> Mapping[str, float]:
        if not isinstance(method, CypherFile):
            n = self._length + _SPARE if self.is_cut else None
            return self._run(method, replace(self.question, n=n))
        assert method.query
        found = method.query(self.asker.user, self.items)
        titles = look_up(self.outline.live, [], list(found))[1]
        if found and not titles:
            raise no_such_item(method.path, next(iter(found)))
        self.titles |= titles
        return {name: each.score for name, each in found.items() if name in titles}

    def _run(self, method: Method, question: Question) -> dict[str, float]:
        plan, outline = self.plan, self.outline

        def compose() -> Statement:
            pieces = outline.live.pieces(plan.weighting, plan.of_users)
            if method.statement == "together" and pieces.facts.repeats is None:
                has_baskets = outline.sketch().traits.has_baskets
                pieces = replace(pieces, facts=replace(pieces.facts, has_baskets=has_baskets))
            return list_statement(method, question, pieces)

        # An item that was erased while the statement ran has no id left.
        records = [each for each in outline.live.run(compose, plan.request.timeout)[1] if each[0]]
        self.titles |= {name: title for name, title, _ in records}
        return {name: score for name, _, score in records}

    def _holding(self, names: set[str]) -> Outline:
        if self.outline.is_whole:
            return self.outline
        listed = {name: self.titles.get(name) for name in (*names, *self.history, *self.cart)}
        if self.plan.of_users:
            return self.outline.holding(listed, {})
        return self.outline.holding(dict.fromkeys(as_list(self.asker.user)), listed)


@dataclass(frozen=True, eq=False)
class _Found(Model):
    """The scores that the database has given."""

    scores: Array

    @property
    def min_score(self) -> float:
        return -np.inf

    def score(self, queries: Queries) -> Array:
        return self.scores


class _Scored(Outline):
    """An outline with one method's model. The graph's degrees are the filler's scores."""

    def __init__(self, outline: Outline, graph: Graph, method: Method, model: Model) -> None:
        super().__init__(outline.store, outline.stamp, outline.live, outline.log)
        self._graph, self._method, self._model = graph, method, model

    def graph(self, weighting: Weighting, transposed: bool = False) -> Graph:
        return self._graph

    def model(self, weighting: Weighting, method: Method, transposed: bool = False) -> Model:  # type: ignore[override]
        return self._model if method == self._method else _Found(self._graph.item_degree)


def _numbered(nodes: Nodes, values: Mapping[str, float]) -> dict[int, float]:
    """Values by number. A node that is newer than a whole outline cannot be listed yet."""
    numbers = {name: nodes.ids.find(name) for name in values}
    return {number: values[name] for name, number in numbers.items() if number is not None}


def _vector(nodes: Nodes, values: Mapping[str, float], otherwise: float) -> Array:
    vector, numbered = np.full(len(nodes), float(otherwise)), _numbered(nodes, values)
    vector[list(numbered)] = list(numbered.values())
    return vector
