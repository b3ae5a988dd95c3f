"""Judging a reading of events by its values, before anything is written.

What an option or a description has said is never asked about.
"""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from statistics import median

from ..data.kinds import default_kind_weight
from ..data.metadata import like_threshold, scale_in_words, usual_scale
from ..data.normalize import MISSING
from .names import (
    flagged_kind,
    is_doubtful_item,
    is_of_an_event,
    is_opaque,
    is_opinion,
    is_other_number,
    is_verdict,
    may_be_group,
    subject,
    suggests,
)
from .refusal import QuestionError, Remedy
from .reshape import missing_values
from .sample import ENOUGH, Column
from .table import Table

_NOBODY = (
    *MISSING,
    "unknown",
    "anonymous",
    "anon",
    "guest",
    "undefined",
    "(not set)",
    "匿名",
    "游客",
)
_NOBODYS_NUMBERS = ("0", "-1", "0.0", "-1.0")


def find_nobody(table: Table, may_ask: bool) -> None:
    """Where a word such as `NA` is the user of far too many rows, make those rows guests'."""
    if "user" not in table.roles or missing_values(table, "user"):
        return
    column = table.column("user")
    counts = Counter(filter(None, column.cells))
    for value, times in counts.most_common(3):
        others = [n for other, n in counts.items() if other != value]
        if value.lower() in _NOBODY and others:
            stands_out = times >= max(3, 2 * max(others)) or times >= 10 * median(others)
        else:
            stands_out = value in _NOBODYS_NUMBERS and times >= max(
                ENOUGH, 5 * max(others, default=times)
            )
        if not stands_out:
            continue
        share = f"{value!r} is the user of about {times / len(column.cells):.0%} of the rows"
        meaning: dict[str, object] = {"missing": f"user={value}"}
        if "basket" in table.roles and value.lower() in _NOBODY:
            table.spec = replace(table.spec, missing=[*table.spec.missing, f"user={value}"])
            table.raw.notices.append(f"{table.label}: {share}, so those are taken for guests'.")
        elif may_ask:
            if "basket" not in table.roles:
                meaning["skip_bad_rows"] = True
            outcome = "make them guests'" if "basket" in table.roles else "leave them out"
            raise QuestionError(
                f"{table.label}, {column}: {share}.",
                Remedy(f"If it stands for nobody, to {outcome}", meaning),
                Remedy("If it is a real user", {"missing": "user="}),
            )


def check_ids(table: Table) -> None:
    """Ask about a user or an item whose values are something else."""
    for role in ("user", "item"):
        if role not in table.roles or role in table.spec.columns or not table.raw.has_header:
            continue
        column, remedies = table.column(role), []
        spare = [c for c in table.unused if c.could_be_ids and not (c.is_stars or c.is_times)]
        spare = [c for c in spare if len(c.counts) > len(column.counts) and not c.is_unique]
        if column.is_dates and len(column.counts) > 1:
            problem = "looks like times"
        elif role == "item" and column.is_lists and column.has_any_length:
            problem = "looks like lists"
            named = {"columns": {"items": table.name_of(column.position)}}
            remedies.append(Remedy("If each is a list of items, oldest first", named))
        elif role == "item" and is_doubtful_item(column.name) and spare and len(column.counts) < 10:
            problem = "has few values"
        elif spare := _rivals(table, role):
            problem = f"{spare[0]} is too, and has more values"
        else:
            continue
        for other in spare[:1]:
            named = {"columns": {role: table.name_of(other.position)}}
            remedies.append(Remedy(f"If {other} ({other.examples()}) holds the {role}s", named))
        raise QuestionError(
            f"{table.label}: {column} ({column.examples()}) is named like the {role}, "
            f"but {problem}.",
            *remedies,
            Remedy(f"If it does hold the {role}s", _naming(table, role, column)),
        )


