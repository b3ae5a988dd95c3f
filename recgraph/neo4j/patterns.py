"""A Cypher pattern from a schema, and how it is written between other variables."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from .syntax import renamed, tokens, unescaped, variable_places

_CLOSING = {"(": ")", "[": "]", "{": "}"}
_CLAUSES = (
    *("CALL", "CREATE", "DELETE", "DETACH", "FOREACH", "INSERT", "LOAD", "MERGE", "REMOVE"),
    *("SET", "UNION", "USE"),
)
_AGGREGATES = ("avg", "collect", "count", "max", "min", "sum")


@dataclass(frozen=True)
class Pattern:
    """What follows MATCH. `condition` is what followed a WHERE at its end."""

    text: str
    condition: str = ""

    @classmethod
    def parse(cls, source: str) -> Self:
        """Split a pattern from its condition. A ValueError says what is wrong with it.

        >>> Pattern.parse("(user)-[e:SAW]->(item) WHERE e.minutes > 5")
        Pattern(text='(user)-[e:SAW]->(item)', condition='e.minutes > 5')
        """
        parts, depth = tokens(checked(source)), 0
        if parts and parts[0].upper() == "MATCH":
            parts = parts[1:]
        for place, part in enumerate(parts):
            depth += (part in _CLOSING) - (part in _CLOSING.values())
            if depth or not part.isidentifier():
                continue
            if part.upper() != "WHERE":
                raise ValueError(f"has {part!r} outside its nodes and relationships")
            return cls("".join(parts[:place]).strip(), "".join(parts[place + 1 :]).strip())
        return cls("".join(parts).strip())

    @property
    def nodes(self) -> list[str]:
        """The variables of its nodes."""
        return self._variables("(")

    @property
    def relationships(self) -> list[str]:
        """The variables of its relationships."""
        return self._variables("[")

    @property
    def types(self) -> list[str]:
        """The relationship types that it names.

        >>> Pattern("(user:A)-[:SAW|`a b` {on: x}]->()<-[e:OF]-(item)").types
        ['SAW', 'a b', 'OF']
        """
        found, inside, before = [], False, ""
        for part in tokens(self.text):
            if part in ("[", "]", "{") or part.upper() == "WHERE":
                inside = part == "["
            elif inside and before in (":", "|") and part not in (" ", ":", "!"):
                found.append(unescaped(part))
            before = before if part == " " else part
        return found

    def written(self, names: Mapping[str, str], labels: Mapping[str, str], also: str = "") -> str:
        """The pattern with other variables, of which some get labels, and with no WHERE after it.

        >>> pattern = Pattern.parse("(user)-[e:SAW]->(item) WHERE e.minutes > 5")
        >>> pattern.written({"user": "me"}, {"item": "Film"})
        '(me)-[e:SAW]->(item:Film WHERE e.minutes > 5)'
        """
        parts = tokens(self.text)
        places = self._places(parts, "(")
        conditions = [renamed(self.condition, names)] if self.condition else []
        if also:
            conditions = [*(f"({each})" for each in conditions), also]
        variables = {place: parts[place] for place in variable_places(parts)}
        for place, variable in variables.items():
            parts[place] = names.get(variable, variable)
        for variable, label in labels.items():
            place = next(each for each in places if variables[each] == variable)
            following = "".join(parts[place + 1 :]).lstrip()
            # Labels that the pattern gives the node itself stand.
            if not following.startswith(":"):
                parts[place] += f":{label}"
        if conditions:
            parts = _with_condition(parts, " AND ".join(conditions))
        return "".join(parts)

    def _variables(self, bracket: str) -> list[str]:
        parts = tokens(self.text)
        return list(dict.fromkeys(parts[place] for place in self._places(parts, bracket)))

    @staticmethod
    def _places(parts: list[str], bracket: str) -> list[int]:
        """Where variables are declared: straight after a bracket that no function's name opens."""
        places = []
        for place in variable_places(parts):
            before = ["", "", *(part for part in parts[:place] if part != " ")]
            if before[-1] == bracket and not before[-2].isidentifier():
                places.append(place)
        return places


def checked(source: str) -> str:
    """A pattern or an expression, which cannot break out of the statement that it is put into."""
    parts, expected = tokens(source), []
    if "\\u" in source:
        raise ValueError("has a \\u escape. Write the character itself")
    for part, following in pairwise([*parts, ""]):
        if part.lower() in _AGGREGATES and following == "(" and "}" not in expected:
            raise ValueError(f"has {part}(), and must be about one match")
        if part in _CLOSING:
            expected.append(_CLOSING[part])
        elif part in _CLOSING.values() and (not expected or expected.pop() != part):
            raise ValueError(f"has a {part} that closes nothing")
        elif part in ("'", '"', "`", ";", "$"):
            raise ValueError(f"has a stray {part}")
    if expected:
        raise ValueError(f"lacks a {expected[-1]}")
    for place in variable_places(parts):
        if parts[place].upper() in _CLAUSES:
            raise ValueError(f"has {parts[place]}, but may only read")
    return "".join(parts)


def _with_condition(parts: list[str], condition: str) -> list[str]:
    """Put a condition inside the last node, where it can see all of the pattern's variables."""
    depth = 0
    for place in range(len(parts) - 1, -1, -1):
        depth += (parts[place] in _CLOSING.values()) - (parts[place] in _CLOSING)
        if depth == 1 and parts[place].upper() == "WHERE":
            own = "".join(parts[place + 1 : -1]).strip()
            return [*parts[:place], f"WHERE ({own}) AND ({condition}))"]
        if not depth:
            break
    return [*parts[:-1], f" WHERE {condition})"]
