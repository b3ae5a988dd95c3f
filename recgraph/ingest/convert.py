"""From the text cells in `raw` to checked, typed rows in staging."""

import re
from typing import NamedTuple

import pyarrow as pa

from ..data import normalize
from ..data.metadata import Scale, scale_in_words
from ..data.sql import literal
from ..errors import option
from ..support.ids import GUEST, SPACES
from .advice import repeated_ids
from .attributes import attributes, gathered
from .numbers import number_sql, plain_number_sql
from .raw import column_words, missing_sql
from .refusal import Remedy
from .roles import ROLES
from .spellings import spelled
from .staging import Staging
from .table import Table, Tally
from .times import time_sql
from .totals import ends_in_totals, has_totals, is_totals_sql

_NUMBERS = ("rating", "count", "weight", "position")
_SIDES = {"user": "users", "friend": "users", "item": "items", "related": "items"}


class _Check(NamedTuple):
    """SQL for a row that is not loaded, and for the reason, in which `{}` is the role's cell.

    A row with no reason is passed over: it is no row of data, and is not counted.
    """

    role: str
    condition: str
    reason: str | None


class Converter:
    """Stages one raw table. `fields` holds SQL for each role's value, `checks` for each fault."""

    def __init__(self, staging: Staging, table: Table, scale: Scale | None) -> None:
        self.staging, self.sql, self.table, self.scale = staging, staging.connection, table, scale
        self.raw, self.spec, self.label = table.raw, table.spec, table.label
        self.holds, self.roles = str(table.holds), table.roles
        self.fields: dict[str, str] = {}
        self.checks: list[_Check] = []
        self.joins: list[str] = []
        self.problems: list[str] = []

    def run(self) -> Tally:
        """Stage the sound rows, and count the bad ones."""
        self.sql.execute(f"ALTER TABLE {self.raw.table} RENAME TO raw")
        self.raw.table, self.staging.label = "raw", self.label
        for name, pattern in self.spec.only.items():
            if (position := self.table.find(name)) is not None:
                unwanted = f"NOT regexp_full_match(coalesce(c{position}, ''), {literal(pattern)})"
                self.checks.append(_Check("", unwanted, None))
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
        [(total,)] = self.sql.execute("SELECT count(*) FROM raw").fetchall()
        sound = self._stage_attributes() if self.holds in ("items", "users") else self._stage(total)
        faulty, problem, remedies = self._faults(sound) if sound < total else (0, "", [])
        self.sql.execute("DROP VIEW checked; DROP TABLE raw")
        skipped = faulty + self.raw.broken
        return Tally(
            self.table,
            sound + skipped,
            skipped,
            self.raw.first_broken or problem,
            remedies,
            self._options(),
        )

    def _options(self) -> set[str]:
        written = {role for role, position in self.roles.items() if position not in self.raw.typed}
        applies = {
            "kind": self.holds == "events",
            "user": self.holds == "events",
            "counts": self.holds == "events",
            "sentiment": "text" in self.roles,
            "time_format": "time" in self.roles,
            "decimal": self.holds in ("items", "users") or not written.isdisjoint(_NUMBERS),
        }
        found = {name for name, does in applies.items() if does}
        return {"columns", "as_", "skip_bad_rows", "missing", *self.raw.options, *found}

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
            self._check(role, unread, f"{{}} is not a time. See {option('time_format')}.")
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
        if not decimal and role == "count" and self._has_decimal_comma(self.roles[role]):
            decimal = ","
        if is_plain and not groups and decimal != ",":
            return plain_number_sql(cell)
        return number_sql(self.sql, self.raw.cell(self.roles[role]), decimal, groups, where)

    def _has_decimal_comma(self, position: int) -> bool:
        """Whether only the ratings show how to read a count such as 1.200, as 4,5 does."""
        if "rating" not in self.roles or self.spec.decimal:
            return False
        ratings, counts = (self.table.columns[n].counts for n in (self.roles["rating"], position))
        return any(re.fullmatch(r"\d+,\d\d?", each) for each in ratings) and all(
            re.fullmatch(r"-?(\d+|[1-9]\d?\d?(\.\d{3})+)", each) for each in counts
        )

    def _spelled(self, role: str) -> str:
        """SQL for an id, a basket, a kind or a text."""
        stored = self.staging.older_ids[_SIDES[role]] if role in _SIDES else ()
        found = spelled(self.sql, role, f"c{self.roles[role]}", stored, self.raw.is_bare)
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
        noun = self.holds[:-1]
        query = f'SELECT place, "{noun}" FROM checked WHERE fault IS NULL ORDER BY place'
        ids: dict[int, str] = dict(self.sql.execute(query).fetchall())
        if self.table.must_be_unique and len(set(ids.values())) < len(ids):
            raise repeated_ids(self.table)
        found = self.sql.sql("FROM raw").to_arrow_table()
        columns = []
        for name, cells in zip(self.raw.names, found.columns, strict=False):
            texts = ((n, cell) for n, cell in enumerate(cells.to_pylist()) if cell and n in ids)
            if self.raw.by_hand:  # What a program wrote is kept with its spaces.
                texts = ((n, text) for n, cell in texts if (text := cell.strip(SPACES)))
            columns.append((name, dict(texts)))
        records = attributes([*columns, *self.raw.rare.items()], self.roles, self.spec)
        described = gathered(list(ids.values()), [records.get(row, {}) for row in ids])
        arrays = [pa.array(each, pa.string()) for each in (described, described.values())]
        self.staging.add(self.holds, pa.table(arrays, names=["id", "attributes"]))
        return len(ids)

    def _stage(self, total: int) -> int:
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
            part = "part" if self.raw.has_parts else "0"
            self.sql.execute(
                f"""INSERT INTO titles SELECT item, arg_min(title, file) FROM (
                    SELECT item, file, arg_max(title, (uses, title)) AS title FROM (
                        SELECT item, title, {part} AS file, count(*) AS uses
                        {source} AND title IS NOT NULL GROUP BY ALL)
                    GROUP BY ALL)
                GROUP BY item"""
            )
        order = ""
        # Only a join can shuffle the rows, and sorting them is not free.
        if self.joins or "FROM days" in self.fields.get("time", ""):
            order = " ORDER BY place"
        # Pushed down to `raw`, the checks would work out every value a second time.
        self.sql.execute("SET disabled_optimizers = 'filter_pushdown'")
        query = f"SELECT {', '.join(values[self.holds])} {source}{order}"
        rows = self.staging.insert(self.holds, query)
        if self.raw.has_parts and rows:
            staged = "FROM raw" if rows == total else source
            sizes = self.sql.execute(f"SELECT part, count(*) {staged} GROUP BY 1 ORDER BY 1")
            self.staging.split_turn([(self.table.parts[n].label, k) for n, k in sizes.fetchall()])
        self.sql.execute("RESET disabled_optimizers")
        return rows

    def _faults(self, sound: int) -> tuple[int, str, list[Remedy]]:
        """How many rows are bad, what is wrong with the first, and what else than skipping helps.

        Empty rows are not rows.
        """
        cells = ", ".join(f"c{n}" for n in range(len(self.raw.names)))
        reasons = {n: check.reason for n, check in enumerate(self.checks) if check.reason}
        cases = " ".join(f"WHEN {n} THEN {reason}" for n, reason in reasons.items())
        [(count, rowid, fault, reason)] = self.sql.execute(
            f"""SELECT count(*), min(place), arg_min(fault, place),
                arg_min(CASE fault {cases} END, place)
            FROM checked WHERE CASE WHEN fault IN {list(reasons)}
                THEN trim(concat({cells}), {literal(SPACES)}) <> '' END"""
        ).fetchall()
        if not count:
            return 0, "", []
        role, remedies = self.checks[fault].role, []
        if reason.startswith("{}"):
            query = f"SELECT c{self.roles[role]} FROM raw WHERE rowid = {rowid}"
            [(value,)] = self.sql.execute(query).fetchall()
            reason = normalize.shown(value or "") + reason.removeprefix("{}")
            if role in (*_NUMBERS, "time") and self._is_placeholder(role, value or ""):
                missing = {"missing": f"{role}={value.strip()}"}
                remedies.append(Remedy(f"If it stands for no {role}", missing))
        if count > sound and role in ROLES[self.holds][1] and not remedies:
            remedies.append(Remedy(f"If that is not the {role}", {"columns": {role: "none"}}))
        return count, f"{self._where(rowid, role)}: {reason}", remedies

    def _is_placeholder(self, role: str, value: str) -> bool:
        """Whether a bad value is like -1 or `unknown`, and comes often in a column of good ones."""
        column = self.table.columns[self.roles[role]]
        if value.strip() in ("-1", "0", "-1.0", "0.0"):
            return True
        return column.counts[value.strip()] > 2 and bool(column.numbers or column.is_dates)

    def _where(self, rowid: int, role: str) -> str:
        column = column_words(self.raw.names, self.roles[role])
        return f"{self.raw.place(rowid)}, {column}"
