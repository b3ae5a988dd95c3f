"""An analyst's own Cypher in a request: a file as its method, and `where_cypher`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from ..errors import option
from ..methods.parameters import Parameterized
from ..request import Request
from ..stores.base import Store
from ..stores.opening import as_neo4j
from ..support.arrays import Array
from ..support.checks import time_limit
from ..support.clock import SECOND, parse_instant, to_datetime

Kind = TypeVar("Kind", bound=Parameterized)
#: For a method's name, the times of the first event and of the last training event.
Cut = Callable[[str], tuple[int, int]]


def with_queries(
    method: Kind, store: Store, request: Request, cut: Cut | None = None
) -> tuple[Kind, list[str]]:
    """The method with each of its files read and checked, and the server's warnings about them."""
    if method.built_in:
        return method, []
    from ..methods.cypher_file import CypherFile
    from ..methods.hybrid import Hybrid

    if isinstance(method, Hybrid):
        parts = [(*with_queries(part, store, request, cut), weight) for part, weight in method.parts]
        blend = type(method)([(part, weight) for part, _, weight in parts])
        return blend, [warning for _, warnings, _ in parts for warning in warnings]
    if not isinstance(method, CypherFile):
        return method, []
    database = as_neo4j(store, f"The method {method.path}").database
    from ..neo4j.own_cypher import OwnQuery

    request.refuse(["cluster"], f"does not go with {method.path}, which runs in Neo4j.")
    as_of = None if request.as_of is None else to_datetime(parse_instant(request.as_of))
    query = OwnQuery.read(method.path, method.values(), database, as_of, request.timeout)
    warnings, too_early = query.check(), None
    if cut:
        first, last = cut(method.path)
        too_early = replace(query, as_of=to_datetime(first - 2 * 86_400 * SECOND))
        query = replace(query, as_of=min(to_datetime(last), as_of or to_datetime(last)))
    return replace(method, query=query, too_early=too_early), warnings


def passing(
    store: Store, request: Request, noun: str, user: str | None, among: Sequence[str] | None = None
) -> set[str]:
    """The ids of the users or items for which `where_cypher` holds, where `user` asks."""
    database = as_neo4j(store, option("where_cypher")).database
    from ..neo4j.own_cypher import Predicate

    predicate = Predicate.parse(str(request.where_cypher), noun == "user")
    statement = predicate.statement(database.layout(), noun, user, among)
    limit = time_limit(request.timeout)
    _, [record], _ = database.connection.query(statement.text, statement.examples, limit)
    return set(record["ids"])
