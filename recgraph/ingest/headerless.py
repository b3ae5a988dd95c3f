"""The roles in a table with no header: a user and an item, and then whatever the values show."""

import re

from .refusal import QuestionError, Remedy
from .roles import ROLES, given_roles
from .sample import ENOUGH, Column, listed
from .table import Table

_IN_ORDER = {
    "items": ("item", "title", "genres"),
    "users": ("user",),
    "friends": ("user", "friend"),
    "links": ("item", "related", "weight"),
    "lookup": ("key", "title"),
}
_LIKE_USERS = re.compile(r"(?i:(u|usr|user|cust|customer)[-_ ]?\d+)|\S+@\S+|A[0-9A-Z]{11,27}")
_LIKE_ITEMS = re.compile(r"(?i:(i|item|sku|prod|product|movie|book)[-_ ]?\d+)|B0[0-9A-Z]{8}")


def roles_by_values(table: Table, holds: str) -> dict[str, int]:
    """The position of the column that plays each role, or a question if the values do not fit."""
    roles, free = given_roles(table, holds)
    if holds != "events":
        places = list(enumerate(_IN_ORDER[holds]))[: len(table.raw.names)]
        return roles | {r: n for n, r in places if r in free and n not in roles.values()}
    assumed = [role for role in ("user", "item") if role in free]
    spare = [column for column in table.columns if column.position not in roles.values()]
    if table.raw.by_hand:  # A file may have empty columns beside the table.
        spare = [column for column in spare if any(column.cells) or column.position in (2, 3)]
    ids, others = spare[: len(assumed)], spare[len(assumed) :]
    if len(ids) < len(assumed):
        return roles
    if "items" in table.spec.columns:  # What else a row has cannot be true of each of its items.
        free = [role for role in free if role not in ("rating", "count")]
    found = _other_roles(table, others, free)
    unwanted = [role for role, column in table.spec.columns.items() if column == "none"]
    explained = _other_roles(table, others, free + unwanted).values()
    left = [column for column in others if column.position not in explained and column.counts]
    roles |= {role: column.position for role, column in zip(assumed, ids, strict=True)} | found
    if assumed and (doubt := _doubt(table, roles, ids, left)):
        raise QuestionError(
            f"{table.label} has no header, and {doubt}. It has {listed(table.columns)}.",
            *likely_readings(table),
        )
    return {role: roles[role] for role in sum(ROLES[holds], ()) if role in roles}


def likely_readings(table: Table) -> list[Remedy]:
    """The roles that fit the values best, for the user to confirm."""
    given, free = given_roles(table, "events")
    spare = [column for column in table.columns if column.position not in given.values()]
    ids = [column for column in spare if column.could_be_ids and not column.is_lists]
    wanted = [role for role in ("user", "item") if role in free]
    lists = [column for column in spare if column.is_lists]
    if lists and "item" in wanted:
        wanted.remove("item")
    # The columns that could be something else come last.
    has_dates = any(column.is_dates for column in spare)
    ids.sort(
        key=lambda c: (c.is_times and not has_dates, len(c.counts) == 1, c.is_stars, c.numbers_rows)
    )
    ids.sort(
        key=lambda column: not (_is_like(column, _LIKE_USERS) or _is_like(column, _LIKE_ITEMS))
    )
    ids = sorted(ids[: len(wanted)], key=lambda column: column.position)
    if len(ids) < len(wanted):
        return []
    if len(ids) == 2 and _are_swapped(*ids):
        ids.reverse()
    roles = dict(zip(wanted, ids, strict=True))
    holding = " and ".join(f"{column} holds the {role}s" for role, column in roles.items())
    columns: dict[str, str | int] = {role: table.name_of(c.position) for role, c in roles.items()}
    if lists and "item" in free:
        history = columns | {"items": lists[0].position + 1, "time": "none"}
        both = " and ".join(filter(None, [holding, f"{lists[0]} a list of items, oldest first"]))
        return [Remedy(f"If {both}", {"columns": history})]
    others = [column for column in spare if column not in ids]
    columns |= {role: n + 1 for role, n in _other_roles(table, others, free).items()}
    if "rating" in free and any(c.is_within(-100, 100) and any(c.numbers) for c in others):
        columns.setdefault("rating", "none")
    remedies = [Remedy(f"If {holding}", {"columns": columns})]
    first = spare[:2]
    has_long_ids = any(column.is_times and column not in ids for column in first)
    if len(ids) == 2 and has_long_ids and all(column.could_be_ids for column in first):
        as_they_come = {"user": first[0].position + 1, "item": first[1].position + 1}
        condition = f"If {first[0]} holds the users and {first[1]} the items"
        remedies.append(Remedy(condition, {"columns": as_they_come}))
    return remedies


