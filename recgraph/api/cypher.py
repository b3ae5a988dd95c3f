"""The `cypher` command."""

from collections.abc import Mapping

from ..errors import RecgraphError, UsageError, option
from ..neo4j.explorations import catalogue, plain_layout, prepare, run
from ..request import Request
from ..rows import Rows
from ..state import State
from ..stores.opening import as_neo4j
from ..support.checks import time_limit


def cypher(
    state: State,
    request: Request,
    query: str | None,
    parameters: Mapping[str, object] | None,
    write: bool,
) -> Rows:
    """The rows of a statement, an exploration or a method. With no query, the explorations."""
    if query is None:
        request.refuse(Request.taken_by("cypher"), "needs a query.")
        if parameters or write:
            raise UsageError(f"{option('write' if write else 'parameters')} needs a query.")
        return catalogue()
    database = as_neo4j(state.store, "Cypher").database
    prepared = prepare(query, parameters or {}, request, database.layout, state.outline)
    if write and prepared.is_shipped:
        raise UsageError(f"{query} only reads, so {option('write', True)} does not apply to it.")
    return run(database, prepared, time_limit(request.timeout), write)


def show_cypher(
    state: State, request: Request, query: str, parameters: Mapping[str, object] | None
) -> str:
    """What `cypher` would run. A local store gets the form for recgraph's plain model."""
    request.refuse(["timeout"], "does not apply to a query that is only shown.")
    try:
        database = as_neo4j(state.store, "Cypher").database
    except RecgraphError:
        request.refuse(["half_life"], "needs the times of a graph in Neo4j.")
        return prepare(query, parameters or {}, request, plain_layout, None).for_browser()
    return prepare(query, parameters or {}, request, database.layout, state.outline).for_browser()
