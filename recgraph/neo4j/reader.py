"""Reading a Neo4j graph into a Dataset."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..data.schema import (
    NUMBER,
    REFERENCES,
    SCHEMAS,
    TEXT,
    TIME,
    Dataset,
    encode_attributes,
    table,
)
from ..errors import RecgraphError, UsageError
from ..support.clock import parse_instant
from ..support.ids import id_text
from .attribute_nodes import Membership, value_of
from .connection import neo4j
from .database import Database
from .histories import read_histories
from .layout import Layout, id_forms

#: A node's properties, which are of whatever types their writer chose.
Properties = dict[str, Any]
_CONNECTIONS = 2
_USERS_A_RECORD = 200
_FORMS: dict[str, pa.DataType] = {
    "ratings": NUMBER,
    "counts": NUMBER,
    "positions": NUMBER,
    "times": pa.int64(),
}
_NOTHING: Properties = {}


def read_dataset(
    database: Database, layout: Layout, bookmarks: neo4j.Bookmarks, events: bool
) -> Dataset:
    """The nodes and, if asked for, the events."""
    with ThreadPoolExecutor(_CONNECTIONS) as pool:
        share = partial(_events, database, layout, bookmarks)
        parts = pool.map(share, range(_CONNECTIONS if events else 0))
        nodes = _nodes(database, layout, bookmarks)
        found = pa.concat_tables([Dataset().events, *chain.from_iterable(parts)])
    # A node that was made between the statements has events and no row yet.
    for side in ("user", "item"):
        ids, known = pc.unique(found[side]), nodes[f"{side}s"]
        late = ids.filter(pc.invert(pc.is_in(ids, known["id"]))).to_pylist()
        nodes[f"{side}s"] = pa.concat_tables([known, table("users", [(n, None) for n in late])])
    return Dataset(found, **nodes, metadata=layout.metadata)


def without_deleted(database: Database, dataset: Dataset, bookmarks: neo4j.Bookmarks) -> Dataset:
    """A scan less the users and items that have gone since, of whom it may have seen a part."""
    [present] = database.run("read-ids", bookmarks=bookmarks)
    tables = dataset.tables()
    for side, references in REFERENCES.items():
        ids = pa.array(present[side], TEXT)
        for name, column in ((side, "id"), *references):
            tables[name] = tables[name].filter(pc.field(column).isin(ids))
    return Dataset(**tables, metadata=dataset.metadata)


def read_history(database: Database, layout: Layout, user: str) -> Dataset:
    """One user's row and events, and bare rows for their items."""
    ids = id_forms(user)
    histories = read_histories(database, layout.schema, ids)
    # The user is read last, so one who is erased in between is not given half a history.
    found = database.run("read-user", ids=ids, whole=not database.foreign)
    if not found:
        return Dataset(metadata=layout.metadata)
    events = [
        (user, item, layout.kinds[name], each.rating, each.amount, *rest)
        for (_, item, name, *rest), twins in histories.items()
        for each in twins
    ]
    return Dataset(
        table("events", events),
        _rows({user: dict(found[-1]["properties"])}, layout.schema.user_id),
        _rows({key[1]: _NOTHING for key in histories}, layout.schema.item_id),
        metadata=layout.metadata,
    )


def read_nodes(
    database: Database, side: str, bookmarks: neo4j.Bookmarks | None = None
) -> dict[str, Properties]:
    """The properties of the `users` or the `items`, by id. Nodes that share an id count as one."""
    [(ids, described)] = database.run(f"read-{side}", None, bookmarks, whole=not database.foreign)
    nodes = dict.fromkeys(ids, _NOTHING)
    return nodes | {name: dict(found) for name, found in described if name in nodes}


def _nodes(database: Database, layout: Layout, bookmarks: neo4j.Bookmarks) -> dict[str, pa.Table]:
    schema = layout.schema
    users, items = (read_nodes(database, side, bookmarks) for side in ("users", "items"))
    for found in items.values():
        if schema.item_title in found:
            found["title"] = found.pop(schema.item_title)
    for attribute in layout.node_attributes:
        [(entries,)] = database.run("read-values", schema.with_attribute(attribute), bookmarks)
        of_item: dict[str, list[Membership]] = {}
        for item, name, position in entries:
            if item in items and name is not None:
                of_item.setdefault(item, []).append((name, position))
        items |= {item: items[item] | {attribute: value_of(own)} for item, own in of_item.items()}
    [(friends, links)] = database.run("read-extras", schema, bookmarks)
    friends = {(min(a, b), max(a, b)) for a, b in friends if a in users and b in users and a != b}
    weights = {(a, b): w if isinstance(w, int | float) else 1 for a, b, w in links if a != b}
    links = [(a, b, w) for (a, b), w in weights.items() if w > 0 and a in items and b in items]
    return {
        "users": _rows(users, schema.user_id),
        "items": _rows(items, schema.item_id),
        "friends": table("friends", list(friends)),
        "links": table("links", links),
    }


def _rows(nodes: Mapping[str, Properties], key: str) -> pa.Table:
    """A table of users or items, whose id is the property `key`."""
    attributes = [
        encode_attributes({k: v for k, v in found.items() if k not in (key, "id")})
        if found
        else None
        for found in nodes.values()
    ]
    return pa.table({"id": list(nodes), "attributes": attributes}, schema=SCHEMAS["users"])


def _events(
    database: Database, layout: Layout, bookmarks: neo4j.Bookmarks, share: int
) -> list[pa.Table]:
    text = database.text("read-events", layout.schema)
    with database.connection.session(bookmarks=bookmarks) as session:
        records = session.run(text, batch=_USERS_A_RECORD, share=share, shares=_CONNECTIONS)
        return [_table(record, layout) for record in records if record["owners"]]


def _table(record: neo4j.Record, layout: Layout) -> pa.Table:
    size = len(record["owners"])
    user = pa.array(record["users"], TEXT).take(pa.array(record["owners"], pa.int32()))
    kind = _column("types", [layout.kinds.get(each) for each in record["types"]], size)
    item, rating, count, time, *rest = (
        _column(name, record[name], size)
        for name in ("items", "ratings", "counts", "times", "texts", "baskets", "positions")
    )
    columns = [user, item, kind, rating, count.fill_null(1), time.cast(TIME), *rest]
    events = pa.table(columns, schema=SCHEMAS["events"])
    if user.null_count or kind.null_count:  # These were deleted during the scan.
        return events.filter(pc.and_(user.is_valid(), kind.is_valid()))
    return events


def _column(name: str, values: list[Any], size: int) -> "pa.Array[Any]":
    form = _FORMS.get(name, TEXT)
    column: pa.Array[Any]
    try:
        column = pa.array(values or [None], form, from_pandas=form == NUMBER)
    except pa.ArrowException:  # someone wrote another type, such as an integer id or a date
        convert: Callable[[Any], object] = (
            id_text if form == TEXT else float if form == NUMBER else parse_instant
        )
        try:
            column = pa.array([None if each is None else convert(each) for each in values], form)
        except (TypeError, ValueError, UsageError) as error:
            raise RecgraphError(f"One of the {name} in Neo4j cannot be read: {error}") from None
    return pa.repeat(column[0], size) if len(column) == 1 else column  # type: ignore[call-overload]
