"""`next`, `trending`, `repeat` and the trend as a prior."""

import pickle
import random
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from recgraph import Hybrid, ItemCF, Next, Recommender, Repeat, UsageError
from recgraph.kernels import warmth
from recgraph.methods import parse_spec
from recgraph.methods.with_trend import WithTrend
from recgraph.ranking.query import Queries
from recgraph.request import Request

from ..graphs import DAY, TOY, items, loaded, same_list, scores, seeds
from . import ordered_oracles as oracles

EVERYTHING = {"n": 99, "include_seen": True, "fallback": False, "weight_by": "count"}
START = 1_700_000_000


def visits(seed, days=9, most=3):
    """Rows with ties, repeats, a hub, and baskets that last several days."""
    chance, rows = random.Random(seed), {}
    for user in range(7):
        for _ in range(2 + 2 * user):
            item, day = min(chance.randrange(14), chance.randrange(14)), chance.randrange(days)
            basket = chance.choice([None, None, "b1", "b2"])
            rows[f"u{user}", f"i{item}", START + day * DAY] = basket, chance.randint(1, most)
    return [(*key, *values) for key, values in rows.items()]


def shop(rows, order="time", db=None):
    names = "user", "item", order, "basket", "count"
    return loaded([dict(zip(names, row, strict=True)) for row in rows], db)


@given(
    seed=seeds,
    days=st.sampled_from([1, 9, 5000]),
    most=st.sampled_from([1, 3]),
    cart=st.sampled_from([(), ("i1", "i0")]),
    method=st.builds(
        Next,
        recent=st.sampled_from([1, 3, 20]),
        window=st.sampled_from([1, 3, 10]),
        backward=st.sampled_from([0, 0.3]),
        similarity=st.sampled_from([0, 0.5, 1]),
        visits=st.sampled_from([None, 1, 4]),
    ),
)
def test_next_matches_its_oracle(either_route, seed, days, most, cart, method):
    rows = visits(seed, days, most) + [("u7", item, START, None, 1) for item in cart]
    if most == 1:  # Every like weighs 1, for which the compiled loop has a way of its own.
        rows = list({row[:2]: row for row in rows}.values())
    rec = shop(rows)
    found = rec.recommend("u3", items=cart, method=method, **EVERYTHING)
    assert scores(found) == pytest.approx(oracles.next_scores(rows, "u3", cart, method))
    everyone = rec.recommend_all(method=method, **EVERYTHING)
    own = scores(row for row in everyone if row.user == "u5")
    assert own == pytest.approx(oracles.next_scores(rows, "u5", (), method))


@given(seed=seeds)
def test_next_looks_at_no_fan_of_a_hub_but_those_whom_it_enters(monkeypatch, seed):
    monkeypatch.setattr(warmth._Lost, "seconds", np.inf)
    chance, method = np.random.default_rng(seed), Next(visits=1)
    rows = [
        (f"u{user}", item, START + int(chance.integers(10**4)) * DAY, None, 1)
        for user in range(150)
        for item in ("hub", *(f"i{n}" for n in chance.choice(60, 3, replace=False)))
    ]
    rec = shop(rows)
    everyone = rec.recommend_all(method=method, **EVERYTHING)
    for user in ("u3", "u77", "u149"):
        own = scores(row for row in everyone if row.user == user)
        assert own == pytest.approx(oracles.next_scores(rows, user, (), method))
    graph = rec._graph(Request())
    model = method.fit(graph)
    assert model.windows.shared(graph.likes, model.fans).nnz < 10 * len(graph.users)


def test_a_large_block_of_next_equals_single_calls(demo, monkeypatch):
    singles = demo.recommend("crime-fan-2", method="next")
    monkeypatch.setattr(warmth._Lost, "seconds", np.inf)
    everyone = demo.recommend_all(method="next")
    same_list([row for row in everyone if row.user == "crime-fan-2"], singles)


@given(seed=seeds)
def test_trending_and_the_prior_match_their_oracles(seed):
    rows = visits(seed)
    rec, trend = shop(rows), oracles.trend(rows, 2 * DAY)
    found = rec.recommend("u1", method="trending:half_life=2d", **EVERYTHING)
    assert scores(found) == pytest.approx(trend)
    own = scores(rec.recommend("u1", method="paths", **EVERYTHING))
    unseen = [score for item, score in own.items() if not oracles.weights(rows)["u1", item]]
    for floor, unit in ((0.1, 1 / max(unseen) if unseen else 0), (0, 1)):
        spec = f"paths:trend=0.5,trend_floor={floor},trend_half_life=2d"
        expected = {
            item: (own.get(item, 0) * unit + floor) * (value / max(trend.values())) ** 0.5
            for item, value in trend.items()
            if floor or item in own
        }
        assert scores(rec.recommend("u1", method=spec, **EVERYTHING)) == pytest.approx(expected)


@given(seed=seeds, order=st.sampled_from(["time", "position"]))
def test_repeat_matches_its_oracle(seed, order):
    rows, method = visits(seed), Repeat(decay=0.7)
    rec, trend = shop(rows, order), None
    if order == "time":
        trend = scores(rec.recommend("u6", method="trending", **EVERYTHING))
    found = rec.recommend("u6", method=method, n=99, weight_by="count")
    assert scores(found) == pytest.approx(oracles.repeat_scores(rows, "u6", method, trend))


