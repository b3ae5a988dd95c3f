"""Preparing a named exploration, a method's traversal, or a user's own statement."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from ..data.metadata import Metadata
from ..errors import UsageError, option, unknown
from ..graph.weighting import Weighting
from ..methods import REGISTRY, parse_spec
from ..methods.shared.base import Method
from ..methods.shared.parameters import Parameterized
from ..ranking.query import Queries, UserProfile
from ..request import WEIGHTING, Request
from ..rows import Rows
from ..support.ids import as_list
from ..support.locks import own_property
from .attribute_nodes import GENRES
from .mapping import own_mapping
from .parameters import ID, typed, with_stored_ids
from .pieces import Pieces
from .relation_pieces import find_relation
from .rendering import Question, body_of, list_statement, statement_using
from .statements import Statement, literal, names_in, shipped
from .weights import Facts

if TYPE_CHECKING:
    from .live import LiveGraph
    from .outline import Outline

_OF_A_LIST: dict[str, object] = {"user": "196", "items": [], "n": 10, "include_seen": False}
_OF_A_LIST |= {"exclude": [], "only": None, "cart": {}}
# With no server, a statement is shown for recgraph's model, with one rating for each pair.
_PLAIN = Facts(False, 1, 5, True, 1, 1, has_positions=False, has_text_numbers=False)


def catalogue() -> Rows:
    """The explorations, and the methods that have a Cypher form."""
    files = {name: shipped(f"explore/{name}") for name in names_in("explore")}
    records = [
        {"name": name, "about": file.about, "parameters": ", ".join(file.examples)}
        for name, file in files.items()
    ]
    methods = ", ".join(name for name, kind in REGISTRY.items() if kind().statement)
    return Rows.of(records, [f"A method's SPEC is a name too: {methods}."])


@dataclass
class Server:
    """The ways to a graph in Neo4j. A statement of one's own needs neither, unless it names ids."""

    find_live: "Callable[[], LiveGraph]"
    outline: "Callable[[], Outline]"

    @own_property
    def live(self) -> "LiveGraph":
        """The graph as it is now."""
        return self.find_live()


@dataclass
class Prepared:
    """What makes the statement, which is made again if the graph's times turn out to be mixed."""

    compose: Callable[[], Statement]
    is_shipped: bool = True
    notices: list[str] = field(default_factory=list)


def is_name(query: str) -> bool:
    """Whether a query is the name of an exploration or a method's SPEC, and not a statement."""
    return bool(re.fullmatch(r"[\w-]+(:[\w=,.+ -]*)?", query.strip()))


def prepare(
    query: str, given: Mapping[str, object], request: Request, server: Server | None, shown: bool
) -> Prepared:
    """Give each parameter its value and type. What is `shown` says only what the graph needs."""
    query = query.strip()
    if "min_rating" in given:
        request.refuse(["min_rating"], "is given as a parameter too.")
    if not is_name(query):
        return _own(Statement.parse(query), given, request, server)
    if "min_rating" in given:
        request = replace(request, min_rating=typed("min_rating", given["min_rating"], 3.0))  # type: ignore[arg-type]
        given = {name: value for name, value in given.items() if name != "min_rating"}
    if query in names_in("explore"):
        return _exploration(shipped(f"explore/{query}"), given, request, server, shown)
    if query.partition(":")[0] not in REGISTRY:
        raise UsageError(unknown("exploration", query, [*names_in("explore"), *REGISTRY]))
    method = parse_spec(query)
    if isinstance(method, Method):
        return _list(method, given, request, server, shown)
    return _prediction(method, given, request, server, shown)


def _own(
    file: Statement, given: Mapping[str, object], request: Request, server: Server | None
) -> Prepared:
    idle = [name for name in WEIGHTING if name != "min_rating" or "$min_rating" not in file.text]
    request.refuse(idle, "does not reach a statement of your own, but for $min_rating.")
    examples = dict(file.examples)
    if request.min_rating is not None:
        examples["min_rating"] = request.min_rating
    values, _ = _values(examples, given, server, file.parameter_names)
    return Prepared(lambda: replace(file, examples=values), is_shipped=False)


