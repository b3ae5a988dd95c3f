"""The parts of a score, in words that a user can read."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from ..graph.bipartite import Graph
from ..graph.nodes import Nodes
from ..methods.shared.base import Contributions, Model, Reason, people
from ..support.arrays import Array, row
from .query import NOBODY, Queries
from .verbs import reworded

CLIPPED = Reason("to stay within the rating scale")
_SOURCES_COMPARED = 12
_PRIOR_FANS = 10  # as if this many more fans of each source had passed the item over


class Contribution(NamedTuple):
    """One part of a score. `nodes` and `source` are None where no user or item is behind it."""

    value: float
    reason: Reason
    nodes: Nodes | None
    source: int | None
    detail: Hashable


def parts_of(graph: Graph, contributions: list[Contributions]) -> list[Contribution]:
    """The contributions that are not 0, one by one, largest first."""
    # A hybrid's methods may name the same source in the same words.
    merged: dict[tuple[Reason, Nodes | None, int | None, Hashable], float] = {}
    for reason, sources, values, details in contributions:
        nodes = {"user": graph.users, "item": graph.items, None: None}[reason.source]
        for place in np.argsort(sources, kind="stable"):
            source = None if nodes is None else int(sources[place])
            key = reason, nodes, source, None if details is None else details[place]
            merged[key] = merged.get(key, 0) + float(values[place])
    parts = (Contribution(value, *key) for key, value in merged.items() if value)
    return sorted(parts, key=lambda part: -part.value)


def in_words(
    graph: Graph, history: Array, item: int, part: Contribution, user: int = NOBODY
) -> str:
    """One contribution to an item's score, for a `user` who likes the items in `history`."""
    reason, source, fans = part.reason, part.source, row(graph.liked_by, item)[0]
    words = reason.against if part.value < 0 and reason.against else reason.words
    if reason.source == "item" and source == item and "{source}" in words and part.value > 0:
        return reworded("because you liked it already", graph, user, item)
    counts_common_fans = "{both}" in words or "liked both" in words
    if counts_common_fans and source is not None and graph.items.noun == "user":
        both = _common(row(graph.liked_by, source)[0], fans)
        return f"because they share {both:,} of their likes" if both else "a longer path joins them"
    values: dict[str, object] = {"detail": part.detail, "fans": people(len(fans))}
    if part.nodes is not None and source is not None:
        values["source"] = part.nodes.label(source)
        if "{both}" in words:
            both = _common(row(graph.liked_by, source)[0], fans)
            joined = f"{people(both)} liked both" if both else "a longer path joins them"
            words = words.replace("{both}", joined)
        if "{shared}" in words:
            values["shared"] = _common(row(graph.likes, source)[0], history)
    own = source if reason.source == "item" else None
    return reworded(words, graph, user, own).format(**values)


def explained(
    graph: Graph, model: Model, query: Queries, items: Array, filled: Array, filler: Model
) -> dict[int, list[Contribution]]:
    """Each item of one list, with the contributions to its score."""
    found: dict[int, list[Contribution]] = {}
    for source, own in ((model, ~filled), (filler, filled)):
        listed = items[own & (items >= 0)]
        each = zip(listed.tolist(), source.explain_each(query, listed), strict=True)
        found |= {item: parts_of(graph, contributions) for item, contributions in each}
    return found


def reasons_for(
    graph: Graph, query: Queries, parts: dict[int, list[Contribution]], is_similar: bool
) -> Array:
    """The main reason for each item of one list. A list of similar items is for no "you"."""
    history, user = query.history.indices, int(query.users[0])
    reasons = [""] * len(parts)
    for place, (item, own) in enumerate(parts.items()):
        if own:
            part = _most_telling(graph, item, own)
            if is_similar:
                words = part.reason.words.replace("you liked {source}, and ", "")
                part = part._replace(reason=part.reason._replace(words=words))
            reasons[place] = in_words(graph, history, item, part, user)
    return np.array(reasons, object)


def _most_telling(graph: Graph, item: int, parts: list[Contribution]) -> Contribution:
    """The part that sets an item apart, among those with the reason that adds the most.

    A best seller in the history adds much to every score, and so explains none. Each part
    therefore counts by the share of its source's fans who like this item too.
    """
    totals: dict[Reason, float] = defaultdict(float)
    for part in parts:
        totals[part.reason] += max(part.value, 0)
    main = max(totals, key=totals.__getitem__)
    alike = [part for part in parts if part.reason == main][:_SOURCES_COMPARED]
    if main.source != "item" or len(alike) == 1:
        return alike[0]
    is_fan = np.zeros(len(graph.users), bool)
    is_fan[row(graph.liked_by, item)[0]] = True

    def worth(part: Contribution) -> float:
        fans = row(graph.liked_by, part.source or 0)[0]
        return part.value * (np.count_nonzero(is_fan[fans]) + 1) / (len(fans) + _PRIOR_FANS)

    return max(alike, key=worth)


def _common(one: Array, other: Array) -> int:
    return len(np.intersect1d(one, other, assume_unique=True))
