"""Reaching a Neo4j server, and putting its failures into words."""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from ..errors import RecgraphError, UsageError, require

neo4j = require("neo4j", "neo4j")
# Each failure is raised. Without a handler, the driver would also print it.
logging.getLogger("neo4j").addHandler(logging.NullHandler())

_SETTINGS = {
    # With the driver's defaults, a silent server is reported only after a minute.
    "connection_timeout": 3,
    "connection_acquisition_timeout": 3.5,
    "liveness_check_timeout": 0,
    "max_transaction_retry_time": 10,
    "initial_retry_delay": 0.05,
    "notifications_min_severity": "OFF",
    "telemetry_disabled": True,
}


class Connection:
    """A driver for a URI, with credentials from the environment, or a caller's own driver."""

    def __init__(self, where: Any) -> None:
        self.database = os.environ.get("NEO4J_DATABASE") or None
        self._owned = isinstance(where, str)
        if not self._owned:
            self.driver = where
            address = getattr(where, "address", None) or where.initial_addresses[0]
            self.place = f"{address.host}:{address.port}"
            return
        if "@" in where:
            raise UsageError(
                "A Neo4j address must not hold credentials. Set NEO4J_USERNAME and NEO4J_PASSWORD."
            )
        password = os.environ.get("NEO4J_PASSWORD")
        auth = (os.environ.get("NEO4J_USERNAME", "neo4j"), password) if password else None
        try:
            parts = urlsplit(where)
            self.place = f"{parts.hostname}:{parts.port or 7687}"
            self.driver = neo4j.GraphDatabase.driver(where, auth=auth, **_SETTINGS)
        except (ValueError, neo4j.exceptions.ConfigurationError):
            raise UsageError("That is not a Neo4j address like bolt://localhost:7687.") from None

    def close(self) -> None:
        """Close the driver, unless it is the caller's."""
        if self._owned:
            self.driver.close()

    @contextmanager
    def session(self, read_only: bool = False, bookmarks: Any = None) -> Iterator[Any]:
        """A session. One that may write is routed to a cluster's leader, which is never behind."""
        settings = {"default_access_mode": "READ" if read_only else "WRITE", "bookmarks": bookmarks}
        try:
            with self.driver.session(database=self.database, fetch_size=5000, **settings) as opened:
                yield opened
        except (neo4j.exceptions.Neo4jError, neo4j.exceptions.DriverError) as error:
            raise RecgraphError(self._explain(error)) from error

    def query(
        self, text: str, parameters: Mapping[str, Any], timeout: float, write: bool = False
    ) -> tuple[list[str], list[Any], Any]:
        """The keys, the records and the summary of a statement that is given a time limit."""
        with self.session(read_only=not write) as session:
            result = session.run(neo4j.Query(text, timeout=timeout), dict(parameters))
            return list(result.keys()), list(result), result.consume()

    def _explain(self, error: Any) -> str:
        code, server = getattr(error, "code", None) or "", f"Neo4j at {self.place}"
        if "AuthenticationRateLimit" in code:
            return f"{server} has had too many wrong passwords. Check NEO4J_PASSWORD, and wait 5 s."
        if "Security.Unauthorized" in code:
            return f"{server} refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD."
        if "DatabaseNotFound" in code:
            return f"{server} has no database called {self.database!r}. Check NEO4J_DATABASE."
        if "TimedOut" in code or "LockClientStopped" in code:
            return "The query passed its time limit, and was stopped. --timeout raises the limit."
        if "AccessMode" in code or "READ access mode" in str(error):
            return "This query writes, and queries are read-only unless --write is given."
        if code:
            return f"{server} says: {error.message}"
        cause = str(error).splitlines()[0][:200] if str(error) else type(error).__name__
        return f"Cannot reach {server}. Is it running? (`make neo4j` starts one.) {cause}"
