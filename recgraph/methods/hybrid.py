"""Weighted blends of methods, and of predictors."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np

from ..errors import UsageError
from ..graph.bipartite import Graph
from ..ranking.query import Queries
from ..support.arrays import Array
from ..support.locks import cached_property
from .cypher_file import FILE_NAME
from .shared.base import Contributions, Method, Model, Predictor, RatingModel, scores_and_unit
from .shared.parameters import Parameterized, Search, Span, Value, checked_weight
from .shared.specs import parse_spec, varied

Spec: TypeAlias = str | Parameterized
Parts: TypeAlias = Mapping[Any, float] | Iterable[Spec | tuple[Spec, Value]]
_USUAL = {"paths": 0.55, "factors": 0.45}
#: A part always counts a little, so that it still ranks what no other part reaches.
LEAST_CONFIDENCE = 1e-6


@dataclass(frozen=True, init=False)
class Blend(Parameterized):
    """Methods with weights. Its SPEC is `hybrid:ease=2,user-cf=1,user-cf.neighbors=30`.

    A method that comes a second time is written `user-cf#2`.
    """

    name = "hybrid"
    parts: tuple[tuple[Parameterized, float], ...]

    def __new__(cls, parts: Parts | None = None) -> Self:
        """The class follows from the parts: `Hybrid` for methods, or else `HybridPredictor`."""
        given = _USUAL if parts is None else parts
        checked = []
        for each in given.items() if isinstance(given, Mapping) else given:
            spec, weight = each if isinstance(each, tuple) else (each, 1)
            method = parse_spec(spec)
            if isinstance(method, Method):
                method.check_as_part()
            checked.append((method, checked_weight(f"hybrid: the weight of {method.name}", weight)))
        predicting = {isinstance(method, Predictor) for method, _ in checked}
        if len(predicting) != 1 or any(isinstance(method, Blend) for method, _ in checked):
            raise UsageError("A hybrid blends methods that rank, or predictors, and no hybrids.")
        if not any(weight for _, weight in checked):
            raise UsageError("A hybrid needs a weight above 0.")
        kind: type = HybridPredictor if predicting.pop() else Hybrid
        self: Self = object.__new__(kind)
        vars(self).update(parts=tuple(checked), _given=() if parts is None else ("parts",))
        return self

    def __init__(self, parts: Parts | None = None) -> None:
        """`parts` maps methods or SPECs to weights, or lists such pairs, or methods alone."""

    def __getnewargs__(self) -> tuple[Parts]:
        """`pickle` and `copy` call `__new__` with these, and so get the same class."""
        return (self.parts,)

    @property
    def built_in(self) -> bool:
        return all(method.built_in for method, _ in self.parts)

    @cached_property
    def key(self) -> str:
        return f"hybrid {[(method.key, weight) for method, weight in self.parts]}"

    @classmethod
    def parameter_names(cls) -> list[str]:
        return ["parts"]

    @classmethod
    def from_settings(cls, settings: Mapping[str, Value]) -> Self:
        labels = dict.fromkeys(map(_label, settings))
        parts = [_set(label, parse_spec(label.partition("#")[0]), 1, settings) for label in labels]
        return cls(parts or None)

    def varied(self, values: Mapping[str, Value]) -> Self:
        parts = self._labelled().items()
        return type(self)([_set(label, *part, values) for label, part in parts])

    def values(self) -> dict[str, Value]:
        values: dict[str, Value] = {}
        for label, (method, weight) in self._labelled().items():
            values |= {label: weight} | {f"{label}.{n}": v for n, v in method.settings().items()}
        return values

    def settings(self) -> dict[str, Value]:
        return self.values() if self._given else {}

    def described(self) -> dict[str, str]:
        return {
            key: "its weight" if key == _label(key) else "its parameter" for key in self.values()
        }

    def search_space(self) -> dict[str, Search]:
        """The weights, also where they were given: a SPEC cannot name a part without one."""
        return dict.fromkeys(self._labelled(), Span(0.02, 1, log=True))

    def _labelled(self) -> dict[str, tuple[Parameterized, float]]:
        times: Counter[str] = Counter()
        labelled = {}
        for method, weight in self.parts:
            times[method.name] += 1
            label = (
                f"{method.name}#{times[method.name]}" if method.name in labelled else method.name
            )
            labelled[label] = method, weight
        return labelled

    def _fit_parts(self, graph: Graph) -> tuple[tuple[Any, ...], Array]:
        """The parts' models and their shares. The graph keeps those of the latest blend."""
        earlier, models, weights = dict(graph.fitted), {}, []
        used = [(method, weight) for method, weight in self.parts if weight]
        graph.fitted.clear()
        for method, weight in used:
            assert isinstance(method, Method | Predictor)
            models[method.key] = earlier.get(method.key) or method.fit(graph)
            weights.append(weight)
        graph.fitted.update(models)
        return tuple(models[method.key] for method, _ in used), np.array(weights) / sum(weights)


