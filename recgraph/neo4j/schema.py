"""Reading a schema: the TOML file that says where someone else's graph keeps things."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from ..data.metadata import Scale, parse_scale
from ..errors import RecgraphError, UsageError, unknown
from ..support.resources import folder, read_toml
from .attribute_nodes import GENRES
from .mapping import VALUES, Event, GraphMapping, Nodes, Relation
from .patterns import Pattern, checked
from .syntax import escaped, is_name, tokens, variable_places
from .times import DATETIME, MIXED, TIME_UNITS

_SECTIONS = ("scale", "user", "item", "event", "relation", "genre", "friend", "link")
#: Names that mean something else among an item's attributes or a method's weights.
TAKEN_NAMES = ("id", "title", "user", "basket", "friend", "link")


@dataclass(frozen=True)
class Schema:
    """What a schema says. `name` is how the user gave it, and a shipped one has no `path`."""

    name: str
    mapping: GraphMapping
    scale: Scale | None = None
    path: Path | None = None

    @classmethod
    def read(cls, source: str | Path) -> Self:
        """A shipped schema by name, or a TOML file."""
        shipped = {path.stem: path for path in (folder("loaders") / "schemas").glob("*.toml")}
        name = str(source)
        if name in shipped:
            return cls.of(name, read_toml(shipped[name]))
        path = Path(source).expanduser()
        if path.suffix != ".toml":
            raise UsageError(unknown("schema", name, sorted(shipped)) + " Or give a .toml file.")
        return replace(cls.of(name, read_toml(path)), path=path.resolve())

    @classmethod
    def of(cls, name: str, document: dict[str, object]) -> Self:
        """From the tables of a TOML document."""
        top = _Table(name, "", document, _SECTIONS)
        users = _nodes(top.table("user", ("label", "id", "title")), "User", ())
        items = _nodes(top.table("item", ("label", "id", "title", "vectors")), "Item", ("title",))
        shares_nodes = bool(set(users.labels) & set(items.labels))
        if shares_nodes and users.key != items.key:
            raise top.error("users and items have a label in common, so they need the same id.")
        mapping = GraphMapping(
            users, items, _events(top), _relations(top), _friends(top), _links(top), shares_nodes
        )
        scale = document.get("scale")
        if scale is not None and not isinstance(scale, str | list):
            raise top.error("scale must be the lowest and the highest rating, as in [1, 5].")
        return cls(name, mapping, None if scale is None else parse_scale(scale))

    @property
    def digest(self) -> str:
        """The same for two schemas that say the same."""
        return hashlib.sha256(repr((self.mapping, self.scale)).encode()).hexdigest()[:24]


class _Table:
    """A table of the file, whose values are checked as they are taken."""

    def __init__(self, file: str, place: str, values: object, keys: Iterable[str] | None) -> None:
        """`keys` are those that it may have, or None for any."""
        self.file, self.prefix = file, f"{place}." if place else ""
        if not isinstance(values, dict):
            raise self.error(f"{place} must be a table, as in [{place}].")
        self.values: dict[str, object] = values
        for key in values:
            if keys is not None and key not in keys:
                raise self.error(unknown("key", self.prefix + key, (self.prefix + k for k in keys)))

    def error(self, message: str) -> RecgraphError:
        return RecgraphError(f"{self.file}: {message}")

    def table(self, key: str, keys: Iterable[str] | None) -> "_Table":
        return _Table(self.file, self.prefix + key, self.values.get(key, {}), keys)

    def names(self, key: str, default: tuple[str, ...]) -> tuple[str, ...]:
        if key not in self.values:
            return default
        value = self.values[key]
        names = value if isinstance(value, list) else [value]
        if not names or not all(isinstance(name, str) and is_name(name) for name in names):
            raise self.error(f"{self.prefix}{key} must be a name.")
        return tuple(dict.fromkeys(map(str, names)))

    def name(self, key: str, default: str) -> str:
        if isinstance(self.values.get(key), list):
            raise self.error(f"{self.prefix}{key} must be one name, and not a list.")
        return self.names(key, (default,))[0]

    def is_optional(self) -> bool:
        value = self.values.get("optional", False)
        if not isinstance(value, bool):
            raise self.error(f"{self.prefix}optional must be true or false.")
        return value

    def pattern(self, *ends: str) -> Pattern:
        """The table's `match`, which must have these nodes."""
        if others := self.values.keys() & ("type", "types"):
            raise self.error(f"{self.prefix}{min(others)} does not go with {self.prefix}match.")
        if "match" not in self.values:
            raise self.error(f"{self.prefix}match is missing.")
        try:
            pattern = Pattern.parse(self.name("match", ""))
        except ValueError as error:
            raise self.error(f"{self.prefix}match {error}.") from None
        if not set(ends) <= set(pattern.nodes):
            nodes = " and ".join(f"({end})" for end in ends)
            raise self.error(f"{self.prefix}match must have {nodes} in it: {pattern.text}")
        return pattern

    def expression(self, key: str, pattern: Pattern) -> str:
        try:
            text = checked(self.name(key, ""))
        except ValueError as error:
            raise self.error(f"{self.prefix}{key} {error}.") from None
        if text.isidentifier():
            inner = [
                v for v in (*pattern.relationships, *pattern.nodes) if v not in ("user", "item")
            ]
            raise self.error(
                f"{self.prefix}{key} goes with a match, so it must be an expression over that "
                f"pattern's variables, such as {[*inner, 'e'][0]}.{text}."
            )
        return text


