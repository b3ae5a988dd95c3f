"""Ordered paths: what people went on to after the same items."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from ..graph.bipartite import Graph
from ..graph.fading import TimeSpan, fading
from ..graph.moments import Moments
from ..kernels.blocks import CELLS_A_BLOCK
from ..kernels.windows import Windows
from ..ranking.query import Queries, Scores
from ..support.arrays import (
    Array,
    Sparse,
    dense_row,
    inverse,
    keeping,
    row_numbers,
    row_sizes,
    row_sums,
    scaled,
    take_rows,
    transposed,
    with_values,
)
from ..support.clock import NO_TIME, parse_duration
from ..support.parallel import blocks, in_threads
from .paths import Paths
from .shared.base import LIKED, Contributions, Method, Model, Reason, people
from .shared.parameters import Span, parameter

WENT_ON = Reason("because you liked {source}, and {detail} went on from it to this", "item")
_SIMILARITY_RECENCY = 0.3


@dataclass(frozen=True, kw_only=True)
class Next(Method):
    """What people went on to after the user's latest items.

    A path runs from the query's k-th latest item i, through another user v who had it, to an item
    j that v had Δ moments later. With d for a degree, and the edges' weights left out:

        score(j) = (d_j + 1)^-beta · Σ_v d_v^-user_penalty · sim(v)^similarity
                   · Σ_i k^-recency · (d_i + 1)^-item_penalty · K(Δ)

    K(Δ) is Δ^-distance up to `window` moments on, and `backward` times that for as many moments
    back. sim(v) sums k^-0.3 over the latest items that v shares. It extends the session neighbours
    of STAN (Garg et al., 2019) with the degree penalties of `paths`.

    Simultaneous events are one moment. A query's share the mean of their ranks k. For v's, K(0) is
    (1 + backward) / 2. So with no order at all this is a kind of `paths`.

    The fit sorts each user's events. A query costs a window for each visit to a latest item.

    >>> from recgraph import Recommender
    >>> club = Recommender()
    >>> for user in ("ann", "bob"):
    ...     for position, book in enumerate(["one", "two", "three"]):
    ...         _ = club.add(user, book, position=position)
    >>> club.recommend(items=["two"], method=Next(), explain=True)[0].reason
    'because you liked item two, and 2 people went on from it to this'
    """

    name = statement = "next"

    recent: int = parameter(
        20, "how many of the latest items paths start from", low=1, search=(5, 10, 20, 50)
    )
    recency: float = parameter(
        1.2, "how much more a later item counts", high=10, search=Span(0, 2.5)
    )
    window: int = parameter(10, "how many moments a path may go on or back", low=1, high=100)
    distance: float = parameter(
        0.75, "how much less a further moment counts", high=10, search=Span(0, 1.5)
    )
    backward: float = parameter(0.3, "what a path back in time is worth", high=1, search=Span(0, 1))
    item_penalty: float = parameter(
        0.5, "the power of the first item's degree", high=3, search=Span(0, 1)
    )
    user_penalty: float = parameter(
        0.1, "the power of the other user's degree", high=3, search=Span(0, 1)
    )
    beta: float = parameter(0.1, "the power of the last item's degree", high=3, search=Span(0, 0.6))
    similarity: float = parameter(
        1.0, "favors users who share more of the latest items", high=5, search=Span(0, 2)
    )
    visits: int | None = parameter(
        500, "follow only this many of an item's latest visits, and any as late", low=1
    )
    fade: str | None = parameter(
        None, "in a hybrid, its weight halves with each such span since the user's latest event"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.fade is not None:
            parse_duration(self.fade)

    def for_users(self) -> Method:
        return Paths()

    def fit(self, graph: Graph) -> "NextModel":
        moments = Moments.of(graph)
        enters = transposed(moments.items)
        if self.visits:
            enters = _latest_visits(enters, moments.time, self.visits)
        fans, fade = graph.liked_by, None if self.fade is None else parse_duration(self.fade)
        span = replace(graph.weighting, half_life=fade).present(graph.log.events)
        onward = np.arange(1.0, self.window + 1) ** -self.distance
        return NextModel(
            Windows.of(moments.items, enters, moments.user, len(graph.users)),
            fans if (fans.data == 1).all() else with_values(fans, np.ones(fans.nnz)),
            graph.likes,
            *_latest(graph.likes, moments.later, moments.tied, self.recent),
            np.r_[self.backward * onward[::-1], (1 + self.backward) / 2, onward],
            inverse(graph.item_degree + 1, self.item_penalty),
            inverse(graph.user_degree, self.user_penalty),
            inverse(graph.item_degree + 1, self.beta),
            self.recent,
            self.recency,
            self.similarity,
            fade,
            span,
        )


def _latest(likes: Sparse, later: Array, tied: Array, count: int) -> tuple[Sparse, Sparse]:
    """The weights of each row's `count` latest likes, and their ranks from the latest on."""
    is_recent = later < count
    latest = keeping(likes, is_recent)
    return latest, with_values(latest, later[is_recent] + (tied[is_recent] + 1) / 2)


