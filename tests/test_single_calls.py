"""What makes a repeated call quick must never change its answer."""

import gc
import math
import pickle
import weakref
from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array, random_array

from recgraph import ItemCF, Recommender, Rows, UsageError
from recgraph.graph.strings import Strings
from recgraph.kernels import walk, warmth
from recgraph.kernels.assembly import assembled
from recgraph.kernels.product import Product
from recgraph.ranking.top_k import best

from .graphs import TOY, items, pairs

METHODS = [
    "personal-rank",
    "paths",
    "item-cf",
    "cosine",
    "user-cf",
    "hybrid:paths=1,cosine=1",
    "popular",
]


def test_an_assembled_matrix_is_what_scipy_makes():
    made = random_array((5, 7), density=0.4, format="csr", rng=0)
    parts = made.data, made.indices, made.indptr
    ours, theirs = assembled(*parts, (5, 7)), csr_array(parts, shape=(5, 7))
    assert vars(ours).keys() == vars(theirs).keys()
    assert ours.shape == (5, 7)
    assert (pickle.loads(pickle.dumps(ours)) @ ours.T != theirs @ theirs.T).nnz == 0


@pytest.mark.parametrize("weight_by", ["binary", "rating"])
@pytest.mark.parametrize("method", METHODS)
def test_a_warm_process_gives_the_same_rows(demo, monkeypatch, method, weight_by):
    def answers():
        options = {"method": method, "weight_by": weight_by}
        return [
            demo.recommend("crime-fan-2", **options),
            demo.recommend("scifi-fan-1", 40, items=["Fargo"], where="year>1980", **options),
            demo.similar("Alien", **options),
        ]

    monkeypatch.setattr(warmth._Lost, "seconds", -math.inf)
    cold = answers()
    warmth.warm_up()
    assert answers() == cold


@pytest.mark.parametrize(
    "method", ["next", "personal-rank", "factors", "factors:confidence=0.5,regularization=0.1"]
)
def test_a_warm_process_gives_the_same_rows_but_for_rounding(demo, monkeypatch, method):
    monkeypatch.setattr(warmth._Lost, "seconds", -math.inf)
    monkeypatch.setattr(walk, "KERNEL_EDGES", 0)

    def answers():
        asked = product(("crime-fan-1", "scifi-fan-2", "horror-fan-3"), ("binary", "rating"))
        lists = (demo.recommend(u, 10, method, items=["Heat"], weight_by=by) for u, by in asked)
        return Rows.join(lists).columns

    cold = answers()
    warmth.warm_up()
    warm = answers()
    assert warm["score"] == pytest.approx(cold["score"], rel=1e-5)
    assert list(warm["item"]) == list(cold["item"])


def test_a_list_that_the_caller_changes_is_read_again(rec):
    rec.load(TOY)
    left_out = ["f"]
    first = items(rec.recommend("B", exclude=left_out))
    left_out[0] = first[0]
    assert first[0] not in items(rec.recommend("B", exclude=left_out))
    rec.add("A", "a")
    assert items(rec.recommend("B", exclude=["f"]))[0] == first[0]


def test_a_file_of_ids_is_read_again(rec, tmp_path):
    rec.load(TOY)
    file = tmp_path / "stock.csv"
    for item in "fb":
        file.write_text(f"item\n{item}\n")
        assert items(rec.recommend("B", only_file=str(file))) == [item]


def test_values_that_are_equal_in_python_are_not_taken_for_each_other(rec):
    rec.load([("u", "a"), ("v", "a"), ("v", "1"), ("v", "True")])
    assert items(rec.recommend("u", exclude=[1])) == ["True"]
    assert items(rec.recommend("u", exclude=[True])) == ["1"]
    assert rec.recommend("u", method=ItemCF())[0].method == "item-cf"
    assert rec.recommend("u", method=ItemCF(hot=0.5))[0].method == "item-cf:hot=0.5"
    for _ in range(2):
        with pytest.raises(UsageError):
            rec.recommend("u", timeout=5)


def test_a_notice_stays_with_its_own_call(rec):
    rec.load(TOY)
    for _ in range(2):
        assert len(rec.recommend(items=["a", "nothing"], n=1).notices) == 1
        assert len(rec.recommend(new_user=True, n=1).notices) == 1
        assert rec.recommend("B", n=1).notices == []


def test_a_repeated_call_sees_a_write_and_lets_the_old_graph_go(tmp_path):
    rec, other = Recommender(tmp_path / "s.duckdb"), Recommender(tmp_path / "s.duckdb")
    rec.load(pairs("u-a v-a v-b v-c"))
    assert items(rec.recommend("u", method="item-cf")) == ["b", "c"]
    earlier = weakref.ref(rec._snapshot())
    gc.disable()
    try:
        other.add("u", "b")
        assert items(rec.recommend("u", method="item-cf")) == ["c"]
        assert earlier() is None
    finally:
        gc.enable()


def test_texts_in_demand_are_found_as_before():
    texts = sorted(f"é{number}" for number in range(300))
    strings = Strings.of(texts)
    for number, text in enumerate(texts):
        assert (strings.find(text), strings.find(f"{text}x")) == (number, None)
        assert strings.take(np.array([number]))[0] == strings[number] == text
    assert "_places" in vars(strings)


def test_a_product_that_no_loop_can_read_is_cut_all_the_same(either_route):
    values = np.array([[0.2, 0.9, 0.0], [0.7, 0.0, 0.4]])
    left, nothing = csr_array([[1.0, 0.0]]), csr_array((1, 3))
    assert best(Product(left, csr_array(values)), 2, nothing, None, 0.5).columns.tolist() == [
        [1, -1]
    ]
    assert Product(left, csr_array(values > 0)).dense().tolist() == [[1, 1, 0]]


def test_a_large_read_goes_through_a_file(demo, monkeypatch):
    whole = demo._store.read()[0].events
    monkeypatch.setattr("recgraph.data.sql._MOST_ROWS_HELD", 0)
    assert demo._store.read()[0].events.equals(whole)
