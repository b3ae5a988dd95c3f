"""An analyst's own Cypher as a request's method: reading and checking its files."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from ...methods.shared.parameters import Parameterized
from ...request import Request
from ...stores.base import Store
from ...stores.opening import as_neo4j
from ...support.clock import SECOND, parse_instant, to_datetime

Kind = TypeVar("Kind", bound=Parameterized)
#: For a method's name, the times of the first event and of the last training event.
Cut = Callable[[str], tuple[int, int]]


def with_queries(
    method: Kind, store: Store, request: Request, cut: Cut | None = None
) -> tuple[Kind, list[str]]:
    """The method with each of its files read and checked, and the server's warnings about them."""
    if method.built_in:
        return method, []
    from ...methods.cypher_file import CypherFile
    from ...methods.hybrid import Hybrid
    from ...methods.with_trend import WithTrend, split_settings

    if isinstance(method, Hybrid):
        parts = [
            (*with_queries(part, store, request, cut), weight) for part, weight in method.parts
        ]
        blend = type(method)([(part, weight) for part, _, weight in parts])
        return blend, [warning for _, warnings, _ in parts for warning in warnings]
    if isinstance(method, WithTrend):
        inner, warnings = with_queries(method.method, store, request, cut)
        return type(method)(inner, **split_settings(method.settings())[0]), warnings  # type: ignore[arg-type]
    if not isinstance(method, CypherFile):
        return method, []
    database = as_neo4j(store, f"The method {method.path}").database
    from ...neo4j.own_cypher import OwnQuery

    request.refuse(["cluster"], f"does not go with {method.path}, which runs in Neo4j.")
    as_of = None if request.as_of is None else to_datetime(parse_instant(request.as_of))
    query = OwnQuery.read(method.path, method.values(), database, as_of, request.timeout)
    warnings, too_early = query.check(), None
    if cut:
        first, last = cut(method.path)
        too_early = replace(query, as_of=to_datetime(first - 2 * 86_400 * SECOND))
        query = replace(query, as_of=min(to_datetime(last), as_of or to_datetime(last)))
    return replace(method, query=query, too_early=too_early), warnings