def check_unused(table: Table) -> None:
    """Ask about columns that have no role, but could well be the rating, the time or the kind."""
    doubts = doubtful_columns(table) if table.raw.has_header else []
    if not doubts:
        return
    every_role = [role for _, roles in doubts for role in roles]
    raise QuestionError(
        f"{table.label}: "
        + "; ".join(f"{c} ({c.examples()}) could be the {' or the '.join(r)}" for c, r in doubts)
        + ". No name says so.",
        *namings(table, {}, doubts),
        Remedy("To leave that out", {"columns": dict.fromkeys(every_role, "none")}),
    )


def doubtful_columns(table: Table) -> list[tuple[Column, list[str]]]:
    """The unused columns whose values fit a role that is still open, each with those roles."""
    ids = [table.column(role) for role in ("user", "item") if role in table.roles]
    settled, doubts = {*table.roles, *table.spec.columns}, []
    for column in table.unused:
        if len(column.counts) < 2 or not column.name.strip():
            continue
        if not is_of_an_event(column.name) and not _flags_dislikes(column):
            continue
        roles = [role for role in _possible_roles(table, column) if role not in settled]
        if roles and (is_opaque(column.name) or not any(column.describes(key) for key in ids)):
            doubts.append((column, roles))
            settled.add(roles[0])
    return doubts


def namings(
    table: Table, ids: Mapping[str, Column], doubts: list[tuple[Column, list[str]]]
) -> list[Remedy]:
    """The remedies that name these ids, one for each reading of the first doubtful column."""
    readings = [{roles[0]: column for column, roles in doubts}]
    for column, roles in doubts[:1]:
        others = {role: each for role, each in readings[0].items() if each is not column}
        readings += [others | {role: column} for role in roles[1:] if role not in others]
    remedies = []
    for reading in readings:
        named = {**ids, **reading}
        holding = [f"{column} holds the {role}s" for role, column in named.items()]
        condition = " and ".join(filter(None, [", ".join(holding[:-1]), holding[-1]]))
        columns = {role: table.name_of(column.position) for role, column in named.items()}
        # Any further column of numbers would be asked about next.
        if any(column.numbers and column not in named.values() for column in table.unused):
            columns |= {role: "none" for _, roles in doubts for role in roles if role not in named}
        remedies.append(Remedy(f"If {condition}", {"columns": columns}))
    return remedies


