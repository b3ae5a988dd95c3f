"""Which column is the user, which the item, and so on."""

import re
from functools import cache

from ..errors import InputError, UsageError, option, unknown
from .description import TableSpec

# The usual names, best first. `id`, `no`, `code` and the like may follow an id's name.
_NAMES = {
    "user": "user customer reviewer visitor member client account buyer shopper viewer listener "
    "reader person player cust u",
    "item": "item movie product stock asin isbn sku book artist track song article film game anime "
    "business place venue location poi dish recipe content video post news app show prod i",
    "rating": "rating ratings overall stars starrating score bookrating userrating rate",
    "count": "count quantity qty plays playcount listencount weight clicks views dwell units",
    "time": "time timestamp unixreviewtime datetime eventtime createdat created invoicedate "
    "orderdate purchasedate eventdate reviewdate date ts reviewtime",
    "kind": "kind event eventtype action behavior behaviour behaviortype interaction "
    "interactiontype activity type",
    "text": "text tag comment reviewtext review",
    "basket": "basket order invoice transaction receipt",
    "session": "session",
    "position": "position pos sequence seq sequencenumber step",
    "title": "title movietitle booktitle itemtitle producttitle itemname productname moviename "
    "artistname name",
    "genres": "genres genre class",
    "friend": "friend follower followee target trustee user2 otheruser",
    "related": "related relateditem similar similaritem otheritem item2 target",
    "weight": "weight strength similarity score",
}
_IDS = ("user", "item", "friend", "related", "basket", "session")
_ENDINGS = ("id", "", "code", "no", "number", "key", "idx", "uuid")
_ALSO = {
    "user": ("uid", "username"),
    "item": ("iid", "parentasin"),
    "basket": ("cartid", "visitid", "billno"),
}
# A session is the user where there is no other, and otherwise the basket.
_OR_SESSION = ("user", "basket")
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
}
_WITHOUT_HEADER = {
    "events": ("user", "item", "rating", "time"),
    "items": ("item", "title", "genres"),
    "users": ("user",),
    "friends": ("user", "friend"),
    "links": ("item", "related", "weight"),
}


def squeezed(name: str) -> str:
    """A column's name without case, spaces, punctuation or RecBole's type.

    >>> squeezed(" User_ID "), squeezed("item_id:token")
    ('userid', 'itemid')
    """
    return re.sub(r"[\W_]", "", untyped(name).casefold())


def untyped(name: str) -> str:
    """A column's name without RecBole's `:token` and the like."""
    return re.sub(r":(token|float)(_seq)?\s*$", "", name).strip()


@cache
def spellings(role: str) -> list[str]:
    """The squeezed names that mean a role, best first."""
    words = _NAMES[role].split()
    if role not in _IDS:
        return words
    joined = [w + ending for w in words for ending in _ENDINGS if len(w) > 1 or ending == "id"]
    sessions = spellings("session") if role in _OR_SESSION else []
    return [*joined, *_ALSO.get(role, ()), *sessions]


def is_known(name: str) -> bool:
    """Whether a cell is a usual column name."""
    return squeezed(name) == "id" or any(squeezed(name) in spellings(role) for role in _NAMES)


def assign(
    names: list[str], has_header: bool, spec: TableSpec, label: str, third_is_time: bool = False
) -> tuple[str, dict[str, int]]:
    """What a table holds, and the position of the column that plays each role."""
    holds = spec.holds or (_guess_table(names, spec) if has_header else "events")
    needed, optional = ROLES[holds]
    given = {_role(role, holds): column for role, column in spec.columns.items()}
    free = [role for role in (*needed, *optional) if role not in given]
    by_basket = given.get("position") == "basket"
    if by_basket:
        del given["position"]
    roles = {role: _position(c, names, label) for role, c in given.items() if str(c) != "none"}
    if has_header:
        keys = [squeezed(name) for name in names]
        for role in free:
            usual = spellings(role)
            if needed == (role,):
                usual = [*usual, "id"]
            elif role == "title" and holds == "events":
                usual = [*usual, "description"]
            # Numbered baskets may serve as positions too.
            taken = [n for other, n in roles.items() if (role, other) != ("basket", "position")]
            found = [keys.index(key) for key in usual if key in keys]
            if found := [position for position in found if position not in taken]:
                roles[role] = found[0]
        if holds in ("items", "events") and "item" not in roles and "title" in roles:
            roles["item"] = roles["title"]
        if holds in ("friends", "links") and not given.keys() & {*needed}:
            in_order = {role: n for n, role in enumerate(needed) if n < len(names)}
            roles = roles if roles.keys() >= {*needed} else roles | in_order
    elif not given.keys() >= {*needed}:
        order = ("user", "item", "time") if third_is_time else _WITHOUT_HEADER[holds]
        places = list(enumerate(order))[: len(names)]
        roles |= {role: n for n, role in places if role in free and n not in roles.values()}
    lacking = [role for role in needed if role not in roles]
    if "basket" in roles and lacking == ["user"]:  # Every basket is a guest's.
        lacking = []
    if by_basket and "basket" not in roles:
        lacking.append("basket")
    if lacking:
        raise InputError(no_such_columns(label, lacking, names))
    if by_basket:
        roles["position"] = roles["basket"]
    return holds, roles


def no_such_columns(label: str, lacking: list[str], names: list[str]) -> str:
    """The message for a table whose columns were not recognised."""
    listed = ", ".join(repr(name[:40]) for name in names[:30])
    example = option("columns", dict.fromkeys(lacking, "NAME"))
    return (
        f"{label}: no column looks like the {' or the '.join(lacking)}. Its columns are {listed}. "
        f"Name them, or give their positions, with {example}. "
        f"For a table that holds no events, use {option('as_')}."
    )


def _guess_table(names: list[str], spec: TableSpec) -> str:
    keys = {squeezed(name) for name in names}
    found = {role for role in _NAMES if keys & {*spellings(role)}} | spec.columns.keys()
    if found >= {"user", "item"}:
        return "events"
    if found >= {"user", "friend"}:
        return "friends"
    if found >= {"item", "related"}:
        return "links"
    # A table of items may well say in which order they are shown, or how to order them.
    baskets = {*spellings("basket")} - {"order", "orderidx", "ordercode"}
    if "item" in found and ("basket" in spec.columns or keys & baskets):
        return "events"
    # Half an event table must not pass for a table of attributes.
    if not found & {"rating", "count", "time", "kind"}:
        if "user" in found and keys & {"age", "gender", "occupation"}:
            return "users"
        if (
            "user" not in found
            and ("item" in found or "id" in keys)
            and found & {"title", "genres"}
        ):
            return "items"
    return "events"


def _role(role: str, holds: str) -> str:
    needed, optional = ROLES[holds]
    role = {"id": needed[0], "genre": "genres", "timestamp": "time"}.get(role, role)
    if role not in (*needed, *optional):
        raise UsageError(unknown(f"role for a column of {holds}", role, (*needed, *optional)))
    return role


def _position(column: str | int, names: list[str], label: str) -> int:
    keys = [squeezed(name) for name in names]
    if column in names:
        return names.index(str(column))
    if str(column).isdigit():
        if 1 <= int(column) <= len(names):
            return int(column) - 1
        raise InputError(f"{label} has columns 1 to {len(names)}, and no column {column}.")
    if squeezed(str(column)) in keys:
        return keys.index(squeezed(str(column)))
    raise InputError(f"{label}: {unknown('column', str(column), names)}")
