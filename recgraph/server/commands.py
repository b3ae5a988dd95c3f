"""The commands on a view. An unknown id is normal here, and an erased one must not show."""

import re
from collections.abc import Callable, Mapping, Sequence

from ..errors import UnknownIdError
from ..graph.lookup import find_some
from ..graph.nodes import Nodes
from ..output.tables import values_of
from ..rows import Rows
from ..support.ids import as_list
from . import browsing
from .live.view import View

_SENTENCES = ("reason", "path", "user_hubs", "item_hubs")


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
        if view.histories.knows(user):
            advice = " They are newer than the graph, and will be in it shortly."
        raise UnknownIdError(f"Unknown user {user!r}.{advice}")


def _cart(view: View, keywords: Mapping[str, object], needs_all: bool) -> tuple[object, list[str]]:
    """The known items, in the form in which they were given, and a notice of the others."""
    given = keywords["items"]
    names = as_list(given)
    ids, notices = _known_items(view, names, needs_all)
    if not any(ids) and not keywords.get("new_user"):
        raise UnknownIdError(
            f"Unknown item {names[0]!r}. With new_user=true, an unknown cart is passed over."
        )
    if isinstance(given, Mapping):
        return {each: given[name] for each, name in zip(ids, names, strict=True) if each}, notices
    return list(filter(None, ids)), notices


def _known_items(
    view: View, names: Sequence[object], needs_all: bool
) -> tuple[list[str | None], list[str]]:
    items, gone = view.log.items, view.histories.gone_items
    numbers, notices = find_some(items, list(map(str, names)), "of the cart", False, False)
    ids = [None if n is None or items.ids[n] in gone else items.ids[n] for n in numbers]
    if needs_all and None in ids:
        raise UnknownIdError(f"Unknown item {names[ids.index(None)]!r}.")
    return ids, notices


def _without_erased(view: View, rows: Rows) -> Rows:
    """Until the next refresh, a reason or a path may still lead through an erased node."""
    if not any(name in rows.columns for name in _SENTENCES):
        return rows
    histories, columns = view.histories, dict(rows.columns)
    gone = histories.gone_users | histories.gone_items
    labels = _labels(view.log.users, histories.gone_users)
    labels += _labels(view.log.items, histories.gone_items)
    named = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, labels))})(?!\w)")
    for name in columns.keys() & set(_SENTENCES):
        columns[name] = [
            named.sub("(erased)", text) if isinstance(text, str) else text
            for text in values_of(columns[name])
        ]
    if "source" in columns:
        sources = values_of(columns["source"])
        for name in ("source", "title"):
            pairs = zip(sources, values_of(columns[name]), strict=True)
            columns[name] = [None if source in gone else value for source, value in pairs]
    return Rows(columns, rows.notices)


def _labels(nodes: Nodes, ids: set[str]) -> list[str]:
    return [nodes.label(number) for number in nodes.ids.locate(ids)[0].tolist()]
