"""The parts of a score, in words that a user can read."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from ..graph.bipartite import Graph
from ..graph.nodes import Nodes
from ..methods.base import Contributions, Model, Reason, people
from ..methods.popular import PopularModel
from ..support.arrays import Array, row
from .query import Queries

CLIPPED = Reason("to stay within the rating scale")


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


def in_words(graph: Graph, history: Array, item: int, part: Contribution) -> str:
    """One contribution to an item's score, for someone who likes the items in `history`."""
    reason, source, fans = part.reason, part.source, row(graph.liked_by, item)[0]
    words = reason.against if part.value < 0 and reason.against else reason.words
    if reason.source == "item" and source == item and "{source}" in words and part.value > 0:
        return "because you liked it already"
    counts_common_fans = "{both}" in words or "liked both" in words
    if counts_common_fans and source is not None and graph.items.noun == "user":
        both = _common(row(graph.liked_by, source)[0], fans)
        return f"because they share {both:,} of their likes" if both else "a longer path joins them"
    values: dict[str, object] = {"detail": part.detail, "fans": people(len(fans))}
    if part.nodes is not None and source is not None:
        values["source"] = part.nodes.label(source)
        if "{both}" in words:
            both = _common(row(graph.liked_by, source)[0], fans)
            values["both"] = f"{people(both)} liked both" if both else "a longer path joins them"
        if "{shared}" in words:
            values["shared"] = _common(row(graph.likes, source)[0], history)
    return words.format(**values)


def explained(
    graph: Graph, model: Model, query: Queries, items: Array, filled: Array
) -> dict[int, list[Contribution]]:
    """Each item of one list, with the contributions to its score."""
    found: dict[int, list[Contribution]] = {}
    for source, own in ((model, ~filled), (PopularModel(graph), filled)):
        listed = items[own & (items >= 0)]
        each = zip(listed.tolist(), source.explain_each(query, listed), strict=True)
        found |= {item: parts_of(graph, contributions) for item, contributions in each}
    return found


def reasons_for(graph: Graph, query: Queries, parts: dict[int, list[Contribution]]) -> Array:
    """The main reason for each item of one list."""
    history = query.history.indices
    reasons = [in_words(graph, history, item, own[0]) if own else "" for item, own in parts.items()]
    return np.array(reasons, object)


def _common(one: Array, other: Array) -> int:
    return len(np.intersect1d(one, other, assume_unique=True))
