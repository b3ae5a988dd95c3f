"""The `schema` command: drafting a schema for someone else's graph, and checking one."""

from pathlib import Path

from ..errors import UsageError
from ..rows import Rows
from ..state import State
from ..stores.opening import as_neo4j

_FEATURE = "A schema describes a graph in Neo4j. Drafting or checking one"


def draft_schema(state: State, user: str | None, item: str | None) -> str:
    """The text of a schema for the store's graph."""
    store = as_neo4j(state.store, _FEATURE)
    from ..neo4j.drafting import draft

    return draft(store.database.connection, user, item)


def check_schema(state: State, schema: str | Path | None) -> Rows:
    """What a schema, by default the store's own, matches and leaves out."""
    database = as_neo4j(state.store, _FEATURE).database
    from ..neo4j.checking import report
    from ..neo4j.schema import Schema

    checked = Schema.read(schema) if schema else database.foreign
    if checked is None:
        raise UsageError("Name the schema to check.")
    return report(database.connection, checked)
