"""A table that has been read as text, on its way to being understood and staged."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ..data.sql import Connection
from ..errors import InputError, unknown
from .description import Description, TableSpec
from .names import squeezed, subject
from .raw import Raw
from .refusal import Remedy
from .sample import Column, sample
from .sources import Part


@dataclass(eq=False)
class Table:
    """One file, or several with the same columns. `holds` and `roles` are settled step by step."""

    connection: Connection
    parts: list[Part]
    raw: Raw
    spec: TableSpec
    description: Description
    holds: str | None = None
    roles: dict[str, int] = field(default_factory=dict)
    #: Whether a shipped description was recognised by its header, which may lack some columns.
    is_recognized: bool = False
    #: Whether it is only taken for users or items, so that ids that repeat would disprove it.
    must_be_unique: bool = False

    @property
    def label(self) -> str:
        """How messages name it."""
        first, others = self.parts[0].label, len(self.parts) - 1
        return f"{first} and {others:,} more like it" if others else first

    @property
    def subject(self) -> str:
        """What its file's name says that it is about."""
        return subject(self.parts[0].name.partition(".")[0])

    @cached_property
    def columns(self) -> list[Column]:
        """Its columns, with a sample of their values."""
        return sample(self.connection, self.raw)

    @property
    def unused(self) -> list[Column]:
        """The columns that have no role, and that the description does not set aside."""
        aside = {*self.spec.ignore, *self.spec.only}
        return [
            column
            for column in self.columns
            if column.position not in self.roles.values() and column.name not in aside
        ]

    @property
    def unstored(self) -> list[str]:
        """The names of the columns that are neither a role nor an attribute."""
        if self.holds not in ("events", "friends", "links"):
            return []
        used, names = self.roles.values(), self.raw.names
        return [name for n, name in enumerate(names) if n not in used and name.strip()]

    def column(self, role: str) -> Column:
        """The column that has a role."""
        return self.columns[self.roles[role]]

    def is_key(self, *columns: Column) -> bool:
        """Whether no two rows agree in these columns. A sample cannot show that."""
        cells = ", ".join(f"c{column.position}" for column in columns)
        repeated = f"SELECT 1 FROM {self.raw.table} GROUP BY {cells} HAVING count(*) > 1 LIMIT 1"
        return not self.connection.execute(repeated).fetchall()

    def changed(self) -> None:
        """Forget the sample, since the cells are no longer the same."""
        vars(self).pop("columns", None)

    def has(self, column: str | int) -> bool:
        """Whether it has a column of this name, in any case and spacing."""
        return squeezed(str(column)) in map(squeezed, self.raw.names)

    def find(self, column: str | int) -> int | None:
        """The position of a column that is given by name or by its number from 1."""
        names = self.raw.names
        if column in names:
            return names.index(str(column))
        if str(column).isdigit():
            if 1 <= int(column) <= len(names):
                return int(column) - 1
            raise InputError(f"{self.label} has columns 1 to {len(names)}, and no column {column}.")
        if self.has(column):
            return list(map(squeezed, names)).index(squeezed(str(column)))
        if self.is_recognized:
            return None
        raise InputError(f"{self.label}: {unknown('column', str(column), names)}")

    def name_of(self, position: int) -> str | int:
        """How an option or a description names a column: by its name, if that tells it apart."""
        name = self.raw.names[position]
        is_clear = self.raw.has_header and name.strip() not in ("", "none")
        return name.strip() if is_clear and self.find(name.strip()) == position else position + 1


class Tally(NamedTuple):
    """How one table was staged."""

    table: Table
    rows: int
    skipped: int
    first_problem: str
    #: What would do better than skipping the bad rows.
    remedies: list[Remedy]
    #: The options of `load` that had, or would have had, a bearing on it.
    options: set[str]

    @property
    def holds(self) -> str:
        """Which of the five tables it went to."""
        return str(self.table.holds)

    @property
    def columns(self) -> dict[str, str]:
        """The name of the column that has each role."""
        return {role: self.table.raw.names[n].strip() for role, n in self.table.roles.items()}

    @property
    def unused(self) -> list[str]:
        """The names of the columns that were not stored."""
        return self.table.unstored
