"""The column tables that travel between files and stores."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..support.ids import as_list
from .metadata import Metadata, Scale

TEXT, NUMBER, TIME = pa.string(), pa.float64(), pa.timestamp("us")


def _schema(**columns: pa.DataType) -> pa.Schema:
    return pa.schema(columns)


_NODES = _schema(id=TEXT, attributes=TEXT)
SCHEMAS = {
    "events": _schema(
        user=TEXT,
        item=TEXT,
        kind=TEXT,
        rating=NUMBER,
        count=NUMBER,
        time=TIME,
        text=TEXT,
        basket=TEXT,
        position=NUMBER,
    ),
    "users": _NODES,
    "items": _NODES,
    "friends": _schema(user=TEXT, friend=TEXT),
    "links": _schema(item=TEXT, related=TEXT, weight=NUMBER),
}
# The columns that identify a row of each table.
KEYS = {
    "events": ("user", "item", "kind", "time", "text", "basket", "position"),
    "users": ("id",),
    "items": ("id",),
    "friends": ("user", "friend"),
    "links": ("item", "related"),
}
# The (table, column) pairs that name users, and those that name items.
REFERENCES = {
    "users": (("events", "user"), ("friends", "user"), ("friends", "friend")),
    "items": (("events", "item"), ("links", "item"), ("links", "related")),
}
_JSON = json.JSONEncoder(ensure_ascii=False, sort_keys=True, separators=(",", ":"))


def _empty(name: str) -> pa.Table:
    return field(default_factory=lambda: pa.Table.from_batches([], SCHEMAS[name]))


@dataclass(frozen=True)
class Dataset:
    """Events, users, items, friendships and item links, each unique in its `KEYS`.

    `users` and `items` list every id that another table names. Their `attributes` are a JSON
    object, or null. Times are UTC. A friendship stands once, with the smaller id first.
    """

    events: pa.Table = _empty("events")  # noqa: RUF009
    users: pa.Table = _empty("users")  # noqa: RUF009
    items: pa.Table = _empty("items")  # noqa: RUF009
    friends: pa.Table = _empty("friends")  # noqa: RUF009
    links: pa.Table = _empty("links")  # noqa: RUF009
    metadata: Metadata = field(default_factory=Metadata)

    def tables(self) -> dict[str, pa.Table]:
        """The five tables by name."""
        return {name: getattr(self, name) for name in SCHEMAS}

    def rating_range(self) -> Scale | None:
        """The lowest and the highest rating, if there are any."""
        found = pc.min_max(self.events["rating"])
        low, high = found["min"].as_py(), found["max"].as_py()
        return None if low is None else (low, high)

    def admitted_to(self, stored: Metadata) -> "Dataset":
        """This dataset with the metadata that a store holding `stored` has after taking it."""
        ratings = len(self.events) - self.events["rating"].null_count
        return replace(self, metadata=stored.admit(self.metadata, self.rating_range(), ratings))


def table(name: str, rows: Sequence[tuple[object, ...]]) -> pa.Table:
    """One of the five tables, from tuples in its schema's order. The last columns may be absent."""
    schema = SCHEMAS[name]
    columns = list(zip(*rows, strict=True))
    columns += [(None,) * len(rows)] * (len(schema) - len(columns))
    return pa.table(dict(zip(schema.names, columns, strict=True)), schema=schema)


def encode_attributes(attributes: Mapping[str, object]) -> str | None:
    """The stored form of a node's attributes: equal attributes give equal text."""
    known = {name: _property(value) for name, value in attributes.items()}
    known = {name: value for name, value in known.items() if value is not None}
    if "genres" in known:
        known["genres"] = sorted(set(map(str, as_list(known["genres"]))))
    return _JSON.encode(known) if known else None


def _property(value: object) -> object:
    """A value as every store can hold it: text, a number, a truth value, or a list of one such."""
    if value is None or isinstance(value, str | bool):
        return value
    if hasattr(value, "tolist"):  # numpy
        return _property(value.tolist())
    if isinstance(value, int | float):
        exact = isinstance(value, float) or abs(value) < 2**63
        return str(value) if not exact else value if math.isfinite(value) else None
    if isinstance(value, list | tuple | set):
        parts = [part for part in map(_property, value) if part is not None]
        kinds = set(map(type, parts))
        if kinds == {int, float}:
            return [float(part) for part in parts if isinstance(part, int | float)]
        if len(kinds) > 1 or list in kinds:
            return list(map(str, parts))
        return parts or None
    return json.dumps(value, default=str) if isinstance(value, dict) else str(value)


def decode_attributes(text: str | None) -> dict[str, Any]:
    """Read the stored form of a node's attributes."""
    return json.loads(text) if text else {}
