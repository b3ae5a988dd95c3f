"""The routes."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from concurrent.futures import Future
from contextlib import asynccontextmanager
from functools import partial
from urllib.parse import parse_qsl

import orjson
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ..errors import InputError, StoreBusyError, UsageError
from ..state import State
from . import bodies, browsing, openapi, parameters, responses
from .answers import Answers, Methods
from .guard import Guard
from .live.service import Service
from .metrics import Metrics
from .page import page
from .workers import Workers

#: Takes a request, and the pairs of its query string other than the key.
Handler = Callable[[Request, list[tuple[str, str]]], Awaitable[Response]]
MOST_BYTES = 2 * 2**20
_BODY_SECONDS = _WRITE_SECONDS = 30


class App:
    """One store behind HTTP. Making it reads the graph and fits every model."""

    def __init__(self, state: State, specs: Sequence[str], guard: Guard) -> None:
        methods, self._guard, self._workers = Methods(specs), guard, Workers()
        self.service = Service(state, methods.named, methods.specs, lambda: self._workers.seconds)
        self._answers = Answers(self.service, methods, self._workers)
        self._metrics = Metrics(self.service, self._workers)
        schema = openapi.schema(methods.specs, guard.has_keys)
        routes = [
            self._route(f"/{command}", ["GET", "POST"], partial(self._answer, command))
            for command in (*parameters.COMMANDS, *browsing.COMMANDS)
        ]
        routes.append(self._route("/events", ["POST"], self._add, writes=True))
        for side in ("items", "users"):
            describe, erase = partial(self._describe, side), partial(self._erase, side[:-1])
            routes.append(self._route(f"/{side}", ["PUT"], describe, writes=True))
            routes.append(self._route(f"/{side}/{{id:path}}", ["DELETE"], erase, writes=True))
        routes += [
            Route("/", self._page),
            Route("/health", self._health),
            self._route("/metrics", ["GET"], self._figures),
            self._route("/openapi.json", ["GET"], partial(_constant, schema)),
        ]
        self.asgi = Starlette(
            routes=routes, exception_handlers={HTTPException: _refusal}, lifespan=self._running
        )
        self.asgi.router.redirect_slashes = False

    @asynccontextmanager
    async def _running(self, app: Starlette) -> AsyncIterator[None]:
        self.service.start()
        yield
        self._workers.close()
        await asyncio.to_thread(self.service.stop)

    def _route(self, path: str, verbs: list[str], handler: Handler, writes: bool = False) -> Route:
        name = path.replace(":path", "")

        async def endpoint(request: Request) -> Response:
            start = time.perf_counter()
            try:
                response = await handler(request, self._admit(request, writes))
            except Exception as error:
                response = responses.of_error(error)
            self._metrics.record(name, response.status_code, time.perf_counter() - start)
            return response

        return Route(path, endpoint, methods=verbs)

    def _admit(self, request: Request, writes: bool) -> list[tuple[str, str]]:
        text = request.scope["query_string"].decode(errors="replace")
        query = parse_qsl(text, keep_blank_values=True)
        self._guard.check(request, next((v for name, v in query if name == "key"), None), writes)
        query = [pair for pair in query if pair[0] != "key"]
        if writes and query:
            raise UsageError("A write takes no parameters in its address.")
        if writes and self.service.store.view:
            raise UsageError("A graph that a schema describes is only read.")
        return query

    async def _answer(
        self, command: str, request: Request, query: list[tuple[str, str]]
    ) -> Response:
        given: list[tuple[str, object]] = list(query)
        if request.method == "POST":
            body = await _json_of(request)
            if not isinstance(body, dict):
                raise UsageError("The body must be a JSON object of parameters.")
            given += body.items()
        keywords = parameters.read(command, given)
        form = str(keywords.pop("format", "json"))
        if form == "csv" and request.headers.get("user-agent", "").startswith("NeoLoadCSV"):
            form = "neo4j"
        rows, as_of = await self._answers.answer(command, keywords)
        return responses.of_rows(rows, as_of, form)

    async def _add(self, request: Request, query: object) -> Response:
        body = await _json_of(request)
        if isinstance(body, list) and len(body) > 20:
            events = await asyncio.to_thread(bodies.events_of, body)
        else:
            events = bodies.events_of(body)
        if events:
            await _durable(self.service.writer.add(events))
        return responses.as_json({"events": len(events)})

    async def _describe(self, side: str, request: Request, query: object) -> Response:
        read = partial(bodies.nodes_of, await _json_of(request), side)
        with self._workers.place():
            nodes = await self._workers.run(side, None, read)
        if count := len(getattr(nodes, side)):
            await _durable(self.service.writer.describe(nodes))
        return responses.as_json({side: count})

    async def _erase(self, noun: str, request: Request, query: object) -> Response:
        name = request.path_params["id"]
        events = await _durable(self.service.writer.erase(noun, name))
        return responses.as_json({noun: name, "events": events})

    async def _page(self, request: Request) -> Response:
        """Without a key it still comes, as a 401 that holds no data, and asks for one."""
        try:
            self._admit(request, writes=False)
        except HTTPException as refusal:
            return page(401) if self._guard.has_keys else responses.of_error(refusal)
        return page(200)

    async def _health(self, request: Request) -> Response:
        """The port opens only when the models are ready, and from then on there are answers."""
        present = self.service.present
        as_of = responses.as_time(present.views.main.stamp.confirmed)
        return responses.as_json(
            {"status": "degraded" if present.troubles else "ok", "as_of": as_of}
        )

    async def _figures(self, request: Request, query: object) -> Response:
        return Response(self._metrics.text(), 200, responses.HEADERS, CONTENT_TYPE_LATEST)


async def _constant(value: object, request: Request, query: object) -> Response:
    return responses.as_json(value)


async def _refusal(request: Request, error: Exception) -> Response:
    """The router's refusals, in words that say what to do."""
    assert isinstance(error, HTTPException)
    if allowed := (error.headers or {}).get("Allow"):
        verbs = " or ".join(sorted(set(allowed.split(", ")) - {"HEAD"}))
        error.detail = f"This route takes {verbs}, and not {request.method}."
    else:
        error.detail = "There is no such route. /openapi.json lists them."
    return responses.of_error(error)


async def _json_of(request: Request) -> object:
    # A form of another site cannot send this type, even from a browser that names no origin.
    if (
        request.headers.get("content-type", "").partition(";")[0].strip().lower()
        != "application/json"
    ):
        raise UsageError("Send the body with the header `Content-Type: application/json`.")
    too_large = HTTPException(413, f"A body has at most {MOST_BYTES // 2**20} MiB.")
    if int(request.headers.get("content-length", 0)) > MOST_BYTES:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MOST_BYTES:
                    raise too_large
        return orjson.loads(body)
    except TimeoutError:
        raise InputError(f"The body did not arrive within {_BODY_SECONDS} seconds.") from None
    except orjson.JSONDecodeError as error:
        raise InputError(f"The body is not JSON: {error}.") from None


async def _durable(write: Future[int]) -> int:
    try:
        return await asyncio.wait_for(asyncio.wrap_future(write), _WRITE_SECONDS)
    except TimeoutError:
        raise StoreBusyError(
            f"The store has not taken this write within {_WRITE_SECONDS} seconds, and may yet. "
            "It is safe to send it again."
        ) from None
