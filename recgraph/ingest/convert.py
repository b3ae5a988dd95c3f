"""From the text cells in `raw` to checked, typed rows in staging."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from ..data import normalize
from ..data.metadata import Scale, scale_in_words
from ..data.sql import literal
from ..errors import InputError, option
from ..support.ids import GUEST
from .attributes import attributes, gathered
from .delimited import column_words
from .description import TableSpec
from .numbers import number_sql, plain_number_sql
from .raw import Raw, missing_sql
from .roles import ROLES, assign
from .spellings import spelled
from .staging import Staging
from .times import time_sql
from .totals import ends_in_totals, has_totals, is_totals_sql

_NUMBERS = ("rating", "count", "weight", "position")
_SIDES = {"user": "users", "friend": "users", "item": "items", "related": "items"}


@dataclass
class Tally:
    """How one table was read."""

    label: str
    holds: str
    form: str
    columns: dict[str, str]
    unused: list[str]
    has_header: bool
    rows: int
    skipped: int
    first_problem: str
    #: The options of `load` that had, or would have had, a bearing on it.
    options: set[str]


class _Check(NamedTuple):
    """SQL for a row that is not loaded, and for the reason, in which `{}` is the role's cell.

    A row with no reason is passed over: it is no row of data, and is not counted.
    """

    role: str
    condition: str
    reason: str | None


class Converter:
    """Stages one raw table. `fields` holds SQL for each role's value, `checks` for each fault."""

    def __init__(
        self, staging: Staging, raw: Raw, spec: TableSpec, label: str, scale: Scale | None
    ) -> None:
        self.staging, self.sql = staging, staging.connection
        self.raw, self.spec, self.label, self.scale = raw, spec, label, scale
        self.holds, self.roles = assign(
            raw.names, raw.has_header, spec, label, self._third_is_time()
        )
        if "position" in self.roles and "position" not in spec.columns:
            self._drop_position_of_words()
        self.fields: dict[str, str] = {}
        self.checks: list[_Check] = []
        self.joins: list[str] = []
        self.problems: list[str] = []

    def run(self, skip_bad_rows: bool) -> Tally:
        """Stage the sound rows. A bad one is an error, unless those are to be skipped."""
        if self.raw.by_hand:
            self._find_other_rows()
        for role in self.roles:
            self.fields[role] = self._field(role)
        cases = (f"WHEN {check.condition} THEN {n}" for n, check in enumerate(self.checks))
        typed = [f'{sql} AS "{role}"' for role, sql in self.fields.items()]
        self.sql.execute(
            f"""CREATE OR REPLACE VIEW checked AS SELECT *, CASE {" ".join(cases)} END AS fault
            FROM (SELECT raw.rowid AS place, raw.*, {", ".join(typed + self.problems)}
                  FROM raw {" ".join(self.joins)})"""
        )
        described = self.holds in ("items", "users")
        sound = self._stage_attributes() if described else self._stage()
        [(total,)] = self.sql.execute("SELECT count(*) FROM raw").fetchall()
        faulty, problem = self._faults() if sound < total else (0, "")
        skipped = faulty + self.raw.broken
        problem = f"{self.label}, {self.raw.first_broken}" if self.raw.broken else problem
        if skipped and not skip_bad_rows:
            others = f"the {skipped:,} bad rows" if skipped > 1 else "that row"
            raise InputError(
                f"{problem} Nothing was written. "
                f"Use {option('skip_bad_rows', True)} to load all but {others}."
            )
        self.sql.execute("DROP VIEW checked; DROP TABLE raw")
        names = self.raw.names
        unused = [name for n, name in enumerate(names) if n not in self.roles.values()]
        return Tally(
            self.label,
            self.holds,
            self.raw.form,
            columns={role: names[position].strip() for role, position in self.roles.items()},
            unused=[] if described else unused,
            has_header=self.raw.has_header,
            rows=sound + skipped,
            skipped=skipped,
            first_problem=problem,
            options=self._options(),
        )

    def _options(self) -> set[str]:
        written = {role for role, position in self.roles.items() if position not in self.raw.typed}
        applies = {
            "kind": self.holds == "events",
            "counts": self.holds == "events",
            "sentiment": "text" in self.roles,
            "time_format": "time" in self.roles,
            "decimal": self.holds in ("items", "users") or not written.isdisjoint(_NUMBERS),
        }
        found = {name for name, does in applies.items() if does}
        return {"columns", "as_", "skip_bad_rows", *self.raw.options, *found}

    def _check(self, role: str, condition: str, reason: str) -> None:
        self.checks.append(_Check(role, condition, literal(reason)))

    def _find_other_rows(self) -> None:
        """Look for the header again, as where exports were joined into one file, and for totals."""
        ids = [role for role in (*ROLES[self.holds][0], "basket") if role in self.roles]
        if self.raw.has_header:
            same = (f"c{n} = {literal(self.raw.names[n])}" for n in self.roles.values())
            self.checks.append(_Check(ids[0], " AND ".join(same), None))
        for role in ids:
            cell = self.raw.cell(self.roles[role])
            if self.holds in ("items", "users") and has_totals(self.sql, self.raw, cell):
                self.checks.append(_Check(role, is_totals_sql(cell), None))
                self.raw.notices.append(f"Passed over the row of totals in {self.label}.")
            elif self.holds == "events" and ends_in_totals(self.sql, self.raw, cell):
                reason = "{} looks like a row of totals. If it is an event, move it up a row."
                self._check(role, is_totals_sql(cell), reason)

    def _field(self, role: str) -> str:
        if role in ("title", "genres"):
            return self.raw.attribute(self.roles[role])
        if role not in (*_NUMBERS, "time"):
            return self._spelled(role)
        cell, value = f"c{self.roles[role]}", f'"{role}"'
        # A cast passes over spaces, so a column of plain numbers needs no trimming.
        other = f"FROM raw WHERE try_cast({cell} AS DOUBLE) IS NULL AND {cell} IS NOT NULL LIMIT 1"
        is_plain = not self.sql.execute(other).fetchall()
        if not is_plain or self.spec.time_format:
            cell = self.raw.cell(self.roles[role])
        unread = f"CASE WHEN {value} IS NULL THEN NOT {missing_sql(cell)} END"

        def where(rowid: int) -> str:
            return self._where(rowid, role)

        if role == "time":
            leave_out = option("columns", {"time": "none"})
            advice = f"See {option('time_format')}, or use {leave_out}."
            self._check(role, unread, f"{{}} is not a time. {advice}")
            return time_sql(self.sql, cell, self.spec.time_format, where)
        self._check(role, unread, "{} is not a number.")
        if role == "rating" and self.scale:
            outside = f"{value} NOT BETWEEN {self.scale[0]} AND {self.scale[1]}"
            self._check(
                role, outside, f"{{}} is outside the scale of {scale_in_words(self.scale)}."
            )
        if role == "weight":
            self._check(role, f"{value} <= 0", "{} is no weight: it must be above 0.")
        groups = role == "count" and self.raw.separator == ";"
        decimal = "." if self.roles[role] in self.raw.typed else self.spec.decimal
        if is_plain and not groups and decimal != ",":
            return plain_number_sql(cell)
        return number_sql(self.sql, self.raw.cell(self.roles[role]), decimal, groups, where)

    def _spelled(self, role: str) -> str:
        """SQL for an id, a basket, a kind or a text."""
        stored = self.staging.older_ids[_SIDES[role]] if role in _SIDES else ()
        found = spelled(self.sql, role, f"c{self.roles[role]}", stored)
        if found.join:
            self.joins.append(found.join)
            self.problems.append(f"{found.problem} AS {role}_problem")
            self.checks.append(_Check(role, f"{role}_problem IS NOT NULL", f"{role}_problem"))
        if role in ("kind", "text") and found.trimmed:
            self.staging.trimmed = True
        if role == "user" and "basket" in self.roles:
            self._check(role, 'coalesce("user", basket) IS NULL', normalize.no_id(role))
        elif role in _SIDES or (role == "basket" and "user" not in self.roles):
            self._check(role, f'"{role}" IS NULL', normalize.no_id(role))
        return found.value

    def _stage_attributes(self) -> int:
        cells = ", ".join(f"{self.raw.attribute(n)} AS c{n}" for n in range(len(self.raw.names)))
        found = self.sql.sql(
            f'SELECT {cells}, "{self.holds[:-1]}" AS id FROM checked '
            "WHERE fault IS NULL ORDER BY place"
        ).to_arrow_table()
        if not self.spec.holds and len(found["id"].unique()) < len(found):
            named = option("columns", {"user": "NAME", "item": "NAME"})
            raise InputError(
                f"{self.label} looks like a table of {self.holds}, but its ids repeat. If it is "
                f"one, use {option('as_', self.holds)}. If it holds events, name their columns "
                f"with {named}: it has {', '.join(self.raw.names)}."
            )
        *columns, ids = (column.to_pylist() for column in found.columns)
        described = gathered(ids, attributes(self.raw.names, columns, self.roles, self.spec))
        arrays = [pa.array(each, pa.string()) for each in (described, described.values())]
        self.staging.add(self.holds, pa.table(arrays, names=["id", "attributes"]))
        return len(ids)

    def _stage(self) -> int:
        def given(role: str) -> str:
            return f'"{role}"' if role in self.roles else "NULL"

        source = "FROM checked WHERE fault IS NULL"
        kind = normalize.event_kind(self.spec.kind)
        usual = f"if({given('rating')} IS NULL, '{normalize.UNRATED}', '{normalize.RATED}')"
        values = {
            "events": [
                f"coalesce({given('user')}, {literal(GUEST)} || {given('basket')})",
                "item",
                f"coalesce({given('kind')}, {literal(kind) if kind else usual})",
                given("rating"),
                f"coalesce({given('count')}, 1)",
                *map(given, ("time", "text", "basket", "position")),
            ],
            "friends": ['"user"', "friend"],
            "links": ["item", "related", f"coalesce({given('weight')}, 1)"],
        }
        if "title" in self.roles:
            self.sql.execute(
                f"""INSERT INTO titles SELECT item, arg_max(title, (uses, title)) FROM (
                SELECT item, title, count(*) AS uses {source} AND title IS NOT NULL GROUP BY ALL)
                GROUP BY item"""
            )
        # Only a join can shuffle the rows, and sorting them is not free.
        if self.joins or "FROM days" in self.fields.get("time", ""):
            source += " ORDER BY place"
        # Pushed down to `raw`, the checks would work out every value a second time.
        self.sql.execute("SET disabled_optimizers = 'filter_pushdown'")
        rows = self.staging.insert(self.holds, f"SELECT {', '.join(values[self.holds])} {source}")
        self.sql.execute("RESET disabled_optimizers")
        return rows

    def _faults(self) -> tuple[int, str]:
        """How many rows are bad, and what is wrong with the first. Empty rows are not rows."""
        cells = ", ".join(self.raw.cell(n) for n in range(len(self.raw.names)))
        reasons = {n: check.reason for n, check in enumerate(self.checks) if check.reason}
        cases = " ".join(f"WHEN {n} THEN {reason}" for n, reason in reasons.items())
        [(count, rowid, fault, reason)] = self.sql.execute(
            f"""SELECT count(*), min(place), arg_min(fault, place),
                arg_min(CASE fault {cases} END, place)
            FROM checked WHERE fault IN {list(reasons)} AND coalesce({cells}) IS NOT NULL"""
        ).fetchall()
        if not count:
            return 0, ""
        role = self.checks[fault].role
        if reason.startswith("{}"):
            query = f"SELECT c{self.roles[role]} FROM raw WHERE rowid = {rowid}"
            [(value,)] = self.sql.execute(query).fetchall()
            reason = normalize.shown(value or "") + reason.removeprefix("{}")
        return count, f"{self._where(rowid, role)}: {reason}"

    def _where(self, rowid: int, role: str) -> str:
        column = column_words(self.raw.names, self.roles[role])
        return f"{self.label}, {self.raw.place(rowid)}, {column}"

    def _first_cells(self, position: int) -> list[str]:
        query = f"SELECT c{position} FROM raw WHERE c{position} <> '' LIMIT 20"
        return [cell for (cell,) in self.sql.execute(query).fetchall()]

    def _drop_position_of_words(self) -> None:
        """A column called `position` may as well hold jobs, or places on a page."""
        cells = (cell.strip().lower() for cell in self._first_cells(self.roles["position"]))
        known = [cell for cell in cells if cell not in normalize.MISSING]
        if sum(bool(re.fullmatch(r"[-+\d.,e ]*", cell)) for cell in known) * 2 < len(known):
            del self.roles["position"]

    def _third_is_time(self) -> bool:
        if self.raw.has_header or len(self.raw.names) != 3:
            return False
        dated = (re.match(r"\s*(\d{9,}|\d+[-/.]\d+[-/.]\d+)", c) for c in self._first_cells(2))
        return self.spec.holds in (None, "events") and any(dated)
