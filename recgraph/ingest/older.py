"""Keeping a load from storing again what the store holds under another spelling.

Format version 1 kept ids such as `17850.0`, and spaces around an id, a kind or a text. A comment
has another kind once it has been read as a like or a dislike.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from ..data import normalize
from ..data.schema import REFERENCES, Dataset
from ..data.sql import Connection
from ..errors import InvalidValueError, option
from ..support.ids import normal_id
from .sentiment import COMMENT, COMMENT_KINDS, MOODS

if TYPE_CHECKING:
    Texts = pa.ChunkedArray[pa.StringScalar]


def older_ids(nodes: pa.Table) -> dict[str, str]:
    """The stored ids that are not in their normal form, each with that form."""
    odd = nodes["id"].filter(pc.match_substring_regex(nodes["id"], normalize.ODD_ID))
    forms = {str(each): normal_id(each) for each in odd.to_pylist()}
    return {written: normal for written, normal in sorted(forms.items()) if normal != written}


def keep_stored_ids(
    connection: Connection, side: str, older: dict[str, str], stored: pa.Table
) -> list[str]:
    """Spell the staged ids of `users` or `items` as the store does. Warn where it has two ways."""
    normals = pa.array(older.values(), pa.string())
    spellings = {
        str(n): str(n) for n in normals.filter(pc.is_in(normals, stored["id"])).to_pylist()
    }
    twins = []
    for written, normal in older.items():
        if spellings.setdefault(normal, written) != written:
            twins.append((spellings[normal], written))
    arrays = [pa.array(each, pa.string()) for each in (spellings, spellings.values())]
    connection.register("older", pa.table(arrays, names=["normal", "written"]))
    places = [*REFERENCES[side], (side, "id")]
    if side == "items":
        places.append(("titles", "id"))
    for name, column in places:
        connection.execute(
            f'UPDATE {name} SET "{column}" = written FROM older '
            f'WHERE "{column}" = normal AND normal <> written'
        )
    if not twins:
        return []
    cure = f"load the original files with {option('replace', True)}"
    if side == "users":
        cure += ", or use merge"
    return [
        f"The store holds {len(twins):,} of its {side} under two spellings, such as "
        f"{twins[0][0]!r} and {twins[0][1]!r}. To make them one, {cure}."
    ]


def keep_stored_events(
    connection: Connection, trimmed: bool, read_stored: Callable[[], Dataset]
) -> None:
    """Give each staged event that the store holds the kind and the text that it has there.

    It leaves those stored events as `earlier`. The store is read only if that could matter:
    for comments, or where a kind or a text was `trimmed`.
    """
    if not trimmed and not connection.execute(f"FROM events WHERE {COMMENT} LIMIT 1").fetchall():
        return
    stored = read_stored().events
    users = connection.sql('SELECT DISTINCT "user" FROM events').to_arrow_table()["user"]
    stored = stored.filter(pc.is_in(stored["user"], users))
    for name, read in (("kind", normalize.event_kind), ("text", normalize.event_text)):
        stored = stored.append_column(f"normal_{name}", _each(read, stored[name]))
    connection.register("stored_events", stored)
    connection.execute(
        f"""INSERT INTO earlier SELECT place, kind, text FROM (
            SELECT new.rowid AS place, old.kind, old.text
            FROM events AS new JOIN stored_events AS old
                ON new."user" = old."user" AND new.item = old.item
                AND new.time IS NOT DISTINCT FROM old.time
                AND new.text IS NOT DISTINCT FROM old.normal_text
            WHERE new.kind = old.normal_kind OR (
                new.text IS NOT NULL AND new.rating IS NULL AND old.rating IS NULL
                AND new.kind IN {COMMENT_KINDS} AND old.kind IN {MOODS})
            QUALIFY row_number() OVER (PARTITION BY new.rowid ORDER BY new.kind <> old.normal_kind,
                new.kind <> old.kind, new.text <> old.text, old.kind, old.text) = 1);
        UPDATE events SET kind = earlier.kind, text = earlier.text FROM earlier
        WHERE events.rowid = place
            AND (events.kind, events.text) IS DISTINCT FROM (earlier.kind, earlier.text)"""
    )


def _each(read: Callable[[object], str | None], column: "Texts") -> "Texts":
    """A column as a function reads it, which is called once for each different value."""

    def lenient(value: object) -> str | None:
        try:
            return read(value)
        except InvalidValueError:
            return str(value)

    values = pc.unique(column)
    forms = pa.array(map(lenient, values.to_pylist()), pa.string())
    return pa.chunked_array([forms]).take(pc.index_in(column, values))
