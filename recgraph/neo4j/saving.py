"""Writing lists into the graph, as :RECOMMENDED and :SIMILAR relationships."""

import json
from collections.abc import Mapping, Sequence

from .database import ROWS_A_STATEMENT, Database, chunks
from .mapping import Nodes


def save_lists(
    database: Database,
    owner: str,
    listed: str,
    method: str,
    lists: Mapping[str, Sequence[Sequence[object]]],
    name: str | None,
) -> None:
    """Replace the lists of one name. `owner` and `listed` are each "user" or "item".

    An entry of a list is [id, rank, score, whether it is from the fallback], and perhaps a reason.
    """
    layout = database.layout()
    type_ = "SIMILAR" if owner == listed else "RECOMMENDED"
    text = _statement(type_, layout.mapping.side(owner), layout.mapping.side(listed))
    stored = layout.stored_id
    rows = [
        [stored(owner, key), [[stored(listed, str(entry[0])), *entry[1:]] for entry in entries]]
        for key, entries in lists.items()
    ]
    longest = max(map(len, lists.values()), default=0)
    for chunk in chunks(rows, 1 + ROWS_A_STATEMENT // (longest + 1)):
        database.commit([(text, {"method": method, "list": name or method, "rows": chunk})])


def _statement(type_: str, owners: Nodes, listed: Nodes) -> str:
    """Setting the id to itself locks the owner, so that two saves cannot both add a list.

    Release 0.1 did not sign its lists, which are known by having just the properties that it set.
    """
    unsigned = ["method", "rank", "score"]
    if type_ == "RECOMMENDED":
        unsigned.append("fallback")
    fallback = "entry[3]" if "fallback" in unsigned else "null"
    return f"""UNWIND $rows AS row
MATCH {owners.node("owner", "row[0]")}
SET {owners.id("owner")} = {owners.id("owner")}
WITH owner, row
CALL (owner) {{
  MATCH (owner)-[old:{type_}]->{listed.node()}
  WHERE (old.by = "recgraph" AND old.list = $list)
    OR (old.method = $list AND size(keys(old)) = {len(unsigned)}
      AND all(key IN keys(old) WHERE key IN {json.dumps(unsigned)}))
  DELETE old
}}
UNWIND row[1] AS entry
MATCH {listed.node("listed", "entry[0]")}
CREATE (owner)-[:{type_} {{list: $list, method: $method, rank: entry[1], score: entry[2],
  fallback: {fallback}, reason: entry[4], time: datetime(), by: "recgraph"}}]->(listed)"""
