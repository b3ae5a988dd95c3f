"""The relationships that other programs make between the users and items of recgraph's graph."""

import shlex
from collections.abc import Iterable

from ..data.metadata import Metadata
from .connection import Connection
from .layout import Layout
from .own_names import SAVED_TYPES
from .syntax import escaped


def adopted_kinds(types: Iterable[str], metadata: Metadata) -> dict[str, str]:
    """The kinds of the types that are events because `config` has given them a weight."""
    weighed = metadata.defaults.get("weighting", {}).get("kind_weight", {})
    return {
        name: name.lower() for name in sorted({*types} - {*SAVED_TYPES}) if name.lower() in weighed
    }


def unused_types(connection: Connection, layout: Layout) -> list[str]:
    """A notice for each type that leads from users to items, and is not an event."""
    types = {name for (name,) in connection.read("CALL db.relationshipTypes()")}
    notices = []
    for name in sorted(types - {*layout.names.types, *SAVED_TYPES}):
        # Neo4j keeps these two counts itself, so a type that joins other nodes costs nothing.
        type_ = escaped(name)
        [(from_users, to_items)] = connection.read(
            f"RETURN COUNT {{ (:User)-[:{type_}]->() }}, COUNT {{ ()-[:{type_}]->(:Item) }}"
        )
        if from_users and to_items:
            weight = shlex.quote(f"kind-weight={name.lower()}=1")
            notices.append(
                f"The graph has (:User)-[:{type_}]->(:Item), which recgraph did not write and does "
                f"not use. `recgraph config {weight}` makes those events."
            )
    return notices
