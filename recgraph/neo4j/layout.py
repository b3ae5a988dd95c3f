"""How to address one Neo4j graph as it is now."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from ..data.metadata import Metadata, Scale
from .attribute_nodes import kept_as_nodes
from .mapping import GraphMapping, own_mapping
from .own_names import OwnNames


@dataclass(frozen=True)
class Layout:
    """`mapping` has the pieces from which statements about the graph are composed."""

    mapping: GraphMapping
    #: The kind of each relationship type that recgraph has written events of.
    kinds: dict[str, str] = field(default_factory=dict)
    metadata: Metadata = field(default_factory=Metadata)
    marker: dict[str, Any] = field(default_factory=dict)
    whole_ids: tuple[str, ...] = ()  # "user" or "item", where the graph's ids are integers
    #: What is odd about a schema, and yet no error.
    notices: tuple[str, ...] = ()

    @classmethod
    def own(
        cls,
        kinds: Mapping[str, str],
        metadata: Metadata,
        marker: Mapping[str, object] | None = None,
        adopted: Mapping[str, str] | None = None,
    ) -> Self:
        """recgraph's model. `adopted` has the kinds of other programs' types of event."""
        mapping = own_mapping({**kinds, **(adopted or {})}, metadata.nodes)
        return cls(mapping, dict(kinds), metadata, dict(marker or {}))

    @property
    def names(self) -> OwnNames:
        """What the store's statements need in order to reach every event of recgraph's model."""
        return OwnNames(tuple(self.mapping.sources[0].types))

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
