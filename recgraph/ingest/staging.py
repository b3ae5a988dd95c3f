"""Collecting the rows of every source of a load, and merging their repeats."""

from typing import Any

import numpy as np
import pyarrow as pa

from ..data.metadata import Metadata
from ..data.normalize import RESERVED_KINDS
from ..data.schema import KEYS, REFERENCES, Dataset
from ..data.sql import Connection, create_tables, quoted
from ..errors import RecgraphError
from ..support import limits


class Staging:
    """Five tables in SQL that take rows as they come. A rowid is a row's place in the load."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        create_tables(connection)
        connection.execute("CREATE TABLE titles (id VARCHAR, title VARCHAR)")

    def add(self, name: str, table: Any) -> None:
        """Add an Arrow table that has the columns of one of the five."""
        if len(table):
            self.connection.register("incoming", table)
            self.connection.execute(f"INSERT INTO {name} FROM incoming")
            self.connection.unregister("incoming")

    def dataset(self, metadata: Metadata, stored_items: Any = ()) -> Dataset:
        """What was added, unique in its keys and with a row for every node."""
        self._check_kinds()
        if len(stored_items):
            self.connection.register("stored", stored_items)
            titled = "SELECT id FROM stored WHERE json_exists(attributes, '$.title')"
            self.connection.execute(f"DELETE FROM titles WHERE id IN ({titled})")
        queries = {
            "users": self._nodes("users", "FROM users"),
            # A title that came with events gives way to any other.
            "items": self._nodes(
                "items",
                "(SELECT id, json_object('title', title) AS attributes FROM titles) "
                "UNION ALL (FROM items)",
            ),
            "friends": 'SELECT DISTINCT least("user", friend) AS "user", '
            'greatest("user", friend) AS friend FROM friends WHERE "user" <> friend',
            "links": "SELECT item, related, arg_max(weight, rowid) AS weight FROM links "
            "WHERE item <> related GROUP BY ALL",
            "events": self._events(),
        }
        tables = {name: self.connection.sql(sql).to_arrow_table() for name, sql in queries.items()}
        return Dataset(**tables, metadata=metadata)

    def _events(self) -> str:
        keys = quoted(KEYS["events"])
        # Grouping costs far more than sorting hashes, so only rows that share one are grouped.
        found = self.connection.execute(f"SELECT hash({keys}) AS h FROM events")
        hashes = found.fetchnumpy()["h"]
        hashes.sort()
        repeated = hashes[1:][hashes[1:] == hashes[:-1]]
        if not len(repeated):
            return "FROM events"
        self.connection.register("shared", pa.table({"h": np.unique(repeated)}))
        return f"""
            FROM events WHERE hash({keys}) NOT IN (FROM shared)
            UNION ALL
            SELECT "user", item, kind, arg_max(rating, rowid), sum(count), time, text,
                basket, position
            FROM events WHERE hash({keys}) IN (FROM shared) GROUP BY {keys}"""

    def _nodes(self, side: str, described: str) -> str:
        named = [f'SELECT "{column}" AS id FROM {name}' for name, column in REFERENCES[side]]
        return f"""
            WITH given AS (SELECT *, row_number() OVER () AS place FROM ({described})),
            merged AS (
                SELECT id, list_reduce(list(attributes::VARCHAR ORDER BY place),
                    lambda old, new: json_merge_patch(old, new)::VARCHAR) AS attributes
                FROM given WHERE attributes IS NOT NULL GROUP BY id)
            SELECT id, attributes
            FROM ({" UNION ".join([*named, "SELECT id FROM given"])}) LEFT JOIN merged USING (id)"""

    def _check_kinds(self) -> None:
        kinds = self.connection.execute(
            f"SELECT DISTINCT kind FROM events LIMIT {limits.KINDS + 1}"
        )
        found = {kind for (kind,) in kinds.fetchall()}
        for kind in found.intersection(RESERVED_KINDS):
            raise RecgraphError(f"{kind!r} cannot be a kind of event: the graph uses that name.")
        if len(found) > limits.KINDS:
            raise RecgraphError(
                f"There are over {limits.KINDS:,} kinds of event, the limit. "
                "If that column holds no kinds, leave it out with --column kind=none."
            )