def _label(key: str) -> str:
    """The part that a key of a SPEC is about. The name of a file has dots of its own."""
    file = FILE_NAME.match(key)
    start = file.end() if file else 0
    return key[:start] + key[start:].partition(".")[0]


def _set(
    label: str, method: Parameterized, weight: float, settings: Mapping[str, Value]
) -> tuple[Parameterized, Value]:
    """One part, with the weight and the parameters that `settings` has under its label."""
    prefix = f"{label}."
    own = {key.removeprefix(prefix): v for key, v in settings.items() if key.startswith(prefix)}
    return varied(method, own), settings.get(label, weight)


class Hybrid(Blend, Method):
    """A weighted blend of any methods, or of any predictors.

    Each method's scores for a query are divided by its best score outside the history, and the
    blend is their weighted mean (Burke, "Hybrid recommender systems", 2002). Predictions are
    averaged as they are. It costs the sum of its parts.

    >>> toy.recommend("B", n=1, method=Hybrid({"path-count": 3, "popular": 1}))[0].score
    1.0
    """

    parts: tuple[tuple[Method, float], ...]

    @property
    def lists_seen(self) -> bool:
        return any(method.lists_seen for method, weight in self.parts if weight)

    def fit(self, graph: Graph) -> Model:
        own = tuple(method.lists_seen for method, weight in self.parts if weight)
        return HybridModel(*self._fit_parts(graph), own)

    def check(self, graph: Graph) -> None:
        for method, _ in self.parts:
            method.check(graph)

    def for_users(self) -> Method:
        return Hybrid([(each.for_users(), weight) for each, weight in self.parts])


class HybridPredictor(Blend, Predictor):
    """What `Hybrid` gives when its parts are predictors."""

    def fit(self, graph: Graph) -> RatingModel:
        return HybridRatingModel(*self._fit_parts(graph))


@dataclass(frozen=True, eq=False)
class HybridModel(Model):
    """`list_seen` marks the models that are there to score the history itself."""

    models: tuple[Model, ...]
    weights: Array
    list_seen: tuple[bool, ...]

    @property
    def block_size(self) -> int:
        return min(32, *(model.block_size for model in self.models))

    def score(self, queries: Queries) -> Array:
        total = np.zeros(queries.history.shape)
        for model, weight, lists_seen in self._parts(queries):
            scores, unit = scores_and_unit(model, queries, lists_seen)
            scores *= (weight * unit)[:, None]
            total += scores
        return total

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        return self.explain_each(query, np.array([item]))[0]

    def explain_each(self, query: Queries, items: Array) -> list[list[Contributions]]:
        found: list[list[Contributions]] = [[] for _ in items]
        for model, weight, lists_seen in self._parts(query):
            [own], [unit] = scores_and_unit(model, query, lists_seen)
            [places] = own[items].nonzero()
            explained = model.explain_each(query, items[places])
            for place, parts in zip(places, explained, strict=True):
                found[place] += [
                    each._replace(values=each.values * weight * unit) for each in parts
                ]
        return found

    def _parts(self, queries: Queries) -> Iterable[tuple[Model, Array, bool]]:
        """Each model, its share of each query's blend, and whether it lists seen items."""
        confidence = np.array([model.confidence(queries) for model in self.models])
        weights = self.weights[:, None] * confidence.clip(min=LEAST_CONFIDENCE)
        return zip(self.models, weights / weights.sum(axis=0), self.list_seen, strict=True)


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
