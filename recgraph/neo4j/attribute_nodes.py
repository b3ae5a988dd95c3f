"""Attributes of items whose values are nodes in Neo4j: genres, and those in `Metadata.nodes`.

The neo4j-admin export uses this too, so it does not import the driver.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..errors import InputError

GENRES = "genres"
Name = str | int | float | bool
Membership = tuple[Name, int | None]
_OWN_LABELS = ("User", "Item", "Recgraph", "RecgraphLock")


class NodeNames(NamedTuple):
    """The names in `(:Item)-[:type]->(:label {name})`."""

    type: str
    label: str


def node_names(attribute: str) -> NodeNames:
    """The relationship type and the label of an attribute's values.

    >>> print(*node_names("genres"), *node_names("actor"), *node_names("record label"))
    IN_GENRE Genre HAS_ACTOR Actor HAS_RECORD_LABEL RecordLabel
    """
    if attribute == GENRES:
        return NodeNames("IN_GENRE", "Genre")
    words = re.findall(r"[^\W_]+", attribute)
    label = "".join(word[0].upper() + word[1:] for word in words)
    return NodeNames("_".join(["HAS", *words]).upper(), label)


def kept_as_nodes(attributes: Iterable[str]) -> tuple[str, ...]:
    """These attributes and genres, which always are."""
    return tuple(dict.fromkeys([GENRES, *attributes]))


def memberships(attribute: str, value: Name | Sequence[Name]) -> list[Membership]:
    """A name and a position for each relationship. Positions tell a list from a single value.

    Genres are a set, and so have none.

    >>> memberships("actor", ["Ford", "Fisher"]), memberships("brand", "Acme")
    ([('Ford', 0), ('Fisher', 1)], [('Acme', None)])
    """
    if isinstance(value, Name):
        return [(value, None)]
    if attribute == GENRES:
        return [(name, None) for name in dict.fromkeys(value)]
    return [(name, position) for position, name in enumerate(value)]


def value_of(entries: Sequence[Membership]) -> Name | list[Name]:
    """The value that has these memberships. Any that people added with no position come last.

    >>> value_of([("Hamill", None), ("Fisher", 1), ("Ford", 0)]), value_of([("Acme", None)])
    (['Ford', 'Fisher', 'Hamill'], 'Acme')
    """
    if len(entries) == 1 and entries[0][1] is None:
        return entries[0][0]
    ordered = sorted(entries, key=lambda entry: (entry[1] is None, entry[1], str(entry[0])))
    return [name for name, _ in ordered]


def check_names(attributes: Iterable[str], event_types: Iterable[str]) -> None:
    """Refuse an attribute whose nodes or relationships could not be told from others."""
    labels = dict.fromkeys(_OWN_LABELS, "the graph's own nodes")
    types = {name: f"the kind of event {name.lower()!r}" for name in event_types}
    for attribute in kept_as_nodes(attributes):
        names = node_names(attribute)
        refusal = f"Neo4j cannot keep the attribute {attribute!r} as nodes"
        if attribute in ("id", "title"):
            raise InputError(f"{refusal}: it has to be a property of the item.")
        if not names.label:
            raise InputError(f"{refusal}: its name has no letter or digit to make a label of.")
        for name, taken in ((names.label, labels), (names.type, types)):
            if name in taken:
                raise InputError(f"{refusal}: :{name} is also the name for {taken[name]}.")
            taken[name] = f"the attribute {attribute!r}"
