"""From what a person types to a node: by id, or for an item by title."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Mapping, Sequence

from ..errors import RecgraphError, UnknownIdError, near_matches, unknown
from ..support.ids import GUEST, Id, find_spelling, id_text, normal_id
from .nodes import Nodes

_ARTICLE = r"(?:the|an?|l[aeo]s?|el|il|der|die|das|l')"
_YEAR = re.compile(r"\s*\((\d{4})\)\s*$")
_ARTICLES = re.compile(rf",\s*{_ARTICLE}\s*$|^{_ARTICLE}(?:\s+|(?<='))")
_SHOWN = 8
_LOOKS_THROUGH_TITLES = 20


def find_id(nodes: Nodes, value: Id) -> int | None:
    """The node with this id."""
    number = nodes.ids.find(id_text(value))
    return find_spelling(nodes.ids, value) if number is None else number


def spellings(nodes: Nodes, value: Id) -> list[int]:
    """Every node with this id. A store of format version 1 may hold both 17850 and 17850.0."""
    normal = normal_id(value)
    found = [find_id(nodes, value), nodes.ids.find(normal), nodes.ids.find(f"{normal}.0")]
    return [n for n in dict.fromkeys(found) if n is not None and normal_id(nodes.ids[n]) == normal]


def guests(users: Nodes) -> range:
    """The users who stand for baskets with no user. Their ids start alike, and so adjoin."""
    return range(bisect_left(users.ids, GUEST), bisect_left(users.ids, GUEST + chr(0x10FFFF)))


def unknown_user(users: Nodes, value: Id) -> UnknownIdError:
    """The error for a user who is not there, with near matches."""
    text = id_text(value)
    if named := title_matches(users, text):
        return UnknownIdError(f"{text!r} is a user's name. Give the id:{_listed(users, named)}")
    return UnknownIdError(unknown("user", text, users.ids.all))


def find_user(users: Nodes, value: Id) -> int:
    """The user with this id, or an error with near matches."""
    found = find_id(users, value)
    if found is None:
        raise unknown_user(users, value)
    return found


def find(nodes: Nodes, value: Id) -> int:
    """A user or an item, whichever these nodes are."""
    return find_user(nodes, value) if nodes.noun == "user" else find_item(nodes, value)


def find_item(items: Nodes, value: Id) -> int:
    """The item with this id or, failing that, this title."""
    if (found := find_id(items, value)) is not None:
        return found
    text = id_text(value)
    if (found := _only_match(items, text, title_matches(items, text))) is not None:
        return found
    if near := _near(items, text):
        raise UnknownIdError(f"Unknown item {text!r}. Did you mean:{_listed(items, near)}")
    raise UnknownIdError(f"Unknown item {text!r}: it is no item's id or title.")


def find_some(
    nodes: Nodes, values: Sequence[Id], role: str, needs_one: bool = False, is_current: bool = True
) -> tuple[list[int | None], list[str]]:
    """Each value's node or None, and a notice of those that are unknown.

    `role` says what the values are for. With `needs_one`, it is an error if none is known.
    Where the nodes are not current, an unknown one may only be newer than they are.
    """
    numbers = [find_id(nodes, value) for value in values]
    absent = [place for place, number in enumerate(numbers) if number is None]
    if absent and nodes.noun == "item":
        # A look through all titles for each value would be slow for a long list of stale ids.
        by_key = _by_title_key(nodes) if len(absent) > _LOOKS_THROUGH_TITLES else None
        for place in absent:
            text = id_text(values[place])
            numbers[place] = _only_match(nodes, text, title_matches(nodes, text, by_key))
    names = [id_text(values[place]) for place in absent if numbers[place] is None]
    if not names:
        return numbers, []
    if needs_one and len(names) == len(values):
        find(nodes, values[0])
    listed, plural = listed_briefly(names), "s" if len(names) > 1 else ""
    which = "unknown" if is_current else "unknown or newly added"
    return numbers, [f"Passed over the {which} {nodes.noun}{plural} {role}: {listed}."]


def listed_briefly(names: Sequence[str]) -> str:
    """The first few names, and how many more there are."""
    listed = ", ".join(map(repr, names[:_SHOWN]))
    return f"{listed} and {len(names) - _SHOWN:,} more" if len(names) > _SHOWN else listed


def title_matches(
    items: Nodes, text: str, by_key: Mapping[str, list[int]] | None = None
) -> list[int]:
    """The items with this title, whatever its case, accents, article or year."""
    keys = title_keys(text)[:1]
    if not keys:
        return []
    if by_key is None:
        # A title that matches holds the longest word, which spares most of them the full treatment.
        word = max(re.findall(r"\w+", _bare(text)), key=len)
        lines = _plain("\0".join(t.replace("\0", " ") for t in items.titles.all)).split("\0")
        holding = [number for number, line in enumerate(lines) if word in line]
        matches = [number for number in holding if keys[0] in title_keys(items.titles[number])]
    else:
        matches = by_key.get(keys[0], [])
    if year := _YEAR.search(text):
        years = {number: _YEAR.search(items.titles[number]) for number in matches}
        matches = [number for number, found in years.items() if not found or found[1] == year[1]]
    return [number for number in matches if items.titles[number] == text] or matches


def title_keys(title: str) -> list[str]:
    """The forms by which a title is known: whole, and each part around brackets.

    >>> title_keys("Cité des enfants perdus, La (Lost Children) (1995)")[1:]
    ['cite des enfants perdus', 'lost children']
    """
    whole = _bare(title)
    parts = [_ARTICLES.sub("", part.strip()) for part in re.split(r"[()]", whole)]
    keys = (" ".join(re.findall(r"\w+[+#]*", part)) for part in [whole, *parts])
    return [key for key in dict.fromkeys(keys) if key]


def _bare(title: str) -> str:
    return _ARTICLES.sub("", _YEAR.sub("", _plain(title)).strip())


def _plain(text: str) -> str:
    return re.sub(
        "[\u0300-\u036f]|'(?<=\\w\\w')", "", unicodedata.normalize("NFKD", text).casefold()
    )


def _only_match(items: Nodes, text: str, matches: list[int]) -> int | None:
    if len(matches) > 1:
        raise RecgraphError(
            f"{len(matches)} items are called {text!r}. Give one id:{_listed(items, matches)}"
        )
    return matches[0] if matches else None


def _by_title_key(items: Nodes) -> dict[str, list[int]]:
    numbers: dict[str, list[int]] = {}
    for number, title in enumerate(items.titles.all):
        for key in title_keys(title) if title else ():
            numbers.setdefault(key, []).append(number)
    return numbers


def _near(items: Nodes, text: str) -> list[int]:
    key, numbers = next(iter(title_keys(text)), text), _by_title_key(items)
    close = sorted((each for each in numbers if key in each), key=len) or near_matches(key, numbers)
    by_title = [number for each in close for number in numbers[each]]
    by_id = [items.ids.find(each) or 0 for each in near_matches(text, items.ids.all)]
    return list(dict.fromkeys(by_id + by_title))


def _listed(items: Nodes, numbers: list[int]) -> str:
    lines = [f"\n  {items.ids[n]}  {items.titles[n]}".rstrip() for n in numbers[:_SHOWN]]
    more = f"\n  and {len(numbers) - _SHOWN} more" if len(numbers) > _SHOWN else ""
    return "".join(lines) + more
