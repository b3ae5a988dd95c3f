"""Reaching a Neo4j server, and putting its failures into words."""

import logging
import os
import ssl
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import urlsplit

from ..errors import RecgraphError, UsageError, option, require

if TYPE_CHECKING:
    import neo4j as neo4j
else:
    neo4j = require("neo4j", "neo4j")
# Each failure is raised. Without a handler, the driver would also print it.
logging.getLogger("neo4j").addHandler(logging.NullHandler())

T = TypeVar("T")
_RETRIES = 3
_RETRY_SECONDS = 10.0
_USUAL_CONNECT_SECONDS = 10.0
# A traversal divides by the degrees of nodes that it has reached, which only a deletion makes 0.
_SIGNS_OF_DELETION = ("EntityNotFound", "ArithmeticError")
_TIMEOUTS = (TimeoutError, neo4j.exceptions.ConnectionAcquisitionTimeoutError)


class DeletedMeanwhileError(RecgraphError):
    """A statement may have met a node or a relationship that someone else had just deleted."""


class Connection:
    """A driver for a URI, with credentials from the environment, or a caller's own driver."""

    def __init__(self, where: "str | neo4j.Driver") -> None:
        self.database = os.environ.get("NEO4J_DATABASE") or None
        self._where = where
        self._connect_seconds = _connect_seconds()
        # A forked process must neither use nor close its parent's sockets, so each has a driver.
        self._drivers: dict[int, neo4j.Driver] = {}
        if not isinstance(where, str):
            address = getattr(where, "address", None) or where.initial_addresses[0]  # type: ignore[attr-defined]
            self.place = f"{address.host}:{address.port}"
            return
        if "@" in where:
            raise UsageError(
                "A Neo4j address must not hold credentials. Set NEO4J_USERNAME and NEO4J_PASSWORD."
            )
        password = os.environ.get("NEO4J_PASSWORD")
        self._auth = (os.environ.get("NEO4J_USERNAME", "neo4j"), password) if password else None
        try:
            parts = urlsplit(where)
            self.place = f"{parts.hostname}:{parts.port or 7687}"
            self._driver()
        except (ValueError, neo4j.exceptions.ConfigurationError):
            raise UsageError("That is not a Neo4j address like bolt://localhost:7687.") from None

    @property
    def routes(self) -> bool:
        """Whether statements may go to several servers, as a neo4j:// address allows."""
        return isinstance(self._driver(), neo4j.Neo4jDriver)

    def close(self) -> None:
        """Close this process's driver, unless it is the caller's."""
        if isinstance(self._where, str) and (driver := self._drivers.pop(os.getpid(), None)):
            driver.close()

    @contextmanager
    def session(
        self,
        read_only: bool = False,
        bookmarks: "neo4j.Bookmarks | None" = None,
        warns: bool = False,
    ) -> "Iterator[neo4j.Session]":
        """A session. One that may write is routed to a cluster's leader, which is never behind."""
        try:
            with self._driver().session(
                database=self.database,
                fetch_size=5000,
                default_access_mode="READ" if read_only else "WRITE",
                bookmarks=bookmarks,
                notifications_min_severity="WARNING" if warns else "OFF",
            ) as opened:
                yield opened
        except neo4j.exceptions.Neo4jError as error:
            deleted = (error.code or "").endswith(_SIGNS_OF_DELETION)
            kind = DeletedMeanwhileError if deleted else RecgraphError
            raise kind(self._explain_refusal(error)) from error
        except neo4j.exceptions.DriverError as error:
            raise RecgraphError(self._explain_failure(error)) from error

    def read(self, text: str, **parameters: object) -> "list[neo4j.Record]":
        """The records of a statement that the server does not allow to write."""
        with self.session(read_only=True) as session:
            return list(session.run(text, parameters))

    def query(
        self,
        text: str,
        parameters: Mapping[str, object],
        timeout: float,
        write: bool = False,
        warns: bool = False,
        bookmarks: "neo4j.Bookmarks | None" = None,
    ) -> "tuple[list[str], list[neo4j.Record], neo4j.ResultSummary]":
        """The keys, the records and the summary of a statement that is given a time limit.

        With `warns`, the summary has the server's warnings.
        """

        def run() -> "tuple[list[str], list[neo4j.Record], neo4j.ResultSummary]":
            with self.session(not write, bookmarks, warns) as session:
                result = session.run(neo4j.Query(text, timeout=timeout), dict(parameters))
                return list(result.keys()), list(result), result.consume()

        return run() if write else retried(run)

    def _driver(self) -> "neo4j.Driver":
        process = os.getpid()
        if driver := self._drivers.get(process):
            return driver
        if isinstance(self._where, str):
            driver = _new_driver(self._where, self._auth, self._connect_seconds)
        elif self._drivers.keys() - {process}:
            raise UsageError(
                "This process was forked from one that has used the Neo4j driver, and the two "
                "cannot share its connections. Give recgraph the address and not a driver."
            )
        else:
            driver = self._where
        return self._drivers.setdefault(process, driver)

    def _explain_refusal(self, error: "neo4j.exceptions.Neo4jError") -> str:
        code, server = error.code or "", f"Neo4j at {self.place}"
        if "AuthenticationRateLimit" in code:
            return f"{server} has had too many wrong passwords. Check NEO4J_PASSWORD, and wait 5 s."
        if "Security.Unauthorized" in code:
            return f"{server} refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD."
        if "DatabaseNotFound" in code:
            return f"{server} has no database called {self.database!r}. Check NEO4J_DATABASE."
        if "TimedOut" in code or "LockClientStopped" in code:
            return (
                "The query passed its time limit, and was stopped. "
                f"{option('timeout')} raises the limit."
            )
        if "AccessMode" in code or "READ access mode" in str(error):
            return (
                "This query writes, and queries are read-only unless "
                f"{option('write', True)} is given."
            )
        return f"{server} says: {error.message}"

    def _explain_failure(self, error: "neo4j.exceptions.DriverError") -> str:
        server = f"Neo4j at {self.place}"
        for cause in _causes(error):
            if isinstance(cause, ssl.SSLCertVerificationError):
                return (
                    f"The certificate of {server} is not trusted: "
                    f"{cause.verify_message.rstrip('.')}. Renew or replace it or, if your own "
                    "authority signed it, set SSL_CERT_FILE to that authority's certificate."
                )
            if isinstance(cause, ssl.SSLError):
                return (
                    f"{server} did not set up an encrypted connection ({cause.reason}). "
                    "If it has no TLS, leave the +s out of its address."
                )
        summary = (
            str(error).splitlines()[0][:200].rstrip(":") if str(error) else type(error).__name__
        )
        if any(isinstance(cause, _TIMEOUTS) for cause in _causes(error)):
            return (
                f"Cannot reach {server} in time. Is it running? Over a slow link, set "
                f"RECGRAPH_CONNECT_SECONDS to more than {self._connect_seconds:g}."
            )
        return f"Cannot reach {server}. Is it running? (`make neo4j` starts one.) {summary}"


