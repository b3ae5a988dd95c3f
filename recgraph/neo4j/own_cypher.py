"""Running an analyst's own Cypher for a list: a method's file, and a predicate. Both only read."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import Self

from ..errors import RecgraphError, UsageError, option, unknown
from ..methods.cypher_file import Scored
from ..support.checks import time_limit
from ..support.ids import id_text
from ..support.resources import folder
from .connection import neo4j
from .database import Database
from .layout import Layout
from .parameters import typed
from .patterns import checked
from .pieces import Pieces
from .reports import warnings_in
from .statements import Statement, decoded, names_in, without_parameters
from .syntax import tokens, unescaped, variable_places
from .times import DATETIME, MIXED, as_datetime

_SUPPLIED = ("user", "items", "as_of")
_LARGEST_FILE = 1_000_000


@dataclass(frozen=True)
class OwnQuery:
    """A method's file, ready to run. With no `as_of`, each run is as of its own time."""

    name: str
    statement: Statement
    #: What the server is sent, which is the statement on the lines that it has in the file.
    text: str
    as_of: datetime | None
    timeout: float | None
    database: Database = field(repr=False)
    layout: Layout = field(repr=False)

    @classmethod
    def read(
        cls,
        name: str,
        given: Mapping[str, object],
        database: Database,
        as_of: datetime | None,
        timeout: float | None,
    ) -> Self:
        """The file of that name or, where there is none, the shipped example."""
        source = decoded(_contents(name))
        file = Statement.parse(source)
        own = [each for each in file.parameter_names if each not in _SUPPLIED]
        if extra := [each for each in given if each not in own]:
            raise UsageError(unknown(f"parameter of {name}", extra[0], own))
        values = file.examples | {k: typed(k, v, file.examples.get(k)) for k, v in given.items()}
        used = [unescaped(after) for sign, after in pairwise(tokens(file.text)) if sign == "$"]
        if unset := [each for each in used if each not in (*_SUPPLIED, *values)]:
            raise UsageError(
                f"{name} uses ${unset[0]}, which has no value. Give it in the SPEC, as "
                f"{name}:{unset[0]}=…, or in a line `:param {{{unset[0]}: …}};`. recgraph "
                "supplies $user, $items and $as_of."
            )
        statement, text = Statement(file.comment, values, file.text), without_parameters(source)
        return cls(name, statement, text, as_of, timeout, database, database.layout())

    def check(self) -> list[str]:
        """Have the server plan the query. Refuse one that cannot be a method, or give warnings."""
        keys, _, summary = self._run(None, [], "EXPLAIN ")
        if summary.query_type != "r":
            raise UsageError(f"{self.name} writes, and a method may only read.")
        if missing := [key for key in ("item", "score") if key not in keys]:
            raise UsageError(
                f"{self.name} returns no {missing[0]}. A method ends as in "
                "`RETURN item, count(*) AS score`, and may return a reason too."
            )
        warnings = [*self._idle_comparisons(), *warnings_in(summary)]
        return [f"{self.name}: {warning}" for warning in warnings]

    def _idle_comparisons(self) -> Iterator[str]:
        """Cypher compares a datetime with any other type as null, and Neo4j does not warn of it."""
        text = "".join(part for part in tokens(self.text) if part != " ")
        for source in self.layout.mapping.sources:
            stored = re.search(r"\.(\w+|`.*`)\)?$", source.values.get("time", ""))
            if not stored or source.time_unit in (DATETIME, MIXED):
                continue
            key = re.escape(stored[1])
            if re.search(rf"\.{key}[<>]=?\$as_of(?![.(])|\$as_of[<>]=?\w+\.{key}", text):
                time = as_datetime(source.values["time"], source.time_unit)
                yield (
                    f"{stored[1]} is not stored as a datetime, so a comparison of it with $as_of "
                    f"is never true. Write it as in `{time} <= $as_of`."
                )

    def for_one(self, user: str | None, items: Sequence[str]) -> Statement:
        """The file with the parameters of one list."""
        stored, file = self.layout.stored_id, self.statement
        supplied = {
            "user": None if user is None else stored("user", user),
            "items": [stored("item", each) for each in items],
            "as_of": self.as_of or datetime.now(UTC),
        }
        return Statement(file.comment, file.examples | supplied, file.text)

    def __call__(self, user: str | None, items: Sequence[str]) -> dict[str, Scored]:
        """What is said of each item. Of several rows for one, the best counts."""
        found: dict[str, Scored] = {}
        for record in self._run(user, items)[1]:
            name, score, reason = self._id(record["item"]), record["score"], record.get("reason")
            if not isinstance(score, int | float | None):
                raise UsageError(f"{self.name} returns the score {score!r}, which is no number.")
            if name is None or score is None or not math.isfinite(score):
                continue
            if name not in found or score > found[name].score:
                found[name] = Scored(float(score), None if reason is None else str(reason))
        return found

    def _id(self, item: object) -> str | None:
        items = self.layout.mapping.items
        if isinstance(item, neo4j.graph.Node):
            if not item.labels & set(items.labels):
                labels = "".join(f":{label}" for label in sorted(item.labels))
                raise UsageError(
                    f"{self.name} returns a ({labels}) as its item, and items are {items.node()}."
                )
            item = item.get(items.key)
        if not isinstance(item, str | int | float | None):
            raise UsageError(f"{self.name} returns an item that is neither a node nor an id.")
        return None if item is None else id_text(item)

    def _run(
        self, user: str | None, items: Sequence[str], prefix: str = ""
    ) -> tuple[list[str], list[neo4j.Record], neo4j.ResultSummary]:
        # The prefix shares the first line, so that the server's line numbers stay the file's.
        text, limit = prefix + self.text, time_limit(self.timeout)
        values = self.for_one(user, items).examples
        try:
            return self.database.connection.query(text, values, limit, warns=bool(prefix))
        except RecgraphError as error:
            raise RecgraphError(f"{self.name}: {error}") from error


