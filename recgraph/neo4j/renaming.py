"""The names in a Neo4j graph, and the one function that puts them into a statement."""

import re
from dataclasses import dataclass, replace

from ..data.metadata import Scale
from ..support.clock import EPOCH_UNITS
from .attribute_nodes import GENRES, node_names
from .syntax import escaped

# In the files, these variables are users. The id of any other is an item's.
_USERS = ("user", "me", "peer", "friend")
_EVENT_PROPERTIES = ("rating", "count", "text", "basket", "position")
_NAMES = re.compile(
    r"(?P<comment>//[^\n]*|`[^`]*`)"
    r"|:(?P<keyed>User|Item) \{id:"
    r"|(?P<hint>:User\(id\))"
    r"|(?P<arrow><?)-\[(?P<variable>\w*):RATED\]-(?P<head>>?)"
    r"|(?<=[:|])(?P<name>User|Item|Genre|RATED|IN_GENRE|FRIEND|RELATED)\b"
    r"|\b(?P<owner>[a-z]+)\.(?P<property>id|title|name|weight|rating|count|time|text|basket|position)\b"
)


@dataclass(frozen=True)
class Schema:
    """recgraph's own model by default. A field `a_b` is the key `b` of the TOML section `[a]`."""

    user_label: str = "User"
    user_id: str = "id"
    item_label: str = "Item"
    item_id: str = "id"
    item_title: str = "title"
    event_types: tuple[str, ...] = ("RATED",)
    event_rating: str = "rating"
    event_count: str = "count"
    event_time: str = "time"
    event_time_unit: str = "datetime"
    event_text: str = "text"
    event_basket: str = "basket"
    event_position: str = "position"
    genre_label: str = "Genre"
    genre_type: str = "IN_GENRE"
    genre_name: str = "name"
    friend_type: str = "FRIEND"
    link_type: str = "RELATED"
    link_weight: str = "weight"
    scale: Scale | None = None

    def render(self, statement: str, transposed: bool = False) -> str:
        """A statement for recgraph's model, in this schema's names. Quoted names are left alone.

        `transposed` exchanges users and items, so that a traversal for items finds users.
        """
        sides = [(self.user_label, self.user_id), (self.item_label, self.item_id)]
        (user, user_id), (item, item_id) = sides[::-1] if transposed else sides
        events = "|".join(map(escaped, self.event_types or ("RATED",)))
        names = {"User": user, "Item": item, "Genre": self.genre_label}
        names |= {"IN_GENRE": self.genre_type, "FRIEND": self.friend_type}
        names |= {"RELATED": self.link_type}
        properties = {"genre.name": self.genre_name, "link.weight": self.link_weight}
        properties |= {f"e.{name}": getattr(self, f"event_{name}") for name in _EVENT_PROPERTIES}

        def swap(match: re.Match[str]) -> str:
            if side := match["keyed"]:
                key = user_id if side == "User" else item_id
                return f":{escaped(names[side])} {{{escaped(key)}:"
            if match["hint"]:
                return f":{escaped(user)}({escaped(user_id)})"
            if match["variable"] is not None:
                left, right = match["arrow"], match["head"]
                if transposed:
                    left, right = "<" if right else "", ">" if left else ""
                return f"{left}-[{match['variable']}:{events}]-{right}"
            if name := match["name"]:
                return events if name == "RATED" else escaped(names[name])
            if match[0] == "e.time":
                return self._time()
            owner = match["owner"]
            own = {"id": user_id if owner in _USERS else item_id, "title": self.item_title}
            key = properties.get(match[0]) or own.get(match["property"], "")
            return f"{owner}.{escaped(key)}" if key and owner != "marker" else match[0]

        return _NAMES.sub(swap, statement)

    def with_types(self, types: list[str] | tuple[str, ...]) -> "Schema":
        """The same names with other event types."""
        return replace(self, event_types=tuple(types))

    def with_attribute(self, attribute: str) -> "Schema":
        """The names under which a statement about genres is one about this attribute."""
        if attribute == GENRES:
            return self
        names = node_names(attribute)
        return replace(self, genre_type=names.type, genre_label=names.label)

    def _time(self) -> str:
        stored = f"e.{escaped(self.event_time)}"
        if self.event_time_unit == "datetime":
            return stored
        milliseconds = f"toInteger({stored} * {EPOCH_UNITS[self.event_time_unit] / 1000})"
        return (
            f"(CASE WHEN {stored} IS NOT NULL THEN datetime({{epochMillis: {milliseconds}}}) END)"
        )
