"""Methods that a user writes, copies or pickles."""

from __future__ import annotations

import copy
import pickle
from dataclasses import dataclass

import numpy as np
import pytest

from recgraph import Hybrid, UsageError
from recgraph.methods.shared.base import Method, Model
from recgraph.methods.shared.parameters import Span, parameter

from ..graphs import RATED_TOY, TOY, items, loaded


class PlainModel(Model):
    def __init__(self, scores):
        self.scores = scores

    def score(self, queries):
        return self.scores

    def explain(self, query, item):
        return []


@dataclass(frozen=True, kw_only=True)
class Alphabet(Method):
    name = "alphabet"

    reverse: bool = parameter(False, "start at the end")
    step: int = parameter(1, "the gap between two scores", search=Span(1, 9))
    limit: int | None = parameter(None, "how many items have a score")
    label: str = parameter("x", "any text")

    def fit(self, graph):
        scores = np.arange(len(graph.items), 0.0, -1) * self.step
        return PlainModel(scores[::-1] if self.reverse else scores)


def test_annotations_that_are_text_give_the_declared_types():
    method = Alphabet(reverse="true", step="2", limit="none", label="007")
    assert [(type(value), value) for value in method.values().values()] == [
        (bool, True),
        (int, 2),
        (type(None), None),
        (str, "007"),
    ]
    assert Alphabet().search_space()["step"].whole
    with pytest.raises(UsageError, match="whole number"):
        Alphabet(step=1.5)


def test_a_model_that_is_no_dataclass_works_in_every_store(rec):
    rec.load(TOY)
    for _ in range(2):
        assert items(rec.recommend("B", 2, Alphabet())) == ["a", "b"]
        assert items(rec.recommend("B", 2, Alphabet(reverse=True), reuse_model=True)) == ["f", "d"]
        assert items(rec.recommend("B", 1, Hybrid({Alphabet(): 9, "popular": 1}))) == ["a"]


def test_a_method_that_was_written_again_is_fitted_again(place):
    def version(sign):
        @dataclass(frozen=True, kw_only=True)
        class Mine(Method):
            name = "mine"

            def fit(self, graph):
                return PlainModel(9 + sign * np.arange(len(graph.items), dtype=float))

        return Mine()

    for kind in ("memory", "duckdb"):
        rec = loaded(TOY, place(kind))
        assert [rec.recommend("B", 1, version(sign))[0].item for sign in (1, -1)] == ["f", "a"]


@pytest.mark.parametrize(
    "again", [copy.copy, copy.deepcopy, lambda method: pickle.loads(pickle.dumps(method))]
)
def test_a_copied_hybrid_of_predictors_still_predicts(again):
    rec, method = loaded(RATED_TOY), Hybrid({"baseline": 1, "item-knn:shrink=1": 2})
    assert rec.predict("U1", "I2", again(method)) == rec.predict("U1", "I2", method)
    assert again(method) == method
    assert (again(Hybrid()).spec, type(again(Hybrid()))) == ("hybrid", Hybrid)
