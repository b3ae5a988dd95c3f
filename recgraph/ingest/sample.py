"""A few hundred rows from all over a table, and what each column's values look like."""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from ..data.kinds import is_usual_kind
from ..data.normalize import MISSING
from ..data.sql import Connection
from ..support.ids import SPACES
from .raw import Raw

_ROWS, _CELLS = 500, 30_000
#: With fewer values than this, how often each comes says nothing.
ENOUGH = 20
#: The words for a verdict, in lower case.
YES = ("true", "yes", "y", "up", "recommended", "是")
NO = ("false", "no", "n", "down", "not recommended", "否")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = re.compile(
    r"(?i)(\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/]\d\d?[-/]\d\d(\d\d)?|\d\d?\.\d\d?\.\d{4}"
    rf"|\d\d\.\d\d\.\d\d|(\w+, )?(\d\d?[ -]{_MONTH}[ -]\d\d(\d\d)?|{_MONTH} \d\d?, \d{{4}})"
    r"|\d{8}(?=T))([ T,].*\d.*)?"
)
_DIGITS_OF_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d(\d{4}|\d{6})?")
_EPOCH_SECONDS = (6.3e8, 2.2e9)  # the years 1990 to 2039
_LIST = re.compile(r"(?s)\[.*\]|[^|]+(\|[^|]+)+|[\w.-]*\d[\w.-]*([,; ] ?[\w.-]*\d[\w.-]*)+")


