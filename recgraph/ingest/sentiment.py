"""Reading a comment as a like or a dislike."""

import pyarrow as pa

from ..data.sql import Connection
from ..errors import require
from ..support.progress import progress

# Milder than this, a comment stays as it is.
_CLEAR = 0.05


def read_comments(connection: Connection) -> str:
    """Give staged comments with no rating the kind `like` or `dislike`, and say how many."""
    blob = require("textblob", "sentiment").TextBlob
    comment = (
        "rating IS NULL AND kind IN ('interacted', 'comment', 'commented', 'review', 'reviewed')"
    )
    found = connection.execute(f"SELECT DISTINCT text FROM events WHERE {comment} AND text <> ''")
    texts = [text for (text,) in found.fetchall()]
    moods = []
    with progress("Reading comments", len(texts), "comments") as bar:
        for text in texts:
            moods.append(blob(text).sentiment.polarity)
            bar.update()
    kinds = ["like" if mood > _CLEAR else "dislike" if mood < -_CLEAR else None for mood in moods]
    connection.register(
        "moods",
        pa.table([texts, kinds], schema=pa.schema({"words": pa.string(), "mood": pa.string()})),
    )
    update = f"UPDATE events SET kind = mood FROM moods WHERE text = words AND {comment}"
    counts = [
        connection.execute(f"{update} AND mood = ?", [kind]).fetchall()[0][0]
        for kind in ("like", "dislike")
    ]
    return f"Read {counts[0]:,} comments as likes and {counts[1]:,} as dislikes (English only)."