def test_repeat_lists_what_was_bought_but_no_dislike_and_nothing_in_the_cart():
    rec = Recommender()
    for day, order in enumerate(["milk eggs tea", "milk soap", "milk"], 1):
        for item in order.split():
            rec.add("ann", item, basket=day, time=START + day * DAY)
    rec.add("ann", "tea", kind="dislike")
    rows = rec.recommend("ann", method="repeat", explain=True)
    assert items(rows) == ["milk", "soap", "eggs"]
    reasons = {part.path for item in items(rows) for part in rec.explain("ann", item, "repeat")}
    assert "because you had it 3 times, last on your latest visit" in reasons
    assert "because you had it once, 3 visits ago" in reasons
    assert items(rec.recommend("ann", items=["milk"], method="repeat")) == ["soap", "eggs"]
    assert items(rec.recommend_all(method="repeat")) == items(rows)


def test_simultaneous_events_are_not_ordered_by_id():
    rows = visits(1, days=3)
    renamed = [(user, f"i{99 - int(item[1:])}", *rest) for user, item, *rest in rows]
    for spec in ("next:recent=2,window=1,visits=2", "repeat"):
        one = scores(shop(rows).recommend("u5", method=spec, **EVERYTHING))
        other = scores(shop(renamed).recommend("u5", method=spec, **EVERYTHING))
        assert {f"i{99 - int(item[1:])}": v for item, v in one.items()} == pytest.approx(other)


def test_the_askers_fresh_events_lead_under_max_age(tmp_path):
    rows = [(f"u{n}", item, START + k, None, 1) for n in "12" for k, item in enumerate("abcxyz")]
    rec = shop([*rows, ("me", "x", START, None, 1)], db=tmp_path / "shop.db")
    options = {"method": "next", "n": 1, "max_age": "1h"}
    assert items(rec.recommend("me", **options)) == ["y"]
    rec.add("me", "a")
    assert items(rec.recommend("me", **options)) == ["b"]


def test_in_a_blend_next_fades_with_the_time_since_the_users_latest_event():
    rows = [(f"u{n}", item, START + k * DAY, None, 1) for n in "12" for k, item in enumerate("abc")]
    rec = shop([*rows, ("me", "a", START, None, 1)])
    graph = rec._state.snapshot().graph(rec._state.snapshot().weighting({}))
    model = Next(fade="1d").fit(graph)
    assert model.confidence(Queries.of_users(graph, np.arange(2))).tolist() == [0.25, 1]
    assert model.confidence(Queries.of_items(graph, np.arange(1))).tolist() == [1]


def test_with_no_times_trending_is_popular_and_the_prior_is_refused():
    toy = loaded(TOY)
    popular = scores(toy.recommend("B", method="popular"))
    assert scores(toy.recommend("B", method="trending")) == popular
    with pytest.raises(UsageError, match="trend needs events at different times"):
        toy.recommend("B", method="item-cf:trend=0.5")


def test_a_mistyped_year_or_a_long_past_leaves_trending_its_ranking():
    rows = [(f"u{n}", f"i{n // 10}", START + n * DAY, None, 1) for n in range(100)]
    rows += [("u0", "typo", START + 40_000 * DAY, None, 1), ("u0", "old", DAY, None, 1)]
    rec = shop(rows)
    assert items(rec.recommend(new_user=True, method="trending", n=3)) == ["i9", "i8", "i7"]
    found = rec.recommend(new_user=True, method="trending:half_life=1d", n=99, fallback=False)
    assert items(found)[-1] == "old"


@pytest.mark.parametrize(
    ("method", "spec"),
    [
        (WithTrend(ItemCF()), "item-cf:trend=0.5"),
        (WithTrend(Next(recent=5), trend=1, trend_floor=0), "next:recent=5,trend=1,trend_floor=0"),
        (WithTrend(Hybrid({"next": 2, "ease": 1})), "hybrid:next=2,ease=1,trend=0.5"),
        (Hybrid({WithTrend(Next()): 2, "ease": 1}), "hybrid:next=2,next.trend=0.5,ease=1"),
    ],
)
def test_the_prior_has_a_spec_that_round_trips(method, spec):
    assert method.spec == spec
    assert parse_spec(spec).key == method.key == pickle.loads(pickle.dumps(method)).key


def test_the_prior_and_its_method_are_tuned_together():
    method = parse_spec("next:trend_floor=0.1")
    assert {"beta", "trend"} <= method.search_space().keys() - {"trend_floor"}
    assert method.varied({"beta": 0, "trend": 1}).spec == "next:beta=0,trend=1,trend_floor=0.1"


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("trending:half_life=soon", "half_life must be auto or a duration"),
        ("next:trend_half_life=0d", "trend_half_life must be auto or a duration"),
        ("ease:trend=-1", "ease: trend must be a number at least 0"),
        ("item-knn:trend=1", "does not rank"),
    ],
)
def test_a_bad_trend_names_its_fault(spec, words):
    with pytest.raises(UsageError, match=words):
        parse_spec(spec)


def test_one_list_needs_no_numba(demo):
    code = (
        "import sys, recgraph\n"
        "for spec in ('next:trend=0.5', 'repeat'):\n"
        "    rec = recgraph.Recommender(sys.argv[1])\n"
        "    rec.recommend('crime-fan-1', method=spec, explain=True)\n"
        "assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, demo._store.path], check=True)
