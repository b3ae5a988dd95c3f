"""The statements that read a graph out, composed from its mapping."""

from functools import lru_cache

from ..support.clock import EPOCH_UNITS
from .mapping import VALUES, Event, GraphMapping, Nodes, Relation, kind_of
from .statements import shipped
from .syntax import escaped
from .times import MIXED, as_seconds

_KEPT = 16


def marker(schema: GraphMapping | None) -> str:
    """`read-marker` and, under a schema, whether its first user or first item is on both sides."""
    text = shipped("store/read-marker").text
    if schema is None:
        return text
    users, items = schema.users, schema.items
    firsts = " OR ".join(
        f"COLLECT {{ MATCH {nodes.node('n')} RETURN n:{other.label} LIMIT 1 }}[0]"
        for nodes, other in ((users, items), (items, users))
    )
    return f"CALL () {{ {text} }} RETURN *, {firsts} AS shares_nodes"


def all_events(mapping: GraphMapping, source: Event) -> str:
    """A source's events, in a record for each `$batch` users. A record an event is far slower.

    `$share` and `$shares` split the work among connections.
    """
    return f"""MATCH {mapping.users.node("user")} WHERE {mapping.users.id("user")} IS NOT NULL
WITH collect(user) AS everyone
UNWIND range($share * $batch, size(everyone) - 1, $shares * $batch) AS start
WITH everyone[start..start + $batch] AS users
{_batch(mapping, source)}"""


@lru_cache(_KEPT)
def histories(mapping: GraphMapping, marker_statement: str) -> str:
    """The marker, a batch from each source for the users with `$ids`, and those users' properties.

    The users are read last, so one who is erased meanwhile is not given half a history.
    """
    users, hint = mapping.users, ""
    if len(users.labels) == 1:  # Just after a load, the planner takes the index for empty.
        hint = f"USING INDEX SEEK user:{users.label}({escaped(users.key)})"
    found = f"MATCH {users.node('user')} {hint} WHERE {users.id('user')} IN $ids"
    batches = ", ".join(
        f"COLLECT {{ {found} WITH collect(user) AS users\n{_batch(mapping, source)} }}[0]"
        for source in mapping.sources
    )
    return f"""CALL () {{ {marker_statement} }}
WITH *, [{batches}] AS batches
RETURN *, COLLECT {{ {found} RETURN {_properties("user")} }} AS found"""


def described_nodes(nodes: Nodes, label: str) -> str:
    """The id of every node of one label, and [id, properties] for those that have more."""
    return f"""MATCH (node:{escaped(label)}) WHERE {nodes.id("node")} IS NOT NULL
WITH node, {nodes.id("node")} AS id
RETURN collect(id), collect(CASE WHEN size(keys(node)) > 1 THEN [id, {_properties("node")}] END)"""


def node_ids(nodes: Nodes) -> str:
    """The id of every user, or of every item."""
    return f"MATCH {nodes.node('node')} RETURN collect({nodes.id('node')})"


def shared_id(nodes: Nodes) -> str:
    """An id that nodes of different labels have, if there is one, and those labels."""
    return f"""MATCH {nodes.node("node")} WHERE {nodes.id("node")} IS NOT NULL
WITH toString({nodes.id("node")}) AS id,
  collect(DISTINCT [label IN $labels WHERE label IN labels(node)][0]) AS labels
WHERE size(labels) > 1
RETURN id, labels LIMIT 1"""


def relation_values(mapping: GraphMapping, relation: Relation) -> str:
    """Every value of a relation, as [id, name, position]."""
    rows, nodes = mapping.related(relation, "node", "other"), mapping.side(relation.side)
    return f"""MATCH {rows.pattern} WHERE {rows.value} IS NOT NULL
RETURN collect([{nodes.id("node")}, {rows.value}, toIntegerOrNull({rows.position or "null"})])"""


