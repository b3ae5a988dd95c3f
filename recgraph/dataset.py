"""The column tables that travel between files and stores."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from .metadata import Metadata, Scale

TEXT, NUMBER, TIME = pa.string(), pa.float64(), pa.timestamp("us")
_NODES = pa.schema({"id": TEXT, "attributes": TEXT})
SCHEMAS = {
    "events": pa.schema(
        {
            "user": TEXT,
            "item": TEXT,
            "kind": TEXT,
            "rating": NUMBER,
            "count": NUMBER,
            "time": TIME,
            "text": TEXT,
        }
    ),
    "users": _NODES,
    "items": _NODES,
    "friends": pa.schema({"user": TEXT, "friend": TEXT}),
    "links": pa.schema({"item": TEXT, "related": TEXT, "weight": NUMBER}),
}
# The columns that identify a row of each table.
KEYS = {
    "events": ("user", "item", "kind", "time", "text"),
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
# A kind becomes a relationship type, so it cannot be one of the model's own.
RESERVED_KINDS = ("in_genre", "friend", "related", "recommended", "similar")


def _empty(name: str) -> Any:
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
        found = pc.min_max(self.events["rating"]).as_py()
        return None if found["min"] is None else (found["min"], found["max"])

    def admitted_to(self, stored: Metadata) -> "Dataset":
        """This dataset with the metadata that a store holding `stored` has after taking it."""
        return replace(self, metadata=stored.admit(self.metadata, self.rating_range()))


def table(name: str, rows: list[tuple[Any, ...]]) -> pa.Table:
    """One of the five tables, from tuples in the order of its schema."""
    schema = SCHEMAS[name]
    columns = list(zip(*rows, strict=True)) or [()] * len(schema)
    return pa.table(dict(zip(schema.names, columns, strict=True)), schema=schema)


def encode_attributes(attributes: Mapping[str, Any]) -> str | None:
    """The stored form of a node's attributes: equal attributes give equal text."""
    # NaN is the one value that differs from itself.
    known = {k: v for k, v in attributes.items() if v is not None and v == v and v != []}
    if isinstance(known.get("genres"), list):
        known["genres"] = sorted(set(map(str, known["genres"])))
    return json.dumps(known, ensure_ascii=False, sort_keys=True, default=str) if known else None


def decode_attributes(text: str | None) -> dict[str, Any]:
    """Read the stored form of a node's attributes."""
    return json.loads(text) if text else {}
