"""The interface of a store, and the three local ones: a DuckDB file, GraphML and memory."""

from .base import Store
from .opening import is_neo4j as _is_neo4j
from .opening import is_store, open_store

__all__ = ["Store", "_is_neo4j", "is_store", "open_store"]
