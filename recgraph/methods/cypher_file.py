"""An analyst's own Cypher as a method."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from ..errors import UsageError
from ..graph.bipartite import Graph
from ..ranking.query import NOBODY, Queries
from ..support.arrays import Array
from .shared.base import Contributions, Method, Model, Reason
from .shared.parameters import Value

#: The start of a SPEC, or of a key in a hybrid's, that names a file.
FILE_NAME = re.compile(r".*?\.cypher(?=$|[:.#])", re.IGNORECASE)
_ITS_OWN = Reason("{detail}")
_USERS_PROBED = 10


class Scored(NamedTuple):
    """What a query says of one item."""

    score: float
    reason: str | None = None


#: From a user's id and their items' ids, oldest first, to what is said of each item, by its id.
Query: TypeAlias = Callable[[str | None, Sequence[str]], Mapping[str, Scored]]


def names_file(spec: str) -> bool:
    """Whether a SPEC names a file of Cypher, by itself or as a part of a hybrid."""
    return ".cypher" in spec.lower()


@dataclass(frozen=True, kw_only=True)
class CypherFile(Method):
    """A read-only query that gets `$user`, `$items` and `$as_of`, and returns `item` and `score`.

    A SPEC gives only `path` and `given`, and no file is opened for it. A command that runs the
    method supplies `query`. An evaluation supplies `too_early` too, which is the same query as of
    a time before the first event.
    """

    path: str = field(metadata={"parameter": False})
    given: tuple[tuple[str, Value], ...] = field(default=(), metadata={"parameter": False})
    query: Query | None = field(default=None, metadata={"parameter": False})
    too_early: Query | None = field(default=None, metadata={"parameter": False})

    def __post_init__(self) -> None:
        vars(self)["name"] = self.path

    @classmethod
    def _keywords(cls, given: dict[str, Any]) -> dict[str, Any]:
        return given

    @property
    def built_in(self) -> bool:
        return False

    @property
    def key(self) -> str:
        return repr(self)

    def values(self) -> dict[str, Value]:
        return dict(self.given)

    def settings(self) -> dict[str, Value]:
        return dict(self.given)

    def described(self) -> dict[str, str]:
        return dict.fromkeys(self.values(), "a parameter of the query")

    def varied(self, values: Mapping[str, Value]) -> Self:
        return replace(self, given=tuple({**self.values(), **values}.items()))

    def for_users(self) -> Method:
        raise UsageError(f"{self.path} returns items, so it cannot find similar users.")

    def check(self, graph: Graph) -> None:
        if self.query is None:
            raise UsageError(
                f"A file of Cypher, such as {self.path}, is a method only where a list or an "
                "evaluation is asked for by name. It cannot be tuned, or saved as a default."
            )

    def fit(self, graph: Graph) -> Model:
        self.check(graph)
        assert self.query
        if self.too_early:
            self._refuse_a_leak(CypherModel(graph, self.too_early, self.path), graph)
        return CypherModel(graph, self.query, self.path)

    def _refuse_a_leak(self, early: "CypherModel", graph: Graph) -> None:
        """Users of every degree ask with their real histories, which a leak would go on from."""
        by_degree = np.argsort(graph.user_degree)[np.count_nonzero(graph.user_degree == 0) :]
        places = np.unique(np.linspace(0, len(by_degree) - 1, _USERS_PROBED).astype(int))
        queries = Queries.of_users(graph, by_degree[places] if len(by_degree) else by_degree)
        if any(early.ask(queries, row) for row in range(len(queries))):
            raise UsageError(
                f"{self.path} returns items for an $as_of before the first event, so it could see "
                "the test events, and its score would mean nothing. Keep to the events up to "
                "$as_of in every MATCH, as in `WHERE e.time <= $as_of`, and return only items "
                "that such events lead to."
            )


@dataclass(frozen=True, eq=False)
class CypherModel(Model):
    """Runs the query once for each list. Any number is a score. An item with no row has none."""

    graph: Graph
    query: Query
    name: str

    @property
    def min_score(self) -> float:
        return -np.inf

    @property
    def block_size(self) -> int:
        return 8

    def score(self, queries: Queries) -> Array:
        scores = np.full(queries.history.shape, -np.inf)
        for row in range(len(queries)):
            found = self.ask(queries, row)
            numbers, known = self.graph.items.ids.locate(found)
            if found and not known.any():
                raise no_such_item(self.name, next(iter(found)))
            scores[row, numbers[known]] = np.array([each.score for each in found.values()])[known]
        return scores

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        return self.explain_each(query, np.array([item]))[0]

    def explain_each(self, query: Queries, items: Array) -> list[list[Contributions]]:
        found, parts = self.ask(query, 0) if len(items) else {}, []
        for name in self.graph.items.ids.take(items):
            score, reason = found.get(name, Scored(0))
            words = reason or f"because {self.name} scores it so"
            parts.append([Contributions.single(_ITS_OWN, score)._replace(details=[words])])
        return parts

    def ask(self, queries: Queries, row: int) -> Mapping[str, Scored]:
        """The query's rows for one of some queries."""
        user = int(queries.users[row])
        name = None if user == NOBODY else self.graph.users.ids[user]
        return self.query(name, oldest_first(self.graph, queries, row))


def no_such_item(name: str, item: str) -> UsageError:
    """The error for a query none of whose rows is of an item."""
    return UsageError(
        f"{name} returns {item!r} as an item, and no item has that id. "
        "Return the item's node, or its id."
    )


def oldest_first(graph: Graph, queries: Queries, row: int) -> list[str]:
    """The ids of one query's items, each at its latest event."""
    timeline = queries.timeline
    newest_first = graph.items.ids.take(timeline.item[timeline.row == row][::-1])
    return list(dict.fromkeys(newest_first))[::-1]
