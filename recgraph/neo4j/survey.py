"""What a Neo4j graph has: its labels, the relationships between them, and their properties."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from .connection import Connection
from .syntax import escaped

#: recgraph's own bookkeeping, which is no part of anyone's data.
_OWN_LABELS = ("Recgraph", "RecgraphLock")
_NODES_SAMPLED = 10_000
_SHOWN = 12


class Summary(NamedTuple):
    """Some stored values. `least` and `most` are of the numbers, also those that are text."""

    filled: int
    distinct: int
    types: list[str]
    numbers: int
    least: float | None
    most: float | None
    #: One of the texts that are no numbers.
    text: str | None

    @staticmethod
    def expression(value: str, counts_distinct: bool = False) -> str:
        """The aggregate that gives the summary of an expression's values.

        `distinct` costs memory for each value, so it is 0 unless it is asked for.
        """
        number = f"toFloatOrNull({value})"
        distinct = f"count(DISTINCT CASE WHEN NOT {value} IS :: LIST<ANY> THEN {value} END)"
        return (
            f"[count({value}), {distinct if counts_distinct else 0},"
            f' collect(DISTINCT nullIf(replace(valueType({value}), " NOT NULL", ""), "NULL")),'
            f" count({number}), min({number}), max({number}),"
            f" max(CASE WHEN {value} IS :: STRING AND {number} IS NULL THEN {value} END)]"
        )

    @property
    def is_numeric(self) -> bool:
        """Whether there are values, and each is a number or spells one."""
        return 0 < self.numbers == self.filled

    @property
    def may_be_ids(self) -> bool:
        """Whether the values are text or whole numbers, going by the least and the most."""
        is_whole = all(end is None or end.is_integer() for end in (self.least, self.most))
        return set(self.types) <= {"STRING", "INTEGER", *(["FLOAT"] if is_whole else [])}


@dataclass(frozen=True)
class Link:
    """The relationships of one type between two labels. `starts` and `ends` count their nodes."""

    start: str
    type: str
    end: str
    count: int
    starts: int
    ends: int

    def pattern(self, variable: str = "") -> str:
        """As Cypher, with a variable for the relationship."""
        start, type_, end = map(escaped, (self.start, self.type, self.end))
        return f"(:{start})-[{variable}:{type_}]->(:{end})"

    __str__ = pattern


class Survey:
    """Looks at no more than `sample` relationships of each type, and at each thing only once."""

    def __init__(self, connection: Connection, sample: int = 1_000_000) -> None:
        self._read, self._sample = connection.read, sample
        self._properties: dict[str | Link, dict[str, Summary]] = {}

    @cached_property
    def labels(self) -> dict[str, int]:
        """How many nodes have each label, the commonest first."""
        names = [name for (name,) in self._read("CALL db.labels()") if name not in _OWN_LABELS]
        counts = {n: self._read(f"MATCH (n:{escaped(n)}) RETURN count(n)")[0][0] for n in names}
        return dict(sorted(counts.items(), key=lambda each: (-each[1], each[0])))

    @cached_property
    def links(self) -> list[Link]:
        """Every type with the labels that it joins, the commonest first."""
        types = sorted(name for (name,) in self._read("CALL db.relationshipTypes()"))
        links = [link for name in types for link in self._links_of(name)]
        return sorted(links, key=lambda link: -link.count)

    @cached_property
    def indexed(self) -> dict[tuple[str, str], bool]:
        """Each label and property that has an index, and whether its values must be unique."""
        records = self._read(
            """SHOW RANGE INDEXES YIELD entityType, labelsOrTypes, properties, owningConstraint
            WHERE entityType = "NODE" AND size(properties) = 1
            RETURN labelsOrTypes[0], properties[0], owningConstraint IS NOT NULL"""
        )
        return {(label, key): is_unique for label, key, is_unique in records}

    def properties(self, owner: str | Link) -> dict[str, Summary]:
        """The properties of a sample of a label's nodes, or of a link's relationships."""
        if owner not in self._properties:
            pattern = f"(x:{escaped(owner)})" if isinstance(owner, str) else owner.pattern("x")
            records = self._read(
                f"""MATCH {pattern} WITH x LIMIT {_NODES_SAMPLED}
                UNWIND keys(x) AS key WITH key, x[key] AS value
                RETURN key, {Summary.expression("value", counts_distinct=True)} ORDER BY key"""
            )
            self._properties[owner] = {key: Summary(*summary) for key, summary in records}
        return self._properties[owner]

    def keys(self, label: str) -> list[str]:
        """The properties that could be a label's id: every node has one, and no two the same."""
        size = min(self.labels[label], _NODES_SAMPLED)
        return [
            key
            for key, summary in self.properties(label).items()
            if summary.distinct == size and summary.may_be_ids
        ]

    def _links_of(self, type_: str) -> list[Link]:
        [(total,)] = self._read(f"MATCH ()-[r:{escaped(type_)}]->() RETURN count(r)")
        records = self._read(
            f"""MATCH (a)-[:{escaped(type_)}]->(b) WITH a, b LIMIT {self._sample}
            RETURN labels(a), labels(b), count(*), count(DISTINCT a), count(DISTINCT b)"""
        )
        starts, ends = Counter[tuple[str, ...]](), Counter[tuple[str, ...]]()
        for start, end, count, _, _ in records:
            starts[tuple(start)] += count
            ends[tuple(end)] += count
        start_of, end_of = self._one_label_each(starts), self._one_label_each(ends)
        scale = max(1, total / self._sample)
        sums: dict[tuple[str, str], list[int]] = {}
        for start, end, *counts in records:
            if start and end:
                pair = start_of[tuple(start)], end_of[tuple(end)]
                sums[pair] = [a + b for a, b in zip(sums.get(pair, [0] * 3), counts, strict=True)]
        return [
            Link(start, type_, end, *(round(count * scale) for count in counts))
            for (start, end), counts in sorted(sums.items())
        ]

    def _one_label_each(self, counts: Mapping[tuple[str, ...], int]) -> dict[tuple[str, ...], str]:
        """For each set of labels, the one that covers most of these ends with the fewest nodes."""
        covered = Counter[str]()
        for labels, count in counts.items():
            covered.update(dict.fromkeys(labels, count))

        def merit(label: str) -> tuple[bool, int, int, str]:
            size = self.labels.get(label, 0)
            return size < self._node_count, covered[label], -size, label

        return {labels: max(labels, key=merit) for labels in counts if labels}

    @cached_property
    def _node_count(self) -> int:
        """A label that so many nodes have says nothing about any of them."""
        return int(self._read("MATCH (n) RETURN count(n)")[0][0])


def listed(things: list[str]) -> str:
    """Some names or patterns for a message."""
    more = f" and {len(things) - _SHOWN:,} more" if len(things) > _SHOWN else ""
    return ", ".join(things[:_SHOWN]) + more if things else "none"
