"""From what a person types to a node: by id, or for an item by title."""

import re
import unicodedata

from ..errors import RecgraphError, near_matches, unknown
from ..support.ids import Id, id_text
from .nodes import Nodes

_ARTICLE = r"(?:the|an?|l[aeo]s?|el|il|der|die|das|l')"
_YEAR = re.compile(r"\s*\((\d{4})\)\s*$")
_ARTICLES = re.compile(rf",\s*{_ARTICLE}\s*$|^{_ARTICLE}(?:\s+|(?<='))")
_SHOWN = 8


def find_id(nodes: Nodes, value: Id) -> int | None:
    """The node with this id. `17850` and `17850.0`, as data frames save it, find each other."""
    text = id_text(value)
    found, whole = nodes.ids.find(text), text.removesuffix(".0")
    if found is None and whole.isdigit():
        return nodes.ids.find(whole if text != whole else f"{text}.0")
    return found


def find_user(users: Nodes, value: Id) -> int:
    """The user with this id, or an error with near matches."""
    found = find_id(users, value)
    if found is None:
        raise RecgraphError(unknown("user", id_text(value), users.ids.all))
    return found


def find(nodes: Nodes, value: Id) -> int:
    """A user or an item, whichever these nodes are."""
    return find_user(nodes, value) if nodes.noun == "user" else find_item(nodes, value)


def find_item(items: Nodes, value: Id) -> int:
    """The item with this id or, failing that, this title."""
    found = find_id(items, value)
    if found is not None:
        return found
    text = id_text(value)
    matches = title_matches(items, text)
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise RecgraphError(
            f"{len(matches)} items are called {text!r}. Give one id:{_listed(items, matches)}"
        )
    if near := _near(items, text):
        raise RecgraphError(f"Unknown item {text!r}. Did you mean:{_listed(items, near)}")
    raise RecgraphError(f"Unknown item {text!r}: it is no item's id or title.")


def title_matches(items: Nodes, text: str) -> list[int]:
    """The items with this title, whatever its case, accents, article or year."""
    keys = title_keys(text)[:1]
    if not keys:
        return []
    # A title that matches holds the longest word, which spares most of them the full treatment.
    word = max(re.findall(r"\w+", _bare(text)), key=len)
    lines = _plain("\0".join(items.titles.all)).split("\0")
    holding = [number for number, line in enumerate(lines) if word in line]
    matches = [number for number in holding if keys[0] in title_keys(items.titles[number])]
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


def _near(items: Nodes, text: str) -> list[int]:
    key = next(iter(title_keys(text)), text)
    numbers: dict[str, list[int]] = {}
    for number, title in enumerate(items.titles.all):
        for each in title_keys(title):
            numbers.setdefault(each, []).append(number)
    close = sorted((each for each in numbers if key in each), key=len) or near_matches(key, numbers)
    by_title = [number for each in close for number in numbers[each]]
    by_id = [items.ids.find(each) or 0 for each in near_matches(text, items.ids.all)]
    return list(dict.fromkeys(by_id + by_title))


def _listed(items: Nodes, numbers: list[int]) -> str:
    lines = [f"\n  {items.ids[n]}  {items.titles[n]}".rstrip() for n in numbers[:_SHOWN]]
    more = f"\n  and {len(numbers) - _SHOWN} more" if len(numbers) > _SHOWN else ""
    return "".join(lines) + more
