"""From the text cells in `raw` to checked, typed rows in staging."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import pyarrow as pa

from ..data.metadata import Scale, spell
from ..data.normalize import RESERVED_KINDS
from ..data.sql import literal
from ..errors import RecgraphError
from ..support import limits
from .attributes import attributes
from .delimited import column_words
from .description import TableSpec
from .numbers import MISSING, number_sql
from .raw import Raw
from .roles import ROLES, assign
from .staging import Staging
from .times import time_sql

_TOTALS = "(grand )?totals?:?"
_LAST_ROWS = 100  # a row of totals is sought among these, since empty rows may follow it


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
        self.fields: dict[str, str] = {}
        self.checks: list[tuple[str, str, str]] = []  # (role, condition, words)

    def run(self, skip_bad_rows: bool) -> Tally:
        """Stage the sound rows. A bad one is an error, unless those are to be skipped."""
        for role in self.roles:
            self.fields[role] = self._field(role)
        cases = " ".join(f"WHEN {test} THEN {n}" for n, (_, test, _) in enumerate(self.checks))
        typed = ", ".join(f'{sql} AS "{role}"' for role, sql in self.fields.items())
        self.sql.execute(
            f"""CREATE OR REPLACE VIEW checked AS SELECT *, CASE {cases} END AS fault
            FROM (SELECT rowid AS place, *, {typed} FROM raw)"""
        )
        sound = self._stage()
        [(total,)] = self.sql.execute("SELECT count(*) FROM raw").fetchall()
        faulty, problem = self._faults() if sound < total else (0, "")
        skipped = faulty + self.raw.broken
        problem = f"{self.label}, {self.raw.first_broken}" if self.raw.broken else problem
        if skipped and not skip_bad_rows:
            others = f"the {skipped:,} bad rows" if skipped > 1 else "that row"
            raise RecgraphError(
                f"{problem} Nothing was written. Use --skip-bad-rows to load all but {others}."
            )
        self.sql.execute("DROP VIEW checked; DROP TABLE raw")
        names, described = self.raw.names, self.holds in ("items", "users")
        unused = [name for n, name in enumerate(names) if n not in self.roles.values()]
        columns = {role: names[position].strip() for role, position in self.roles.items()}
        return Tally(
            *(self.label, self.holds, self.raw.form, columns, [] if described else unused),
            *(self.raw.has_header, sound + skipped, skipped, problem),
        )

    def _field(self, role: str) -> str:
        cell, value = self.raw.cell(self.roles[role]), f'"{role}"'

        def check(condition: str, words: str) -> None:
            self.checks.append((role, condition, words))

        def where(rowid: int) -> str:
            return self._where(rowid, role)

        unread = f"{value} IS NULL AND lower({cell}) NOT IN {MISSING}"
        if role in ROLES[self.holds][0]:
            check(f"{value} IS NULL", f"the {role} is empty.")
            check(
                f"strlen({value}) > {limits.ID_BYTES}",
                f"an id has at most {limits.ID_BYTES:,} bytes.",
            )
            if self.raw.by_hand and self.raw.has_header and role == ROLES[self.holds][0][0]:
                check(self._is_header(), "")
            totals = "false"
            if self.raw.by_hand and self.holds in ("items", "users") and self._has_totals(cell):
                check(totals := f"lower({cell}) ~ '{_TOTALS}'", "")
                self.raw.notices.append(f"Passed over the row of totals in {self.label}.")
            elif self.raw.by_hand and self.holds == "events" and self._ends_in_totals(cell):
                words = "{} looks like a row of totals. If it is an event, move it up a row."
                check(totals := f"lower({cell}) ~ '{_TOTALS}'", words)
            if self.raw.by_hand:
                rounded = f"contains({value}, 'E+') AND {value} ~ '\\d[.,]\\d+E\\+\\d\\d'"
                check(rounded, "{} is an id that a spreadsheet has rounded.")
            if self._saved_as_floats(f"CASE WHEN NOT ({totals}) THEN {cell} END"):
                return f"{cell}[:-3]"
        elif role in ("rating", "count", "weight"):
            check(unread, "{} is not a number.")
            if role == "rating" and self.scale:
                outside = f"{value} NOT BETWEEN {self.scale[0]} AND {self.scale[1]}"
                check(outside, f"{{}} is outside the scale of {spell(self.scale)}.")
            if role == "weight":
                check(f"{value} <= 0", "{} is no weight: it must be above 0.")
            groups = role == "count" and self.raw.separator == ";"
            return number_sql(self.sql, cell, self.spec.decimal, groups, where)
        elif role == "time":
            check(unread, "{} is not a time. See --time-format, or use --column time=none.")
            return time_sql(self.sql, cell, self.spec.time_format, where)
        elif role == "kind":
            check(f"{value} IN {RESERVED_KINDS}", "{} cannot be a kind: the graph uses that name.")
            check(f"strlen({value}) > {limits.KIND_BYTES}", "{} is too long for a kind.")
            return f"lower({cell})"
        return cell

    def _stage(self) -> int:
        source = "FROM checked WHERE fault IS NULL"
        if self.holds in ("items", "users"):
            cells = ", ".join(f"{self.raw.cell(n)} AS c{n}" for n in range(len(self.raw.names)))
            found = self.sql.sql(
                f'SELECT {cells}, "{self.holds[:-1]}" AS id {source} ORDER BY place'
            ).to_arrow_table()
            ids = found["id"]
            if not self.spec.holds and len(ids.unique()) < len(ids):
                raise RecgraphError(
                    f"{self.label} looks like a table of {self.holds}, but its ids repeat. If it "
                    f"is one, use --as {self.holds}. If it holds events, name their columns with "
                    f"--column user=NAME --column item=NAME: it has {', '.join(self.raw.names)}."
                )
            columns = [column.to_pylist() for column in found.columns[:-1]]
            described = attributes(self.raw.names, columns, self.roles, self.spec)
            self.staging.add(self.holds, pa.table([ids, pa.array(described, pa.string())], "ia"))
            return len(ids)
        given = {role: f'"{role}"' for role in self.roles}
        rating, time, text = (given.get(role, "NULL") for role in ("rating", "time", "text"))
        kind = literal(self.spec.kind.strip().lower()) if self.spec.kind else "NULL"
        usual = f"CASE WHEN {rating} IS NULL THEN 'interacted' ELSE 'rated' END"
        values = {
            "events": f'"user", item, coalesce({given.get("kind", "NULL")}, {kind}, {usual}), '
            f"{rating}, coalesce({given.get('count', 'NULL')}, 1), {time}, {text}, NULL, NULL",
            "friends": '"user", friend',
            "links": f"item, related, coalesce({given.get('weight', 'NULL')}, 1)",
        }
        if "title" in given:
            self.sql.execute(
                f"""INSERT INTO titles SELECT item, arg_max(title, (uses, title)) FROM (
                SELECT item, title, count(*) AS uses {source} AND title IS NOT NULL GROUP BY ALL)
                GROUP BY item"""
            )
        # Only the join that reads written dates can shuffle rows, and sorting is not free.
        order = " ORDER BY place" * ("FROM days" in self.fields.get("time", ""))
        insert = f"INSERT INTO {self.holds} SELECT {values[self.holds]} {source}{order}"
        return self.sql.execute(insert).fetchall()[0][0]

    def _faults(self) -> tuple[int, str]:
        """How many rows are bad, and what is wrong with the first. Empty rows are not rows."""
        cells = ", ".join(self.raw.cell(n) for n in range(len(self.raw.names)))
        worded = [n for n, (_, _, words) in enumerate(self.checks) if words]
        bad = f"FROM checked WHERE fault IN {worded} AND coalesce({cells}) IS NOT NULL"
        [(count, rowid, fault)] = self.sql.execute(
            f"SELECT count(*), min(place), arg_min(fault, place) {bad}"
        ).fetchall()
        if not count:
            return 0, ""
        role, _, words = self.checks[fault]
        [(value,)] = self.sql.execute(
            f"SELECT c{self.roles[role]} FROM raw WHERE rowid = {rowid}"
        ).fetchall()
        return count, f"{self._where(rowid, role)}: {words.format(repr((value or '')[:60]))}"

    def _where(self, rowid: int, role: str) -> str:
        column = column_words(self.raw.names, self.roles[role])
        return f"{self.label}, {self.raw.place(rowid)}, {column}"

    def _saved_as_floats(self, cell: str) -> bool:
        """Whether every id is like 17850.0. Left so, they would not match another file's."""
        for test, wanted in ((f"{cell} !~ '\\d+\\.0'", False), (f"{cell} IS NOT NULL", True)):
            if (
                bool(self.sql.execute(f"SELECT 1 FROM raw WHERE {test} LIMIT 1").fetchall())
                != wanted
            ):
                return False
        return True

    def _has_totals(self, cell: str) -> bool:
        """Whether the one id without a digit is like "Total", in a row with no other word."""
        cells = ", ".join(f"c{n}" for n in range(len(self.raw.names)))
        rows = self.sql.execute(
            f"SELECT lower({cell}), {cells} FROM raw WHERE {cell} !~ '.*\\d.*' LIMIT 2"
        ).fetchall()
        if len(rows) != 1 or not re.fullmatch(_TOTALS, rows[0][0]):
            return False
        [(ids,)] = self.sql.execute(f"SELECT count({cell}) FROM raw").fetchall()
        return ids > 1 and _words(rows[0][1:]) == 1

    def _ends_in_totals(self, cell: str) -> bool:
        """Whether the last id is like "Total", as no other is, in a row with no other word."""
        cells = ", ".join(f"c{n}" for n in range(len(self.raw.names)))
        [(size,)] = self.sql.execute("SELECT count(*) FROM raw").fetchall()
        *others, (name, *last) = self.sql.execute(
            f"SELECT lower({cell}), {cells} FROM raw WHERE rowid >= {size - _LAST_ROWS} "
            f"AND {cell} IS NOT NULL ORDER BY rowid"
        ).fetchall() or [("",)]
        if not (others and re.fullmatch(_TOTALS, name) and _words(last) == 1):
            return False
        alike = f"SELECT count(*) FROM raw WHERE lower({cell}) ~ '{_TOTALS}'"
        return self.sql.execute(alike).fetchall() == [(1,)]

    def _is_header(self) -> str:
        """SQL for the header again, as where several exports were joined into one file."""
        return " AND ".join(f"c{n} = {literal(self.raw.names[n])}" for n in self.roles.values())

    def _third_is_time(self) -> bool:
        if (
            self.raw.has_header
            or len(self.raw.names) != 3
            or self.spec.holds not in (None, "events")
        ):
            return False
        sample = self.sql.execute("SELECT c2 FROM raw WHERE c2 <> '' LIMIT 20").fetchall()
        return any(re.match(r"\s*(\d{9,}|\d+[-/.]\d+[-/.]\d+)", cell) for (cell,) in sample)


def _words(cells: Iterable[str | None]) -> int:
    """How many of a row's cells have a letter."""
    return sum(any(map(str.isalpha, text or "")) for text in cells)
