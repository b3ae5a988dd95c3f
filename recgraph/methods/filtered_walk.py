"""A random walk whose path lengths are weighted so that no neighbourhood drowns out the others."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..graph.bipartite import Graph
from ..kernels.blocks import LANES
from ..kernels.walk import TwoHops
from ..ranking.query import Queries
from ..support import limits
from ..support.arrays import Array, inverse
from ..support.locks import cached_property
from .paths import check_odd
from .shared.base import LEARNED, Contributions, LinearModel, Method, Model, WalkingModel
from .shared.parameters import Span, parameter


@dataclass(frozen=True, kw_only=True)
class FilteredWalk(Method):
    """Walks of several lengths, weighted for large graphs with local tastes.

    The score sums the walks of `low-degree` up to `length`, with a weight for each length, and
    divides by deg^beta. Some weights are negative. Together they make a filter: a pattern of which
    two hops keep the share x counts x^sharpness / (x^sharpness + knee^sharpness). So patterns
    that fade at once, which are noise, count for little, and those past the knee all count alike.
    The weights are the polynomial that meets that curve, over x, at the Chebyshev points of 0 to 1
    (after ChebyCF: Kim et al., "Graph spectral filtering with Chebyshev interpolation", 2025).

    The defaults suit a graph with many overlapping communities. Where there are few paths, as
    along a chain, they can put a far item above a near one; use `paths` there.

    A query costs a pass over the edges for each hop, and there is no fit.

    >>> [row.item for row in toy.recommend("B", n=2, method=FilteredWalk())]
    ['f', 'a']
    """

    name = "filtered-walk"

    length: int = parameter(
        9, "the longest walk: 3, 5, 7, …", low=3, high=limits.PATH_LENGTH, search=(7, 9, 11, 13)
    )
    knee: float = parameter(
        0.25,
        "the share of a pattern that two hops must keep for it to count half",
        high=1,
        strict=True,
        search=Span(0.05, 0.8),
    )
    sharpness: float = parameter(
        4.4, "how steeply the filter rises at the knee", low=1, high=10, search=Span(1, 5)
    )
    beta: float = parameter(0.0, "the power of the last item's degree", high=3, search=Span(0, 0.6))

    def __post_init__(self) -> None:
        super().__post_init__()
        check_odd(self.name, self.length)

    @property
    def statement(self) -> str:
        return "paths"

    def cypher_values(self) -> dict[str, Any]:
        weights = self.series().convert(kind=np.polynomial.Polynomial).coef.tolist()
        weights += [0.0] * (self.length // 2 - len(weights))
        return self.values() | {"item_penalty": 1.0, "user_penalty": 1.0, "weights": weights}

    def series(self) -> "np.polynomial.Chebyshev":
        """What is applied to the walks of three hops, as a polynomial in two hops more."""

        def curve(x: Array) -> Array:
            y: Array = x ** (self.sharpness - 1) / (x**self.sharpness + self.knee**self.sharpness)
            return y

        return np.polynomial.Chebyshev.interpolate(curve, self.length // 2 - 1, (0, 1))

    def fit(self, graph: Graph) -> Model:
        return FilteredWalkModel(self, graph)


@dataclass(frozen=True, eq=False)
class FilteredWalkModel(WalkingModel, LinearModel):
    """The walk is reversible, so one from an item gives what each history item adds to it."""

    method: FilteredWalk
    graph: Graph

    @property
    def block_size(self) -> int:
        return LANES

    def score(self, queries: Queries) -> Array:
        history = queries.history.astype(self._hops.quickest_type(len(queries)))
        flow = self._filtered(history.T.toarray("C"))
        flow *= self._discount.astype(flow.dtype)[:, None]
        return flow.T

    def item_weights(self, item: int) -> Array:
        end = np.zeros((len(self.graph.items), 1))
        end[item] = self.graph.item_degree[item] * self._discount[item]
        return self._filtered(end)[:, 0] * self._hops.per_item

    def contributions(self, history: Array, values: Array, item: int) -> Contributions:
        return Contributions(LEARNED, history, values)

    def _filtered(self, flow: Array) -> Array:
        """Chebyshev's recurrence. Unlike a sum of powers, it keeps float32's accuracy."""
        per_item = self._hops.per_item.astype(flow.dtype)[:, None]
        first, *others = self.method.series().coef.tolist()
        before, term = None, self._hops(flow * per_item)
        total = first * term
        for weight in others:
            after = self._hops(np.multiply(term, 2 * per_item, out=flow))
            after -= term
            if before is not None:
                after *= 2
                after -= before
            total += np.multiply(after, weight, out=flow)
            before, term = term, after
        return total

    @cached_property
    def _hops(self) -> TwoHops:
        return TwoHops(self.graph.likes, self.graph.user_degree, self.graph.item_degree)

    @cached_property
    def _discount(self) -> Array:
        return inverse(self.graph.item_degree, self.method.beta)