@dataclass(frozen=True)
class Predicate:
    """The condition of `where_cypher`, over `item` and perhaps `user`."""

    text: str

    @classmethod
    def parse(cls, source: str, of_users: bool) -> Self:
        """One expression, which cannot break out of the statement that it is put into."""
        try:
            predicate = cls(checked(source))
        except ValueError as error:
            raise UsageError(f"The predicate of {option('where_cypher')} {error}.") from None
        noun = "user" if of_users else "item"
        if not predicate.uses(noun) or (of_users and predicate.uses("item")):
            raise UsageError(
                f"This list holds {noun}s, so {option('where_cypher')} is a predicate over "
                f"`{noun}`, such as `{noun}.name STARTS WITH 'A'`."
            )
        return predicate

    def uses(self, variable: str) -> bool:
        """Whether it speaks of a variable."""
        parts = tokens(self.text)
        return any(parts[place] == variable for place in variable_places(parts))

    def statement(
        self, layout: Layout, noun: str, user: str | None, among: Sequence[str] | None
    ) -> Statement:
        """What returns the `ids` for which it holds, of all users or items or among some."""
        nodes, users = layout.mapping.side(noun), layout.mapping.users
        given = {"other": "", "variables": noun, "candidates": f"MATCH {nodes.node(noun)}"}
        values: dict[str, object] = {}
        if among is not None:
            given["candidates"] = f"UNWIND $among AS id MATCH {nodes.node(noun, 'id')}"
            values["among"] = [layout.stored_id(noun, each) for each in among]
        if noun == "item" and self.uses("user"):
            given["other"] = f"OPTIONAL MATCH {users.node('user', '$user')}"
            given["variables"] = "user, item"
            values["user"] = None if user is None else layout.stored_id("user", user)
        pieces = Pieces(layout.mapping)
        text = pieces.part("passing", predicate=self.text, id=nodes.id_text(noun), **given)
        return Statement("", values, text)


def _contents(name: str) -> bytes:
    path = Path(name).expanduser()
    if not path.exists() and name.removesuffix(".cypher") in names_in("examples"):
        path = folder("cypher") / "examples" / name
    try:
        with path.open("rb") as file:
            contents = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        examples = ", ".join(f"{each}.cypher" for each in names_in("examples"))
        raise UsageError(
            f"Cannot read {name}: {error.strerror}. The shipped examples are {examples}."
        ) from None
    if len(contents) > _LARGEST_FILE:
        raise UsageError(f"{name} has more than {_LARGEST_FILE:,} bytes, and so is no query.")
    return contents
