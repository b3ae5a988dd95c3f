"""The immutable bipartite graph that methods are fitted on."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse import csr_array

from ..support.arrays import (
    Array,
    Sparse,
    from_sorted,
    inverse,
    keeping,
    row_numbers,
    row_sums,
    scaled,
    take_rows,
    transposed,
    with_values,
)
from ..support.locks import cached_property
from .fading import TimeSpan
from .log import Log
from .nodes import Nodes
from .patching import Edit
from .refading import moments, weighed, weighs_by_moment
from .splicing import grown, in_ranges, row_splice, with_entries, with_rows
from .timeline import Timeline
from .traits import Traits
from .weighting import Pairs, Weighting

_USERS_FOR_COSINES = 50_000
_LIKES_A_BLOCK = 2**17
_EVENTS_PATCHED = 10_000  # Past this and a hundredth of the log, a new build is as quick.


@dataclass(frozen=True, eq=False)
class Graph:
    """Liked edges both ways, and every seen pair.

    `seen` stores True for a dislike and False for any other seen pair. `ratings` has the same
    entries, with the latest rating or NaN. A degree is a total weight. `span` is what the
    weights fade over, if they do.
    """

    users: Nodes
    items: Nodes
    likes: Sparse
    liked_by: Sparse
    seen: Sparse
    ratings: Sparse
    user_degree: Array
    item_degree: Array
    log: Log
    span: TimeSpan | None = None
    weighting: Weighting = field(default_factory=Weighting)

    @classmethod
    def of(cls, log: Log, weighting: Weighting) -> "Graph":
        """Fold a log's events into edges."""
        if weighting.as_of is not None:
            log = log.keeping(log.events.time <= weighting.as_of)
        span, shape = weighting.present(log.events), (len(log.users), len(log.items))
        likes, seen, ratings = matrices(weighting.fold(log.events, log.kinds, span), shape)
        liked_by = transposed(likes)
        degrees = row_sums(likes), row_sums(liked_by)
        edges = likes, liked_by, seen, ratings
        return cls(log.users, log.items, *edges, *degrees, log, span, weighting)

    def apply(self, edit: Edit, weighting: Weighting) -> "Graph":
        """The graph of an edited log, exactly as `of` gives it, from this one of the log before."""
        log, users, places = edit.log, edit.users, (edit.user_places, edit.item_places)
        if weighting.as_of is not None:
            return Graph.of(log, weighting)
        own = in_ranges(*log.events.ranges(users))
        too_many = len(own) > max(_EVENTS_PATCHED, len(log.events) // 100)
        span, by_moment = weighting.present(log.events), weighs_by_moment(weighting, log.kinds)
        if too_many or (span != self.span and not by_moment):
            return Graph.of(log, weighting)
        events = log.events[own]
        pairs = weighting.fold(events, log.kinds, span)
        pairs = pairs._replace(user=users.searchsorted(pairs.user))
        new_likes, new_seen, new_ratings = matrices(pairs, (len(users), len(log.items)))
        likes, liked_by = self.likes, self.liked_by
        if by_moment:
            likes, liked_by = self._moments(weighting)
            new_likes = moments(new_likes, new_seen, events, log.kinds, weighting)

        likes, seen = grown(likes, *places), grown(self.seen, *places)
        ratings = row_splice(seen, users, new_seen)(self.ratings.data, new_ratings.data)
        items, rows, values = _differences(take_rows(likes, users), new_likes)
        likes, seen = with_rows(likes, users, new_likes), with_rows(seen, users, new_seen)
        liked_by = with_entries(grown(liked_by, *places[::-1]), items, users[rows], values)

        known: dict[str, object] = {}
        if by_moment:
            known["known_moments"] = likes, liked_by
            likes, liked_by = weighed(likes, weighting, span), weighed(liked_by, weighting, span)
            degrees = row_sums(likes), row_sums(liked_by)
        else:
            degrees = (
                _degrees(self.user_degree, edit.user_places, likes, users),
                _degrees(self.item_degree, edit.item_places, liked_by, np.unique(items)),
            )
        component = vars(self).get("item_component")
        if component is not None and likes.shape == self.likes.shape and values.all():
            # No like has gone, so components change only where a user's likes now lie in two.
            firsts = new_likes.indices[new_likes.indptr[row_numbers(new_likes)]]
            if (component[new_likes.indices] == component[firsts]).all():
                known["item_component"] = component
        edges = likes, liked_by, seen, with_values(seen, ratings)
        graph = Graph(log.users, log.items, *edges, *degrees, log, span, weighting)
        vars(graph).update(known)
        return graph

    def _moments(self, weighting: Weighting) -> tuple[Sparse, Sparse]:
        """`likes` and `liked_by` with moments for weights. A patched graph knows them already."""
        known: tuple[Sparse, Sparse] | None = vars(self).get("known_moments")
        if known:
            return known
        likes = moments(self.likes, self.seen, self.log.events, self.log.kinds, weighting)
        return likes, transposed(likes)

    @property
    def friends(self) -> Sparse:
        """The symmetric edges among the users."""
        return self.log.friends if self.users.noun == "user" else self.log.links

    @property
    def links(self) -> Sparse:
        """The symmetric edges among the items."""
        return self.log.links if self.items.noun == "item" else self.log.friends

    @cached_property
    def item_component(self) -> Array:
        """For each item, the number of its component."""
        return components(self.likes)[len(self.users) :]

    @cached_property
    def fitted(self) -> dict[str, object]:
        """The parts of hybrids by their keys, so that a search over weights fits each only once."""
        return {}

    @cached_property
    def unit_fans(self) -> Sparse:
        """Each item's fans as a vector of length 1, so that a dot product is a cosine.

        An even sample of many users stands for them all, which bounds what a hub costs.
        """
        step = -(-len(self.users) // _USERS_FOR_COSINES)
        fans = self.liked_by if step < 2 else self.likes[::step].T.tocsr()
        ones = with_values(fans, np.ones(fans.nnz))
        return scaled(ones, inverse(np.diff(ones.indptr), 0.5))

    @cached_property
    def surprise(self) -> Array:
        """Each item's self-information in bits: −log2 of the share of active users who like it."""
        active = np.count_nonzero(self.user_degree)
        bits: Array = np.log2((active + 1) / (np.diff(self.liked_by.indptr) + 1))
        return bits

    @cached_property
    def baskets(self) -> Sparse:
        """Baskets by items, with 1 where a basket holds a liked item with a count above 0.

        Only baskets that hold such an item have a row. A transposed graph has none.
        """
        events, width = self.log.events, len(self.items)
        if self.items.noun != "item" or not self.likes.nnz or events.basket.max() < 0:
            return csr_array((0, width))
        events = events[(events.basket >= 0) & (events.count > 0)]
        edges = row_numbers(self.likes).astype(np.int64) * width + self.likes.indices
        liked = np.isin(events.user.astype(np.int64) * width + events.item, edges)
        entries = np.unique(events.basket[liked].astype(np.int64) * width + events.item[liked])
        names, rows = np.unique(entries // width, return_inverse=True)
        return from_sorted(rows, entries % width, np.ones(len(entries)), (len(names), width))

    @cached_property
    def traits(self) -> Traits:
        """Whether the events have times, order, baskets and repeats."""
        return Traits.of(self.log.events)

    def user_blocks(self) -> list[Array]:
        """All users, in runs whose likes can be worked on in the processor's cache."""
        marks = np.arange(_LIKES_A_BLOCK, self.likes.nnz, _LIKES_A_BLOCK)
        cuts = np.unique(self.likes.indptr.searchsorted(marks))
        return np.split(np.arange(len(self.users)), cuts)

    def timeline_of(self, users: Array) -> Timeline:
        """Some users' likes in order, a row for each. A transposed graph knows no order."""
        likes = take_rows(self.likes, users)
        if self.items.noun != "item":
            return Timeline.at_once(likes)
        starts, stops = self.log.events.ranges(users)
        rows = np.arange(len(users), dtype=np.int32).repeat(stops - starts)
        events = replace(self.log.events[in_ranges(starts, stops)], user=rows)
        return Timeline.of(events, likes, self.weighting, self.log.kinds)

    def like_times(self) -> Array:
        """When each pair of `likes` had its first event. An untimed one is the oldest."""
        events, width = self.log.events, len(self.items)
        edges = row_numbers(self.likes).astype(np.int64) * width + self.likes.indices
        pairs = events.user.astype(np.int64) * width + events.item
        return events.time[np.searchsorted(pairs, edges)]

    def transposed(self) -> "Graph":
        """The same graph with users and items in each other's place."""
        return Graph(
            self.items,
            self.users,
            self.liked_by,
            self.likes,
            self.seen.T.tocsr(),
            self.ratings.T.tocsr(),
            self.item_degree,
            self.user_degree,
            self.log,
            self.span,
            self.weighting,
        )


def matrices(pairs: Pairs, shape: tuple[int, int]) -> tuple[Sparse, Sparse, Sparse]:
    """Folded pairs as a graph's `likes`, `seen` and `ratings`."""
    seen = from_sorted(pairs.user, pairs.item, pairs.disliked, shape)
    likes = keeping(with_values(seen, pairs.weight), pairs.weight > 0)
    return likes, seen, with_values(seen, pairs.rating)


def _degrees(old: Array, places: Array, edges: Sparse, changed: Array) -> Array:
    """One side's degrees with new nodes put in, and those of the changed ones summed anew."""
    degrees = np.insert(old, places, 0)
    degrees[changed] = row_sums(take_rows(edges, changed))
    return degrees


def _differences(old: Sparse, new: Sparse) -> tuple[Array, Array, Array]:
    """The column, the row and the new value of each entry that differs, sorted by column."""
    height = max(1, old.shape[0])
    old_keys, new_keys = (m.indices.astype(np.int64) * height + row_numbers(m) for m in (old, new))
    keys = np.union1d(old_keys, new_keys)
    before, after = np.zeros((2, len(keys)), new.dtype)
    before[keys.searchsorted(old_keys)], after[keys.searchsorted(new_keys)] = old.data, new.data
    columns, rows = np.divmod(keys[before != after], height)
    return columns, rows, after[before != after]


def components(edges: Sparse) -> Array:
    """A component number for each row and then each column of a bipartite matrix.

    Two edges a row join most of a graph. Only those that still cross are then searched.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    def joined(count: int, one: Array, other: Array) -> tuple[int, Array]:
        links = coo_array((np.ones(len(one)), (one, other)), shape=(count, count))
        return connected_components(links, directed=False)

    sizes = np.diff(edges.indptr)
    active = np.flatnonzero(sizes)
    first, last = edges.indices[edges.indptr[active]], edges.indices[edges.indptr[active + 1] - 1]
    count, labels = joined(edges.shape[1], first, last)
    own, reached = np.repeat(labels[first], sizes[active]), labels[edges.indices]
    crossing = np.flatnonzero(own != reached)
    count, merged = joined(count, own[crossing], reached[crossing])
    labels = merged[labels]
    of_rows = count - 1 + np.cumsum(sizes == 0, dtype=labels.dtype)
    of_rows[active] = labels[first]
    return np.concatenate([of_rows, labels])
