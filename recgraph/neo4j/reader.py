"""Reading a Neo4j graph into a Dataset."""

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from neo4j.vector import Vector

from ..data.schema import REFERENCES, SCHEMAS, TEXT, Dataset, encode_attributes, table
from ..errors import RecgraphError
from . import reads
from .attribute_nodes import Membership, value_of
from .batches import as_id, events_in
from .connection import neo4j
from .database import Database
from .interruptions import interrupted
from .layout import Layout, all_forms
from .mapping import GraphMapping, Nodes, Relation

#: A node's properties, which are of whatever types their writer chose.
Properties = dict[str, Any]
#: For lists, a vector of someone else's items is read only if all of them hold this many numbers.
MOST_NUMBERS = 3_000_000
_CONNECTIONS = 2
_USERS_A_RECORD = 200
_NOTHING: Properties = {}


def read_dataset(
    database: Database, layout: Layout, bookmarks: neo4j.Bookmarks, events: bool, for_lists: bool
) -> Dataset:
    """The nodes and, if asked for, the events. `for_lists` spares the vectors that cost most."""
    mapping = layout.mapping
    with ThreadPoolExecutor(_CONNECTIONS) as pool:
        share = partial(_events, database, mapping, bookmarks)
        parts = pool.map(share, range(_CONNECTIONS if events else 0))
        longest: dict[str, int | None] = {"user": None, "item": None}
        if for_lists and database.foreign:
            longest = {"user": 0, "item": _longest_vector(database, mapping.items) if events else 0}
        nodes = _nodes(database, mapping, bookmarks, longest)
        found = pa.concat_tables([Dataset().events, *chain.from_iterable(parts)])
    # A node that was made between the statements has events and no row yet.
    for side in ("user", "item"):
        ids, known = pc.unique(found[side]), nodes[f"{side}s"]
        late = ids.filter(pc.invert(pc.is_in(ids, known["id"]))).to_pylist()
        nodes[f"{side}s"] = pa.concat_tables([known, table("users", [(n, None) for n in late])])
    return Dataset(found, **nodes, metadata=layout.metadata)


def without_deleted(
    database: Database, layout: Layout, dataset: Dataset, bookmarks: neo4j.Bookmarks
) -> Dataset:
    """A scan less the users and items that have gone since, of whom it may have seen a part."""
    tables = dataset.tables()
    for side, references in REFERENCES.items():
        [(present,)] = database.read(reads.node_ids(layout.mapping.side(side[:-1])), bookmarks)
        ids = pa.array(list(map(as_id, present)), TEXT)
        if not pc.all(pc.is_in(tables[side]["id"], ids)).as_py():
            for name, column in ((side, "id"), *references):
                tables[name] = tables[name].filter(pc.field(column).isin(ids))
    return Dataset(**tables, metadata=dataset.metadata)


def read_history(database: Database, user: str, layout: Layout | None) -> tuple[Dataset, Layout]:
    """One user's row and events with bare rows for their items, and the present layout.

    It takes one statement if the `layout` that was last seen still fits.
    """
    while True:
        layout = layout or database.settled_layout()
        if layout.unfinished:
            raise interrupted(database.shown, layout.marker)
        record, events = _histories(database, layout.mapping, [user])
        present = database.layout_in(record)
        if present and not present.unfinished and present.mapping == layout.mapping:
            break
        layout = None
    if not record["found"]:
        return Dataset(metadata=present.metadata), present
    users = _rows({user: dict(record["found"][-1])}, layout.mapping.users)
    items = table("items", [(item,) for item in events["item"].unique().to_pylist()])
    return Dataset(events, users, items, metadata=present.metadata), present


def read_events_of(database: Database, mapping: GraphMapping, users: Iterable[str]) -> pa.Table:
    """The events of a few users."""
    return _histories(database, mapping, users)[1]


def read_nodes(
    database: Database,
    nodes: Nodes,
    bookmarks: neo4j.Bookmarks | None = None,
    longest: int | None = None,
) -> dict[str, Properties]:
    """The properties of the users or the items, by id. Nodes that share an id count as one."""
    found: dict[str, Properties] = {}
    for label in reversed(nodes.labels):
        text = reads.described_nodes(nodes, label)
        [(ids, described)] = database.read(text, bookmarks, longest=longest, wanted=nodes.vectors)
        own = dict.fromkeys(map(as_id, ids), _NOTHING)
        own |= {name: dict(pairs) for key, pairs in described if (name := as_id(key)) in own}
        if len(nodes.labels) > 1:
            own = {name: {"label": label} | properties for name, properties in own.items()}
            if own.keys() & found.keys():
                _refuse_shared_ids(database, nodes)
        found |= own
    return found


