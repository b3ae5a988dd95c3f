"""Reading a Neo4j graph into a Dataset."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...clock import parse_instant
from ...dataset import NUMBER, SCHEMAS, TEXT, TIME, Dataset, encode_attributes, table
from ...errors import RecgraphError, UsageError
from ...ids import id_text
from .database import Database
from .layout import Layout

_CONNECTIONS = 2
_FIELDS = {"items": TEXT, "ratings": NUMBER, "counts": NUMBER, "times": pa.int64(), "texts": TEXT}


def read_dataset(database: Database, layout: Layout, bookmarks: Any, events: bool) -> Dataset:
    """The nodes and, if asked for, the events."""
    with ThreadPoolExecutor(_CONNECTIONS) as pool:
        share = partial(_events, database, layout, bookmarks)
        parts = pool.map(share, range(_CONNECTIONS if events else 0))
        nodes = _nodes(database, layout, bookmarks)
        found = pa.concat_tables([Dataset().events, *parts])
    # A node that was made between the statements has events and no row yet.
    for side in ("user", "item"):
        ids, known = pc.unique(found[side]), nodes[f"{side}s"]
        late = ids.filter(pc.invert(pc.is_in(ids, known["id"]))).to_pylist()
        nodes[f"{side}s"] = pa.concat_tables([known, table("users", [(n, None) for n in late])])
    return Dataset(found, **nodes, metadata=layout.metadata)


def _nodes(database: Database, layout: Layout, bookmarks: Any) -> dict[str, Any]:
    schema, whole = layout.schema, database.foreign is None

    def described(properties: list[Any], key: str, **more: Any) -> str | None:
        if len(properties) == 1 and not any(more.values()):
            return None
        values = dict(properties)
        values.pop(key), values.pop("id", None)
        if more and schema.item_title in values:
            values["title"] = values.pop(schema.item_title)
        return encode_attributes(values | {name: value for name, value in more.items() if value})

    [(users,)] = database.run("read-users", schema, bookmarks, whole=whole)
    [(items,)] = database.run("read-items", schema, bookmarks, whole=whole)
    # Someone else's graph may use one id twice. Such nodes are taken for one.
    user_rows = {name: described(found, schema.user_id) for name, found, _ in users}
    item_rows = {name: described(found, schema.item_id, genres=g) for name, found, g, _ in items}
    friends = {tuple(sorted((a, b))) for a, _, others in users for b in others if b and a != b}
    links = {(a, b): w for a, _, _, others in items for b, w in others if b and a != b}
    weighed = [(*pair, w if isinstance(w, int | float) else 1) for pair, w in links.items()]
    return {
        "users": table("users", list(user_rows.items())),
        "items": table("items", list(item_rows.items())),
        "friends": table("friends", list(friends)),
        "links": table("links", [link for link in weighed if link[2] > 0]),
    }


def _events(database: Database, layout: Layout, bookmarks: Any, share: int) -> Any:
    text, parts, waiting, size = database.text("read-events", layout.schema), [], [], 0
    with database.connection.session(bookmarks=bookmarks) as session:
        for record in session.run(text, share=share, shares=_CONNECTIONS):
            waiting.append(tuple(record))
            size += len(waiting[-1][1])
            if size > 500_000:
                parts.append(_columns(waiting, layout))
                waiting, size = [], 0
    return pa.concat_tables([*parts, _columns(waiting, layout)])


def _columns(records: list[tuple[Any, ...]], layout: Layout) -> Any:
    if not records:
        return Dataset().events
    users, items, types, *rest = zip(*records, strict=True)
    sizes = list(map(len, items))
    kinds = (
        each * size if len(each) == 1 else each for each, size in zip(types, sizes, strict=True)
    )
    coded = pa.array(list(chain.from_iterable(kinds)), TEXT).dictionary_encode()
    names = pa.array([layout.kinds[each] for each in coded.dictionary.to_pylist()], TEXT)
    item, rating, count, time, text = (
        _column(name, lists, sizes) for name, lists in zip(_FIELDS, (items, *rest), strict=True)
    )
    user = pa.array(users, TEXT).take(np.repeat(np.arange(len(users)), sizes))
    columns = [user, item, names.take(coded.indices), rating, count.fill_null(1), time.cast(TIME)]
    return pa.table([*columns, text], schema=SCHEMAS["events"])


def _column(name: str, lists: tuple[list[Any], ...], sizes: list[int]) -> Any:
    form = _FIELDS[name]
    if not any(lists):
        return pa.nulls(sum(sizes), form)
    values = list(chain.from_iterable(v or [None] * n for v, n in zip(lists, sizes, strict=True)))
    try:
        return pa.array(values, form, from_pandas=form == NUMBER)
    except pa.ArrowException:  # someone wrote another type, such as an integer id or a date
        convert: Any = id_text if form == TEXT else float if form == NUMBER else parse_instant
    try:
        return pa.array([None if value is None else convert(value) for value in values], form)
    except (TypeError, ValueError, UsageError) as error:
        raise RecgraphError(f"One of the events' {name} in Neo4j cannot be read: {error}") from None
