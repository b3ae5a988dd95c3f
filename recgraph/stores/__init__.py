"""The interface of a store, and the three local ones: a DuckDB file, GraphML and memory."""

from .base import Store
from .opening import is_store, open_store

__all__ = ["Store", "is_store", "open_store"]