@dataclass
class Column:
    """A column's cells in the sampled rows. An empty cell is ""."""

    position: int
    name: str
    cells: list[str]

    @cached_property
    def counts(self) -> Counter[str]:
        """How often each value comes, less those that stand for none."""
        return Counter(cell for cell in self.cells if cell and cell.lower() not in MISSING)

    @cached_property
    def numbers(self) -> list[float]:
        """The values in rising order if most are numbers, and otherwise none."""
        found = []
        for value, times in self.counts.items():
            if (number := _number(value)) is not None:
                found += [number] * times
        return sorted(found) if 2 * len(found) > self.counts.total() else []

    def share(self, test: Callable[[str], object]) -> float:
        """The share of the values that pass a test."""
        passed = sum(times for value, times in self.counts.items() if test(value))
        return passed / max(1, self.counts.total())

    @property
    def is_unique(self) -> bool:
        """Whether no value comes twice."""
        return len(self.counts) == self.counts.total() > 0

    @cached_property
    def is_dates(self) -> bool:
        """Whether the values are written dates."""
        return not self.numbers and self.share(_DATE.fullmatch) > 0.5

    @cached_property
    def is_times(self) -> bool:
        """Whether the values are written dates, or numbers that would be times of our age."""
        if not self.numbers:
            return self.is_dates
        start, end = _EPOCH_SECONDS
        low, high = (self.numbers[len(self.numbers) * n // 20] for n in (1, 19))
        if any(start * unit <= low and high < end * unit for unit in (1, 1e3, 1e6, 1e9)):
            return True
        return self.share(_DIGITS_OF_DATE.fullmatch) > 0.9

    def is_within(self, low: float, high: float) -> bool:
        """Whether the values are numbers in a range."""
        return bool(self.numbers) and low <= self.numbers[0] and self.numbers[-1] <= high

    @property
    def is_stars(self) -> bool:
        """Whether the values could be ratings on one of the usual scales."""
        return self.is_within(-10, 10) and any(self.numbers)

    @property
    def is_whole(self) -> bool:
        """Whether the values are whole numbers."""
        return bool(self.numbers) and all(number.is_integer() for number in self.numbers)

    @property
    def is_tallies(self) -> bool:
        """Whether the values are as counts of plays are: whole, mostly small and at times large."""
        if not self.is_whole or self.numbers[0] < 0 or self.numbers[-1] <= 10:
            return False
        low, middle, high = self.numbers[0], self.numbers[len(self.numbers) // 2], self.numbers[-1]
        return low <= max(1, high / 100) and middle <= high / 5 and high < 1e6

    @cached_property
    def is_kinds(self) -> bool:
        """Whether most values are words such as `view` and `purchase`."""
        return len(self.counts) <= 30 and not self.numbers and self.share(is_usual_kind) > 0.5

    @property
    def is_verdicts(self) -> bool:
        """Whether all values are words such as `true` and `false`, or `up` and `down`."""
        return bool(self.counts) and all(value.lower() in YES + NO for value in self.counts)

    @property
    def is_flags(self) -> bool:
        """Whether the values are verdicts, or 0 and 1."""
        return self.is_verdicts or (self.is_whole and self.is_within(0, 1))

    @property
    def is_lists(self) -> bool:
        """Whether the cells hold several ids each."""
        return not self.numbers and not self.is_dates and self.share(_LIST.fullmatch) > 0.5

    @property
    def has_any_length(self) -> bool:
        """Whether lists differ in length or have brackets, unlike ids in parts such as `7|XL`."""
        lengths = {len(re.split(r"[|,; ]+", cell)) for cell in self.counts}
        return len(lengths) > 1 or any(cell.startswith("[") for cell in self.counts)

    @property
    def numbers_rows(self) -> bool:
        """Whether the values count the rows, from 0 or from 1."""
        in_order = list(map(_number, self.counts)) == self.numbers
        return self.is_whole and len(self.numbers) > 1 and self.numbers[0] in (0, 1) and in_order

    @property
    def could_be_ids(self) -> bool:
        """Whether the values could name users or items."""
        if not self.counts or self.is_dates or self.is_kinds:
            return False
        if self.is_verdicts and len(self.counts) > 1:
            return False
        return self.is_whole or not self.is_within(-1000, 1000)

    def agreement(self, key: "Column") -> float:
        """How often rows with one `key` agree here. It is NaN if too few keys come twice."""
        first: dict[str, str] = {}
        agreed = []
        for name, cell in zip(key.cells, self.cells, strict=True):
            if name and cell:
                if name in first:
                    agreed.append(first[name] == cell)
                first.setdefault(name, cell)
        return sum(agreed) / len(agreed) if len(agreed) >= 5 else math.nan

    def describes(self, key: "Column") -> bool:
        """Whether this is an attribute of the user or the item in `key`, and not of each event."""
        varies = max(self.counts.values(), default=0) < 0.8 * self.counts.total()
        return varies and self.agreement(key) > 0.95

    def examples(self) -> str:
        """A few values, for a message."""
        return ", ".join(repr(value[:30]) for value in list(self.counts)[:3]) or "empty"

    def __str__(self) -> str:
        name = self.name.strip()
        return name if name == f"column {self.position + 1}" else repr(name[:40])


def sample(connection: Connection, raw: Raw) -> list[Column]:
    """The columns of evenly spread rows. A header that comes again is none of them."""
    [(size,)] = connection.execute(f"SELECT count(*) FROM {raw.table}").fetchall()
    step = math.ceil(size / max(ENOUGH, min(_ROWS, _CELLS // max(1, len(raw.names)))))
    # A step with a small factor could fall in with a pattern, such as ten rows for each user.
    while step > 7 and math.gcd(step, 2 * 3 * 5 * 7) > 1:
        step += 1
    rows = connection.execute(f"FROM {raw.table} WHERE rowid % {max(1, step)} = 0").fetchall()
    header = [name.strip(SPACES) for name in raw.names]
    cells = ([(cell or "").strip(SPACES) for cell in row[: len(header)]] for row in rows)
    kept = [row for row in cells if row != header and any(row)]
    return [Column(n, name, [row[n] for row in kept]) for n, name in enumerate(raw.names)]


def listed(columns: list[Column]) -> str:
    """Columns with a few values of each, for a message."""
    shown = [f"{column} ({column.examples()})" for column in columns[:12]]
    return ", ".join(shown) + (f" and {len(columns) - 12:,} more" if len(columns) > 12 else "")


def _number(text: str) -> float | None:
    try:
        number = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
