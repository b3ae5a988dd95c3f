"""The list rules that go beyond one mask: files of ids, segments, caps and added columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...errors import RecgraphError, UsageError, option, unknown
from ...graph.attributes import attribute_column
from ...graph.filters import attribute_name, meeting, parse_conditions
from ...graph.history import History
from ...graph.log import Log
from ...graph.nodes import Nodes
from ...ranking.caps import Caps
from ...ranking.personal import ItemsByUser, PersonalRules
from ...request import Request
from ...support.arrays import Array, Sparse
from ...support.clock import parse_instant
from ...support.ids import as_list

if TYPE_CHECKING:
    from .id_files import IdFile

_FIELDS = ("rank", "user", "source", "item", "title", "score", "method", "reason")


@dataclass(eq=False)
class Rules:
    """A request's rules, resolved against one log. Each is None where it is not asked for.

    `allowed` is a mask over the `listed` nodes, and `owners` one over the users who get a list.
    `shown` has the attribute of each added column.
    """

    log: Log
    listed: Nodes
    allowed: Array | None = None
    owners: Array | None = None
    personal: PersonalRules | None = None
    caps: Caps | None = None
    shown: dict[str, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)

    @classmethod
    def of(
        cls, log: Log, request: Request, allowed: Array | None, of_users: bool, is_similar: bool
    ) -> "Rules":
        """`allowed` is what the other filters let through. What cannot apply is refused."""
        listed = log.users if of_users else log.items
        rules = cls(log, listed, allowed, caps=_caps(listed, request.max_per))
        for written in as_list(request.with_):
            name = attribute_name(listed, str(written))
            if name != "title":
                rules.shown[f"{listed.noun}_{name}" if name in _FIELDS else name] = name
        if is_similar and not of_users:
            request.refuse(("users_file", "segment"), "chooses users, and these lists have none.")
        users = rules._chosen_users(request)
        if of_users:
            rules._narrow(users)
        else:
            rules.owners = users
        excluded, only = rules._read_filters(request, is_similar)
        kinds = tuple(str(kind).strip().lower() for kind in as_list(request.hide_kind))
        for kind in kinds:
            if kind not in log.kinds:
                raise RecgraphError(unknown("kind of event", kind, log.kinds))
        if excluded or only or kinds:
            as_of = None if request.as_of is None else parse_instant(request.as_of)
            rules.personal = PersonalRules(tuple(excluded), only, kinds, as_of)
        return rules

    def columns(self, numbers: Array) -> dict[str, Array]:
        """The added columns, for some of the listed nodes."""
        if not self.shown:
            return {}
        shown = self.shown.items()
        return {column: attribute_column(self.listed, name)[numbers] for column, name in shown}

    def barred(self, user: str | None, history: History | None) -> Sparse | None:
        """What the personal rules keep from one asker, in a matrix of one row."""
        if self.personal is None:
            return None
        if user is None and (self.personal.excluded or self.personal.only):
            raise UsageError(
                "A file that pairs users with items applies to each user apart, so it needs a "
                "known user."
            )
        events, kinds = self.log.events[:0], self.log.kinds
        if history and history.events and self.personal.kinds:
            events, kinds = history.events()
        return self.personal.barred([user or ""], events, kinds, len(self.log.items))

    def _chosen_users(self, request: Request) -> Array | None:
        masks = []
        if conditions := parse_conditions(request.segment):
            masks.append(meeting(self.log.users, conditions))
        if request.users_file is not None:
            masks.append(self._read("users_file", request.users_file, self.log.users).mask())
        return np.logical_and.reduce(masks) if masks else None

    def _read_filters(
        self, request: Request, is_similar: bool
    ) -> tuple[list[ItemsByUser], ItemsByUser | None]:
        """Files of ids narrow `allowed`. Those of pairs give users' exclusions and candidates."""
        files = [("exclude_file", source) for source in _each_source(request.exclude_file)]
        if request.only_file is not None:
            files.append(("only_file", request.only_file))
        excluded: list[ItemsByUser] = []
        only = None
        for name, source in files:
            file = self._read(name, source, self.listed)
            if not file.has_pairs:
                self._narrow(file.mask() if name == "only_file" else ~file.mask())
            elif is_similar or request.in_database:
                where = "similar" if is_similar else option("engine", "cypher")
                raise UsageError(
                    f"{file.label} pairs users with items, so {option(name)} would apply to each "
                    f"user apart. That does not go with {where}."
                )
            elif name == "only_file":
                only = file.pairs()
            else:
                excluded.append(file.pairs())
        return excluded, only

    def _read(self, name: str, source: object, nodes: Nodes) -> "IdFile":
        from .id_files import IdFile

        return IdFile.read(source, name, self.log, nodes, self.notices)

    def _narrow(self, mask: Array | None) -> None:
        if mask is not None:
            self.allowed = mask if self.allowed is None else self.allowed & mask


def _each_source(given: object) -> list[object]:
    """Several paths as they are, and anything else as one source."""
    if isinstance(given, list | tuple) and all(isinstance(each, str | Path) for each in given):
        return list(given)
    return [] if given is None else [given]


def _caps(nodes: Nodes, given: object) -> Caps | None:
    if given is None:
        return None
    if not isinstance(given, Mapping):
        raise UsageError(f"{option('max_per')} maps attributes to numbers, as in {{'genre': 2}}.")
    limits: dict[str, int] = {}
    for written, limit in given.items():
        if not isinstance(limit, Real) or not (float(limit) >= 1 and float(limit).is_integer()):
            raise UsageError(f"{option('max_per')} needs a whole number from 1, not {limit!r}.")
        name = attribute_name(nodes, str(written))
        if name in limits:
            raise UsageError(f"{option('max_per')} names the attribute {name!r} twice.")
        limits[name] = int(float(limit))
    return Caps(nodes, limits) if limits else None