def _exploration(
    file: Statement,
    given: Mapping[str, object],
    request: Request,
    server: Server | None,
    shown: bool,
) -> Prepared:
    why = "does not apply to an exploration, which counts people and not weights."
    request.refuse(("weight_by", "half_life"), why)
    values, notices = _values(file.examples, given, server)
    weighting = replace(_weighting(request, server), weight_by="binary", half_life=None)
    if server and "relation" in values and "relation" not in given:
        names = [name for name, r in server.live.mapping.relations.items() if r.side == "item"]
        if names and GENRES not in names:
            values["relation"], setting = names[0], option("parameters", {"relation": "…"})
            notices.append(f"Used the relation {names[0]}; {setting} sets it.")

    def compose() -> Statement:
        # An exploration is a short traversal, which gains little from a survey.
        pieces = _pieces(weighting, server, shown, surveys=False)
        pieces = replace(pieces, values=values, relation=pieces.mapping.relations.get(GENRES))
        if "relation" in values:
            name = str(values["relation"])
            found = find_relation(
                name, pieces.mapping, lambda: server.live.ask("keys")[0] if server else [name]
            )
            pieces = replace(pieces, relation=found)
        return statement_using(file.comment, values, pieces.fill(file.text), pieces)

    return Prepared(compose, notices=notices)


def _list(
    method: Method,
    given: Mapping[str, object],
    request: Request,
    server: Server | None,
    shown: bool,
) -> Prepared:
    own = {name: value for name, value in given.items() if name in method.parameter_names()}
    method = method.varied(own) if own else method  # type: ignore[arg-type]
    body_of(method)
    examples = _OF_A_LIST | ({"user": None} if "items" in given else {})
    rest = {name: value for name, value in given.items() if name not in own}
    values, notices = _values(examples, rest, server, [*examples, *method.parameter_names()])
    weighting = _weighting(request, server)
    asked = {name: values[name] for name in examples if name not in ("items", "cart")}
    question = Question(**asked)  # type: ignore[arg-type]
    if values["items"]:
        question = _with_cart(question, values, weighting, server)
    return Prepared(
        lambda: list_statement(method, question, _pieces(weighting, server, shown)), notices=notices
    )


def _with_cart(
    question: Question, values: Mapping[str, object], weighting: Weighting, server: Server | None
) -> Question:
    items, weights = as_list(values["items"]), values["cart"]
    assert isinstance(weights, Mapping)
    cart = {item: weights.get(str(item), 1.0) for item in items}
    if question.user is None or server is None:
        history = [{"item": item, "value": cart[item], "place": n} for n, item in enumerate(cart)]
        return replace(question, history=history, hidden=[] if question.include_seen else items)
    outline = server.outline().naming([question.user], items, question.user)
    graph, own = outline.graph(weighting), outline.history(weighting, question.user)
    found = {graph.items.ids.find(str(item)): weight for item, weight in cart.items()}
    numbered = {number: weight for number, weight in found.items() if number is not None}
    query = Queries.of_one(graph, own, numbered, question.include_seen, UserProfile())
    return question.with_history(query, list(numbered), graph.items, server.live.layout)


def _prediction(
    method: Parameterized,
    given: Mapping[str, object],
    request: Request,
    server: Server | None,
    shown: bool,
) -> Prepared:
    request.refuse(("min_rating", "weight_by", "half_life"), "does not apply to ratings.")
    body, scale = body_of(method), _metadata(server).scale
    values, notices = _values(body.examples | {"scale": scale and list(scale)}, given, server)
    weighting = replace(_weighting(request, server), half_life=None)

    def compose() -> Statement:
        pieces = _pieces(weighting, server, shown)
        return statement_using(body.comment, values, pieces.fill(body.text), pieces)

    return Prepared(compose, notices=notices)


def _values(
    examples: Mapping[str, object],
    given: Mapping[str, object],
    server: Server | None,
    known: list[str] | None = None,
) -> tuple[dict[str, object], list[str]]:
    """The parameters' values, and a notice for each id that is only the example."""
    known = list(examples) if known is None else known
    if unused := [name for name in given if name not in known]:
        raise UsageError(unknown("parameter", unused[0], known))
    values = {**examples, **{n: typed(n, value, examples.get(n)) for n, value in given.items()}}
    notices = [
        f"Used the example {name}={literal(value)}; {option('parameters', {name: '…'})} sets it."
        for name, value in values.items()
        if name not in given and ID.fullmatch(name) and value
    ]
    if server:
        must_exist = [name for name in given if name != "exclude"]
        values = with_stored_ids(values, must_exist, lambda: server.live, server.outline)
    return values, notices


def _metadata(server: Server | None) -> Metadata:
    return server.live.metadata if server else Metadata(scale=(1, 5))


def _weighting(request: Request, server: Server | None) -> Weighting:
    kinds = server.live.mapping.kinds if server else ("rated",)
    return Weighting.resolve(request.weighting, _metadata(server), kinds)


def _pieces(
    weighting: Weighting, server: Server | None, shown: bool, surveys: bool = True
) -> Pieces:
    if server is None:
        return Pieces(own_mapping({"RATED": "rated"}), weighting, _PLAIN)
    live = server.live
    if shown:
        return live.pieces_to_show(weighting)
    return live.pieces(weighting) if surveys else Pieces(live.mapping, weighting)
