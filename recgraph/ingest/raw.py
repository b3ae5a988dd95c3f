"""A source's cells as text, in the SQL table `raw`, whatever its format."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..data.sql import Connection


@dataclass
class Raw:
    """What is known of the table `raw`, whose columns are c0, c1, … and whose rows are in order.

    `place` turns a rowid into words such as "line 7". `broken` counts the rows that could not be
    split into cells, and `first_broken` says where and why for the first.
    """

    names: list[str]
    place: Callable[[int], str]
    form: str
    has_header: bool = True
    #: Typed by a person, so spaces around a cell mean nothing and a comma may be a decimal point.
    by_hand: bool = False
    separator: str = ""
    broken: int = 0
    first_broken: str = ""
    notices: list[str] = field(default_factory=list)

    def cell(self, position: int) -> str:
        """SQL for a cell, which is NULL if it is empty."""
        column = f"c{position}"
        if not self.by_hand:
            return f"nullif({column}, '')"
        # Most cells need no trimming, and testing that is several times quicker than trimming.
        padded = f"{column} < '!' OR suffix({column}, ' ') OR suffix({column}, chr(160))"
        padded += f" OR prefix({column}, chr(160)) OR suffix({column}, chr(9))"
        trimmed = f"nullif(trim({column}, ' ' || chr(9) || chr(160)), '')"
        return f"CASE WHEN {padded} THEN {trimmed} ELSE {column} END"


def numbered(width: int) -> list[str]:
    """Names for the columns of a table with no header."""
    return [f"column {n + 1}" for n in range(width)]


def fill(connection: Connection, columns: list[list[str | None]]) -> None:
    """Make `raw` from columns of Python strings."""
    import pyarrow as pa

    cells = pa.table({f"c{n}": pa.array(each, pa.string()) for n, each in enumerate(columns)})
    connection.register("cells", cells)
    connection.execute("CREATE OR REPLACE TABLE raw AS FROM cells")
    connection.unregister("cells")
