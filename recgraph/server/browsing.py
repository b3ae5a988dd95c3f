"""What the page asks besides the commands: whom and what there is, and a user's history."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, islice

import numpy as np

from ..errors import UnknownIdError
from ..graph.attributes import holds_short_texts
from ..graph.lookup import guests
from ..graph.nodes import Nodes
from ..rows import Rows
from ..support.arrays import Array, row
from ..support.clock import NO_TIME, iso
from .live.view import View

_CONDITIONS_AN_ATTRIBUTE = 40


def search(view: View, q: str, n: int = 8) -> Rows:
    """The `n` users and the `n` items whose id or title holds every word of `q`.

    A whole id comes first, and then those with the most likes. With no word, the users are
    typical ones, since the most active say little of the rest.
    """
    graph, words = view.graph(view.weighting({})), q.casefold().split()
    user_order = graph.user_degree
    if not words and user_order.any():
        user_order = -np.abs(user_order - np.quantile(user_order[user_order > 0], 0.6))
    sides = (
        (view.log.users, user_order, np.diff(graph.likes.indptr), view.histories.gone_users),
        (
            view.log.items,
            graph.item_degree,
            np.diff(graph.liked_by.indptr),
            view.histories.gone_items,
        ),
    )
    records = []
    for nodes, order, likes, gone in sides:
        whole = nodes.ids.find(q.strip())
        found = (each for each in _matching(nodes, words, order) if each != whole)
        numbers = (each for each in chain([whole], found) if each is not None)
        records += [
            {
                "node": nodes.noun,
                "id": nodes.ids[number],
                "title": nodes.titles[number] or None,
                "likes": int(likes[number]),
            }
            for number in islice((each for each in numbers if nodes.ids[each] not in gone), n)
        ]
    return Rows.of(records, fields=("node", "id", "title", "likes"))


def history(view: View, user: str, n: int = 50) -> Rows:
    """A user's latest events, each with what its item counts as: liked, disliked or seen."""
    found, items = view.history(view.weighting({}), user), view.log.items
    if found is None:
        raise UnknownIdError(f"Unknown user {user!r}.")
    seen, disliked = row(found.seen, 0)
    counts_as = dict(zip(seen.tolist(), np.where(disliked, "disliked", "seen"), strict=True))
    counts_as |= dict.fromkeys(found.likes.indices.tolist(), "liked")
    events = (view.histories.reread(user) or []) if view.rereads else view.histories.events(user)
    events.sort(key=lambda event: (event.time or NO_TIME, event.position or 0), reverse=True)
    records = []
    for event in events[:n]:
        number = items.ids.find(event.item)
        records.append(
            {
                "item": event.item,
                "title": None if number is None else items.titles[number] or None,
                "kind": event.kind,
                "rating": event.rating,
                "count": event.count,
                "time": None if event.time is None else iso(event.time),
                "counts_as": str(counts_as[number]) if number in counts_as else None,
            }
        )
    notices = [f"The latest {n:,} of {len(events):,} events."] if len(events) > n else []
    fields = "item", "title", "kind", "rating", "count", "time", "counts_as"
    return Rows.of(records, notices, fields)


def conditions(view: View) -> Rows:
    """The commonest values of the items' attributes, as conditions for `where`."""
    items, found = view.log.items, []
    for name in items.attribute_names:
        if holds_short_texts(items, name):
            sizes = Counter({value: len(own) for value, own in items.facet(name).items()})
            commonest = sizes.most_common(_CONDITIONS_AN_ATTRIBUTE)
            found += [{"where": f"{name}={v}", "items": size} for v, size in commonest if size > 1]
    return Rows.of(found, fields=("where", "items"))


def _matching(nodes: Nodes, words: list[str], order: Array) -> Iterator[int]:
    numbers = np.argsort(-order, kind="stable").tolist()
    left_out = guests(nodes) if nodes.noun == "user" else range(0)
    ids, titles = nodes.ids.all, nodes.titles.all
    texts = ((each, f"{ids[each]} {titles[each]}".casefold()) for each in numbers)
    return (each for each, text in texts if each not in left_out and all(w in text for w in words))


COMMANDS: dict[str, Callable[..., Rows]] = {
    "search": search,
    "history": history,
    "conditions": conditions,
}