def unread_vectors(database: Database, items: Nodes) -> list[str]:
    """A notice of the vectors that a read for lists leaves out, going by the first item."""
    records = database.read(
        f"""MATCH {items.node("item")} WITH item LIMIT 1
        UNWIND keys(item) AS key WITH key, item[key] AS value
        WHERE CASE WHEN value IS :: LIST<FLOAT> THEN size(value) > $longest END
        RETURN key ORDER BY key""",
        longest=_longest_vector(database, items),
    )
    return [
        f"The vectors in {key!r} are slow to read, and were left out. To use them, add "
        f'vectors = ["{key}"] to the item of the schema.'
        for (key,) in records
        if key not in items.vectors
    ]


def _longest_vector(database: Database, items: Nodes) -> int:
    [(count,)] = database.read(f"MATCH {items.node('item')} RETURN count(item)")
    return MOST_NUMBERS // max(1, int(count))


def _refuse_shared_ids(database: Database, nodes: Nodes) -> None:
    if found := database.read(reads.shared_id(nodes), labels=nodes.labels):
        [(name, labels)] = found
        raise RecgraphError(
            f"A :{labels[0]} and a :{labels[1]} both have the {nodes.key} {name!r}. With several "
            "labels, a schema's id must be a property that tells all of their nodes apart."
        )


def _nodes(
    database: Database,
    mapping: GraphMapping,
    bookmarks: neo4j.Bookmarks,
    longest: Mapping[str, int | None],
) -> dict[str, pa.Table]:
    sides = {
        side: read_nodes(database, mapping.side(side), bookmarks, longest[side]) for side in longest
    }
    for attribute, relation in mapping.relations.items():
        [(entries,)] = database.read(reads.relation_values(mapping, relation), bookmarks)
        nodes = sides[relation.side]
        of_node: dict[str, list[Membership]] = {}
        for key, name, position in entries:
            if (node := as_id(key)) in nodes and name is not None:
                of_node.setdefault(node, []).append((name, position))
        for node, own in of_node.items():
            # Several matches of a pattern may lead to one value, as for an actor with two parts.
            distinct = list({repr(entry): entry for entry in own}.values())
            nodes[node] = nodes[node] | {attribute: value_of(distinct)}

    def joined(relation: Relation | None) -> dict[tuple[str, str], float]:
        if relation is None:
            return {}
        [(found,)] = database.read(reads.pairs(mapping, relation), bookmarks)
        weights = {
            (as_id(a), as_id(b)): 1.0 if weight is None else weight for a, b, weight in found
        }
        known = sides[relation.side]
        return {(a, b): w for (a, b), w in weights.items() if a != b and a in known and b in known}

    friends = {(min(pair), max(pair)) for pair in joined(mapping.friends)}
    links = [(*pair, weight) for pair, weight in joined(mapping.links).items() if weight > 0]
    return {
        "users": _rows(sides["user"], mapping.users),
        "items": _rows(sides["item"], mapping.items),
        "friends": table("friends", list(friends)),
        "links": table("links", links),
    }


def _rows(found: Mapping[str, Properties], nodes: Nodes) -> pa.Table:
    """A table of users or items."""
    attributes = [_attributes(each, nodes) if each else None for each in found.values()]
    return pa.table({"id": list(found), "attributes": attributes}, schema=SCHEMAS["users"])


def _attributes(properties: Properties, nodes: Nodes) -> str | None:
    title = next((key for key in nodes.titles if key in properties), None)
    attributes = {
        key: value.to_native() if isinstance(value, Vector) else value
        for key, value in properties.items()
        if key not in (nodes.key, "id", title)
    }
    if title:
        attributes["title"] = properties[title]
    return encode_attributes(attributes)


def _events(
    database: Database, mapping: GraphMapping, bookmarks: neo4j.Bookmarks, share: int
) -> list[pa.Table]:
    tables = []
    with database.connection.session(not database.writes, bookmarks) as session:
        for source in mapping.sources:
            text = reads.all_events(mapping, source)
            records = session.run(text, batch=_USERS_A_RECORD, share=share, shares=_CONNECTIONS)
            tables += [events_in(batch, source) for (batch,) in records if batch["owners"]]
    return tables


def _histories(
    database: Database, mapping: GraphMapping, users: Iterable[str]
) -> tuple[neo4j.Record, pa.Table]:
    longest = 0 if database.foreign else None
    text = reads.histories(mapping, database.marker_statement)
    [record] = database.read(text, ids=all_forms(users), longest=longest, wanted=[])
    batches = zip(record["batches"], mapping.sources, strict=True)
    tables = [events_in(batch, source) for batch, source in batches if batch["owners"]]
    return record, pa.concat_tables(tables) if tables else Dataset().events