def _other_roles(table: Table, columns: list[Column], free: list[str]) -> dict[str, int]:
    """The columns that show themselves to be a time, a kind, a rating or a count."""
    roles: dict[str, int] = {}
    third, fourth = ([c for c in columns if c.position == n] for n in (2, 3))
    are_next = bool(third) and columns[0] is third[0]
    for column in sorted(columns, key=lambda each: not each.is_dates):
        if column.is_times:
            role = "time"
        elif column.is_kinds:
            role = "kind"
        elif column.position == 0 and column.numbers_rows:
            continue
        elif table.raw.by_hand and column.is_tallies:
            role = "count"
        elif column.is_stars or _is_mark(column, are_next):
            role = "rating"
        else:
            continue
        roles.setdefault(role, column.position)
    # The documented order goes on with a rating and a time, even if they are blank or small.
    is_program = not table.raw.by_hand
    if third and 2 not in roles.values() and (is_program or not third[0].counts):
        roles["rating"] = 2
    may_be_time = fourth and (is_program or fourth[0].numbers or not fourth[0].counts)
    if may_be_time and roles.get("rating") == 2 and "time" not in roles and roles.get("kind") != 3:
        roles = {role: n for role, n in roles.items() if n != 3} | {"time": 3}
    return {role: position for role, position in roles.items() if role in free}


def _doubt(table: Table, roles: dict[str, int], ids: list[Column], left: list[Column]) -> str:
    """Why the first columns may not be the user and the item, if there is a reason."""
    by_hand, has_others = table.raw.by_hand, len(table.columns) > len(ids)
    has_time = "time" in roles and table.columns[roles["time"]].is_times
    has_spare_ids = any(c.could_be_ids and not c.is_stars for c in table.columns if c not in ids)
    for column in ids:
        # Long numbers such as ISBNs are ids, unless a time is lacking and there are other ids.
        may_be_time = by_hand and has_spare_ids and not has_time and len(column.counts) > 1
        if column.is_dates or (column.is_times and may_be_time):
            return f"{column} looks like times"
    if not by_hand:  # A program's tuples are in the documented order.
        return ""
    for column in (*ids, *left):
        if column.is_lists and column.has_any_length:
            return f"{column} looks like lists"
    for column in ids:
        if has_others and column.counts and not column.could_be_ids:
            return f"{column} looks like {'kinds' if column.is_kinds else 'ratings'}"
    if len(ids) == 2 and _are_swapped(*ids):
        return "its items seem to come before its users"
    if (roles.get("rating"), roles.get("time")) == (2, 3):
        times = table.columns[3]
        # Small numbers may count seconds from some start, but then few of them repeat.
        if not times.is_times and ENOUGH <= times.counts.total() > 2 * len(times.counts):
            return f"{times} does not look like times"
    elif left:
        return f"nothing shows what {left[0]} is"
    number = roles.get("rating", roles.get("count"))
    if number is not None and len(ids) == 2 and _may_trade_places(ids, table.columns[number]):
        return f"{table.columns[number]} could as well hold ids, and an earlier column ratings"
    return ""


def _may_trade_places(ids: list[Column], ratings: Column) -> bool:
    """Whether one of the ids looks more like ratings than the column that was taken for them."""
    stars = [column for column in ids if column.is_stars]
    rows = len(ratings.cells)
    if not stars or not ratings.is_whole or rows < ENOUGH / 2:
        return False
    if not ratings.is_stars:
        return any(len(column.counts) < len(ratings.counts) for column in stars)
    # A user seldom rates an item twice.
    return _pairs(*ids) < 0.9 * rows and any(_pairs(each, ratings) == rows for each in ids)


def _is_mark(column: Column, after_ids: bool) -> bool:
    """Whether verdicts or numbers to 100 are ratings. In odd layouts, decimals are measurements."""
    if column.is_verdicts:
        return column.position == 2
    return column.is_within(-100, 100) and any(column.numbers) and (column.is_whole or after_ids)


def _pairs(one: Column, other: Column) -> int:
    return len(set(zip(one.cells, other.cells, strict=True)))


def _is_like(column: Column, pattern: re.Pattern[str]) -> bool:
    return column.share(pattern.fullmatch) > 0.5


def _are_swapped(first: Column, second: Column) -> bool:
    """Whether the ids themselves show the item to come before the user, as `sku7` and `u1` do."""
    if _is_like(first, _LIKE_USERS) or _is_like(second, _LIKE_ITEMS):
        return False
    return _is_like(first, _LIKE_ITEMS) or _is_like(second, _LIKE_USERS)
