"""Preparing and running a named exploration, a method's traversal, or a user's own statement."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import TYPE_CHECKING

from ..data.metadata import Metadata
from ..errors import RecgraphError, UsageError, option, unknown
from ..graph.lookup import find
from ..graph.weighting import Weighting
from ..methods import REGISTRY, parse_spec
from ..request import WEIGHTING, Request
from ..rows import Rows
from ..support.clock import parse_instant, to_datetime
from ..support.ids import as_list, id_text
from .layout import Layout
from .mapping import Schema
from .rendering import facts_under, rendered, statement_of
from .statements import Statement, literal, names_in, shipped
from .weights import Facts, has_rule, min_rating

if TYPE_CHECKING:
    from .database import Database
    from .outline import Outline

_ID = re.compile(r"(?:other_)?(user|item)(s?)|exclude|only")


def catalogue() -> Rows:
    """The explorations, and the methods that have a Cypher form."""
    files = {name: shipped(f"explore/{name}") for name in names_in("explore")}
    records = [
        {"name": name, "about": file.about, "parameters": ", ".join(file.examples)}
        for name, file in files.items()
    ]
    methods = ", ".join(name for name, kind in REGISTRY.items() if kind().statement)
    return Rows.of(records, [f"A method's SPEC is a name too: {methods}."])


def plain_layout() -> Layout:
    """recgraph's model with ratings alone, for showing a statement where there is no server."""
    return Layout(Schema(), {"RATED": "rated"}, Metadata(scale=(1, 5)))


@dataclass
class Prepared:
    """A statement ready for the server."""

    statement: Statement
    text: str
    parameters: dict[str, object]
    notices: list[str]
    is_shipped: bool

    def for_browser(self) -> str:
        """The text to paste."""
        return self.statement.for_browser(self.text, self.parameters)


def prepare(
    query: str,
    given: Mapping[str, object],
    request: Request,
    find_layout: Callable[[], Layout],
    outline: "Callable[[], Outline] | None",
) -> Prepared:
    """Render a name or take a statement as it is, and give each parameter its value and type.

    Without an `outline`, there is no server to resolve ids on.
    """
    query = query.strip()
    is_shipped = bool(re.fullmatch(r"[\w-]+(:[\w=,.+ -]*)?", query))
    is_method = is_shipped and query not in names_in("explore")
    if is_method and query.partition(":")[0] not in REGISTRY:
        raise UsageError(unknown("exploration", query, [*names_in("explore"), *REGISTRY]))
    if is_method:
        statement, values = statement_of(parse_spec(query))
    else:
        statement, values = (
            shipped(f"explore/{query}") if is_shipped else Statement.parse(query),
            {},
        )
    text = statement.text
    used = [*dict.fromkeys([*statement.examples, *re.findall(r"\$`?(\w+)", text)])]
    if unused := [name for name in given if name not in used]:
        raise UsageError(unknown("parameter", unused[0], used))
    _refuse_idle_options(request, text, is_shipped, is_method, given)
    if is_shipped:
        layout = find_layout()
        metadata = outline().log.metadata if outline and not layout.marker else layout.metadata
        weighting = Weighting.resolve(request.weighting, metadata, tuple(layout.kinds.values()))
        facts = Facts()
        if not is_method:  # An exploration asks only whether a pair is a like.
            weighting = replace(weighting, weight_by="binary", half_life=None)
        elif weighting.half_life and outline:
            found = facts_under(outline(), weighting)
            facts = Facts(oldest=found.oldest, newest=found.newest, present=found.present)
        values["min_rating"] = min_rating(weighting)
        text = rendered(text, replace(weighting, min_rating=0), layout, facts)
        if "scale" in used:
            values["scale"] = metadata.scale and list(metadata.scale)
        elif is_method and "items" in given:
            values["user"] = None
    elif request.min_rating is not None:
        values["min_rating"] = request.min_rating
    parameters = statement.examples | values
    parameters |= {n: _typed(n, value, statement.examples.get(n)) for n, value in given.items()}
    notices = [
        f"Used the example {name}={literal(value)}; {option('parameters', {name: '…'})} sets it."
        for name, value in parameters.items()
        if is_shipped and name not in given and _ID.fullmatch(name) and value
    ]
    for name, value in parameters.items():
        if outline and value not in (None, []) and (match := _ID.fullmatch(name)):
            must_exist = name in given and name != "exclude"
            parameters[name] = _resolved(value, match[1] or "item", outline(), must_exist)
    return Prepared(statement, text, parameters, notices, is_shipped)


def _refuse_idle_options(
    request: Request, text: str, is_shipped: bool, is_method: bool, given: Mapping[str, object]
) -> None:
    """Refuse the weighting options that a statement would not use."""
    if "min_rating" in given:
        request.refuse(["min_rating"], "is given as a parameter too.")
    if not is_shipped:
        idle = [name for name in WEIGHTING if name != "min_rating" or "$min_rating" not in text]
        request.refuse(idle, "does not reach a statement of your own, but for $min_rating.")
    elif not has_rule(text):
        request.refuse(WEIGHTING, "does not apply to this query, which weighs nothing.")
    elif "/* weight */" not in text:
        request.refuse(("min_rating", "weight_by", "half_life"), "does not apply to ratings.")
    elif not is_method:
        why = "does not apply to an exploration, which counts people and not weights."
        request.refuse(("weight_by", "half_life"), why)


def run(database: "Database", prepared: Prepared, timeout: float, write: bool) -> Rows:
    """The statement's rows, with a notice of what it changed."""
    from .values import Converter, bare_ends

    connection = database.connection
    keys, records, summary = connection.query(prepared.text, prepared.parameters, timeout, write)
    ids = list(set(bare_ends([list(record) for record in records])))
    ends = {node.element_id: node for (node,) in database.run("read-nodes", ids=ids)} if ids else {}
    plain = Converter(database.foreign or Schema(), ends).plain
    changed = (
        f"{count:,} {name.replace('_', ' ')}"
        for name, count in vars(summary.counters).items()
        if count and not name.startswith("_")
    )
    notices = []
    if summary.counters.contains_updates:
        notices.append(", ".join(changed) + ".")
    elif not records:
        notices.append("No rows.")
    columns = {key: [plain(record[n]) for record in records] for n, key in enumerate(keys)}
    return Rows(columns, prepared.notices + notices)


def _typed(name: str, value: object, example: object) -> object:
    """Text from the command line in the type of its example, or else as JSON, or else as it is."""
    if isinstance(example, datetime):
        return to_datetime(parse_instant(value if isinstance(value, date) else str(value)))
    match = _ID.fullmatch(name)
    several = isinstance(example, list) or (match and match[2] != "")
    if not isinstance(value, str):
        return as_list(value) if several and value is not None else value
    if isinstance(example, str) or (match and not several):
        return value
    try:
        parsed = json.loads(value)
    except ValueError:
        parsed = value
    if several:
        return parsed if isinstance(parsed, list | None) else value.split(",")
    if isinstance(example, float) and type(parsed) is int:
        return float(parsed)
    if example is not None and parsed is not None and type(parsed) is not type(example):
        raise UsageError(f"{name} must be like {literal(example)}, not {value!r}.")
    return parsed


def _resolved(value: object, noun: str, outline: "Outline", must_exist: bool) -> object:
    if isinstance(value, list):
        return [_resolved(each, noun, outline, must_exist) for each in value]
    nodes = outline.log.users if noun == "user" else outline.log.items
    try:
        value = nodes.ids[find(nodes, id_text(value))]
    except RecgraphError:
        if must_exist:
            raise
    return outline.layout.stored_id(noun, str(value))
