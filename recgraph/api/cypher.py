"""The `cypher` command."""

from collections.abc import Mapping

from ..errors import RecgraphError, UsageError, option
from ..neo4j.explorations import Server, catalogue, is_name, prepare
from ..neo4j.reports import changes_in, plan_in, warnings_in
from ..neo4j.statements import names_in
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
    from ..neo4j.values import as_columns

    server = _server(state, query)
    prepared = prepare(query, parameters or {}, request, server, shown=False)
    if prepared.is_shipped:
        if write:
            raise UsageError(
                f"{query} only reads, so {option('write', True)} does not apply to it."
            )
        keys, records, summary = server.live.run(prepared.compose, request.timeout)
    else:
        own, limit = prepared.compose(), time_limit(request.timeout)
        keys, records, summary = database.connection.query(
            own.text, own.examples, limit, write, warns=True
        )
    notices = prepared.notices + warnings_in(summary) + changes_in(summary)
    if (plan := plan_in(summary)) is not None:
        if summary.profile:
            notices.append(f"This is the plan of the query, which returned {len(records):,} rows.")
        return Rows(plan.columns, notices)
    if not records and not summary.counters.contains_updates:
        notices.append("No rows.")
    return Rows(as_columns(database, keys, records), notices)


def show_cypher(
    state: State, request: Request, query: str, parameters: Mapping[str, object] | None
) -> str:
    """What `cypher` would run. A local store gets the form for recgraph's plain model."""
    request.refuse(["timeout"], "does not apply to a query that is only shown.")
    try:
        as_neo4j(state.store, "Cypher")
    except RecgraphError:
        server = None
    else:
        server = _server(state, query)
    return prepare(query, parameters or {}, request, server, shown=True).compose().for_browser()


def _server(state: State, query: str) -> Server:
    """A method gains from what is known of this revision. The rest need not ask which it is."""
    from ..neo4j.live import LiveGraph

    if is_name(query) and query.strip() not in names_in("explore"):
        return Server(lambda: state.outline().live, state.outline)
    return Server(lambda: LiveGraph(as_neo4j(state.store, "Cypher").database), state.outline)