def pairs(mapping: GraphMapping, relation: Relation) -> str:
    """Every friendship or link, as two ids and a weight."""
    rows, nodes = mapping.related(relation, "node", "other"), mapping.side(relation.side)
    return f"""MATCH {rows.pattern}
RETURN collect([{nodes.id("node")}, {nodes.id("other")}, toFloatOrNull({rows.value or "null"})])"""


def _properties(node: str) -> str:
    """A node's [key, value] pairs, less any vector over `$longest` that is not `$wanted`."""
    return f"""[key IN keys({node}) WHERE $longest IS NULL OR key IN $wanted OR CASE
    WHEN {node}[key] IS :: LIST<FLOAT> THEN size({node}[key]) <= $longest ELSE true END
  | [key, {node}[key]]]"""


def _batch(mapping: GraphMapping, source: Event) -> str:
    """From a list `users`, one map `batch` with their events as long lists.

    `owners` holds positions in `users`. A list is empty where no event has the value, and has nulls
    where only some do; `types` and `count` have one value if that holds for all. A time is epoch
    microseconds, or text. What someone deletes meanwhile has a null user or type, or an empty item.
    """
    rows = mapping.events_of(source, bound=["user"], event="event" if source.types else "e")
    if source.types:
        # Reading all of a relationship's properties at once is quicker than asking for six.
        row, values, type_ = "event, properties(event) AS e", source.values, "type({})"
    else:
        stored = {n: rows.stored_time if n == "time" else getattr(rows, n) for n in source.values}
        entries = ", ".join(f"{name}: {value}" for name, value in stored.items())
        row = f"{{{entries}}} AS event WITH *, event AS e"
        values, type_ = {name: f"e.{name}" for name in stored}, ""
    types = type_.format("event") or kind_of(rows), type_.format("e") or "null"
    collected = "".join(f",\n    collect({value}) AS {name}s" for name, value in values.items())
    lists = dict.fromkeys(VALUES, "[]") | {
        name: f"CASE WHEN size({name}s) IN [0, size] THEN {name}s ELSE [e IN events | {value}] END"
        for name, value in values.items()
    }
    if "count" in values:
        lists["count"] = (
            f"CASE WHEN all(n IN counts WHERE n = 1) THEN [1] ELSE {lists['count']} END"
        )
    if "time" in values:
        lists["time"] = f"[time IN {lists['time']} | {_microseconds('time', source.time_unit)}]"
    if "position" in values:
        lists["position"] = f"[position IN {lists['position']} | toFloatOrNull(position)]"
    item = mapping.items.id("item")
    columns = ",\n  ".join(f"{name}: {value}" for name, value in lists.items())
    # The first coalesce hides the index, which the planner takes for empty just after a load.
    return f"""CALL (users) {{
  UNWIND range(0, size(users) - 1) AS owner
  WITH owner, users[owner] AS user
  {rows.clause} WHERE coalesce({item}) IS NOT NULL
  WITH owner, item, {row}
  RETURN collect(event) AS events, collect(owner) AS owners, collect(coalesce({item}, "")) AS items,
    collect(DISTINCT {types[0]}) AS types{collected}
}}
WITH *, size(events) AS size
RETURN {{users: [user IN users | {mapping.users.id("user")}], owners: owners, items: items,
  types: CASE WHEN size(types) = 1 THEN types ELSE [e IN events | {types[1]}] END,
  {columns}}} AS batch"""


def _microseconds(time: str, unit: str) -> str:
    """Text is left to `parse_instant`, which reads more forms than Cypher does."""
    if unit in EPOCH_UNITS:
        is_number = f"toFloatOrNull({time}) IS NOT NULL"
        seconds = as_seconds(f"toFloat({time})", unit)
    else:
        is_number, seconds = f"{time} IS :: ANY<INTEGER | FLOAT>", as_seconds(time, MIXED)
    return f"""CASE
    WHEN {time} IS :: ZONED DATETIME THEN {time}.epochMillis * 1000 + {time}.microsecond % 1000
    WHEN {is_number} THEN toInteger(round({seconds} * 1e6))
    ELSE toString({time}) END"""
