"""The baseline where there are times."""

from dataclasses import dataclass

from ..errors import UsageError
from ..graph.bipartite import Graph
from ..graph.trend import Trend
from ..ranking.query import Queries, Scores
from ..support.clock import parse_duration
from .popular import POPULAR, Popular
from .shared.base import Contributions, Method, Model, Reason, people
from .shared.parameters import parameter

LIKED_OF_LATE = Reason("because {detail[0]} liked it in the latest {detail[1]}", "item")
HALF_LIVES = ("auto", "1d", "2d", "4d", "7d", "14d", "30d", "90d", "1y")


@dataclass(frozen=True, kw_only=True)
class Trending(Method):
    """The items that the most people liked of late, the same for everyone.

    The score sums an item's likes, each times 2^(−age / half_life). A like is as old as its latest
    event, and age is counted as for the weighting's half-life. With no times this is `popular`.

    The fit costs a pass over the events.

    >>> from recgraph import Recommender
    >>> shop = Recommender()
    >>> for user, item, day in [("ann", "sled", 1), ("bob", "sled", 1), ("cy", "kite", 9)]:
    ...     _ = shop.add(user, item, time=f"2024-03-0{day}")
    >>> rows = shop.recommend(new_user=True, method=Trending(half_life="4d"))
    >>> [(row.item, row.score) for row in rows]
    [('kite', 1.0), ('sled', 0.5)]
    """

    name = statement = "trending"

    half_life: str = parameter(
        "auto",
        "the age at which a like counts half, such as 7d; auto follows the pace of the events",
        search=HALF_LIVES,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        half_life_seconds(f"{self.name}: half_life", self.half_life)

    @property
    def seconds(self) -> float | None:
        """The half-life, or None where it follows from the events."""
        return half_life_seconds(self.name, self.half_life)

    def cypher_values(self) -> dict[str, float | None]:
        return {"seconds": self.seconds}

    def for_users(self) -> Method:
        return Popular()

    def fit(self, graph: Graph) -> "TrendingModel":
        return TrendingModel(Trend.of(graph, self.seconds))


def half_life_seconds(what: str, half_life: str) -> float | None:
    """A parameter's duration, or None for `auto`."""
    try:
        return None if half_life == "auto" else parse_duration(half_life)
    except UsageError as error:
        raise UsageError(f"{what} must be auto or a duration. {error}") from None


@dataclass(frozen=True, eq=False)
class TrendingModel(Model):
    trend: Trend

    def score(self, queries: Queries) -> Scores:
        return self.trend.values

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        return [trend_contribution(self.trend, item, self.trend.values[item])]


def trend_contribution(trend: Trend, item: int, value: float) -> Contributions:
    """The part of an item's score that it owes to the trend."""
    fans = int(trend.recent_fans[item])
    if not fans:
        return Contributions.single(POPULAR, value, item)
    days = "day" if trend.days == 1 else f"{trend.days:,} days"
    return Contributions.single(LIKED_OF_LATE, value, item)._replace(details=[(people(fans), days)])
