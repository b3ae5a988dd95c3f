"""Holding a schema against its graph: refusing what is not there, and learning how it is stored.

A probe looks at the first events of each kind, so it costs the same on a graph of any size.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ..errors import RecgraphError, near_matches
from .connection import Connection, neo4j
from .layout import id_forms
from .mapping import Event, GraphMapping, Nodes, Relation
from .patterns import Pattern
from .schema import Schema
from .stored_values import readable, time_unit_of
from .survey import Link, Summary, Survey, listed
from .syntax import escaped
from .vocabulary import likely_key

EVENTS_SAMPLED = 1000
_IDS_SAMPLED = 100


class Matched(NamedTuple):
    """How many events of one kind a probe saw, and a summary of each of their values."""

    source: Event
    events: int
    values: dict[str, Summary]


class Probe:
    """Making one raises whatever is wrong. With no `limit`, it looks at every event."""

    def __init__(
        self, connection: Connection, schema: Schema, limit: int | None = EVENTS_SAMPLED
    ) -> None:
        self._connection, self._schema, self._limit = connection, schema, limit
        self._survey = Survey(connection, sample=10_000)
        self.notices: list[str] = []
        self.matched: list[Matched] = []
        #: "user" or "item", where the graph's ids are numbers.
        self.whole_ids: tuple[str, ...] = ()
        declared = schema.mapping
        self._types, self._keys = _names_in_use(connection)
        users, items = self._fitted_nodes("user"), self._fitted_nodes("item")
        sources = tuple(filter(None, map(self._fitted, declared.sources)))
        if not any(each.events for each in self.matched):
            raise self._no_events(declared.sources[0])
        found = {name: self._present(name, each) for name, each in declared.relations.items()}
        #: The schema's mapping without what the graph lacks, and with the shortest conversions.
        self.mapping: GraphMapping = replace(
            declared,
            users=users,
            items=items,
            sources=sources,
            relations={name: relation for name, relation in found.items() if relation},
            friends=self._present("friend", declared.friends),
            links=self._present("link", declared.links),
        )

    def knows_every_name(self) -> bool:
        """Whether the graph still has the types and the keys that it had for this probe."""
        return _names_in_use(self._connection) == (self._types, self._keys)

    def _fitted_nodes(self, noun: str) -> Nodes:
        """The users or the items, going by the types of each label's first ids."""
        nodes, ids = self._side(noun), []
        for label in nodes.labels:
            [(first,)] = self._connection.read(
                f"""MATCH (n:{escaped(label)}) WHERE {nodes.id("n")} IS NOT NULL
                WITH {nodes.id("n")} AS id LIMIT {_IDS_SAMPLED} RETURN collect(id)"""
            )
            if not first:
                raise self._no_nodes(label, nodes.key)
            ids += first
        numbers = [each for each in ids if isinstance(each, int | float)]
        digits = [each for each in ids if isinstance(each, str) and len(id_forms(each)) > 1]
        if len(numbers) > len(digits):
            self.whole_ids += (noun,)
        if numbers and digits:
            self.notices.append(
                f"Some {noun}s have a number as their {nodes.key}, such as {numbers[0]!r}, and "
                f"some have digits as text, such as {digits[0]!r}. Cypher that runs in the "
                f"database finds only the {'first' if noun in self.whole_ids else 'second'} kind."
            )
        return replace(nodes, has_float_ids=any(isinstance(each, float) for each in numbers))

    def _fitted(self, source: Event) -> Event | None:
        """A source as it is stored, or None if it may be absent and its types are."""
        parts = [self._sample(part) for part in _by_type(source)]
        self.matched += parts
        if not any(part.events for part in parts):
            if source.optional:
                # Its first event may come at any time, and in any form.
                is_possible = not source.pattern.types or self._types & set(source.pattern.types)
                return source if is_possible else None
            raise self._no_events(source)
        for part in parts:
            if not part.events and not source.optional:
                self._check_unused(part.source)
        values, unit = {}, source.time_unit
        for name, expression in source.values.items():
            summaries = [part.values[name] for part in parts if part.values[name].filled]
            if not summaries and name in source.named:
                summaries = self._search(source, name)
            if not summaries:
                # It may be further on, unless nothing in the whole graph has a property so named.
                if name in self._keys:
                    values[name] = expression
                continue
            try:
                if name == "time":
                    unit = time_unit_of(source, summaries)
                values[name] = readable(name, expression, summaries, unit)
            except ValueError as error:
                raise self._error(f"the {name} of {_called(source)} {error}") from None
        return replace(source, values=values, time_unit=unit)

    def _sample(self, source: Event, having: str | None = None) -> Matched:
        rows = self._schema.mapping.events_of(source)
        stored = {n: rows.stored_time if n == "time" else getattr(rows, n) for n in source.values}
        columns = ", ".join(["user", *(f"{value} AS {name}" for name, value in stored.items())])
        summaries = "".join(f", {name}: {Summary.expression(name)}" for name in stored)
        condition = f"WHERE {stored[having]} IS NOT NULL" if having else ""
        limit = f"LIMIT {self._limit}" if self._limit else ""
        events = f"{rows.clause} {condition} WITH {columns} {limit}"
        [(found,)] = self._read(_called(source), f"{events} RETURN {{events: count(*){summaries}}}")
        return Matched(source, found["events"], {name: Summary(*found[name]) for name in stored})

    def _search(self, source: Event, name: str) -> list[Summary]:
        """A named value that the first events lack. It is an error if all do, and it matters."""
        has_own_name = bool(source.types) and source.values[name] == f"e.{name}"
        if has_own_name and name not in ("rating", "time"):
            return []
        if name in self._keys or not has_own_name:
            summary = self._sample(source, name).values[name]
            if summary.filled:
                return [summary]
        properties = self._properties_along(source.pattern)
        if has_own_name and not likely_key(name, properties):
            return []
        raise self._error(
            f"{_called(source)} has no {name}: {source.values[name]} is null for every one. The "
            f"properties along {source.pattern.text} are: {listed(list(properties))}."
        )

    def _present(self, name: str, relation: Relation | None) -> Relation | None:
        """A relation if the graph has it. Only an optional one may be absent."""
        if relation is None:
            return None
        types = relation.pattern.types
        if relation.optional and types and not set(types) & self._types:
            return None
        rows = self._schema.mapping.related(relation, "node", "other")
        about = f"the relation {name!r}"
        is_named = name not in ("friend", "link")
        condition = f"WHERE {rows.value} IS NOT NULL" if is_named else ""
        if self._read(about, f"MATCH {rows.pattern} {condition} RETURN {rows.value or 1} LIMIT 1"):
            return relation
        if relation.optional:
            return None
        if self._read(about, f"MATCH {rows.pattern} RETURN 1 LIMIT 1"):
            properties = self._properties_along(relation.pattern, of_ends=True)
            raise self._error(
                f"{about} has no names: {relation.value} is null for every one. The properties "
                f"along its match are: {listed(list(properties))}."
            )
        raise self._no_match(about, relation.pattern)

    def _check_unused(self, part: Event) -> None:
        """One of several types may have no events yet, unless it looks like a mistake."""
        named = [name for each in self._schema.mapping.sources for name in each.pattern.types]
        [type_] = part.types
        if type_ in self._types or near_matches(type_, self._types - set(named)):
            raise self._no_events(part)
        self.notices.append(f"{self._schema.name} names :{type_}, and the graph has none.")

    def _properties_along(self, pattern: Pattern, of_ends: bool = False) -> dict[str, Summary]:
        """The properties of a pattern's relationships and of its inner nodes."""
        ends = {*self._side("user").labels, *self._side("item").labels}
        found: dict[str, Summary] = {}
        for link in self._survey.links:
            if link.type in pattern.types:
                inner = [label for label in (link.start, link.end) if of_ends or label not in ends]
                owners: list[Link | str] = [link, *inner]
                for owner in owners:
                    found |= self._survey.properties(owner)
        return found

    def _no_nodes(self, label: str, key: str) -> RecgraphError:
        if label in self._survey.labels:
            instead = f"Their properties are: {listed(list(self._survey.properties(label)))}."
        else:
            instead = f"Its labels are: {listed(list(self._survey.labels))}."
        return self._error(
            f"Neo4j at {self._connection.place} has no :{label} nodes with the property {key!r}. "
            + instead
        )

    def _no_events(self, source: Event) -> RecgraphError:
        return self._no_match(_called(source), source.pattern)

    def _no_match(self, about: str, pattern: Pattern) -> RecgraphError:
        labels: dict[str, str] = {
            side: self._side(side).label for side in ("user", "item") if side in pattern.nodes
        }
        message = f"{about} matches nothing: {pattern.written({}, labels)}."
        for name in pattern.types:
            if name not in self._types and (near := near_matches(name, sorted(self._types), 1)):
                message += f" There is no :{name}. Did you mean :{near[0]}?"
        ends = {*self._side("user").labels, *self._side("item").labels}
        links = sorted(
            self._survey.links,
            key=lambda link: (link.type not in pattern.types, -len({link.start, link.end} & ends)),
        )
        return self._error(
            f"{message}\nThe graph has: {listed(list(map(str, links)))}. "
            "`recgraph schema` drafts a schema from that."
        )

    def _read(self, about: str, text: str) -> "list[neo4j.Record]":
        """Run a statement that holds the schema's own Cypher."""
        try:
            return self._connection.read(text)
        except RecgraphError as error:
            cause = error.__cause__
            if not isinstance(cause, neo4j.exceptions.Neo4jError) or "Statement" not in cause.code:
                raise
            reason = (cause.message or "").partition(" (line ")[0]
            raise self._error(f"Neo4j cannot run {about}: {reason}") from None

    def _side(self, noun: str) -> Nodes:
        return self._schema.mapping.side(noun)

    def _error(self, message: str) -> RecgraphError:
        return RecgraphError(f"{self._schema.name}: {message}")


def _names_in_use(connection: Connection) -> tuple[set[str], set[str]]:
    """The graph's relationship types and property keys, which Neo4j knows without a scan."""
    [(types, keys)] = connection.read(
        """RETURN COLLECT { CALL db.relationshipTypes() YIELD relationshipType AS n RETURN n },
        COLLECT { CALL db.propertyKeys() YIELD propertyKey AS n RETURN n }"""
    )
    return set(types), set(keys)


def _by_type(source: Event) -> Iterator[Event]:
    """A source for each type, since each may store its values in its own way."""
    if len(source.types) < 2:
        yield source
        return
    for name, kind in source.types.items():
        yield Event.of_types({name: kind}, source.values)


def _called(source: Event) -> str:
    return "the event " + " or ".join(map(repr, source.kinds))
