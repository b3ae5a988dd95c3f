"""A source's cells as text, in the SQL table `raw`, whatever its format."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ..data.normalize import MISSING
from ..data.sql import Connection, literal
from ..errors import InputError
from ..support import limits
from ..support.ids import SPACES


@dataclass
class Raw:
    """What is known of the table `raw`, whose columns are c0, c1, … and whose rows are in order.

    `place` turns a rowid into words such as "log.csv, line 7". `broken` counts the rows that could
    not be split into cells, and `first_broken` says where and why for the first.
    """

    names: list[str]
    place: Callable[[int], str]
    form: str
    has_header: bool = True
    #: Whether a person may have typed it, and so may have added totals or spaces to attributes.
    by_hand: bool = False
    separator: str = ""
    broken: int = 0
    first_broken: str = ""
    notices: list[str] = field(default_factory=list)
    #: The columns that came as numbers or times, to which no decimal mark or date format applies.
    typed: frozenset[int] = frozenset()
    #: The options of `load` that this format has a use for.
    options: tuple[str, ...] = ()
    #: The layout that its rows were made from, if it was no table.
    layout: str | None = None
    #: Whether its text has no space, quote or plus sign, so that few ids need a closer look.
    is_bare: bool = False
    #: Its name in SQL, which is another while it waits for its turn.
    table: str = "raw"
    #: Whether it joins several files. Then a last column, `part`, numbers each row's file.
    has_parts: bool = False
    #: Fields that few records have, by name and rowid. They are not in SQL.
    rare: dict[str, dict[int, str]] = field(default_factory=dict)
    #: The cells of the broken rows that have too many.
    overlong: list[list[str]] = field(default_factory=list)

    def cell(self, position: int) -> str:
        """SQL for a cell without the spaces around it, which is NULL if it is empty."""
        column = f"c{position}"
        if position in self.typed:
            return column
        # Most cells need no trimming, and testing that is several times quicker than trimming.
        padded = f"{column} < '!' OR {column} > chr(127) OR suffix({column}, ' ')"
        padded += f" OR suffix({column}, chr(160)) OR suffix({column}, chr(9))"
        trimmed = f"nullif(trim({column}, {literal(SPACES)}), '')"
        return f"CASE WHEN {padded} THEN {trimmed} ELSE {column} END"

    def attribute(self, position: int) -> str:
        """SQL for an attribute's cell. What a program wrote is kept with its spaces."""
        return self.cell(position) if self.by_hand else f"nullif(c{position}, '')"

    def key(self, position: int) -> str:
        """SQL for a cell as a key that another table shares, in which `7.0` is `7`."""
        cell = self.cell(position)
        whole = f"regexp_replace({cell}, '^(0|-?[1-9][0-9]*)\\.0$', '\\1')"
        return f"CASE WHEN suffix({cell}, '.0') THEN {whole} ELSE {cell} END"


def column_words(names: list[str], position: int) -> str:
    """How a message names a column."""
    name = names[min(position, len(names) - 1)].strip()
    return name if name.startswith("column ") else f"column {position + 1} ({name})"


def check_width(width: int, label: str) -> None:
    """Refuse a table with more columns than the limit."""
    if width > limits.COLUMNS:
        raise InputError(f"{label} has {width:,} columns; the limit is {limits.COLUMNS:,}.")


def missing_sql(cell: str) -> str:
    """SQL for a cell that stands for no value."""
    return f"lower({cell}) IN ({', '.join(map(literal, MISSING))})"


def numbered(width: int) -> list[str]:
    """Names for the columns of a table with no header."""
    return [f"column {n + 1}" for n in range(width)]


def fill(connection: Connection, columns: Sequence[Sequence[str | None]]) -> None:
    """Make `raw` from columns of Python strings."""
    import pyarrow as pa

    cells = pa.table({f"c{n}": pa.array(each, pa.string()) for n, each in enumerate(columns)})
    connection.register("cells", cells)
    connection.execute("CREATE OR REPLACE TABLE raw AS FROM cells")
    connection.unregister("cells")
