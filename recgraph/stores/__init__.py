"""From the text or object that names a store to the store."""

import os
import re
import sys
from pathlib import Path
from typing import Any

from ..errors import UsageError
from .base import Store

__all__ = ["Store", "is_store", "open_store"]


def open_store(where: Any, schema: str | Path | None = None) -> Store:
    """A store for Neo4j, nothing, a networkx graph, a GraphML file or a DuckDB file."""
    if _is_neo4j(where):
        from ..neo4j.store import Neo4jStore

        if isinstance(where, str) and where == "neo4j":
            where = os.environ.get("NEO4J_URI")
            if not where:
                raise UsageError("The store `neo4j` is read from NEO4J_URI, which is not set.")
        return Neo4jStore(where, schema)
    if schema:
        raise UsageError("A schema describes a graph in Neo4j, so it needs --db neo4j://….")
    if where is None or _is_instance(where, "networkx", "Graph"):
        from .networkx_graph import MemoryStore

        return MemoryStore(where)
    if not isinstance(where, str | os.PathLike):
        raise UsageError(
            f"A store is a path, a URI, a driver or a networkx graph, not a {type(where).__name__}."
        )
    if scheme := re.match(r"([\w+]+)://", str(where)):
        raise UsageError(f"{scheme[1]}:// is not a kind of store. Neo4j is neo4j:// or bolt://.")
    path = Path(where).expanduser()
    if path.suffix.lower() == ".graphml":
        from .networkx_graph import GraphMLStore

        return GraphMLStore(path)
    from .duckdb import DuckDBStore

    return DuckDBStore(path)


def is_store(source: Any) -> bool:
    """Whether a source given to `load` is another store."""
    if _is_neo4j(source):
        return True
    if isinstance(source, str | os.PathLike):
        from .duckdb import is_duckdb

        return str(source).lower().endswith(".graphml") or is_duckdb(Path(source).expanduser())
    return _is_instance(source, "networkx", "Graph")


def _is_neo4j(where: Any) -> bool:
    if isinstance(where, str):
        return bool(re.match(r"(neo4j|bolt)(\+s|\+ssc)?://|neo4j$", where))
    return _is_instance(where, "neo4j", "Driver")


def _is_instance(value: Any, module: str, name: str) -> bool:
    # Whoever holds such an object has imported its module, so nobody else pays for the import.
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))
