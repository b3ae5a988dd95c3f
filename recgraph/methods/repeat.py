"""Buy again."""

from dataclasses import dataclass

import numpy as np

from ..graph.bipartite import Graph
from ..graph.trend import Trend
from ..ranking.query import Queries, Scores
from ..support.arrays import Array, Sparse, inverse, row_numbers, with_values
from ..support.parallel import in_threads
from .popular import Popular
from .shared.base import Contributions, Method, Model, Reason
from .shared.parameters import Span, parameter
from .trending import trend_contribution

HAD_BEFORE = Reason("because you had it {detail}")


@dataclass(frozen=True, kw_only=True)
class Repeat(Method):
    """Buy again: the user's own items, by how often and how lately, and then the trend.

        score(j) = (Σ decay^age)^frequency · loyalty_j^loyalty + explore · trend_j / best
        loyalty_j = (purchases − buyers + 1) / (purchases + 10)

    The sum is over the user's baskets that hold j, times the like's weight. Age counts baskets back
    from the user's latest, and where there are no baskets each moment is one. The first term is the
    recency-weighted frequency of TIFU-KNN (Hu et al., 2020). The trend is that of `trending`, or
    with no times the sum of everyone's decay^age.

    It lists seen items without `include_seen`, but no dislike and nothing from the cart. The fit
    sorts each user's events, and a query costs a pass over the items.

    >>> from recgraph import Recommender
    >>> shop = Recommender()
    >>> for week, order in enumerate(["milk eggs", "milk soap", "milk"]):
    ...     for item in order.split():
    ...         _ = shop.add("ann", item, basket=week, time=f"2024-03-0{week + 1}")
    >>> [row.item for row in shop.recommend("ann", method=Repeat())]
    ['milk', 'soap', 'eggs']
    """

    name = "repeat"

    decay: float = parameter(
        0.85, "what each later basket multiplies a purchase by", high=1, search=Span(0.5, 1)
    )
    frequency: float = parameter(
        1.15, "the power of the user's own purchases", low=0.1, high=5, search=Span(0.5, 2)
    )
    loyalty: float = parameter(
        0.5, "favors items that people buy again", high=5, search=Span(0, 1.2)
    )
    explore: float = parameter(
        0.35, "the weight of the trend, which brings in new items", high=100, search=Span(0, 1.5)
    )

    @property
    def lists_seen(self) -> bool:
        return True

    def for_users(self) -> Method:
        return Popular()

    def fit(self, graph: Graph) -> "RepeatModel":
        width = len(graph.items)

        def of_block(users: Array) -> Array:
            timeline = graph.timeline_of(users)
            events, ages = timeline.purchases()
            items = timeline.item[events]
            return np.array([np.bincount(items, each, width) for each in (None, self.decay**ages)])

        purchases, recent = sum(in_threads(of_block, graph.user_blocks()), np.zeros((2, width)))
        loyalty = (purchases - np.diff(graph.liked_by.indptr) + 1) / (purchases + 10)
        trend = Trend.of(graph)
        values = trend.values if graph.traits.has_times else recent
        new = self.explore * values * inverse(values.max(initial=0))
        return RepeatModel(loyalty**self.loyalty, new, trend, self.decay, self.frequency)


@dataclass(frozen=True, eq=False)
class RepeatModel(Model):
    """`per_item` multiplies the user's own term, and `shared` is the term that is everyone's."""

    per_item: Array
    shared: Array
    trend: Trend
    decay: float
    frequency: float

    @property
    def block_size(self) -> int:
        return 64

    def score(self, queries: Queries) -> Scores:
        own, scores = self.own_scores(queries), np.tile(self.shared, (len(queries), 1))
        scores[row_numbers(own), own.indices] += own.data
        return scores

    def own_scores(self, queries: Queries) -> Sparse:
        """The first term, at each entry of the history."""
        history, timeline = queries.history, queries.timeline
        events, ages = timeline.purchases()
        recent = np.bincount(timeline.like[events], self.decay**ages, history.nnz)
        values = history.data * recent**self.frequency * self.per_item[history.indices]
        return with_values(history, values)

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        found = [trend_contribution(self.trend, item, self.shared[item])]
        events, ages = query.timeline.purchases()
        own_ages = ages[query.timeline.item[events] == item]
        if len(own_ages):
            own = Contributions.single(HAD_BEFORE, self.own_scores(query)[0, item])
            found.append(own._replace(details=[_how_often(own_ages, bool(ages.any()))]))
        return found


def _how_often(ages: Array, is_ordered: bool) -> str:
    times = {1: "once", 2: "twice"}.get(len(ages), f"{len(ages):,} times")
    if not is_ordered:
        return times
    age = int(ages.min())
    visit = "on your latest visit" if age == 0 else f"{age + 1:,} visits ago"
    return f"{times}, {visit}" if len(ages) == 1 else f"{times}, last {visit}"
