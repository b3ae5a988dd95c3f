"""Collecting the rows of every source of a load."""

import pyarrow as pa

from ..data.change import Counts
from ..data.metadata import Metadata
from ..data.schema import REFERENCES, Dataset
from ..data.sql import Connection, create_tables, fetch_events
from ..errors import InputError
from ..support import limits
from .older import keep_stored_ids, older_ids
from .refusal import QuestionError, Remedy
from .repeats import Turn, merged_events


class Staging:
    """Five tables in SQL that take rows as they come. A rowid is a row's place in the load.

    `stored` has the users and the items of the store that the load will be added to.
    """

    def __init__(self, connection: Connection, stored: Dataset | None = None) -> None:
        self.connection, self.stored = connection, stored or Dataset()
        self.older_ids = {side: older_ids(self.stored.tables()[side]) for side in REFERENCES}
        #: Whether some kind or text lost spaces, with which the store may hold it.
        self.trimmed = False
        #: What the rows that are staged next come from.
        self.label = "the load"
        self._turns: list[Turn] = []
        self._events = 0
        create_tables(connection)
        connection.execute(
            """CREATE TABLE titles (id VARCHAR, title VARCHAR);
            CREATE TABLE earlier (place BIGINT, kind VARCHAR, text VARCHAR)"""
        )

    def add(self, name: str, table: pa.Table) -> None:
        """Add an Arrow table that has the columns of one of the five."""
        if len(table):
            self.connection.register("incoming", table)
            self.insert(name, "FROM incoming")
            self.connection.unregister("incoming")

    def insert(self, name: str, query: str) -> int:
        """Add a query's rows to one of the five tables, and count them."""
        rows = int(self.connection.execute(f"INSERT INTO {name} {query}").fetchall()[0][0])
        if name == "events" and rows:
            self._turns.append(Turn(self.label, self._events))
            self._events += rows
        return rows

    def split_turn(self, sizes: list[tuple[str, int]]) -> None:
        """Say that the events inserted last came from several files, each with so many."""
        start = self._turns.pop().start
        for label, size in sizes:
            self._turns.append(Turn(label, start))
            start += size

    def keep_stored_ids(self) -> list[str]:
        """Spell the ids as a store of format version 1 does, and return any notices."""
        notices = []
        for side, older in self.older_ids.items():
            if older:
                notices += keep_stored_ids(self.connection, side, older, self.stored.tables()[side])
        return notices

    def dataset(self, metadata: Metadata, counts: Counts | None = None) -> Dataset:
        """What was added, unique in its keys and with a row for every node."""
        self._check_events()
        if len(self.stored.items):
            self.connection.register("stored", self.stored.items)
            titled = "SELECT id FROM stored WHERE json_exists(attributes, '$.title')"
            self.connection.execute(f"DELETE FROM titles WHERE id IN ({titled})")
        queries = {
            "users": self._nodes("users", "SELECT *, rowid AS place FROM users"),
            # A title that came with events gives way to an earlier one, and to any table of items.
            "items": self._nodes(
                "items",
                "SELECT id, json_object('title', arg_min(title, rowid)) AS attributes, "
                "-1 AS place FROM titles GROUP BY id UNION ALL SELECT *, rowid FROM items",
            ),
            "friends": 'SELECT DISTINCT least("user", friend) AS "user", '
            'greatest("user", friend) AS friend FROM friends WHERE "user" <> friend',
            "links": "SELECT item, related, arg_max(weight, rowid) AS weight FROM links "
            "WHERE item <> related GROUP BY ALL",
        }
        tables = {name: self.connection.sql(sql).to_arrow_table() for name, sql in queries.items()}
        merged = merged_events(self.connection, self._turns, counts)
        return Dataset(fetch_events(self.connection, merged), **tables, metadata=metadata)

    def _nodes(self, side: str, described: str) -> str:
        named = [f'SELECT "{column}" AS id FROM {name}' for name, column in REFERENCES[side]]
        return f"""
            WITH given AS ({described}),
            merged AS (
                SELECT id, list_reduce(list(attributes::VARCHAR ORDER BY place),
                    lambda old, new: json_merge_patch(old, new)::VARCHAR) AS attributes
                FROM given WHERE attributes IS NOT NULL GROUP BY id)
            SELECT id, attributes
            FROM ({" UNION ".join([*named, "SELECT id FROM given"])}) LEFT JOIN merged USING (id)"""

    def _check_events(self) -> None:
        [(kinds, may_overflow)] = self.connection.execute(
            "SELECT count(DISTINCT kind), isinf(sum(abs(count))) FROM events"
        ).fetchall()
        if kinds > limits.KINDS:
            raise QuestionError(
                f"There are over {limits.KINDS:,} kinds of event, the limit.",
                Remedy("If that column holds no kinds", {"columns": {"kind": "none"}}),
            )
        pairs = 'SELECT "user", item FROM events GROUP BY ALL HAVING isinf(sum(abs(count))) LIMIT 1'
        if may_overflow and (found := self.connection.execute(pairs).fetchone()):
            raise InputError(
                f"The counts of the user {found[0]!r} and the item {found[1]!r} add up to more "
                "than a number can hold. Nothing was written."
            )
