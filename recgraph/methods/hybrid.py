"""Weighted blends of methods, and of predictors."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ..errors import UsageError
from ..graph.bipartite import Graph
from ..ranking.query import Queries, dense
from ..support.arrays import Array, inverse, row_numbers
from .base import Contributions, Method, Model, Predictor, RatingModel
from .parameters import Parameterized, Span
from .specs import parse_spec

_USUAL = {"paths": 0.55, "factors": 0.45}


@dataclass(frozen=True, init=False)
class Blend(Parameterized):
    """Methods with weights. Its SPEC is `hybrid:ease=2,user-cf=1,user-cf.neighbors=30`.

    A method that comes a second time is written `user-cf#2`.
    """

    name = "hybrid"
    parts: tuple[tuple[Any, float], ...]

    def __new__(cls, parts: Mapping[Any, Any] | Iterable[Any] | None = None) -> Any:
        given = _USUAL if parts is None else parts
        pairs = given.items() if isinstance(given, Mapping) else given
        pairs = (each if isinstance(each, tuple) else (each, 1) for each in pairs)
        checked = tuple((parse_spec(spec), _weight(spec, weight)) for spec, weight in pairs)
        kinds = {isinstance(method, Predictor) for method, _ in checked}
        if len(kinds) != 1 or any(isinstance(method, Blend) for method, _ in checked):
            raise UsageError("A hybrid blends methods that rank, or predictors, and no hybrids.")
        if not any(weight for _, weight in checked):
            raise UsageError("A hybrid needs a weight above 0.")
        self = object.__new__(HybridPredictor if kinds.pop() else Hybrid)
        object.__setattr__(self, "parts", checked)
        object.__setattr__(self, "_given", () if parts is None else ("parts",))
        return self

    def __init__(self, parts: Mapping[Any, Any] | Iterable[Any] | None = None) -> None:
        """`parts` maps methods or SPECs to weights, or lists such pairs, or methods alone."""

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> Parameterized:
        own: dict[str, dict[str, Any]] = {key.partition(".")[0]: {} for key in settings}
        for key, value in settings.items():
            label, _, name = key.partition(".")
            own[label] |= {name: value} if name else {}
        parts = [
            (parse_spec(label.partition("#")[0]).from_settings(values), settings.get(label, 1))
            for label, values in own.items()
        ]
        return cls(parts or None)

    def values(self) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for label, (method, weight) in zip(self._labels(), self.parts, strict=True):
            values |= {label: weight} | {f"{label}.{n}": v for n, v in method.settings().items()}
        return values

    def settings(self) -> dict[str, Any]:
        return self.values() if self._given else {}

    def described(self) -> dict[str, str]:
        return {key: "its parameter" if "." in key else "its weight" for key in self.values()}

    def search_space(self) -> dict[str, Any]:
        """The weights, also where they were given: a SPEC cannot name a part without one."""
        return dict.fromkeys(self._labels(), Span(0.02, 1, log=True))

    def varied(self, values: dict[str, Any]) -> Parameterized:
        return self.from_settings(self.values() | values)

    def _labels(self) -> list[str]:
        times: Counter[str] = Counter()
        labels = []
        for method, _ in self.parts:
            times[method.name] += 1
            labels.append(method.name + f"#{times[method.name]}" * (times[method.name] > 1))
        return labels

    def _fit_parts(self, graph: Graph) -> tuple[tuple[Any, ...], Array]:
        used = [(method, weight) for method, weight in self.parts if weight]
        earlier = dict(graph.fitted)
        graph.fitted.clear()
        graph.fitted.update({each: earlier.get(each) or each.fit(graph) for each, _ in used})
        weights = np.array([weight for _, weight in used])
        return tuple(graph.fitted[method] for method, _ in used), weights / weights.sum()


class Hybrid(Blend, Method):
    """A weighted blend of any methods, or of any predictors.

    Each method's scores for a query are divided by its best score outside the history, and the
    blend is their weighted mean (Burke, "Hybrid recommender systems", 2002). Predictions are
    averaged as they are. It costs the sum of its parts.

    >>> toy.recommend("B", n=1, method=Hybrid({"path-count": 3, "popular": 1}))[0].score
    1.0
    """

    def fit(self, graph: Graph) -> Model:
        return HybridModel(*self._fit_parts(graph))

    def for_users(self) -> Method:
        return Hybrid([(method.for_users(), weight) for method, weight in self.parts])


class HybridPredictor(Blend, Predictor):
    """What `Hybrid` gives when its parts are predictors."""

    def fit(self, graph: Graph) -> RatingModel:
        return HybridRatingModel(*self._fit_parts(graph))


def _weight(spec: Any, value: Any) -> float:
    try:
        if 0 <= float(value) < math.inf:
            return float(value)
    except (TypeError, ValueError):
        pass
    name = getattr(spec, "name", spec)
    raise UsageError(f"hybrid: the weight of {name} must be a number from 0, not {value!r}.")


@dataclass(frozen=True, eq=False)
class HybridModel(Model):
    models: tuple[Model, ...]
    weights: Array

    @property
    def block_size(self) -> int:
        return min(32, *(model.block_size for model in self.models))

    def score(self, queries: Queries) -> Array:
        total = np.zeros(queries.history.shape)
        for model, weight in zip(self.models, self.weights, strict=True):
            scores, unit = self._scores(model, queries)
            total += scores * (weight * unit)[:, None]
        return total

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        return self.explain_each(query, np.array([item]), np.zeros(1))[0]

    def explain_each(
        self, query: Queries, items: Array, scores: Array
    ) -> list[list[Contributions]]:
        found: list[list[Contributions]] = [[] for _ in items]
        for model, weight in zip(self.models, self.weights, strict=True):
            [own], [unit] = self._scores(model, query)
            [places] = own[items].nonzero()
            explained = model.explain_each(query, items[places], own[items[places]])
            for place, shares in zip(places, explained, strict=True):
                found[place] += [s._replace(values=s.values * weight * unit) for s in shares]
        return found

    @staticmethod
    def _scores(model: Model, queries: Queries) -> tuple[Array, Array]:
        """A model's scores, with 0 for none, and the factor that makes each row's best 1."""
        history = queries.history
        scores = dense(model.score(replace(queries, hidden=csr_array(history.shape))), len(queries))
        scores = np.where(scores > model.min_score, scores, 0).astype(float, copy=False)
        unseen = np.ones(scores.shape, bool)
        unseen[row_numbers(history), history.indices] = False
        return scores, inverse(scores.max(axis=1, initial=0, where=unseen))


@dataclass(frozen=True, eq=False)
class HybridRatingModel(RatingModel):
    models: tuple[RatingModel, ...]
    weights: Array

    def predict(self, users: Array, items: Array) -> tuple[Array, Array]:
        ratings, support = zip(*(model.predict(users, items) for model in self.models), strict=True)
        return self.weights @ np.array(ratings), np.max(support, axis=0)

    def explain(self, user: int, item: int) -> list[Contributions]:
        return [
            each._replace(values=each.values * weight)
            for model, weight in zip(self.models, self.weights, strict=True)
            for each in model.explain(user, item)
        ]
