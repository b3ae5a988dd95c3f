"""Where a Neo4j graph keeps its users, items, events and relations, as pieces of Cypher."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from ..errors import UsageError, unknown
from .attribute_nodes import GENRES, kept_as_nodes, node_names
from .patterns import Pattern
from .syntax import as_operand, escaped, quoted, renamed
from .times import DATETIME, MIXED, as_datetime, as_seconds

#: What an event may have besides its user, item and kind.
VALUES = ("rating", "count", "time", "text", "basket", "position")


@dataclass(frozen=True)
class Nodes:
    """The users or the items: the nodes with any of `labels`, whose id is the property `key`.

    >>> items = Nodes(("Film", "Show"), "code", ("title", "name"))
    >>> print(items.node("item", "$id"), items.id("item"), items.title("item"))
    (item:Film|Show {code: $id}) item.code coalesce(item.title, item.name)
    """

    labels: tuple[str, ...]
    key: str = "id"
    titles: tuple[str, ...] = ()
    #: The properties whose vectors are read for lists, however long they are.
    vectors: tuple[str, ...] = ()
    #: Whether ids such as 7 are stored as 7.0, which is how JavaScript's driver writes them.
    has_float_ids: bool = False

    @property
    def label(self) -> str:
        """What follows the colon, in a pattern or in a predicate."""
        return "|".join(map(escaped, self.labels))

    def node(self, variable: str = "", id: str | None = None) -> str:
        """A pattern for any of these nodes, or for the one whose id is an expression."""
        keyed = f" {{{escaped(self.key)}: {id}}}" if id else ""
        return f"({variable}:{self.label}{keyed})"

    def id(self, variable: str) -> str:
        """A node's id as it is stored, which may be an integer."""
        return f"{variable}.{escaped(self.key)}"

    def id_text(self, variable: str) -> str:
        """A node's id as text, as `id_text` gives it."""
        stored = self.id(variable)
        if self.has_float_ids:
            whole = f"toIntegerOrNull({stored})"
            stored = f"CASE {stored} WHEN {whole} THEN {whole} ELSE {stored} END"
        return f"toString({stored})"

    def title(self, variable: str) -> str:
        """A node's title, or `null`."""
        titles = [f"{variable}.{escaped(key)}" for key in self.titles] or ["null"]
        return titles[0] if len(titles) == 1 else f"coalesce({', '.join(titles)})"


@dataclass(frozen=True)
class Event:
    """A pattern between `user` and `item`, each match of which is an event.

    `kinds` gives each kind the predicate that tells it from the pattern's others, and `values`
    has an expression for those of `VALUES` that the events have.
    """

    pattern: Pattern
    kinds: Mapping[str, str]
    values: Mapping[str, str] = field(default_factory=dict)
    time_unit: str = DATETIME
    #: Where each event is one relationship `e` from its user to its item, the kind of each type.
    types: Mapping[str, str] = field(default_factory=dict)
    #: Which of `values` a schema names. The others are recgraph's own names, and may be absent.
    named: tuple[str, ...] = ()
    optional: bool = False

    @classmethod
    def of_types(cls, kinds: Mapping[str, str], values: Mapping[str, str]) -> Self:
        """Events that are one relationship each. `kinds` maps relationship types to kinds."""
        pattern = Pattern(f"(user)-[e:{'|'.join(map(escaped, kinds))}]->(item)")
        tests = {
            kind: "e:" + "|".join(escaped(name) for name in kinds if kinds[name] == kind)
            for kind in kinds.values()
        }
        return cls(pattern, tests, values, types=kinds)


@dataclass(frozen=True)
class Relation:
    """A pattern from a `user` or an `item`, as `side` says, to the node `end`.

    `value` is the expression for that node's name or, between two items, for the link's weight.
    """

    pattern: Pattern
    side: str
    end: str
    value: str | None = None
    #: The expression for a name's place in its list.
    position: str | None = None
    optional: bool = False


@dataclass(frozen=True)
class EventRows:
    """A clause that gives a row for each event, and expressions over such a row.

    An expression is None where no event can have the value, and is null where one has not. Each
    can stand beside any operator. Filter the rows with `WITH … WHERE`, as `clause` may be a CALL.
    """

    clause: str
    #: A predicate for each kind.
    kinds: Mapping[str, str]
    rating: str | None = None
    count: str | None = None
    #: In epoch seconds.
    time: str | None = None
    #: The same time as a `datetime`.
    datetime: str | None = None
    text: str | None = None
    basket: str | None = None
    position: str | None = None
    #: The time as it is stored. Only `events_of` gives it.
    stored_time: str | None = None


@dataclass(frozen=True)
class RelationRows:
    """A pattern to put after MATCH, and the expressions of its `Relation`."""

    pattern: str
    value: str | None
    position: str | None


