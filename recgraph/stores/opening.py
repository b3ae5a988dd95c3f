"""From the text or object that names a store to the store."""

import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, TypeGuard

from ..errors import RecgraphError, UsageError, option
from .base import Store

if TYPE_CHECKING:
    from neo4j import Driver

    from ..neo4j.store import Neo4jStore
    from .networkx_graph import AnyGraph


def open_store(where: object, schema: str | Path | None = None) -> Store:
    """A store for Neo4j, nothing, a networkx graph, a GraphML file or a DuckDB file."""
    if is_neo4j(where):
        from ..neo4j.store import Neo4jStore

        if isinstance(where, str) and where == "neo4j":
            where = os.environ.get("NEO4J_URI")
            if not where:
                raise UsageError("The store `neo4j` is read from NEO4J_URI, which is not set.")
        return Neo4jStore(where, schema)
    if schema:
        raise UsageError(
            f"A schema describes a graph in Neo4j, so it needs {option('db', 'neo4j://…')}."
        )
    if where is None or _is_networkx(where):
        from .memory import MemoryStore

        return MemoryStore(where)
    if not isinstance(where, str | os.PathLike):
        raise UsageError(
            f"A store is a path, a URI, a driver or a networkx graph, not a {type(where).__name__}."
        )
    if scheme := re.match(r"([\w+]+)://", str(where)):
        raise UsageError(f"{scheme[1]}:// is not a kind of store. Neo4j is neo4j:// or bolt://.")
    path = Path(where).expanduser()
    if path.suffix.lower() == ".graphml":
        from .graphml import GraphMLStore

        return GraphMLStore(path)
    from .duckdb import DuckDBStore

    return DuckDBStore(path)


def is_store(source: object) -> bool:
    """Whether a source given to `load` is another store."""
    if is_neo4j(source):
        return True
    if isinstance(source, str | os.PathLike):
        from .duckdb import is_duckdb

        return str(source).lower().endswith(".graphml") or is_duckdb(Path(source).expanduser())
    return _is_networkx(source)


def as_neo4j(store: Store, feature: str) -> "Neo4jStore":
    """The store if it is in Neo4j, or else an error that says how to get there."""
    from ..neo4j.store import Neo4jStore

    if isinstance(store, Neo4jStore):
        return store
    raise RecgraphError(
        f"{feature} needs Neo4j, and this store is local. Start a server (`make neo4j`), then "
        f"copy the graph into it:\n  recgraph load {store.identity or 'FILE'} "
        "--db bolt://localhost:7687"
    )


def _is_networkx(where: object) -> "TypeGuard[AnyGraph]":
    return _is_instance(where, "networkx", "Graph")


def is_neo4j(where: object) -> "TypeGuard[str | Driver]":
    """Whether something names a Neo4j database, or is a driver for one."""
    if isinstance(where, str):
        return bool(re.match(r"(neo4j|bolt)(\+s|\+ssc)?://|neo4j$", where))
    return _is_instance(where, "neo4j", "Driver")


def _is_instance(value: object, module: str, name: str) -> bool:
    # Whoever holds such an object has imported its module, so nobody else pays for the import.
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))
