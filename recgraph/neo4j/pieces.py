"""What the placeholders in `cypher/` stand for, in one graph and under one weighting."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ..support.clock import SECOND
from . import relation_pieces
from .event_pieces import EventPieces
from .mapping import Nodes, Relation
from .statements import filled, shipped
from .syntax import escaped
from .weights import number


@dataclass(frozen=True)
class Pieces(EventPieces):
    """Adds the placeholders for other files, nodes and relations. `given` has any further ones."""

    given: Mapping[str, str] = field(default_factory=dict)
    relation: Relation | str | None = None

    def fill(self, text: str, **given: str) -> str:
        """A text with its placeholders replaced."""
        pieces = replace(self, given={**self.given, **given})

        def piece(name: str, arguments: list[str]) -> str:
            found: str = (
                pieces.given[name] if name in pieces.given else getattr(pieces, name)(*arguments)
            )
            return found

        return filled(text, piece)

    # Other files.

    def part(self, name: str, **given: str) -> str:
        """A file in `cypher/parts/`."""
        return self.fill(shipped(f"parts/{name}").text, **given)

    def when(self, parameter: str, name: str) -> str:
        """A part that has no effect, and so is left out, where a parameter is 0."""
        return self.part(name) if self.values[parameter] else ""

    def worth(self) -> str:
        """What a walk that sets out is worth, unless `walks` says otherwise."""
        return "1"

    def walks(self, name: str) -> str:
        """The walks from the history that repeat a part once, twice, and so on, each by its worth.

        The longest walks set out first, and the shorter ones join them on the way.
        """
        worths = self.values["worths"]
        assert isinstance(worths, list)
        longest, *shorter = map(number, worths[::-1])
        steps = [self.part("set-out", worth=longest), self.part(name)]
        for worth in shorter:
            steps += [self.part("join-in", worth=worth), self.part(name)]
        return "\n".join(steps)

    def either(self, parameter: str, name: str, otherwise: str) -> str:
        """One part where a parameter is given, and another where it is not."""
        return self.part(otherwise if self.values[parameter] is None else name)

    def find_clock(self, *returned: str, half_life: str | None = None) -> str:
        """The part that finds the oldest time and the present, as `graph/fading.py` does."""
        given = {"happened": "time IS NOT NULL", "as_of": "", "returned": ", ".join(returned)}
        if self.weighting.as_of is not None:
            as_of = number(self.weighting.as_of / SECOND)
            given |= {"happened": f"time <= {as_of}", "as_of": f" + {as_of}"}
        half_life = half_life or number(self.weighting.half_life or 0)
        return replace(self, transposed=False).part("clock", half_life=half_life, **given)

    def clock_if_needed(self) -> str:
        """That part, where events fade and the statement is not given the times."""
        return self.find_clock("oldest", "present") if self.scope() else ""

    def find_trend(self) -> str:
        """That part for `trending`, which has a half-life of its own."""
        returned = "oldest AS first", "newest AS last", "present AS now", "half_life"
        return self.find_clock(*returned, half_life=self.part("usual-half-life"))

    def chains(self) -> str:
        """The part that finds shortest chains. Neo4j can, where an event is one relationship."""
        source, *others = self.mapping.sources
        if others or not source.types or self.mapping.shares_nodes:
            return self.part("chains-of-patterns")
        rule = self._rule_for(self.mapping.events(), repeats=True).weight()
        given = {"types": "|".join(map(escaped, source.types)), "rule": rule}
        labels = f"{self._users.label}|{self._items.label}"
        return self.part("chains-of-relationships", labels=labels, **given)

    def hidden(self) -> str:
        """What a user's list must not hold, unless the statement says otherwise."""
        return "collect(item)"

    # Nodes.

    def user(self, variable: str = "", id: str | None = None) -> str:
        """A pattern for a user."""
        return self._users.node(variable, id)

    def item(self, variable: str = "", id: str | None = None) -> str:
        """A pattern for an item."""
        return self._items.node(variable, id)

    def user_id(self, variable: str) -> str:
        """A user's id as it is stored."""
        return self._users.id(variable)

    def item_id(self, variable: str) -> str:
        """An item's id as it is stored."""
        return self._items.id(variable)

    def user_id_text(self, variable: str) -> str:
        """A user's id as text."""
        return self._users.id_text(variable)

    def item_id_text(self, variable: str) -> str:
        """An item's id as text."""
        return self._items.id_text(variable)

    def user_title(self, variable: str) -> str:
        """A user's name."""
        return self._users.title(variable)

    def user_title_column(self, variable: str) -> str:
        """A further column with a user's name, where a schema gives users one."""
        return f", {self.user_title(variable)} AS title" if self._users.titles else ""

    def title(self, variable: str) -> str:
        """An item's title."""
        return self._items.title(variable)

    def names(self, item: str) -> str:
        """The list of an item's values in `relation`."""
        return relation_pieces.names(self.mapping, self.relation, item)

    def sharing(self, item: str, other: str) -> str:
        """A row for each other item, and each `name` in `relation` that it shares with an item."""
        assert self.relation
        return relation_pieces.sharing(self.mapping, self.relation, item, other)

    @property
    def _users(self) -> Nodes:
        return self.mapping.items if self.transposed else self.mapping.users

    @property
    def _items(self) -> Nodes:
        return self.mapping.users if self.transposed else self.mapping.items