@dataclass(frozen=True)
class GraphMapping:
    """One graph: recgraph's own, or the one that a schema describes.

    >>> mapping = own_mapping({"RATED": "rated", "VIEW": "view"}, ["actor"])
    >>> rows = mapping.events("peer", "item", bound=["item"])
    >>> print(rows.clause, rows.kinds["view"], rows.rating, rows.time)
    MATCH (peer:User)-[e:RATED|VIEW]->(item) e:VIEW e.rating (e.time.epochMillis / 1e3)
    >>> mapping.related(mapping.relation("actor"), "film", "actor", bound=["film"]).pattern
    '(film)-[r:HAS_ACTOR]->(actor:Actor)'
    """

    users: Nodes
    items: Nodes
    sources: tuple[Event, ...]
    #: By the name of the attribute that each gives, in which genres are `genres`.
    relations: Mapping[str, Relation] = field(default_factory=dict)
    friends: Relation | None = None
    links: Relation | None = None
    #: Whether a node can be both a user and an item, and so must not be listed for itself.
    shares_nodes: bool = False

    def __hash__(self) -> int:
        return hash(repr(self))

    @property
    def kinds(self) -> tuple[str, ...]:
        """The kinds of event."""
        return tuple(dict.fromkeys(kind for source in self.sources for kind in source.kinds))

    def side(self, noun: str) -> Nodes:
        """The nodes of a "user" or of an "item"."""
        return self.users if noun == "user" else self.items

    def events(
        self, user: str = "user", item: str = "item", bound: Iterable[str] = (), event: str = "e"
    ) -> EventRows:
        """Every event between two variables, of which those in `bound` are already nodes.

        Any other variable that the clause declares is `event`, or starts with that and `_`.
        """
        bound = list(bound)
        each = [self.events_of(source, user, item, bound, event) for source in self.sources]
        if len(each) == 1:
            return each[0]
        names = [name for name in (*VALUES, "datetime") if any(getattr(r, name) for r in each)]
        found = [variable for variable in (user, item) if variable not in bound]
        branches = []
        for rows in each:
            values = {name: getattr(rows, name) for name in names if name != "datetime"}
            entries = [f"{name}: {value}" for name, value in values.items() if value]
            row = f"{{{', '.join([f'kind: {kind_of(rows)}', *entries])}}} AS {event}"
            branches.append(f"  {rows.clause}\n  RETURN {', '.join([*found, row])}\n")
        clause = f"CALL ({', '.join(bound)}) {{\n" + "  UNION ALL\n".join(branches) + "}"
        expressions = {name: f"{event}.{name}" for name in names}
        if "time" in names:
            expressions["datetime"] = as_datetime(f"{event}.time", "seconds")
        kinds = {kind: f"({event}.kind = {quoted(kind)})" for kind in self.kinds}
        return EventRows(clause, kinds, **expressions)

    def events_of(
        self,
        source: Event,
        user: str = "user",
        item: str = "item",
        bound: Iterable[str] = (),
        event: str = "e",
    ) -> EventRows:
        """As `events`, for one of `sources`. The clause is always a MATCH."""
        ends = {"user": user, "item": item}
        names = _names(source.pattern, ends, "e", event)
        labels = {end: self.side(end).label for end in ends if ends[end] not in bound}
        pattern = source.pattern.written(names, labels)
        values = {name: as_operand(renamed(text, names)) for name, text in source.values.items()}
        if stored := values.get("time"):
            values["stored_time"] = stored
            values["time"] = as_seconds(stored, source.time_unit)
            values["datetime"] = as_datetime(stored, source.time_unit)
        kinds = {kind: renamed(test, names) for kind, test in source.kinds.items()}
        return EventRows(f"MATCH {pattern}", kinds, **values)

    def relation(self, name: str) -> Relation:
        """A relation by the name that people give it."""
        for attribute in (name, GENRES if name == "genre" else name):
            if attribute in self.relations:
                return self.relations[attribute]
        raise UsageError(unknown("relation", name, self.relations))

    def related(
        self, relation: Relation, start: str, end: str, bound: Iterable[str] = (), link: str = "r"
    ) -> RelationRows:
        """A relation, `friends` or `links` between two variables, as `events` gives events."""
        ends = {relation.side: start, relation.end: end}
        names = _names(relation.pattern, ends, "r", link)
        labelled = ends if relation in (self.friends, self.links) else [relation.side]
        label = self.side(relation.side).label
        labels = {variable: label for variable in labelled if ends[variable] not in bound}
        value, position = (
            text and as_operand(renamed(text, names))
            for text in (relation.value, relation.position)
        )
        return RelationRows(relation.pattern.written(names, labels), value, position)

    def with_mixed_times(self) -> Self:
        """The same graph, with nothing assumed about how its times are stored."""
        return replace(self, sources=tuple(replace(s, time_unit=MIXED) for s in self.sources))


def kind_of(rows: EventRows) -> str:
    """An expression for the kind of an event."""
    *others, last = rows.kinds
    cases = "".join(f"WHEN {rows.kinds[kind]} THEN {quoted(kind)} " for kind in others)
    return f"CASE {cases}ELSE {quoted(last)} END" if others else quoted(last)


def own_mapping(kinds: Mapping[str, str], node_attributes: Iterable[str] = ()) -> GraphMapping:
    """recgraph's model. `kinds` maps relationship types to kinds."""
    relations = {}
    for attribute in kept_as_nodes(node_attributes):
        type_, label = map(escaped, node_names(attribute))
        pattern = Pattern(f"(item)-[r:{type_}]->(value:{label})")
        relations[attribute] = Relation(pattern, "item", "value", "value.name", "r.position")
    return GraphMapping(
        Nodes(("User",)),
        Nodes(("Item",), titles=("title",)),
        (Event.of_types(kinds or {"RATED": "rated"}, {name: f"e.{name}" for name in VALUES}),),
        relations,
        Relation(Pattern("(user)-[:FRIEND]-(friend)"), "user", "friend"),
        Relation(Pattern("(item)-[r:RELATED]->(other)"), "item", "other", "r.weight"),
    )


def _names(pattern: Pattern, ends: Mapping[str, str], usual: str, prefix: str) -> dict[str, str]:
    """New names for a pattern's variables, which cannot clash with those of the statement."""
    inner = [*pattern.nodes, *pattern.relationships]
    names = {each: escaped(f"{prefix}_{each.strip('`')}") for each in inner}
    return names | ({usual: prefix} if usual in inner else {}) | dict(ends)