def _latest_visits(enters: Sparse, time: Array, count: int) -> Sparse:
    """Each item's `count` latest moments and those tied with them, which stand for them all."""
    sizes, kept = np.diff(enters.indptr), np.ones(enters.nnz, bool)
    for item in np.flatnonzero(sizes > count):
        own = slice(enters.indptr[item], enters.indptr[item + 1])
        visited = time[enters.indices[own]]
        kept[own] = visited >= np.partition(visited, -count)[-count]
    if kept.all():
        return enters
    latest = keeping(enters, kept)
    return scaled(latest, sizes * inverse(np.diff(latest.indptr)))


@dataclass(frozen=True, eq=False)
class NextModel(Model):
    """`fans` is items by users, with 1 for a like. `kernel` is K, from the furthest moment back.

    `latest` and `ranks` are those of the graph's `likes`, so that its users need no sorting.
    """

    windows: Windows
    fans: Sparse
    likes: Sparse
    latest: Sparse
    ranks: Sparse
    kernel: Array
    per_item: Array
    per_user: Array
    discount: Array
    recent: int
    recency: float
    similarity: float
    fade: float | None
    span: TimeSpan | None

    @property
    def block_size(self) -> int:
        return max(16, min(512, 4 * CELLS_A_BLOCK // max(1, *self.fans.shape)))

    def score(self, queries: Queries) -> Scores:
        starts, shares = self._starts(queries)
        peers = self._peers(queries, shares, self.fans)
        return self.windows.as_scores(self.windows.sums(starts, peers, self.kernel), self.discount)

    def confidence(self, queries: Queries) -> Array:
        """A cart has no time, and is fresh."""
        if self.fade is None or self.span is None:
            return super().confidence(queries)
        latest = queries.timeline.latest_times(len(queries))
        return np.where(latest == NO_TIME, 1, fading(latest, self.fade, self.span).clip(max=1))

    def explain_each(self, query: Queries, items: Array) -> list[list[Contributions]]:
        starts, shares = self._starts(query)
        sources, peers = starts.indices, dense_row(self._peers(query, shares, self.fans), 0)
        enters, onward = take_rows(self.windows.enters, sources), np.zeros_like(self.kernel)
        onward[len(onward) // 2 + 1 :] = 1
        found = []
        for item in items.tolist():
            values = starts.data * (self._through_users(enters, item, self.kernel) @ peers)
            followers = (self._through_users(enters, item, onward) > 0) @ (peers > 0).astype(int)
            some = followers > 0
            counts = [people(count) for count in followers[some].tolist()]
            ordered = Contributions(WENT_ON, sources[some], values[some], counts)
            found.append([ordered, Contributions(LIKED, sources[~some], values[~some])])
        return found

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        return self.explain_each(query, np.array([item]))[0]

    def audience(self, graph: Graph, item: int) -> Array:
        """Only the item's own fans lead to it, so no other user is looked at."""
        worths = self._through_users(self.windows.enters, item, self.kernel)
        leads = np.bincount(worths.indices, minlength=worths.shape[1]) > 0
        fans = keeping(self.fans, leads[self.fans.indices])

        def scores(block: slice) -> Array:
            queries = Queries.of_users(graph, np.arange(block.start, block.stop))
            starts, shares = self._starts(queries)
            return row_sums((starts @ worths).multiply(self._peers(queries, shares, fans)).tocsr())

        each = in_threads(scores, blocks(len(graph.users), self.block_size))
        return np.concatenate([np.zeros(0), *each])

    def _starts(self, queries: Queries) -> tuple[Sparse, Sparse]:
        """What a path from each of the latest items starts with, and what it adds to sim(v)."""
        if queries.are_rows_of(self.likes):
            latest, ranks = (take_rows(each, queries.users) for each in (self.latest, self.ranks))
        else:
            latest, ranks = _latest(queries.history, *queries.ranks, self.recent)
        weights = latest.data * ranks.data**-self.recency * self.per_item[latest.indices]
        return with_values(latest, weights), with_values(latest, ranks.data**-_SIMILARITY_RECENCY)

    def _peers(self, queries: Queries, shares: Sparse, fans: Sparse) -> Sparse:
        """What a path through each user is multiplied by. None leads through the asker."""
        shared = self.windows.shared(shares, fans)
        values = shared.data**self.similarity * self.per_user[shared.indices]
        values[shared.indices == queries.users.repeat(row_sizes(shared))] = 0
        return with_values(shared, values)

    def _through_users(self, enters: Sparse, item: int, kernel: Array) -> Sparse:
        """For some rows of `enters`, what their paths through each user bring to an item."""
        windows, holds = self.windows, self.windows.holds
        entries = np.flatnonzero(holds.indices == item).astype(holds.indptr.dtype)
        ends = holds.indptr.searchsorted(entries, "right") - 1
        near, values = windows.near(ends, holds.data[entries] * self.discount[item], kernel[::-1])
        paths = scaled(enters, columns=np.bincount(near, values, len(windows.owner)))
        paths = keeping(paths, paths.data > 0)
        places = row_numbers(paths), windows.owner[paths.indices]
        return csr_array((paths.data, places), shape=(enters.shape[0], len(self.per_user)))
