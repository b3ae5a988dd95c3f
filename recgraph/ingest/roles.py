"""What a table with a header holds, and which column is the user, which the item, and so on.

Names propose, and the values decide.
"""

import re
from collections.abc import Iterator

from ..data.kinds import is_usual_kind
from ..errors import UsageError, unknown
from .names import (
    is_doubtful_item,
    is_near,
    is_of_an_event,
    is_usual,
    spellings,
    squeezed,
    subject,
    suggests,
    words,
)
from .sample import Column
from .table import Table
from .times import SPREADSHEET_DAYS

# For each table: the roles that it needs, and those that it may have.
ROLES = {
    "events": (
        ("user", "item"),
        ("rating", "count", "time", "kind", "text", "title", "basket", "position"),
    ),
    "items": (("item",), ("title", "genres")),
    "users": (("user",), ()),
    "friends": (("user", "friend"), ()),
    "links": (("item", "related"), ("weight",)),
    "lookup": (("key",), ("title",)),
}
_OF_PEOPLE = {"age", "gender", "sex", "occupation", "年龄", "性别"}


def role_named(name: str, holds: str) -> str | None:
    """The role that an option or a description means by a name, if such a table has it."""
    needed, optional = ROLES[holds]
    role = {"id": needed[0], "genre": "genres", "timestamp": "time"}.get(name, name)
    return role if role in (*needed, *optional) else None


def given_roles(table: Table, holds: str) -> tuple[dict[str, int], list[str]]:
    """The roles that the description gives to columns, and those that it leaves open."""
    everything = [*ROLES[holds][0], *ROLES[holds][1]]
    roles, free = {}, list(everything)
    for name, column in table.spec.columns.items():
        if name == "items" and holds == "events":  # Its lists have become rows by now.
            continue
        if (role := role_named(name, holds)) is None:
            raise UsageError(unknown(f"role for a column of {holds}", name, everything))
        if str(column) == "none" or (role, column) == ("position", "basket"):
            free = [each for each in free if each != role]
        elif (position := table.find(column)) is not None:
            roles[role], free = position, [each for each in free if each != role]
    return roles, free


def roles_by_name(table: Table, holds: str) -> dict[str, int]:
    """The position of the column that plays each role. Some that are needed may be lacking."""
    roles, free = given_roles(table, holds)
    for find in (_usual, _near):
        for role in (each for each in free if each not in roles):
            # Numbered baskets may serve as positions too.
            taken = [n for other, n in roles.items() if (role, other) != ("basket", "position")]
            taken += [n for n, name in enumerate(table.raw.names) if name in table.spec.ignore]
            if len(set(taken)) < len(table.raw.names):
                found = (n for n in find(table, holds, role, roles) if n not in taken)
                if (position := next(found, None)) is not None:
                    roles[role] = position
    if "item" in free and "item" not in roles:
        _find_item(table, roles)
    if holds == "events":
        _check_by_values(table, roles, free)
    needed = ROLES[holds][0]
    if holds in ("friends", "links") and {*needed} <= {*free} and not {*needed} <= roles.keys():
        roles |= {role: n for n, role in enumerate(needed) if n < len(table.raw.names)}
    return {role: roles[role] for role in (*needed, *ROLES[holds][1]) if role in roles}