def retried(read: Callable[[], T]) -> T:
    """The result of a read, which is tried a few more times if a deletion got in its way."""
    for _ in range(_RETRIES):
        with suppress(DeletedMeanwhileError):
            return read()
    return read()


def _connect_seconds() -> float:
    given = os.environ.get("RECGRAPH_CONNECT_SECONDS") or _USUAL_CONNECT_SECONDS
    with suppress(ValueError):
        if 0 < float(given) <= 3600:
            return float(given)
    raise UsageError(f"RECGRAPH_CONNECT_SECONDS must be above 0 and at most 3600, not {given!r}.")


def _new_driver(uri: str, auth: tuple[str, str] | None, connect_seconds: float) -> "neo4j.Driver":
    return neo4j.GraphDatabase.driver(
        uri,
        auth=auth,
        # With the driver's defaults, a silent server is reported only after a minute.
        # Opening the socket is one round trip of the several that logging in takes.
        connection_timeout=0.3 * connect_seconds,
        connection_acquisition_timeout=connect_seconds,
        liveness_check_timeout=0,
        # With a limit, threads that wait their turn would be told that the server is down.
        max_connection_pool_size=-1,
        max_transaction_retry_time=_RETRY_SECONDS,
        notifications_min_severity="OFF",
        telemetry_disabled=True,
    )


def _causes(error: BaseException) -> Iterator[BaseException]:
    """An error and all that led to it. A driver that routes gives a group, one for a server."""
    yield error
    grouped = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    for cause in (*grouped, error.__cause__ or error.__context__):
        if cause:
            yield from _causes(cause)
