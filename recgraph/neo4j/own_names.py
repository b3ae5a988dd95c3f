"""Putting a graph's own types and labels into the statements in `cypher/store/`."""

import re
from dataclasses import dataclass

from .attribute_nodes import GENRES, node_names
from .syntax import escaped

#: What `--save` writes, which is never an event.
SAVED_TYPES = ("RECOMMENDED", "SIMILAR")
_PLACEHOLDER = re.compile(r"(?<=[:|])(RATED|IN_GENRE|Genre)\b")


@dataclass(frozen=True)
class OwnNames:
    """The files are written for ratings and genres, which stand for `types` and `attribute`.

    >>> OwnNames(("VIEW", "BUY"), "actor").render("()-[:RATED]->()-[:IN_GENRE]->(:Genre)")
    '()-[:VIEW|BUY]->()-[:HAS_ACTOR]->(:Actor)'
    """

    types: tuple[str, ...] = ()
    attribute: str = GENRES

    def render(self, statement: str) -> str:
        """A statement with these names."""
        type_, label = map(escaped, node_names(self.attribute))
        events = "|".join(map(escaped, self.types or ("RATED",)))
        names = {"RATED": events, "IN_GENRE": type_, "Genre": label}
        return _PLACEHOLDER.sub(lambda found: names[found[0]], statement)
