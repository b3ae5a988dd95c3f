"""The trend as a prior for any method."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ..errors import UsageError
from ..graph.bipartite import Graph
from ..graph.trend import Trend
from ..kernels.product import Product
from ..ranking.query import Queries, Scores, dense
from ..support.arrays import Array, inverse
from ..support.locks import cached_property
from .shared.base import Contributions, Method, Model, scores_and_unit
from .shared.parameters import Search, Span, Value, parameter
from .trending import HALF_LIVES, half_life_seconds, trend_contribution


@dataclass(frozen=True)
class WithTrend(Method):
    """Any method's scores, times the trend. Its SPEC is the method's own, with `trend=0.5`.

        (score / best score + trend_floor) · (trend / best trend)^trend

    With a floor of 0 the score is not divided by the best, and so only the items that the method
    reaches cost anything. A half-life on the edges would leave a method few paths to follow, and
    this leaves it all of them.

    >>> from recgraph import ItemCF
    >>> WithTrend(ItemCF(neighbors=20), trend_half_life="7d").spec
    'item-cf:neighbors=20,trend=0.5,trend_half_life=7d'
    """

    method: Method = field(metadata={"parameter": False})
    trend: float = parameter(0.5, "the power of the trend", high=5, search=Span(0.1, 1.2))
    trend_floor: float = parameter(
        0.03,
        "lets in a trending item that the method does not reach",
        high=100,
        search=Span(0.003, 1, log=True),
    )
    trend_half_life: str = parameter("auto", "the half-life of the trend", search=HALF_LIVES)

    def __post_init__(self) -> None:
        if not isinstance(self.method, Method) or isinstance(self.method, WithTrend):
            raise UsageError("The trend is a prior for one method that ranks, such as ItemCF().")
        self.method.check_as_part()
        vars(self)["name"] = self.method.name
        super().__post_init__()
        half_life_seconds(f"{self.name}: trend_half_life", self.trend_half_life)

    @property
    def built_in(self) -> bool:
        return self.method.built_in

    @cached_property
    def key(self) -> str:
        return f"{self.method.key} {super().values()}"

    @property
    def lists_seen(self) -> bool:
        return self.method.lists_seen

    def values(self) -> dict[str, Value]:
        return self.method.values() | super().values()

    def described(self) -> dict[str, str]:
        return self.method.described() | super().described()

    def settings(self) -> dict[str, Value]:
        """`trend` is always among them, or a SPEC would name the bare method."""
        return self.method.settings() | {"trend": self.trend} | super().settings()

    def search_space(self) -> dict[str, Search]:
        return self.method.search_space() | super().search_space()

    def varied(self, values: Mapping[str, Value]) -> Self:
        own, others = split_settings(values)
        method = self.method.varied(others) if others else self.method
        return type(self)(method, **super().settings() | own)  # type: ignore[arg-type]

    def for_users(self) -> Method:
        return self.method.for_users()

    def check(self, graph: Graph) -> None:
        self.method.check(graph)
        if not graph.traits.has_times:
            raise UsageError(f"{self.name}: trend needs events at different times. Leave it out.")

    def fit(self, graph: Graph) -> Model:
        self.check(graph)
        return self.around(self.method.fit(graph), graph)

    def around(self, model: Model, graph: Graph) -> Model:
        """The prior on a model that is fitted already."""
        trend = Trend.of(graph, half_life_seconds(self.name, self.trend_half_life))
        prior = prior_of(trend.values, self.trend)
        return WithTrendModel(model, trend, prior, self.trend_floor, self.lists_seen)


def split_settings(settings: Mapping[str, Value]) -> tuple[dict[str, Value], dict[str, Value]]:
    """The settings of the prior, and those of the method."""
    own = {name: settings[name] for name in WithTrend.parameter_names() if name in settings}
    return own, {name: value for name, value in settings.items() if name not in own}


def prior_of(trend: Array, power: float) -> Array:
    """What multiplies each item's score."""
    prior: Array = (trend * inverse(trend.max(initial=0))) ** power
    return prior


@dataclass(frozen=True, eq=False)
class WithTrendModel(Model):
    model: Model
    trend: Trend
    prior: Array
    floor: float
    lists_seen: bool

    @property
    def block_size(self) -> int:
        return min(32, self.model.block_size) if self.floor else self.model.block_size

    def confidence(self, queries: Queries) -> Array:
        return self.model.confidence(queries)

    def score(self, queries: Queries) -> Scores:
        if not self.floor:
            own = self.model.score(queries)
            if isinstance(own, Product):
                return replace(own, scale=self.prior * (1 if own.scale is None else own.scale))
            return dense(own, len(queries)) * self.prior
        scores, unit = scores_and_unit(self.model, queries, self.lists_seen)
        np.maximum(scores, 0, out=scores)
        scores *= unit[:, None]
        scores += self.floor
        scores *= self.prior
        return scores

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        return self.explain_each(query, np.array([item]))[0]

    def explain_each(self, query: Queries, items: Array) -> list[list[Contributions]]:
        [scores], [unit] = scores_and_unit(self.model, query, self.lists_seen)
        scored = items[scores[items] > 0]
        parts = dict(zip(scored.tolist(), self.model.explain_each(query, scored), strict=True))
        found = []
        for item in items.tolist():
            factor = self.prior[item] * (unit if self.floor else 1)
            own = [each._replace(values=each.values * factor) for each in parts.get(item, [])]
            own.append(trend_contribution(self.trend, item, self.floor * self.prior[item]))
            found.append(own)
        return found
