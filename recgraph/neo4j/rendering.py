"""The statement for one list: a method's body, with the history and the cut put round it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

from ..errors import UsageError
from ..graph.nodes import Nodes
from ..methods.hybrid import Hybrid
from ..methods.shared.parameters import Parameterized
from ..ranking.query import Queries
from ..support.arrays import row
from ..support.ids import GUEST
from .layout import Layout
from .pieces import Pieces
from .statements import Statement, shipped
from .syntax import quoted, renamed

StoredId: TypeAlias = str | int
# These traverse only what lies near the history.
_LOCAL = ("path-count", "paths", "user-cf", "item-cf", "together", "next")
# What is in scope at the cut. A predicate's own variables of these names must not mean them.
_IN_SCOPE = ("me", "history", "hidden", "score", "oldest", "present")


@dataclass(frozen=True)
class Question:
    """Whom a list is for, and what it may hold. Ids are in the type that the graph stores."""

    user: StoredId | None = None
    #: Maps of `item`, `value` and `place`. Without them, the statement reads the user's history.
    history: Sequence[Mapping[str, object]] | None = None
    #: What the list must not hold, where `history` is given.
    hidden: Sequence[StoredId] = ()
    #: None asks for every score, with nothing hidden or left out.
    n: int | None = 10
    include_seen: bool = False
    exclude: Sequence[StoredId] = ()
    only: Sequence[StoredId] | None = None
    predicate: str | None = None
    for_everyone: bool = False

    def with_history(self, query: Queries, cart: list[int], nodes: Nodes, layout: Layout) -> Self:
        """The question with the history and the hidden items of one query."""

        def stored(number: int) -> StoredId:
            return layout.stored_id(nodes.noun, nodes.ids[number])

        places = {item: place for place, item in enumerate(cart)}
        entries = zip(*(part.tolist() for part in row(query.history, 0)), strict=True)
        history = [{"item": stored(i), "value": w, "place": places.get(i)} for i, w in entries]
        hidden = list(map(stored, query.hidden.indices.tolist()))
        if layout.mapping.shares_nodes and self.user is not None:
            hidden.append(self.user)
        return replace(self, history=history, hidden=hidden)


def runs_in_cypher(method: Parameterized, without_scan: bool = False) -> bool:
    """Whether the Cypher engine has a method.

    With `without_scan`, it must also traverse less than the whole graph, and compare no pairs.
    """
    if isinstance(method, Hybrid):
        return all(runs_in_cypher(part, without_scan) for part, weight in method.parts if weight)
    return method.statement in _LOCAL if without_scan else method.statement is not None


def body_of(method: Parameterized) -> Statement:
    """A method's file, with the values that the method gives its parameters."""
    if method.statement is None:
        raise UsageError(
            f"{method.spec} has no Cypher form, so it runs on the default engine alone."
        )
    body, values = shipped(f"methods/{method.statement}"), method.cypher_values()
    rounds = range(values.get("length", 3) // 2)
    worths = values.get("weights") or [values.get("decay", 1) ** each for each in rounds]
    return replace(body, examples=body.examples | values | {"worths": worths})


def list_statement(method: Parameterized, question: Question, pieces: Pieces) -> Statement:
    """The statement whose rows are the `item`, `title` and `score` of a list."""
    body = body_of(method)
    pieces = replace(pieces, values=body.examples)
    asker, owner = f"MATCH {pieces.user('me', '$user')}", ""
    if question.for_everyone:
        asker = f"MATCH {pieces.user('me')} WHERE NOT {_is_guest(pieces.user_id('me'))}"
        owner = f"{pieces.user_id_text('me')} AS user, "
    if question.history is None:
        hidden = "CASE WHEN weight < 0 THEN item END" if question.include_seen else "item"
        history = pieces.part("history", hidden=f"collect({hidden})")
        if pieces.mapping.shares_nodes:
            history += "\nWITH *, hidden + me AS hidden"
    else:
        asker, history = f"OPTIONAL {asker}", pieces.part("cart")
    given = {"asker": asker, "history": history, "cut": _cut(question, pieces), "owner": owner}
    text = pieces.part("list", body=pieces.fill(body.text), **given)
    names = ("user", "history", "hidden", "n", "exclude", "only")
    asked = {name: getattr(question, name) for name in names}
    return statement_using(body.comment, asked | body.examples, text, pieces)


def statement_using(
    comment: str, values: Mapping[str, object], text: str, pieces: Pieces
) -> Statement:
    """A statement with those of the values, and of the clock's times, that its text uses."""
    if pieces.clock:
        values = {**values, "oldest": pieces.clock.oldest, "present": pieces.clock.present}
    used = set(re.findall(r"\$(\w+)", text))
    return Statement(comment, {name: values[name] for name in values if name in used}, text)


def _cut(question: Question, pieces: Pieces) -> str:
    if question.n is None:
        return "WITH item, score WHERE score > 0\nRETURN item, score"
    filters, for_predicate, name = [], "", pieces.item_id("item")
    if pieces.transposed:
        filters.append(f"NOT {_is_guest(name)}")
    if question.exclude:
        filters.append(f"NOT {name} IN $exclude")
    if question.only is not None:
        filters.append(f"{name} IN $only")
    if question.predicate:
        own_names = {variable: f"own_{variable}" for variable in _IN_SCOPE}
        filters.append(f"({renamed(question.predicate, own_names)})")
        for_predicate = f", {'item' if pieces.transposed else 'me'} AS user"
    conditions = "".join(f"\n  AND {each}" for each in filters)
    return pieces.part("cut", filters=conditions, for_predicate=for_predicate)


def _is_guest(id: str) -> str:
    return f"toString({id}) STARTS WITH {quoted(GUEST)}"
