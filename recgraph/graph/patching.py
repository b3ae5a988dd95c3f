"""One more event in a log and its graph, for far less than building them again."""

from dataclasses import fields, replace

import numpy as np
from scipy.sparse import csr_array

from ..support.arrays import Array, Sparse, row, with_values
from .bipartite import Graph
from .log import Events, Log, event_order
from .weighting import Weighting


def log_with(log: Log, event: Events) -> tuple[Log, Events]:
    """The log with one new event of a known user and item, and all the events of that pair."""
    events = log.events
    first, last = events.user.searchsorted(np.concatenate([event.user, event.user + 1]))
    start, stop = first + np.searchsorted(
        events.item[first:last], np.r_[event.item, event.item + 1]
    )
    pair = _joined(events[start:stop], event)
    pair = pair[event_order(pair, len(log.items))]
    return replace(log, events=_joined(events[:start], pair, events[stop:])), pair


def graph_with(graph: Graph, log: Log, pair: Events, weighting: Weighting) -> Graph:
    """The graph with one pair folded anew. No other edge may depend on it, as with a half-life."""
    user, item, weight, disliked, rating = (part[0] for part in weighting.fold(pair, log.kinds))
    likes = _with_entry(graph.likes, user, item, weight or None)
    liked_by = _with_entry(graph.liked_by, item, user, weight or None)
    seen = _with_entry(graph.seen, user, item, disliked)
    ratings = with_values(seen, _spliced(graph.ratings.data, _span(graph.seen, user, item), rating))
    user_degree, item_degree = graph.user_degree.copy(), graph.item_degree.copy()
    user_degree[user], item_degree[item] = row(likes, user)[1].sum(), row(liked_by, item)[1].sum()
    patched = Graph(
        log.users, log.items, likes, liked_by, seen, ratings, user_degree, item_degree, log
    )
    # An edge inside one component changes none.
    known, liked = vars(graph).get("item_component"), row(graph.likes, user)[0]
    if weight and known is not None and (known[liked] == known[item]).all():
        vars(patched)["item_component"] = known
    return patched


def _joined(*parts: Events) -> Events:
    names = [column.name for column in fields(Events)]
    return Events(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))


def _span(matrix: Sparse, number: int, column: int) -> slice:
    """Where an entry is stored, or the empty place where it would go."""
    start, stop = matrix.indptr[number] + np.searchsorted(
        row(matrix, number)[0], [column, column + 1]
    )
    return slice(start, stop)


def _spliced(values: Array, span: slice, value: object) -> Array:
    middle = np.array([] if value is None else [value], values.dtype)
    return np.concatenate([values[: span.start], middle, values[span.stop :]])


def _with_entry(matrix: Sparse, number: int, column: int, value: object) -> Sparse:
    """A copy with one entry set, or removed if the value is None."""
    span, indptr = _span(matrix, number, column), matrix.indptr.copy()
    data = _spliced(matrix.data, span, value)
    indices = _spliced(matrix.indices, span, None if value is None else column)
    indptr[number + 1 :] += len(data) - len(matrix.data)
    return csr_array((data, indices, indptr), shape=matrix.shape)
