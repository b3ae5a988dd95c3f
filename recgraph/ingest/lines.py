"""Text whose lines are lists: a basket, or a user and then their items."""

import re
from collections import Counter
from pathlib import Path, PurePath

from ..data.sql import Connection
from .description import TableSpec
from .layout import SPACES, given_separator, split
from .names import is_known
from .raw import Raw, fill
from .refusal import QuestionError, Remedy


def read_lines(connection: Connection, path: Path, spec: TableSpec, label: str) -> Raw:
    """Read a row for each item of each line. A basket is named after its file and its line."""
    with path.open(encoding="utf-8") as file:
        lines = file.readlines()
    name = PurePath(label).name.partition(".")[0]
    owners, items, places = [], [], []
    records = split(lines, given_separator(spec) or _separator(lines[:1000]), spec.quote)
    for number, record in enumerate(records, 1):
        cells = [cell for cell in record if cell.strip()]
        if not cells or (number == 1 and spec.header):
            continue
        owner = cells.pop(0) if spec.layout == "adjacency" else f"{name}:{number}"
        owners += [owner] * len(cells)
        places += [number] * len(cells)
        items += cells
    fill(connection, [owners, items])
    return Raw(
        ["user" if spec.layout == "adjacency" else "basket", "item"],
        lambda rowid: f"{label}, line {places[rowid]}",
        "as adjacency lists" if spec.layout == "adjacency" else "as one basket a line",
        options=("separator", "header"),
        layout=spec.layout,
    )


def is_baskets(path: Path, spec: TableSpec, label: str) -> bool:
    """Whether a file is plainly one basket a line. Lists of any other sort are asked about."""
    if spec.names or spec.columns or spec.header or spec.holds not in (None, "events"):
        return False
    with path.open(encoding="utf-8") as file:
        lines = [line for line in file.readlines(2**16)[:200] if line.strip()]
    records = split(lines, given_separator(spec) or _separator(lines), spec.quote)
    lists = [cells for each in records if (cells := [c.strip() for c in each if c.strip()])]
    sizes = Counter(map(len, lists))
    if len(sizes) < 2 or max(sizes.values()) >= 0.7 * len(lists):
        return False
    if any(sum(map(is_known, cells[:200])) > 1 for cells in lists[:30]):
        return False
    firsts = [cells[0] for cells in lists]
    later = {cell for cells in lists for cell in cells[1:]}
    are_words = 2 * sum(bool(re.search(r"[^\W\d]", each)) for each in firsts) > len(firsts)
    if are_words and len(sizes) > 2 and 2 * sum(each in later for each in firsts) > len(firsts):
        return True
    if len({len(each) for each in records}) == 1 or (len(sizes) == 2 and max(sizes) < 4):
        return False  # It is a table with empty cells, or with a title over it.
    remedies = [
        Remedy("If each line is a user and then their items", {"loader": "adjacency"}),
        Remedy("If each line is a basket", {"loader": "baskets"}),
    ]
    if len(set(firsts)) < len(firsts):
        remedies.reverse()
    if given_separator(spec) is None and _separator(lines) != SPACES:
        own = {"separator": _separator(lines).replace("\t", "tab")}
        remedies = [Remedy(each.condition, {**each.options, **own}) for each in remedies]
    raise QuestionError(
        f"{label} has from {min(sizes)} to {max(sizes)} fields a line, as in "
        f"{lines[0].strip()[:60]!r}, so it is no table.",
        *remedies,
        Remedy(
            "If it is a table of users and items, some of whose rows are broken",
            {"columns": {"user": 1, "item": 2}, "skip_bad_rows": True},
        ),
    )


def _separator(lines: list[str]) -> str:
    """The mark that most lines have, or else spaces. An item's name may have spaces in it."""
    having = {mark: sum(mark in line for line in lines) for mark in ("\t", "::", ";", ",", "|")}
    best = max(having, key=having.__getitem__)
    return best if 5 * having[best] > len(lines) else SPACES
