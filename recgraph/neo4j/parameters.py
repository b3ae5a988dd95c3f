"""Giving a statement's parameters their types, and finding the nodes that they name."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from datetime import date, datetime
from typing import TYPE_CHECKING

from ..errors import RecgraphError, UsageError
from ..graph.lookup import find
from ..support.clock import parse_instant, to_datetime
from ..support.ids import as_list, id_text, normal_id
from .statements import literal

if TYPE_CHECKING:
    from .live import LiveGraph
    from .outline import Outline

#: The names of the parameters that hold ids.
ID = re.compile(r"(?:other_)?(user|item)(s?)|exclude|only")


def typed(name: str, value: object, example: object) -> object:
    """Text from the command line in the type of its example, or else as JSON, or else as it is."""
    if isinstance(example, datetime):
        return to_datetime(parse_instant(value if isinstance(value, date) else str(value)))
    match = ID.fullmatch(name)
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


def with_stored_ids(
    values: Mapping[str, object],
    must_exist: Collection[str],
    live: "Callable[[], LiveGraph]",
    outline: "Callable[[], Outline]",
) -> dict[str, object]:
    """The values, with each user and item as the id that the graph stores.

    An index finds an id. All nodes are read only for what is no id and no item's exact title.
    """
    nouns = {
        name: match[1] or "item"
        for name, value in values.items()
        if value not in (None, []) and (match := ID.fullmatch(name))
    }
    if not nouns:
        return dict(values)
    from .outline import look_up, titled

    def wanted(noun: str) -> list[str]:
        return [each for name in nouns if nouns[name] == noun for each in as_list(values[name])]

    known = dict(
        zip(("user", "item"), look_up(live(), wanted("user"), wanted("item")), strict=True)
    )

    def stored(name: str, value: object) -> object:
        if isinstance(value, list):
            return [stored(name, each) for each in value]
        noun = nouns[name]
        found = next((t for t in (id_text(value), normal_id(value)) if t in known[noun]), None)
        if found is None and noun == "item" and len(same := titled(live(), [id_text(value)])) == 1:
            [found] = same
        if found is None:
            log = outline().log
            nodes = log.users if noun == "user" else log.items
            try:
                found = nodes.ids[find(nodes, id_text(value))]
            except RecgraphError:
                if name in must_exist:
                    raise
        return live().layout.stored_id(noun, found or id_text(value))

    return {name: stored(name, value) if name in nouns else value for name, value in values.items()}
