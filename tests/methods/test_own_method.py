"""What a user's own method may do. `docs/extending.md` has a whole one, which the tests run."""

import inspect
from dataclasses import dataclass, field

import numpy as np
import pytest
from scipy.sparse import csr_array

import recgraph
from recgraph import Hybrid, Method, Model, Paths, RecgraphError, UsageError, parameter

from ..graphs import TOY, items, loaded, scores

WORTH = np.array([1, 2, 3, 4, 5, 6, 7])  # for the items a to g


class Fixed(Model):
    def __init__(self, form, worth):
        self.form, self.table = form, np.tile(worth, (6, 1))

    def score(self, queries):
        rows = self.table[: len(queries)]
        forms = {"view": rows, "sparse": csr_array(rows), "vector": rows[0], "turned": rows.T}
        return forms[self.form]


@dataclass(frozen=True, kw_only=True)
class Given(Method):
    form: str = "view"
    worth: np.ndarray = field(default_factory=lambda: WORTH)

    def fit(self, graph):
        return Fixed(self.form, self.worth)


@pytest.mark.parametrize("form", ["view", "sparse", "vector"])
@pytest.mark.parametrize("worth", [WORTH, WORTH * 1.0], ids=["int", "float"])
def test_scores_may_take_any_usual_form_and_are_left_as_they_are(form, worth):
    rec, method = loaded(TOY), Given(form=form, worth=worth)
    assert scores(rec.recommend("B", method=method)) == {"f": 6, "d": 4, "b": 2, "a": 1}
    assert items(rec.recommend("A", 2, method)) == ["g", "f"]
    assert [row.item for row in rec.recommend_all(1, method)] == list("gfeggg")
    assert [(part.contribution, part.source) for part in rec.explain("B", "f", method)] == [
        (6, None)
    ]
    assert rec.audience("g", 1, method)[0].score == 7
    assert rec.recommend("B", 1, Hybrid([method]))[0].method == f"hybrid:Given=1,Given.form={form}"


def test_nan_is_no_score_and_values_that_print_alike_are_not_one_model():
    rec = loaded(TOY)
    assert items(rec.recommend("B", 1, Given())) == ["f"]
    worth = np.array([1, 2, np.nan, 4, np.nan, np.nan, np.nan])
    assert items(rec.recommend("B", 2, Given(worth=worth), fallback=False)) == ["d", "b"]


def test_a_mistake_in_a_method_is_named():
    class Undecorated(Method):
        size: int = parameter(3, "how many")

        def fit(self, graph):
            raise NotImplementedError

    with pytest.raises(UsageError, match="under @dataclass"):
        Undecorated()
    with pytest.raises(RecgraphError, match=r"shape \(7, 1\)"):
        loaded(TOY).recommend("B", method=Given(form="turned"))


def test_the_package_shows_its_names_and_their_keywords():
    assert {"Method", "parameter", "Together", "UsageError"} <= set(recgraph.__all__)
    assert all(hasattr(recgraph, name) for name in recgraph.__all__)
    assert inspect.signature(Paths).parameters["length"].default == 3
