"""The placeholders for one relation of items, whose values are nodes or else a property."""

from collections.abc import Callable

from ..errors import UsageError, unknown
from ..graph.attributes import same_name
from .mapping import GraphMapping, Relation
from .syntax import escaped


def find_relation(
    name: str, mapping: GraphMapping, find_keys: Callable[[], list[str]]
) -> Relation | str:
    """The relation of that name, or the key of the property that holds its values."""
    of_items = {key: each for key, each in mapping.relations.items() if each.side == "item"}
    for key, relation in of_items.items():
        if same_name(key, name):
            return relation
    keys = [key for key in find_keys() if key not in (mapping.items.key, *mapping.items.titles)]
    for key in keys:
        if same_name(key, name):
            return key
    raise UsageError(unknown("relation of items", name, [*of_items, *keys]))


def names(mapping: GraphMapping, relation: Relation | str | None, item: str) -> str:
    """An expression for the list of an item's values."""
    if relation is None:
        return "[]"
    if isinstance(relation, str):
        return f"([] + coalesce({item}.{escaped(relation)}, []))"
    rows = mapping.related(relation, item, "value", [item])
    # Asked of the node itself, IS NOT NULL invites a scan of its index for each item.
    return (
        f"COLLECT {{ MATCH {rows.pattern} WITH DISTINCT {rows.value} AS called\n"
        "  WHERE called IS NOT NULL RETURN called ORDER BY called }"
    )


def sharing(mapping: GraphMapping, relation: Relation | str, item: str, other: str) -> str:
    """Clauses that give a row for each other item, and each `name` that it shares with an item."""
    if isinstance(relation, str):
        mine, theirs = (names(mapping, relation, each) for each in (item, other))
        found = f"MATCH {mapping.items.node(other)} WHERE {other} <> {item}"
        return f"{found}\nUNWIND [name IN {theirs} WHERE name IN {mine}] AS name"
    there = mapping.related(relation, item, "value", [item])
    back = mapping.related(relation, other, "value", ["value"])
    return (
        f"MATCH {there.pattern}\nWITH DISTINCT {item}, value\n"
        f"MATCH {back.pattern} WHERE {other} <> {item}\nWITH {other}, {back.value} AS name"
    )
