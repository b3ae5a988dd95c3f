"""Which column of a table of users or items holds the ids that the events use."""

import re
from dataclasses import dataclass, field

from .names import is_doubtful_item, is_usual, squeezed, subject, suggests
from .refusal import QuestionError, Remedy
from .sample import Column
from .staging import Staging
from .table import Table

_CANDIDATES = 12


@dataclass
class KnownIds:
    """The users and the items of the events so far, and of the store."""

    staging: Staging
    #: The tables of events in this load.
    events: list[Table] = field(default_factory=list)
    _examples: dict[str, list[str]] = field(default_factory=dict)

    def examples(self, role: str) -> list[str]:
        """Some of the known users or items. There are none if nothing is known."""
        if role not in self._examples:
            connection, stored = self.staging.connection, self.staging.stored.tables()[f"{role}s"]
            connection.register("held", stored)
            connection.execute(
                f"""CREATE OR REPLACE TABLE known_{role} AS
                SELECT "{role}" AS id FROM events UNION SELECT id FROM held"""
            )
            connection.unregister("held")
            found = connection.execute(f"FROM known_{role} ORDER BY hash(id) LIMIT 200").fetchall()
            self._examples[role] = [name for (name,) in found]
        return self._examples[role]

    def matches(self, table: Table, role: str, column: Column) -> int:
        """How many known ids a column has."""
        if not self.examples(role):
            return 0
        cells = f"SELECT {table.raw.key(column.position)} FROM {table.raw.table}"
        query = f"SELECT count(*) FROM known_{role} WHERE id IN ({cells})"
        return int(self.staging.connection.execute(query).fetchall()[0][0])

    def is_named_for(self, table: Table, role: str, column: Column) -> bool:
        """Whether a column's name, or its file's, says that it holds users or items."""
        is_first = column.position == 0 and not table.raw.has_header
        if is_first or squeezed(column.name) == "id":
            about = table.subject.split()
            return any(is_usual(word, role) or word in self._subjects(role) for word in about)
        if subject(column.name) in self._subjects(role):
            return True
        is_named = suggests(column.name, role) if column.is_unique else is_usual(column.name, role)
        return is_named and not is_doubtful_item(column.name)

    def side_of(self, table: Table) -> str | None:
        """Whether a table of a folder describes the events' items or their users, if either."""
        found = {}
        for role in ("item", "user"):
            columns = [c for c in table.columns if self.is_named_for(table, role, c)]
            columns = columns or [c for c in table.columns if _is_telling(c)]
            columns = columns[:_CANDIDATES]
            if any(self.matches(table, role, column) for column in columns):
                is_meant = table.holds == f"{role}s" or is_usual(table.subject, role)
                found[f"{role}s"] = any(column.is_unique for column in columns), is_meant
        return max(found, key=found.__getitem__, default=None)

    def best_key(self, table: Table, role: str, is_wary: bool) -> int | None:
        """The column that meets the events best. The one that its name chose wins a near tie."""
        chosen = table.roles.get(role)
        candidates = [
            column
            for column in table.columns
            if column.position == chosen
            or squeezed(column.name) == "id"
            or self.is_named_for(table, role, column)
            or (is_wary and _is_telling(column))
        ]
        if [column.position for column in candidates] in ([], [chosen]):
            return chosen
        candidates.sort(
            key=lambda c: (subject(c.name) not in self._subjects(role), c.position != chosen)
        )
        matches = {c.position: self.matches(table, role, c) for c in candidates[:_CANDIDATES]}
        most = max(matches.values())
        return next(n for n, count in matches.items() if 2 * count > most) if most else chosen

    def check_meets(self, table: Table, role: str) -> None:
        """Question a table that describes none of the events' users or items."""
        column, known = table.column(role), self.examples(role)
        if not known or not column.counts or self.matches(table, role, column):
            return
        theirs = ", ".join(repr(name[:30]) for name in known[:3])
        problem = (
            f"No id in {column} of {table.label} ({column.examples()}) is among the {role}s of "
            f"the {'events' if self.events else 'store'} ({theirs})."
        )
        # New items are welcome in a store, unless their ids are of another sort altogether.
        is_unlike = {*map(_shape, known)}.isdisjoint(map(_shape, column.counts))
        is_doubtful = is_unlike and len(column.counts) > 1 and not table.spec.holds
        if role in table.spec.columns or not (self.events or is_doubtful):
            table.raw.notices.append(f"{problem} So they are all new.")
            return
        confirmed = {"columns": {role: table.name_of(column.position)}}
        raise QuestionError(problem, Remedy(f"If they are all new {role}s", confirmed))

    def _subjects(self, role: str) -> set[str]:
        named = (each for each in self.events if role in each.roles and each.raw.has_header)
        return {subject(each.raw.names[each.roles[role]]) for each in named}


def _is_telling(column: Column) -> bool:
    """Whether a column's values could not meet the events' ids by chance, as small numbers can."""
    is_long = not column.numbers or (column.is_whole and column.numbers[0] >= 100_000)
    return is_long and column.is_unique and not column.is_dates


def _shape(name: str) -> tuple[str, int]:
    """An id's runs of letters and of digits, and roughly its length."""
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", name)), len(name) // 5
