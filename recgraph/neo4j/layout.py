"""How to address one Neo4j graph as it is now."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from ..data.metadata import Metadata, Scale
from .attribute_nodes import GENRES, kept_as_nodes
from .mapping import VALUES, Event, GraphMapping, Nodes, Relation, Schema, escaped, own_mapping
from .patterns import Pattern


@dataclass(frozen=True)
class Layout:
    """`kinds` maps relationship types to kinds."""

    schema: Schema
    kinds: dict[str, str]
    metadata: Metadata = field(default_factory=Metadata)
    marker: dict[str, Any] = field(default_factory=dict)
    whole_ids: tuple[str, ...] = ()  # "user" or "item", where the graph's ids are integers

    @property
    def mapping(self) -> GraphMapping:
        """The pieces from which statements about this graph are composed."""
        own, schema = own_mapping(self.kinds, self.metadata.nodes), self.schema
        if schema == Schema().with_types(schema.event_types):
            return own
        values = {name: f"e.{escaped(getattr(schema, f'event_{name}'))}" for name in VALUES}
        genres = f"(item)-[:{escaped(schema.genre_type)}]->(genre:{escaped(schema.genre_label)})"
        name = f"genre.{escaped(schema.genre_name)}"
        return replace(
            own,
            users=Nodes((schema.user_label,), schema.user_id),
            items=Nodes((schema.item_label,), schema.item_id, (schema.item_title,)),
            sources=(
                replace(Event.of_types(self.kinds, values), time_unit=schema.event_time_unit),
            ),
            relations={GENRES: Relation(Pattern(genres), "item", "genre", name)},
        )

    @property
    def unfinished(self) -> str | None:
        """The stage of a large write that is running or was interrupted, if there is one."""
        return self.marker.get("state")

    @property
    def node_attributes(self) -> tuple[str, ...]:
        """The attributes of items whose values are nodes."""
        return kept_as_nodes(self.metadata.nodes)

    def metadata_for(self, ratings: Scale | None) -> Metadata:
        """The metadata, with a scale that fits these ratings where the graph names none."""
        return self.metadata if self.metadata.scale else self.metadata.admit(Metadata(), ratings)

    def stored_id(self, noun: str, text: str) -> str | int:
        """An id in the type that the graph uses, so that its index finds it."""
        return id_forms(text)[-1] if noun in self.whole_ids else text


def id_forms(text: str) -> list[str | int]:
    """The values in Neo4j that are read as this id. Other programs may write an integer.

    >>> id_forms("7"), id_forms("007")
    (['7', 7], ['007'])
    """
    if re.fullmatch(r"0|-?[1-9][0-9]{0,18}", text) and -(2**63) <= int(text) < 2**63:
        return [text, int(text)]
    return [text]


def all_forms(ids: Iterable[str]) -> list[str | int]:
    """The values in Neo4j that are read as any of these ids."""
    return [form for text in dict.fromkeys(ids) for form in id_forms(text)]
