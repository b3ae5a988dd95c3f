"""A graph in Neo4j as composed statements meet it: what is known of it, and running them."""

import math
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from threading import Thread
from typing import TypeVar, cast
from weakref import WeakKeyDictionary

from ..errors import RecgraphError
from ..graph.weighting import Weighting
from ..support.checks import time_limit
from ..support.locks import Lock, Memo, cached_property
from .connection import neo4j
from .database import Database
from .pieces import Pieces
from .returns import has_no_returns, indexed_types
from .statements import Statement
from .weights import Clock, Facts

Value = TypeVar("Value")
#: A scan of a graph with up to this many relationships is quicker than planning a statement.
SMALL = 10_000
# A larger one is surveyed once it has held still for a second for each so many relationships.
_SURVEYED_A_SECOND = 200_000
_RECENT: WeakKeyDictionary[Database, Memo[tuple[float, object]]] = WeakKeyDictionary()


class LiveGraph:
    """One revision of a graph. No answer waits for a scan of it, unless it is small.

    Until a survey has found the `facts`, statements assume only what an index shows. They
    are as right, and slower.
    """

    def __init__(self, database: Database) -> None:
        self.database, self.layout = database, database.layout()
        self.mapping = self.layout.mapping
        self._surveyed: Facts | None = None
        self._made, self._is_surveying, self._lock = time.monotonic(), False, Lock()
        self._found: Memo[tuple[object]] = Memo(16)
        self.metadata = self.layout.metadata
        if not self.metadata.scale and self._has("rating"):
            self.metadata = self.layout.metadata_for(self.lately("scale", 60, self._some_ratings))

    def run(
        self, compose: Callable[[], Statement], timeout: float | None = None, warns: bool = False
    ) -> tuple[list[str], list[neo4j.Record], neo4j.ResultSummary]:
        """The keys, records and summary of a read-only statement that is made from `mapping`.

        Another program may have stored a time in another type than the rest. That is an error in
        the statement, which is then composed again to read any type.
        """

        def attempt() -> tuple[list[str], list[neo4j.Record], neo4j.ResultSummary]:
            statement, connection = compose(), self.database.connection
            return connection.query(
                statement.text, statement.examples, time_limit(timeout), warns=warns
            )

        assumed = self.mapping
        try:
            return attempt()
        except RecgraphError as error:
            code = getattr(error.__cause__, "code", None) or ""
            if not code.endswith(("TypeError", "ArgumentError")):
                raise
        self.mapping = assumed.with_mixed_times()
        return attempt()

    def ask(
        self, part: str, parameters: Mapping[str, object] | None = None, **given: str
    ) -> neo4j.Record:
        """The one record of a file in `cypher/parts/`."""

        def compose() -> Statement:
            return Statement("", dict(parameters or {}), Pieces(self.mapping).part(part, **given))

        return self.run(compose)[1][0]

    @cached_property
    def size(self) -> int:
        """The number of relationships of all types, which Neo4j keeps count of."""
        return int(self.run(lambda: Statement("", {}, "RETURN COUNT { ()-->() }"))[1][0][0])

    def facts(self) -> Facts:
        """What is known of the events by now. A graph that holds still is surveyed meanwhile."""
        if self._surveyed is None and self.size <= SMALL:
            return self.survey()
        is_quiet = time.monotonic() - self._made > self.size / _SURVEYED_A_SECOND
        if self._surveyed is None and is_quiet and not self._is_surveying:
            self._is_surveying = True
            Thread(target=self._survey_unseen, daemon=True).start()
        return self._surveyed or self._indexed_facts

    @cached_property
    def _indexed_facts(self) -> Facts:
        """What indexes can tell of recgraph's own graph."""
        database, types = self.database, set(self.layout.names.types)
        if database.foreign or not types <= self.lately(
            "indexes", 60, lambda: indexed_types(database)
        ):
            return Facts()
        if has_no_returns(database, types, database.token().bookmarks):
            return Facts(least_count=math.ulp(0))
        return Facts()

    def survey(self) -> Facts:
        """What the events are like, from a scan of them."""
        with self._lock:
            if self._surveyed is None:
                # A commit moves the revision before its data is visible, and this waits for that.
                self.database.layout(self.database.token().bookmarks)
                self._surveyed = Facts(**self.ask("facts"))
            return self._surveyed

    def pieces(self, weighting: Weighting, transposed: bool = False) -> Pieces:
        """The pieces of a statement that is run at once."""
        facts, clock = self.facts(), self.clock(weighting)
        if weighting.half_life and clock is None:
            weighting = replace(weighting, half_life=None)
        return Pieces(self.mapping, weighting, facts, clock, transposed)

    def pieces_to_show(self, weighting: Weighting, transposed: bool = False) -> Pieces:
        """The pieces of a statement that says only what this graph needs, and finds the times."""
        return Pieces(self.mapping, weighting, self.survey(), None, transposed)

    def clock(self, weighting: Weighting) -> Clock | None:
        """The times over which this weighting fades events, or None if it fades none.

        Only a scan can find them, so on a large graph they serve for a thousandth of a half-life.
        """
        half_life, key = weighting.half_life, f"clock {weighting.half_life} {weighting.as_of}"
        if not half_life or not self._has("time"):
            return None

        def find() -> tuple[float, Clock | None]:
            def compose() -> Statement:
                clock = Pieces(self.mapping, weighting).find_clock("oldest", "present", "newest")
                return Statement("", {}, f"{clock}\nRETURN oldest, present, newest")

            [found] = self.run(compose)[1]
            return self._made, None if found["oldest"] is None else Clock(*found)

        made, clock = self.once(key, lambda: self.lately(key, half_life / 1000, find))
        return replace(clock, newest=math.inf) if clock and made != self._made else clock

    def once(self, key: str, find: Callable[[], Value]) -> Value:
        """Something that is found only once for this revision."""
        return cast(Value, self._found.get(key, lambda: (find(),))[0])

    def lately(self, key: str, seconds: float, find: Callable[[], Value]) -> Value:
        """Something that a few writes hardly change, as it was up to some seconds ago.

        It is found anew for a small graph, and after a load.
        """
        recent, key = _RECENT.setdefault(self.database, Memo(16)), f"{key} {self.layout.marker}"
        if (held := recent.find(key)) and time.monotonic() - held[0] < seconds:
            return cast(Value, held[1])
        value = find()
        if self.size > SMALL:
            recent.put(key, (time.monotonic(), value))
        return value

    def _has(self, value: str) -> bool:
        return any(value in source.values for source in self.mapping.sources)

    def _survey_unseen(self) -> None:
        with suppress(Exception):  # Nobody waits for it, and the store may be closed meanwhile.
            self.survey()

    def _some_ratings(self) -> tuple[float, float] | None:
        # recgraph notes the scale of the ratings that it loads, so in its graph few are expected.
        lowest, highest = self.ask(
            "some-ratings", {"events": 50_000 if self.database.foreign else 500}
        )
        return None if lowest is None else (lowest, highest)
