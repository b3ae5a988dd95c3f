"""One side of the graph: the users or the items, with their attributes."""

import json
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ..support.arrays import Array
from ..support.locks import cached_property
from .strings import Strings

Record: TypeAlias = dict[str, Any]  # Attributes hold whatever JSON can.


@dataclass(frozen=True, eq=False)
class Nodes:
    """Nodes are numbered in the order of their ids as text, so a tie by number is a tie by id."""

    noun: str
    ids: Strings
    titles: Strings
    attributes: Strings

    def __len__(self) -> int:
        return len(self.ids)

    def attributes_of(self, number: int) -> Record:
        """One node's attributes."""
        record: Record = json.loads(self.attributes[number] or "{}")
        return record

    def titles_of(self, numbers: Array) -> Array:
        """Titles, with None where a node has none."""
        if not len(self.titles.data):
            return np.empty(len(numbers), object)
        titles = self.titles.take(numbers)
        titles[titles == ""] = None
        return titles

    def label(self, number: int) -> str:
        """What a person calls this node: its title, or else its id."""
        return self.titles[number] or f"{self.noun} {self.ids[number]}"

    @cached_property
    def records(self) -> list[Record]:
        """Every node's attributes."""
        texts = ",".join(text or "{}" for text in self.attributes.all)
        records: list[Record] = json.loads(f"[{texts}]")
        return records

    @cached_property
    def attribute_names(self) -> list[str]:
        """The names that any node has."""
        return sorted(set().union(*self.records))

    def facet(self, name: str) -> dict[Any, Array]:
        """The nodes that have each value of an attribute. A list counts as each of its values."""
        if name not in self._facets:
            members = defaultdict(list)
            for number, record in enumerate(self.records):
                value = record.get(name, [])
                for each in dict.fromkeys(value) if isinstance(value, list) else [value]:
                    members[each].append(number)
            self._facets[name] = {value: np.array(found) for value, found in members.items()}
        return self._facets[name]

    @cached_property
    def _facets(self) -> dict[str, dict[Any, Array]]:
        return {}
