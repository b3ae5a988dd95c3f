"""The parts of a score, in words that a user can read."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..graph.bipartite import Graph
from ..graph.nodes import Nodes
from ..methods.base import Contributions, Model
from ..methods.popular import PopularModel
from ..support.arrays import Array, row
from .query import Queries

# For each relation: whether its sources are users or items, and its words.
_WORDS = {
    "liked": ("item", "because you liked {source}, and {both}"),
    "neighbor": ("user", "because {source} liked it, and shares {shared} of your likes"),
    "popular": ("item", "because {fans} liked it"),
    "learned": ("item", "because you liked {source}, which {speaks} it, and {both}"),
    "alike": ("item", "because you liked {source}, and both have: {detail}"),
    "near": ("item", "because you liked {source}, whose vector is {near} its own"),
    "linked": ("item", "because you liked {source}, which is linked to it"),
    "friend": ("user", "because your friend {source} liked it"),
    "through-friend": ("user", "because paths lead to it through your friend {source}"),
    "group": (None, "because {detail}"),
    "interest": (None, "because you are interested in {detail}, and {fans} liked it"),
    "chance": (None, "by chance"),
    "taste": (None, "because its factors {suit} yours"),
    "mean": (None, "the mean of all ratings"),
    "own-mean": (None, "the mean rating that the neighbours' are added to"),
    "user-bias": ("user", "because you rate {higher} than most people"),
    "item-bias": ("item", "because it is rated {higher} than most items"),
    "rating-of-user": ("user", "because {source}, who rates as you do, gave it {detail:g}"),
    "rating-of-item": (
        "item",
        "because you gave {source} {detail:g}, and people rate the two alike",
    ),
    "clipped": (None, "to stay within the rating scale"),
}
_BY_SIGN = {
    "higher": ("higher", "lower"),
    "speaks": ("speaks for", "speaks against"),
    "near": ("near", "far from"),
    "suit": ("suit", "do not suit"),
}


class Part(NamedTuple):
    """One contribution. `nodes` and `source` are None where no user or item is behind it."""

    value: float
    relation: str
    nodes: Nodes | None
    source: int | None
    detail: Any


def parts_of(graph: Graph, shares: list[Contributions]) -> list[Part]:
    """The contributions that are not 0, largest first."""

    def each() -> Iterator[Part]:
        for relation, sources, values, details in shares:
            nodes = {"user": graph.users, "item": graph.items, None: None}[_WORDS[relation][0]]
            for n in np.argsort(sources, kind="stable"):
                detail = None if details is None else details[n]
                source = None if nodes is None else int(sources[n])
                yield Part(float(values[n]), relation, nodes, source, detail)

    # A hybrid's methods may name the same source in the same words.
    merged: dict[tuple[Any, ...], float] = {}
    for part in each():
        merged[part[1:]] = merged.get(part[1:], 0) + part.value
    parts = (Part(value, *rest) for rest, value in merged.items() if value)
    return sorted(parts, key=lambda part: -part.value)


def in_words(graph: Graph, history: Array, item: int, part: Part) -> str:
    """One contribution to an item's score, for someone who likes the items in `history`."""
    words, source, fans = _WORDS[part.relation][1], part.source, row(graph.liked_by, item)[0]
    if part.relation in ("liked", "alike", "near") and source == item:
        return "because you liked it already"
    values = {"detail": part.detail}
    values |= {word: pair[part.value < 0] for word, pair in _BY_SIGN.items()}
    values["fans"] = _people(len(fans))
    if part.nodes is not None and source is not None:
        values["source"] = part.nodes.label(source)
        if "{both}" in words:
            both = _common(row(graph.liked_by, source)[0], fans)
            values["both"] = f"{_people(both)} liked both" if both else "a longer path joins them"
        if "{shared}" in words:
            values["shared"] = _common(row(graph.likes, source)[0], history)
    return words.format(**values)


def parts_for(
    graph: Graph, model: Model, query: Queries, items: Array, scores: Array, filled: Array
) -> dict[int, list[Part]]:
    """Each item of one list, with the contributions to its score."""
    found: dict[int, list[Part]] = {}
    for source, own in ((model, ~filled), (PopularModel(graph), filled & (items >= 0))):
        each = source.explain_each(query, items[own], scores[own])
        found |= {i: parts_of(graph, shares) for i, shares in zip(items[own], each, strict=True)}
    return found


def reasons_for(graph: Graph, query: Queries, parts: dict[int, list[Part]]) -> Array:
    """The main reason for each item of one list."""
    history = query.history.indices
    reasons = [in_words(graph, history, item, own[0]) if own else "" for item, own in parts.items()]
    return np.array(reasons, object)


def _people(count: int) -> str:
    return "1 person" if count == 1 else f"{count:,} people"


def _common(one: Array, other: Array) -> int:
    return len(np.intersect1d(one, other, assume_unique=True))
