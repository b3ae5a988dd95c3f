"""The OpenAPI schema, from the same declarations as the routes."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import TypeAlias

from ..recommender import Recommender
from . import browsing
from .bodies import MOST_RECORDS
from .parameters import COMMANDS, MOST_CONDITIONS, MOST_ROWS, MOST_VALUES, Parameter, parameters_of

Json: TypeAlias = dict[str, object]
_TYPES: dict[object, str] = {str: "string", int: "integer", float: "number", bool: "boolean"}
_ID: Json = {"type": ["string", "integer"]}
_ERRORS = {
    "400": "The request is wrong.",
    "401": "It has no valid key, or comes from another site's page.",
    "404": "There is no such user or item.",
    "413": "The body is too large.",
    "503": "The server is overloaded, or the store cannot be used. Send it again later.",
}
_EVENT: Json = {
    "user": _ID | {"description": "With a basket and no user, the event is a guest's."},
    "item": _ID,
    "kind": {"type": "string", "description": 'Such as "view" or "purchase".'},
    "rating": {"type": "number", "description": "On the store's scale."},
    "count": {"type": "number", "default": 1, "description": "How many, or how long."},
    "time": {"type": ["string", "number"], "description": "ISO 8601 or epoch; by default now."},
    "text": {"type": "string", "description": "A tag or a comment."},
    "basket": _ID | {"description": "The order or the session."},
    "position": {"type": "number", "description": "Its place among events of the same time."},
}


def schema(specs: Sequence[str], has_keys: bool) -> Json:
    """The whole document, for a server that allows these methods."""
    paths: Json = {f"/{name}": _command(name, specs) for name in (*COMMANDS, *browsing.COMMANDS)}
    event = _object(_EVENT, ["item"]) | {"additionalProperties": False}
    about = "Store events. The answer comes when they are durable. Sending them again is safe."
    paths["/events"] = {"post": _write("add_events", about, event, "events")}
    for side in ("items", "users"):
        noun, node = side[:-1], _object({"id": _ID}, ["id"])
        about = f"Set attributes of {side}. Those that are left out stay."
        paths[f"/{side}"] = {"put": _write(f"put_{side}", about, node, side)}
        erased = _object({noun: {"type": "string"}, "events": {"type": "integer"}})
        erase = _operation(f"erase_{noun}", f"Erase the {noun}, with every event.", erased)
        named = {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}
        paths[f"/{side}/{{id}}"] = {"delete": erase | {"parameters": [named]}}
    health = _object({"status": {"enum": ["ok", "degraded"]}, "as_of": {"type": "string"}})
    paths["/health"] = {"get": _operation("health", "Readiness.", health) | {"security": []}}
    figures = _operation("metrics", "Figures for Prometheus.", None, "text/plain")
    paths["/metrics"] = {"get": figures}
    answer = {
        "rows": {"type": "array", "items": {"type": "object"}},
        "notices": {"type": "array", "items": {"type": "string"}},
        "as_of": {"type": "string", "format": "date-time", "description": "The graph's time."},
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "recgraph", "version": version("recgraph")},
        "paths": paths,
        "security": [{"bearer": []}, {"read_key": []}] if has_keys else [],
        "components": {
            "schemas": {
                "Answer": _object(answer, list(answer)),
                "Error": _object({"error": {"type": "string"}}, ["error"]),
            },
            "securitySchemes": {
                "bearer": {"type": "http", "scheme": "bearer"},
                "read_key": {"type": "apiKey", "in": "query", "name": "key"},
            },
        },
    }


def _command(name: str, specs: Sequence[str]) -> Json:
    function = browsing.COMMANDS.get(name) or getattr(Recommender, name)
    about, answer = (function.__doc__ or "").splitlines()[0], _reference("Answer")
    parameters = parameters_of(name)
    schemas = {key: _parameter(key, each, specs) for key, each in parameters.items()}
    required = [key for key, each in parameters.items() if each.required]
    in_query = [
        {"name": key, "in": "query", "required": key in required, "schema": each}
        for key, each in schemas.items()
    ]
    body = _body(_object(dict(schemas), required) | {"additionalProperties": False})
    return {
        "get": _operation(name, about, answer, "text/csv") | {"parameters": in_query},
        "post": _operation(f"{name}_by_post", about, answer, "text/csv") | body,
    }


def _parameter(name: str, parameter: Parameter, specs: Sequence[str]) -> Json:
    option = parameter.option
    if name == "method":
        return {"type": "string", "enum": list(specs), "description": "One that is served."}
    value: Json = {"type": _TYPES.get(option.reads, "string")}
    if isinstance(option.reads, tuple):
        value["enum"] = list(option.reads)
    if option.reads is int:
        value |= {"minimum": 1 if name == "n" else 0, "maximum": MOST_ROWS}
    if option.pairs:
        value = {"type": "string", "pattern": "^.+=.+$"}
    if option.repeats or option.pairs:
        most = MOST_VALUES if option.metavar == "ID" else MOST_CONDITIONS
        value = {"type": "array", "items": value, "maxItems": most}
    elif parameter.default is not None:
        value["default"] = parameter.default
    return value | {"description": option.about}


def _write(name: str, about: str, record: Json, counted: str) -> Json:
    records = {"oneOf": [record, {"type": "array", "items": record, "maxItems": MOST_RECORDS}]}
    return _operation(name, about, _object({counted: {"type": "integer"}})) | _body(records)


def _operation(name: str, about: str, answer: Json | None, text: str | None = None) -> Json:
    content: Json = {"application/json": {"schema": answer}} if answer else {}
    if text:
        content[text] = {"schema": {"type": "string"}}
    error = {"application/json": {"schema": _reference("Error")}}
    responses: dict[str, object] = {"200": {"description": "The answer.", "content": content}}
    responses |= {status: {"description": why, "content": error} for status, why in _ERRORS.items()}
    return {"operationId": name, "summary": about, "responses": responses}


def _body(value: object) -> Json:
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": value}}}}


def _object(properties: Json, required: Sequence[str] = ()) -> Json:
    return {"type": "object", "properties": properties, "required": list(required)}


def _reference(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}