def guess_holds(table: Table) -> str | None:
    """What a table with a header holds, or None if it does not show that by itself."""
    names, given = table.raw.names, table.spec.columns

    def has(role: str) -> bool:
        return str(given.get(role, "none")) != "none" or any(is_usual(n, role) for n in names)

    def may_have(role: str) -> bool:
        return has(role) or any(is_near(name, role) for name in names)

    keys = set(map(squeezed, names))
    has_user = has("user") or has("session") or table.spec.user is not None
    # Half an event table must not pass for a table of attributes.
    is_of_events = any(has(role) for role in ("rating", "count", "time")) or (
        has("kind") and any(column.is_kinds for column in table.columns)
    )
    # A user's `favorite_movie_id` is one of their attributes.
    may_describe = not (is_of_events or has("item") or has("basket") or has("friend"))
    if may_describe and "items" not in given and may_have("item") and _is_keyed(table, "user"):
        return "users" if keys & _OF_PEOPLE else None
    if has_user and keys & _OF_PEOPLE and not has_sure_item(table) and not has("rating"):
        users = [column for column in table.columns if is_usual(column.name, "user")]
        if not has("item") or any(column.is_unique for column in users):
            return "users"
    if has_user and has("item"):
        return "events"
    if has_user and has("friend"):
        return "friends"
    if has("item") and has("related"):
        return "links"
    if (has_user or _has_basket(table, is_of_events)) and (may_have("item") or "items" in given):
        return "events"
    is_named = has("title") or has("genres") or any(is_near(name, "title") for name in names)
    if not has_user and (has("item") or "id" in keys) and is_named:
        is_personal = any(re.match(r"(my|your) ", words(name)) for name in names)
        is_catalog = has("genres") and not may_have("user")
        if not is_personal and (is_catalog or not is_of_events):
            return "items"
    if may_have("user") and may_have("item"):
        return "events"
    named_items = any(is_near(name, "title") or squeezed(name) == "title" for name in names)
    return "events" if may_have("user") and named_items else None


def has_sure_item(table: Table) -> bool:
    """Whether some column's name says that it holds items, as `Location` does not."""
    named = any(suggests(n, "item") and not is_doubtful_item(n) for n in table.raw.names)
    return named or bool(table.spec.columns.keys() & {"item", "items"})


def _has_basket(table: Table, is_of_events: bool) -> bool:
    """A table of items may well say in which order they are shown, or which order had them last."""
    names = [n for n in table.raw.names if squeezed(n) not in ("order", "orderidx", "ordercode")]
    if "basket" in table.spec.columns or any(is_usual(name, "basket") for name in names):
        return True
    is_named = any(is_near(name, "basket") for name in names)
    return is_named and (is_of_events or not _is_keyed(table, "item"))


def _is_keyed(table: Table, role: str) -> bool:
    """Whether there is one row for each user or each item, under a usual name."""
    named = (column for column in table.columns if is_usual(column.name, role))
    return any(column.is_unique and table.is_key(column) for column in named)


def _usual(table: Table, holds: str, role: str, roles: dict[str, int]) -> list[int]:
    """The columns that have one of a role's usual names, best first."""
    ranks = {} if role == "key" else dict(spellings(role))
    if ROLES[holds][0] == (role,):
        ranks["id"] = len(ranks)
    elif role == "title" and holds == "events":
        ranks |= dict.fromkeys(["description", "itemdescription", "productdescription"], len(ranks))
        if any(is_near(name, "title") for name in table.raw.names):
            del ranks["name"]  # It may be the order's name, or the user's.
    if role == "title" and "item" in roles:  # `track_name` goes with `track_id`.
        about = squeezed(subject(table.raw.names[roles["item"]]))
        ranks |= dict.fromkeys([f"{about}name", f"{about}title"], 1)
    keys = list(map(squeezed, table.raw.names))
    found = [n for n, key in enumerate(keys) if key in ranks and not is_doubtful_item(key)]
    found.sort(key=lambda n: ranks[keys[n]])
    if len(found) > 1 and holds in ("items", "users") and role == holds[:-1]:
        # `article_id` goes before `product_code`, which several articles share.
        found.sort(key=lambda n: (not table.columns[n].is_unique, not re.search(".id$", keys[n])))
    elif len(found) > 1 and role in ("user", "item"):
        # A column that is often empty, or always the same, gives way to one that is not.
        found.sort(key=lambda n: _is_poor_id(table.columns[n]))
    elif len(found) > 1:
        found.sort(key=lambda n: not _fits(table.columns[n], role))
    return found


