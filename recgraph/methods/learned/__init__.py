"""A linear ranker over the other methods' best candidates."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

import numpy as np

from ...errors import UsageError
from ...graph.bipartite import Graph
from ...ranking.query import Queries
from ...support.arrays import Array, inverse
from ..paths import Paths
from ..popular import POPULAR
from ..shared.base import Contributions, Method, Model
from ..shared.parameters import Value, parameter
from .signals import Candidates, Signals, has_repeats
from .training import Weights, softmax, trained


@dataclass(frozen=True, kw_only=True)
class Learned(Method):
    """A linear ranker over the best candidates of other methods, trained on your data.

    With order, about 100 candidates come from `next`, `paths`, `ease` and a sketch of longer walks,
    and it learns to predict each user's last moment. Without, they come from `filtered-walk`,
    `ease`, `factors` and `paths`, and it learns to find a hidden fifth of each user's likes. Where
    users repeat themselves, `repeat` adds their own items, for `include_seen`.

    The features are those methods' scores, the item's degree, and how often it followed the latest
    items. The loss is the softmax of ListNet (Cao et al., 2007). A candidate's score is its chance
    among the candidates. Any other item follows them, in the first method's order.

    The fit costs those methods' fits twice, and a query for each sampled user. A query costs one of
    each method. `trained` keeps the weights, so that a later fit is only those of the methods.

    >>> demo.recommend("crime-fan-1", n=1, method=Learned())[0].score < 1
    True
    """

    name = "learned"

    order: bool | None = parameter(
        None, "predict the next item, or else any liked one; by default, if events have an order"
    )
    sample: int = parameter(20_000, "the most users to learn from; a fifth with no order", low=1)
    weights: Weights = field(default=(), metadata={"parameter": False})

    @classmethod
    def _keywords(cls, given: dict[str, Any]) -> dict[str, Any]:
        """The weights may be lists, as JSON gives them back."""
        if isinstance(given.get("weights"), str):
            raise UsageError("learned finds its own weights, and a SPEC cannot give them.")
        others = {name: value for name, value in given.items() if name != "weights"}
        return super()._keywords(others) | {"weights": tuple(map(tuple, given.get("weights", ())))}

    def settings(self) -> dict[str, Value]:
        return {name: getattr(self, name) for name in self._given if name != "weights"}

    def for_users(self) -> Method:
        return Paths()

    def trained(self, graph: Graph) -> Self:
        """This method with the weights that it learns from a graph. They suit its later states."""
        in_order = graph.traits.has_order if self.order is None else self.order
        signals_of = partial(Signals.of, in_order=in_order, repeats=in_order and has_repeats(graph))
        weights = trained(graph, signals_of, in_order, self.sample)
        return type(self)(**self.settings(), weights=weights)  # type: ignore[arg-type]

    def fit(self, graph: Graph) -> Model:
        weights = dict(self.weights or self.trained(graph).weights)
        signals = Signals.of(graph, in_order="next.log" in weights, repeats="repeat.log" in weights)
        return LearnedModel(signals, weights)


@dataclass(frozen=True, eq=False)
class LearnedModel(Model):
    signals: Signals
    weights: dict[str, float]

    @property
    def block_size(self) -> int:
        return self.signals.block_size

    def score(self, queries: Queries) -> Array:
        return self._scores(self.signals.candidates(queries))

    def explain(self, query: Queries, item: int) -> list[Contributions]:
        return self.explain_each(query, np.array([item]))[0]

    def explain_each(self, query: Queries, items: Array) -> list[list[Contributions]]:
        """The signals share a score by how far each lifts the item above the average candidate.

        Each one's share is divided as its own explanation is.
        """
        candidates = self.signals.candidates(query)
        [scores], [listed] = self._scores(candidates), candidates.items
        terms = {name: own[0, listed >= 0] for name, own in self._terms(candidates).items()}
        listed = listed[listed >= 0].tolist()
        signals = self.signals.each
        explained = {each.name: each.model.explain_each(query, items) for each in signals}
        found = []
        for place, item in enumerate(items.tolist()):
            parts = {name: _as_shares(each[place]) for name, each in explained.items()}
            parts["degree"] = [Contributions.single(POPULAR, 1, item)]
            parts, lifts = {name: own for name, own in parts.items() if own}, {}
            if item in listed:
                own = {n: terms[n][listed.index(item)] - terms[n].mean() for n in parts}
                lifts = {name: lift for name, lift in own.items() if lift > 0}
            lifts = lifts or {next(iter(parts)): 1}
            unit = scores[item] / sum(lifts.values())
            found.append(
                [
                    each._replace(values=each.values * lift * unit)
                    for name, lift in lifts.items()
                    for each in parts[name]
                ]
            )
        return found

    def _terms(self, candidates: Candidates) -> dict[str, Array]:
        """Each signal's weighted features, summed."""
        terms: dict[str, Array] = defaultdict(lambda: np.zeros(candidates.items.shape))
        for name, values in candidates.features.items():
            terms[name.partition(".")[0]] += self.weights.get(name, 0) * values
        return terms

    def _scores(self, candidates: Candidates) -> Array:
        items, first = candidates.items, candidates.first
        present = items >= 0
        chances = softmax(np.sum(list(self._terms(candidates).values()), axis=0), present)
        least = chances.min(axis=1, where=present, initial=1)
        scores: Array = first * (least / 2 * inverse(first.max(axis=1, initial=0)))[:, None]
        scores[present.nonzero()[0], items[present]] = chances[present]
        return scores


def _as_shares(parts: list[Contributions]) -> list[Contributions]:
    """What speaks for an item, scaled to add up to 1. It is empty if nothing does."""
    total = sum(each.values.clip(min=0).sum() for each in parts)
    return [each._replace(values=each.values.clip(min=0) / total) for each in parts if total]
