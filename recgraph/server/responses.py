"""Rows and errors as HTTP responses."""

import io
import logging
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import lru_cache

import orjson
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import Response

from ..errors import RecgraphError, StoreBusyError, UnknownIdError
from ..output.writing import write
from ..rows import Rows

HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
# Between quotes, Neo4j takes a backslash for an escape if a quote or another backslash follows.
_ESCAPES = re.compile(r'\\+(?="|\Z)|\\{2,}')


def as_json(value: object, status: int = 200, headers: Mapping[str, str] = HEADERS) -> Response:
    """A number that is not finite becomes null."""
    body = orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(body, status, headers, "application/json")


@lru_cache(4)
def as_time(seconds: float) -> str:
    """An epoch time in ISO 8601, to the millisecond below. All have one width, and so sort as text.

    >>> as_time(60), as_time(60.2509)
    ('1970-01-01T00:01:00.000Z', '1970-01-01T00:01:00.250Z')
    """
    moment = datetime.fromtimestamp(seconds, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def of_rows(rows: Rows, as_of: float, form: str) -> Response:
    """An answer in `json`, `csv`, or `neo4j`, which is CSV for `LOAD CSV`."""
    if form == "json":
        return as_json({"rows": rows.to_dicts(), "notices": rows.notices, "as_of": as_time(as_of)})
    out = io.StringIO()
    if form == "csv":
        write([rows], "csv", out)
    else:
        # No spreadsheet reads this, and a guard against formulas would change ids such as "-a".
        for row in (rows.columns, *rows.tuples()):
            out.write(",".join(map(_neo4j_cell, row)) + "\n")
    return Response(out.getvalue(), 200, HEADERS | {"As-Of": as_time(as_of)}, "text/csv")


def of_error(error: Exception) -> Response:
    """`{"error": …}`, with the status that suits."""
    if isinstance(error, HTTPException):
        return as_json(
            {"error": error.detail}, error.status_code, {**HEADERS, **(error.headers or {})}
        )
    if isinstance(error, StoreBusyError | MemoryError):
        message = str(error) or "The server has too little memory for this."
        return as_json({"error": message}, 503, HEADERS | {"Retry-After": "1"})
    if isinstance(error, RecgraphError):
        return as_json({"error": str(error)}, 404 if isinstance(error, UnknownIdError) else 400)
    if isinstance(error, ClientDisconnect):
        return as_json({"error": "The body ended early."}, 400)
    logging.getLogger("recgraph").error("A request failed.", exc_info=error)
    return as_json({"error": "This is a fault in recgraph. The server's log has its cause."}, 500)


def _neo4j_cell(value: object) -> str:
    if value is None:
        return ""
    text = "|".join(map(str, value)) if isinstance(value, list) else str(value)
    return '"' + _ESCAPES.sub(lambda run: run[0] * 2, text).replace('"', '""') + '"'
