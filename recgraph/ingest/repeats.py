"""Merging the staged events that have one identity.

Within a table, their counts add up and the last rating wins. Between the tables of one load the
rules are those of a store, so that loading several at once equals loading them in turn.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..data.change import Counts
from ..data.schema import KEYS, SCHEMAS
from ..data.sql import Connection, quoted
from .refusal import QuestionError, Remedy

_KEYS = quoted(KEYS["events"])
# An event is bare if it has no basket and no position. These are the rest of its identity.
_BARE = "(basket IS NULL AND position IS NULL)"
_BARE_KEYS = quoted([key for key in KEYS["events"] if key not in ("basket", "position")])
_COLUMNS = quoted(SCHEMAS["events"].names)


class Turn(NamedTuple):
    """A table of the load, and the rowid of its first staged event."""

    label: str
    start: int


def merged_events(connection: Connection, turns: list[Turn], counts: Counts | None) -> str:
    """A query for the staged events, each identity once."""
    [(bare, total)] = connection.execute(
        f"SELECT count(*) FILTER {_BARE}, count(*) FROM events"
    ).fetchall()
    digest = f"hash({_BARE_KEYS if bare else _KEYS})"
    # Grouping costs far more than sorting hashes, so only rows that share one are grouped.
    hashes = np.asarray(connection.execute(f"SELECT {digest} AS h FROM events").fetchnumpy()["h"])
    hashes.sort()
    repeated = hashes[1:][hashes[1:] == hashes[:-1]]
    if not len(repeated):
        return "FROM events"
    connection.register("shared", pa.table({"h": pa.array(np.unique(repeated))}))
    rows = f"SELECT *, rowid AS place FROM events WHERE {digest} IN (FROM shared)"
    if len(turns) > 1:
        starts = [turn.start for turn in turns]
        connection.register("turns", pa.table({"turn": range(len(turns)), "start": starts}))
        rows = f"FROM ({rows}) ASOF JOIN turns ON place >= start"
    else:
        rows = f"SELECT *, 0 AS turn FROM ({rows})"
    merged = f"""SELECT {_KEYS}, turn, arg_max(rating, place) AS rating, sum(count) AS count
        FROM ({rows}) GROUP BY {_KEYS}, turn"""
    if 0 < bare < total:
        merged = _without_replaced(merged)
    if len(turns) > 1:
        connection.execute(f"CREATE TABLE repeats AS {merged}")
        merged = _in_turn(connection, turns, counts)
    return f"""FROM events WHERE {digest} NOT IN (FROM shared)
        UNION ALL SELECT {_COLUMNS} FROM ({merged})"""


def _without_replaced(events: str) -> str:
    """A bare event gives way to fuller ones, unless their table holds it bare as well.

    The first that take its place get its rating if they lack one.
    """
    return f"""
        SELECT * REPLACE (coalesce(rating, if(turn = first_fuller, arg_max(rating, turn)
            FILTER ({_BARE} AND turn <= first_fuller) OVER alike, NULL)) AS rating)
        FROM (
            SELECT *, min(turn) FILTER (NOT has_bare) OVER (PARTITION BY {_BARE_KEYS})
                AS first_fuller
            FROM (SELECT *, bool_or({_BARE}) OVER (PARTITION BY {_BARE_KEYS}, turn) AS has_bare
                FROM ({events})))
        WINDOW alike AS (PARTITION BY {_BARE_KEYS})
        QUALIFY first_fuller IS NULL OR NOT {_BARE}"""


def _in_turn(connection: Connection, turns: list[Turn], counts: Counts | None) -> str:
    """A query for `repeats`, in which a later table's values take the place of an earlier's."""
    may_add = f"(time IS NULL AND {_BARE}) OR (min(count) < 0 AND max(count) > 0)"
    if counts is None and (
        found := connection.execute(
            f"""SELECT "user", item, list(count ORDER BY turn), list(turn ORDER BY turn)
            FROM repeats GROUP BY {_KEYS} HAVING ({may_add}) AND min(count) <> max(count)
            ORDER BY ALL LIMIT 1"""
        ).fetchone()
    ):
        user, item, values, places = found
        other = next(n for n, value in enumerate(values) if value != values[0])
        raise QuestionError(
            f"The user {user!r} and the item {item!r} have the count {values[0]:g} in "
            f"{turns[places[0]].label} and {values[other]:g} in {turns[places[other]].label}, "
            "with nothing to tell the events apart. Nothing was written.",
            Remedy("To add such counts up", {"counts": "add"}),
            Remedy("To keep the last", {"counts": "replace"}),
        )
    count = "arg_max(count, turn)"
    if counts == "add":
        count = f"if({may_add}, sum(count), {count})"
    return f"""SELECT {_KEYS}, arg_max(rating, turn) AS rating, {count} AS count
        FROM repeats GROUP BY {_KEYS}"""
