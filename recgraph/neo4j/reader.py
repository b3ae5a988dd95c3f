"""Reading a Neo4j graph into a Dataset."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..data.schema import NUMBER, SCHEMAS, TEXT, TIME, Dataset, encode_attributes, table
from ..errors import RecgraphError, UsageError
from ..support.clock import parse_instant
from ..support.ids import id_text
from .database import Database
from .layout import Layout

_CONNECTIONS = 2
_USERS_A_RECORD = 200
_FORMS = {"ratings": NUMBER, "counts": NUMBER, "times": pa.int64()}
_NOTHING: dict[str, Any] = {}


def read_dataset(database: Database, layout: Layout, bookmarks: Any, events: bool) -> Dataset:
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


def read_nodes(database: Database, side: str, bookmarks: Any = None) -> dict[str, dict[str, Any]]:
    """The properties of the `users` or the `items`, by id. Nodes that share an id count as one."""
    [(ids, described)] = database.run(f"read-{side}", None, bookmarks, whole=not database.foreign)
    return dict.fromkeys(ids, _NOTHING) | {name: dict(found) for name, found in described}


def _nodes(database: Database, layout: Layout, bookmarks: Any) -> dict[str, Any]:
    schema = layout.schema
    users, items = (read_nodes(database, side, bookmarks) for side in ("users", "items"))
    [(genres, friends, links)] = database.run("read-extras", schema, bookmarks)
    for found in items.values():
        if schema.item_title in found:
            found["title"] = found.pop(schema.item_title)
    of_item: dict[str, list[Any]] = {}
    for name, genre in genres:
        of_item.setdefault(name, []).append(genre)
    items |= {name: items[name] | {"genres": g} for name, g in of_item.items() if name in items}

    def rows(nodes: dict[str, dict[str, Any]], key: str) -> Any:
        own = (
            encode_attributes({k: v for k, v in found.items() if k not in (key, "id")})
            if found
            else None
            for found in nodes.values()
        )
        return pa.table([list(nodes), list(own)], schema=SCHEMAS["users"])

    friends = {(min(a, b), max(a, b)) for a, b in friends if a in users and b in users and a != b}
    weights = {(a, b): w if isinstance(w, int | float) else 1 for a, b, w in links if a != b}
    links = [(a, b, w) for (a, b), w in weights.items() if w > 0 and a in items and b in items]
    return {
        "users": rows(users, schema.user_id),
        "items": rows(items, schema.item_id),
        "friends": table("friends", list(friends)),
        "links": table("links", links),
    }


def _events(database: Database, layout: Layout, bookmarks: Any, share: int) -> list[Any]:
    text = database.text("read-events", layout.schema)
    with database.connection.session(bookmarks=bookmarks) as session:
        records = session.run(text, batch=_USERS_A_RECORD, share=share, shares=_CONNECTIONS)
        return [_table(record, layout) for record in records if record["owners"]]


def _table(record: Any, layout: Layout) -> Any:
    size = len(record["owners"])
    user = pa.array(record["users"], TEXT).take(pa.array(record["owners"], pa.int32()))
    kind = _column("types", [layout.kinds[each] for each in record["types"]], size)
    item, rating, count, time, text = (
        _column(name, record[name], size)
        for name in ("items", "ratings", "counts", "times", "texts")
    )
    columns = [user, item, kind, rating, count.fill_null(1), time.cast(TIME), text]
    columns += [pa.nulls(size, TEXT), pa.nulls(size, NUMBER)]
    return pa.table(columns, schema=SCHEMAS["events"])


def _column(name: str, values: list[Any], size: int) -> Any:
    form = _FORMS.get(name, TEXT)
    try:
        column = pa.array(values or [None], form, from_pandas=form == NUMBER)
    except pa.ArrowException:  # someone wrote another type, such as an integer id or a date
        convert: Any = id_text if form == TEXT else float if form == NUMBER else parse_instant
        try:
            column = pa.array([None if each is None else convert(each) for each in values], form)
        except (TypeError, ValueError, UsageError) as error:
            raise RecgraphError(f"One of the {name} in Neo4j cannot be read: {error}") from None
    return pa.repeat(column[0], size) if len(column) == 1 else column
