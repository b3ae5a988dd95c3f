"""How to address one Neo4j graph as it is now."""

from dataclasses import dataclass, field
from typing import Any

from ..data.metadata import Metadata, Scale
from .mapping import Schema


@dataclass(frozen=True)
class Layout:
    """`kinds` maps relationship types to kinds."""

    schema: Schema
    kinds: dict[str, str]
    metadata: Metadata = field(default_factory=Metadata)
    marker: dict[str, Any] = field(default_factory=dict)
    whole_ids: tuple[str, ...] = ()  # "user" or "item", where the graph's ids are integers

    def metadata_for(self, ratings: Scale | None) -> Metadata:
        """The metadata, with a scale that fits these ratings where the graph names none."""
        return self.metadata if self.metadata.scale else self.metadata.admit(Metadata(), ratings)

    def stored_id(self, noun: str, text: str) -> str | int:
        """An id in the type that the graph uses, so that its index finds it."""
        return int(text) if noun in self.whole_ids and text.lstrip("-").isdigit() else text
