"""Reading a comment as a like or a dislike."""

import pyarrow as pa

from ..data.sql import Connection
from ..errors import option
from ..support.progress import progress
from .distilbert import Classifier

COMMENT_KINDS = ("interacted", "comment", "commented", "review", "reviewed")
MOODS = ("like", "dislike")
#: SQL for an event that may be read as a like or a dislike.
COMMENT = f"text IS NOT NULL AND rating IS NULL AND kind IN {COMMENT_KINDS}"
# A comment stays as it is unless the model is this sure, one way or the other.
_SURE = 0.9


def read_comments(connection: Connection) -> list[str]:
    """Give staged comments with no rating the kind `like` or `dislike`, and say how many.

    Those that the store holds already, which are `earlier`, keep their kind: under another they
    would be stored twice.
    """
    stored = "events.rowid IN (SELECT place FROM earlier)"
    found = connection.execute(f"SELECT DISTINCT text FROM events WHERE {COMMENT} AND NOT {stored}")
    texts = sorted(text for (text,) in found.fetchall())
    kinds = []
    if texts:
        chances = Classifier().positive(texts)
        with progress("Reading comments", len(texts), "comments") as bar:
            for chance in chances:
                kinds.append(
                    "like" if chance > _SURE else "dislike" if chance < 1 - _SURE else None
                )
                bar.update()
    arrays = [pa.array(each, pa.string()) for each in (texts, kinds)]
    connection.register("moods", pa.table(arrays, names=["words", "mood"]))
    update = f"""UPDATE events SET kind = mood FROM moods
        WHERE text = words AND {COMMENT} AND NOT {stored} AND mood = ?"""
    likes, dislikes = (connection.execute(update, [kind]).fetchall()[0][0] for kind in MOODS)
    notices = [f"Read {likes:,} comments as likes and {dislikes:,} as dislikes (English only)."]
    [(kept,)] = connection.execute(
        f"SELECT count(*) FROM events WHERE {stored} AND text IS NOT NULL AND rating IS NULL "
        f"AND kind IN {COMMENT_KINDS + MOODS}"
    ).fetchall()
    if kept:
        notices.append(
            f"The store holds {kept:,} of the comments already, and they keep their kinds. "
            f"To read them again, load everything with {option('replace', True)}."
        )
    return notices
