"""The interface of a store, and the three local ones: a DuckDB file, GraphML and memory."""
