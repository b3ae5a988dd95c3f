"""The candidates that `learned` ranks, and what it knows of each."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ...graph.bipartite import Graph
from ...kernels.blocks import CELLS_A_BLOCK
from ...kernels.lookup import values_at
from ...ranking.query import Queries, dense
from ...ranking.top_k import best
from ...support.arrays import Array, Sparse, from_sorted, inverse, row_sums
from ..ease import Ease
from ..factors import Factors
from ..filtered_walk import FilteredWalk
from ..next import Next
from ..paths import Paths
from ..repeat import Repeat
from ..shared.base import Model
from .sequence_features import SequenceFeatures
from .sketch import SketchModel

_REPEATS_THAT_MATTER = 0.05  # of the events


class Signal(NamedTuple):
    """A model whose scores are features. Its `quota` best items are candidates.

    They are sought outside the history, unless it `lists_seen`.
    """

    name: str
    model: Model
    quota: int = 0
    lists_seen: bool = False


class Candidates(NamedTuple):
    """`items` has a row for each query, padded with -1, and each feature has that shape.

    A feature is named `signal.what`. `first` is every item's score by the first signal.
    """

    items: Array
    features: dict[str, Array]
    first: Array


@dataclass(frozen=True, eq=False)
class Signals:
    """The fitted models, of which the first is the best alone."""

    each: tuple[Signal, ...]
    degree: Array
    sequence: SequenceFeatures | None

    @classmethod
    def of(cls, graph: Graph, in_order: bool, repeats: bool) -> Self:
        """Those for the next item, or else those for any item that the user will like."""
        paths, sequence = Paths().fit(graph), None
        if in_order:
            onward = Next().fit(graph)
            sequence = SequenceFeatures.of(graph, onward)
            each = [
                Signal("next", onward, 70),
                Signal("close", replace(onward, similarity=3.0, recency=0.6)),
                Signal("paths", paths, 10),
                Signal("ease", Ease(items=3500).fit(graph), 10),
                Signal("sketch", SketchModel(sequence.sketches["far"]), 20),
            ]
        else:
            each = [
                Signal("walk", FilteredWalk().fit(graph), 50),
                Signal("ease", Ease(items=2000).fit(graph), 20),
                Signal("factors", Factors().fit(graph), 10),
                Signal("paths", paths, 20),
            ]
        if repeats:
            each.append(Signal("repeat", Repeat(explore=0).fit(graph), 40, lists_seen=True))
        return cls(tuple(each), graph.item_degree, sequence)

    @property
    def block_size(self) -> int:
        """Every signal's scores for a block are held at once."""
        width = max(1, len(self.degree))
        return min(
            self.each[0].model.block_size, int(np.clip(CELLS_A_BLOCK // 3 // width, 32, 128))
        )

    def candidates(self, queries: Queries) -> Candidates:
        """Each signal's best items that the ones before it have not named, with their features."""
        history, rows = queries.history, np.arange(len(queries))[:, None]
        scores = [dense(signal.model.score(queries), len(queries)) for signal in self.each]
        items = np.zeros((len(queries), 0), int)
        for signal, own in zip(self.each, scores, strict=True):
            if signal.quota:
                taken = _marked(items, history.shape[1])
                taken = taken if signal.lists_seen else taken + history
                items = np.hstack([items, best(own.copy(), signal.quota, taken).columns])
        is_new = (items >= 0) & (values_at(history, rows, items) == 0)
        features = {}
        for signal, own in zip(self.each, scores, strict=True):
            values = np.maximum(own[rows, items], 0) * (items >= 0)
            counted = values if signal.lists_seen else values * is_new
            share = values * inverse(counted.max(axis=1, initial=0))[:, None]
            features[f"{signal.name}.share"] = share.clip(max=1)
            features[f"{signal.name}.log"] = np.log(share + 0.01)
            features[f"{signal.name}.score"] = np.log1p(values)
        features |= self._popularity(history, items)
        if self.sequence:
            # The asker's own history is in the graph, and would vouch for its own items.
            features |= {name: own * is_new for name, own in self.sequence(queries, items).items()}
        # How far each signal can be trusted depends on the history's length.
        length = np.log1p(np.diff(history.indptr))[:, None]
        for name in [name for name in features if name.endswith(".log")]:
            features[f"{name}-by-length"] = features[name] * length
            if self.each[-1].lists_seen:
                features[f"{name}-if-seen"] = features[name] * ~is_new
        if self.each[-1].lists_seen:
            features["repeat.seen"] = 1.0 * ~is_new
        return Candidates(items, features, scores[0])

    def _popularity(self, history: Sparse, items: Array) -> dict[str, Array]:
        """The candidates' degrees, and how far they are from those that the user goes for."""
        logs = np.log1p(self.degree)
        usual = ((history @ logs) * inverse(row_sums(history)))[:, None]
        own = logs[items]
        return {
            "degree.log": own,
            "degree.square": own**2,
            "degree.gap": np.abs(own - usual),
            "degree.by-usual": own * usual,
        }


def has_repeats(graph: Graph) -> bool:
    """Whether the user's own items are worth a place among the candidates."""
    return graph.traits.repeat_share >= _REPEATS_THAT_MATTER


def _marked(items: Array, width: int) -> Sparse:
    """A matrix with an entry for each of a row's items."""
    rows, places = np.nonzero(items >= 0)
    return from_sorted(rows, items[rows, places], np.ones(len(rows)), (len(items), width))