def check_ratings(table: Table) -> None:
    """Ask about ratings of no known scale that hold a code, or look like something else."""
    if "rating" not in table.roles or not (column := table.column("rating")).numbers:
        return
    values, where = column.numbers, f"{table.label}, {column}"
    if not missing_values(table, "rating") and (code := _code_for_unrated(table)) is not None:
        others = [value for value in values if value != code] or values
        low, high = usual_scale((min(code, others[0]), max(code, others[-1])))
        raise QuestionError(
            f"{where}: {code:g} stands apart from the other ratings, which run from "
            f"{others[0]:g} to {others[-1]:g}.",
            Remedy("If it means not rated", {"missing": f"rating={code:g}"}),
            Remedy("If it is a rating", {"scale": f"{low:g}:{high:g}"}),
        )
    if "rating" in table.spec.columns:
        return
    scale = usual_scale((values[0], values[-1]), len(values))
    liked = sum(value >= like_threshold(scale) for value in values) / len(values)
    # With no name to call them ratings, less is enough to doubt it.
    few = 0.3 if table.raw.by_hand and not table.raw.has_header and values[0] == 1 else 0.1
    is_skewed = scale != (0, 1) and liked < few and values[len(values) // 3] == values[0]
    remedies = [
        Remedy("If they are ratings", _naming(table, "rating", column)),
        Remedy("To leave them out", {"columns": {"rating": "none"}}),
    ]
    if values[0] > 1000 and column.is_whole and not column.is_tallies:
        problem = "look like times" if column.is_times else "look like ids"
        remedies.reverse()
    elif len(values) >= ENOUGH and (is_skewed or not liked):
        problem = (
            f"would make {liked:.0%} of the events likes, on a scale of {scale_in_words(scale)}"
        )
        if "count" not in table.roles and values[0] > 0:
            counts = {"count": table.name_of(column.position), "rating": "none"}
            remedies.insert(0, Remedy("If they are counts", {"columns": counts}))
    else:
        return
    raise QuestionError(f"{where}: ratings such as {column.examples()} {problem}.", *remedies)


def _rivals(table: Table, role: str) -> list[Column]:
    """The unused columns that may be the real users or items, those with the most values first.

    The chosen one may only group them, as an artist does tracks, or number the lines of an order.
    A product beside its finer `sku` does neither.
    """
    chosen, found = table.column(role), []
    about = subject(chosen.name)
    may_number_lines = about == "item" and "basket" in table.roles and chosen.is_within(0, 1000)
    for other in table.unused:
        is_named = suggests(other.name, role) and subject(other.name) != about
        if not is_named or not other.could_be_ids or len(other.counts) < 1.5 * len(chosen.counts):
            continue
        agreement = chosen.agreement(other)
        if may_be_group(chosen.name):
            is_rival = math.isnan(agreement) or agreement > 0.8
        else:
            is_rival = may_number_lines and not may_be_group(other.name) and not agreement > 0.8
        if is_rival:
            found.append(other)
    # One count for each user and artist is a total, whatever track stands beside it.
    is_counted = table.roles.keys() >= {"user", "item", "count"} and "basket" not in table.roles
    if found and is_counted and table.is_key(table.column("user"), table.column("item")):
        return []
    return sorted(found, key=lambda column: -len(column.counts))


def _flags_dislikes(column: Column) -> bool:
    return column.is_flags and flagged_kind(column.name) is not None


def _code_for_unrated(table: Table) -> float | None:
    """A number such as -1, 0 or 99 that is unlike the ratings beside it."""
    values, cell = table.column("rating").numbers, f"c{table.roles['rating']}"
    # The sample may have missed a rare -1, and one is enough to widen the scale.
    rare = f"SELECT 1 FROM {table.raw.table} WHERE {cell} = '-1' OR {cell} = '-1.0' LIMIT 1"
    if values[0] >= 0 and table.connection.execute(rare).fetchall():
        values = [-1.0, *values]
    different = sorted(set(values))
    if len(different) < 2:
        return None
    if different[0] in (-1, -9, -99, -999) and different[1] >= 0 and different[-1] > 2:
        return different[0]
    if different[-1] in (99, 999) and different[-2] <= 10 and len(different) > 3:
        return different[-1]
    zeros, lowest = values.count(0), sum(0 < value <= values[-1] / 5 for value in values)
    has_many_zeros = values[0] == 0 and zeros >= max(ENOUGH / 2, len(values) / 10, 5 * lowest)
    return 0.0 if has_many_zeros and 5 <= values[-1] <= 10 and len(different) > 3 else None


def _possible_roles(table: Table, column: Column) -> list[str]:
    """The roles that an unused column's values would fit."""
    if column.is_dates:
        return ["time"]
    is_rated = "rating" in table.roles or "rating" in table.spec.columns
    if _flags_dislikes(column):
        return [] if is_rated or table.spec.kind else ["kind"]
    if column.is_verdicts or column.is_within(0, 1):
        is_vote = "down" in map(str.lower, column.counts)
        return ["rating"] if is_vote or is_verdict(column.name) or is_opaque(column.name) else []
    if not column.numbers:
        means_no = len(column.counts) <= 30 and min(map(default_kind_weight, column.counts)) < 0
        return ["kind"] if means_no and not table.spec.kind else []
    if is_other_number(column.name):
        return []
    if column.is_times:
        return ["time"]
    if (is_rated or "count" in table.roles) and not is_opaque(column.name):
        return ["rating"] if is_opinion(column.name) and column.is_stars else []
    if column.is_tallies:
        return ["count"]
    if column.is_stars:
        if not column.is_whole or column.numbers[0] < 1:
            return ["rating"]
        is_mostly_one = len(column.numbers) > 4 and column.numbers[len(column.numbers) // 3] == 1
        return ["count", "rating"] if is_mostly_one else ["rating", "count"]
    return ["count", "rating"] if is_opaque(column.name) and column.is_within(0, 100) else []


def _naming(table: Table, role: str, column: Column) -> dict[str, object]:
    return {"columns": {role: table.name_of(column.position)}}