def _near(table: Table, holds: str, role: str, roles: dict[str, int]) -> Iterator[int]:
    """The columns whose name is near to a role's and whose values fit it, and then sessions."""
    if role in ("user", "item", "basket", "title", "rating", "count", "time"):
        for n, name in enumerate(table.raw.names):
            if is_near(name, role) and _fits(table.columns[n], role):
                is_sure = role != "rating" or not squeezed(name).endswith("score")
                # An item's average or its first day on sale is the same in all its rows.
                if role in ("rating", "time") and "item" in roles:
                    is_sure &= not table.columns[n].describes(table.columns[roles["item"]])
                if role == "item" and holds == "events":
                    is_sure &= not _numbers_lines(table, table.columns[n], roles)
                if is_sure:
                    yield n
    if role in ("user", "basket"):  # A session is the user where there is no other.
        yield from (n for n, name in enumerate(table.raw.names) if suggests(name, "session"))


def _numbers_lines(table: Table, ids: Column, roles: dict[str, int]) -> bool:
    """Whether each row has an id of its own, although the titles repeat."""
    if "title" not in roles or not ids.is_unique:
        return False
    titles = table.columns[roles["title"]].counts
    return 2 * len(titles) <= titles.total() and len(titles) > 1 and table.is_key(ids)


def _is_price(table: Table, roles: dict[str, int]) -> bool:
    """Whether the column that was taken for the rating is the `Rate` of an invoice."""
    rates, keys = table.columns[roles["rating"]], set(map(squeezed, table.raw.names))
    if squeezed(rates.name) != "rate" or not rates.numbers:
        return False
    is_of_sales = "basket" in roles or bool(keys & {"qty", "quantity", "amount"})
    is_fixed = "item" in roles and rates.describes(table.columns[roles["item"]])
    return (is_of_sales and is_fixed) or ((is_of_sales or is_fixed) and not rates.is_stars)


def _fits(column: Column, role: str) -> bool:
    if role == "time":
        return column.is_times or column.is_within(*SPREADSHEET_DAYS)
    if role == "kind":
        return column.is_kinds
    if role == "rating":
        return column.is_within(-100, 100)
    if role in ("count", "position"):
        return bool(column.numbers)
    return bool(column.counts) and not column.is_dates


def _is_poor_id(column: Column) -> bool:
    return len(column.counts) < 2 or 2 * column.counts.total() < len(column.cells)


def _find_item(table: Table, roles: dict[str, int]) -> None:
    """With no better item, a title serves as one, or else a column such as `Location`."""
    names = table.raw.names
    doubtful = [n for n, name in enumerate(names) if is_doubtful_item(name)]
    doubtful = [n for n in doubtful if n not in roles.values()]
    doubtful.sort(key=lambda n: spellings("item")[squeezed(names[n])])
    title = roles.get("title")
    if doubtful and (title is None or not is_near(names[title], "title")):
        roles["item"] = doubtful[0]
    elif title is not None:
        roles["item"] = title


def _check_by_values(table: Table, roles: dict[str, int], free: list[str]) -> None:
    """Take a role from a column whose values deny it, and give one to a column that shows it."""
    if "position" in free and "position" in roles:
        # A column called `position` may as well hold jobs, or places on a page.
        places = table.columns[roles["position"]]
        if places.counts and not places.numbers:
            del roles["position"]
    if "rating" in free and "rating" in roles and _is_price(table, roles):
        del roles["rating"]
    if "title" in free and roles.keys() >= {"title", "item"}:
        # The title of a review, or the name of a user, changes from row to row of one item.
        titles, items = table.columns[roles["title"]], table.columns[roles["item"]]
        if titles.agreement(items) < 0.5:
            del roles["title"]
    if len(set(roles.values())) == len(table.raw.names):
        return
    spare = [c for c in table.columns if c.position not in roles.values()]
    spare = [c for c in spare if c.name not in table.spec.ignore and is_of_an_event(c.name)]
    if "kind" in free and not table.spec.kind:
        kinds = [
            column
            for column in spare
            if column.is_kinds or (is_near(column.name, "kind") and column.share(is_usual_kind))
        ]
        if kinds and ("kind" not in roles or not table.columns[roles["kind"]].share(is_usual_kind)):
            roles["kind"] = kinds[0].position
    if "time" in free and "time" not in roles:
        ids = [table.columns[roles[role]] for role in ("user", "item") if role in roles]
        dates = [c for c in spare if c.is_dates and not any(c.describes(key) for key in ids)]
        if len(dates) == 1:
            roles["time"] = dates[0].position
