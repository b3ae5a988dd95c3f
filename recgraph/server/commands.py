"""The commands on a view. An unknown id is normal here, and an erased one must not show."""

import re
from collections.abc import Callable, Mapping, Sequence

from ..errors import UnknownIdError
from ..graph.lookup import find_some, listed_briefly
from ..graph.nodes import Nodes
from ..output.tables import values_of
from ..rows import Rows
from ..support.ids import as_list
from . import browsing
from .live.view import View

_SENTENCES = ("reason", "path", "user_hubs", "item_hubs")
_ERASED = "(erased)"


def answer(view: View, command: str, given: Mapping[str, object]) -> Rows:
    """One command's rows."""
    keywords, notices = dict(given), list[str]()
    if keywords.pop("reread", False):
        view = view.varied(view.may_fit, rereads=True)
    histories = view.histories
    if "user" in keywords and not keywords.get("new_user"):
        _check_user(view, command, str(keywords["user"]))
    if "item" in keywords:
        [keywords["item"]] = _known_items(view, [keywords["item"]], needs_all=True)[0]
    if keywords.get("items"):
        keywords["items"], notices = _cart(view, keywords, needs_all=command == "predict")
    if keywords.get("friends"):
        keywords["friends"], passed_over = _friends(view, keywords)
        notices += passed_over
    lists_users = command == "audience" or (command == "similar" and "user" in keywords)
    if lists_users and histories.gone_users:
        keywords["exclude"] = [*as_list(keywords.get("exclude")), *histories.gone_users]
    run: Callable[..., Rows]
    if command in browsing.COMMANDS:
        rows = browsing.COMMANDS[command](view, **keywords)
    else:
        run = getattr(view.recommender, command)
        rows = run(**keywords)
    rows.notices += notices
    return _without_erased(view, rows) if histories.gone_users or histories.gone_items else rows


def _check_user(view: View, command: str, user: str) -> None:
    """Refuse at once, and without naming other users as near matches."""
    from_history = command in ("recommend", "explain", "history")
    if from_history and (view.rereads or view.histories.knows(user)):
        return
    if view.histories.find(user)[1] is None:
        advice = " With new_user=true, they get the cold-start list." * (command == "recommend")
        if view.histories.is_newer("user", user):
            advice = " They are newer than the graph, and will be in it shortly."
        raise UnknownIdError(f"Unknown user {user!r}.{advice}")


def _cart(view: View, keywords: Mapping[str, object], needs_all: bool) -> tuple[object, list[str]]:
    """The known items, in the form in which they were given, and a notice of the others."""
    given = keywords["items"]
    names = as_list(given)
    ids, notices = _known_items(view, names, needs_all)
    if not any(ids) and not keywords.get("new_user"):
        unknown = _unknown_item(view, names[0])
        raise UnknownIdError(f"{unknown} With new_user=true, an unknown cart is passed over.")
    if isinstance(given, Mapping):
        return {each: given[name] for each, name in zip(ids, names, strict=True) if each}, notices
    return list(filter(None, ids)), notices


def _friends(view: View, keywords: Mapping[str, object]) -> tuple[list[str], list[str]]:
    """The known friends, and a notice of the others."""
    names = list(map(str, as_list(keywords["friends"])))
    known = [name for name in names if view.histories.find(name)[1] is not None]
    unknown = sorted(set(names) - set(known))
    if not known and not keywords.get("new_user"):
        raise UnknownIdError(
            f"Unknown user {names[0]!r}. With new_user=true, unknown friends are passed over."
        )
    notice = f"Passed over the unknown or newly added friends: {listed_briefly(unknown)}."
    return known, [notice] if unknown else []


def _known_items(
    view: View, names: Sequence[object], needs_all: bool
) -> tuple[list[str | None], list[str]]:
    items, gone = view.log.items, view.histories.gone_items
    numbers, notices = find_some(items, list(map(str, names)), "of the cart", False, False)
    ids = [None if n is None or items.ids[n] in gone else items.ids[n] for n in numbers]
    if needs_all and None in ids:
        raise UnknownIdError(_unknown_item(view, names[ids.index(None)]))
    return ids, notices


def _unknown_item(view: View, name: object) -> str:
    if view.histories.is_newer("item", str(name)):
        return f"Unknown item {name!r}. It is newer than the graph, and will be in it shortly."
    return f"Unknown item {name!r}."


def _without_erased(view: View, rows: Rows) -> Rows:
    """Until the next refresh, a reason or a path may still lead through an erased node."""
    if not any(name in rows.columns for name in _SENTENCES):
        return rows
    histories, columns = view.histories, dict(rows.columns)
    labels = _labels(view.log.users, histories.gone_users)
    labels += _labels(view.log.items, histories.gone_items)
    if not labels:
        return rows
    named = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, labels))})(?!\w)")
    for name in columns.keys() & set(_SENTENCES):
        columns[name] = [
            named.sub(_ERASED, text) if isinstance(text, str) else text
            for text in values_of(columns[name])
        ]
    if "source" in columns:
        # A user and an item may share an id, so the sentence tells which of them is the source.
        gone = histories.gone_users | histories.gone_items
        parts = zip(values_of(columns["source"]), values_of(columns["path"]), strict=True)
        are_erased = [source in gone and _ERASED in str(path) for source, path in parts]
        for name in ("source", "title"):
            pairs = zip(are_erased, values_of(columns[name]), strict=True)
            columns[name] = [None if is_erased else value for is_erased, value in pairs]
    return Rows(columns, rows.notices)


def _labels(nodes: Nodes, ids: set[str]) -> list[str]:
    return [nodes.label(number) for number in nodes.ids.locate(ids)[0].tolist()]