def _nodes(table: _Table, label: str, titles: tuple[str, ...]) -> Nodes:
    labels, key = table.names("label", (label,)), table.name("id", "id")
    return Nodes(labels, key, table.names("title", titles), table.names("vectors", ()))


def _events(top: _Table) -> tuple[Event, ...]:
    given = top.values.get("event", {})
    keys = ("kind", "match", "types", *VALUES, "time_unit", "optional")
    entries = given if isinstance(given, list) and given else [given]
    return tuple(_event(_Table(top.file, "event", entry, keys)) for entry in entries)


def _event(table: _Table) -> Event:
    unit, named = table.name("time_unit", MIXED), [key for key in VALUES if key in table.values]
    if unit not in TIME_UNITS:
        raise table.error(unknown("time_unit", unit, TIME_UNITS))
    if "match" in table.values:
        pattern = table.pattern("user", "item")
        kind = table.name("kind", [*pattern.types, "interacted"][0]).lower()
        event = Event(pattern, {kind: "true"}, {k: table.expression(k, pattern) for k in named})
    else:
        kinds = {
            name: table.name("kind", name).lower() for name in table.names("types", ("RATED",))
        }
        event = Event.of_types(kinds, {k: f"e.{escaped(table.name(k, k))}" for k in VALUES})
    # `datetime` has always stood for any time whose unit needs no saying.
    unit = MIXED if unit == DATETIME else unit
    if table.values.get("time_unit") == MIXED:
        named.append("time_unit")
    return replace(event, time_unit=unit, named=tuple(named), optional=table.is_optional())


def _relations(top: _Table) -> dict[str, Relation]:
    genre = top.table("genre", ("label", "type", "name", "optional"))
    type_, label = genre.name("type", "IN_GENRE"), genre.name("label", "Genre")
    pattern = Pattern(f"(item)-[r:{escaped(type_)}]->(genre:{escaped(label)})")
    value = f"genre.{escaped(genre.name('name', 'name'))}"
    optional = genre.is_optional() or (type_, label, value) == ("IN_GENRE", "Genre", "genre.name")
    relations = {GENRES: Relation(pattern, "item", "genre", value, optional=optional)}
    tables = top.table("relation", None)
    for name in tables.values:
        if name.lower() in TAKEN_NAMES or not is_name(name):
            raise top.error(f"a relation cannot be called {name!r}, which has another meaning.")
        table = tables.table(name, ("match", "name", "optional"))
        relations[GENRES if name == "genre" else name] = _relation(table)
    return relations


def _relation(table: _Table) -> Relation:
    pattern = table.pattern()
    sides = [side for side in ("item", "user") if side in pattern.nodes]
    if len(sides) != 1:
        raise table.error(f"{table.prefix}match must have either (item) or (user) in it.")
    value = table.expression("name", pattern) if "name" in table.values else ""
    parts = tokens(value)
    ends = {parts[place] for place in variable_places(parts)} & set(pattern.nodes) - set(sides)
    if len(ends) != 1:
        raise table.error(
            f"{table.prefix}name must be the name of one other node of its match, such as c.name."
        )
    return Relation(pattern, sides[0], ends.pop(), value, optional=table.is_optional())


def _friends(top: _Table) -> Relation:
    table = top.table("friend", ("type", "match", "optional"))
    if "match" in table.values:
        pattern = table.pattern("user", "friend")
        return Relation(pattern, "user", "friend", optional=table.is_optional())
    type_ = table.name("type", "FRIEND")
    pattern = Pattern(f"(user)-[:{escaped(type_)}]-(friend)")
    return Relation(pattern, "user", "friend", optional=table.is_optional() or type_ == "FRIEND")


def _links(top: _Table) -> Relation:
    table = top.table("link", ("type", "match", "weight", "optional"))
    if "match" in table.values:
        pattern = table.pattern("item", "other")
        weight = table.expression("weight", pattern) if "weight" in table.values else None
        return Relation(pattern, "item", "other", weight, optional=table.is_optional())
    type_, weight = table.name("type", "RELATED"), f"r.{escaped(table.name('weight', 'weight'))}"
    pattern = Pattern(f"(item)-[r:{escaped(type_)}]->(other)")
    optional = table.is_optional() or type_ == "RELATED"
    return Relation(pattern, "item", "other", weight, optional=optional)
