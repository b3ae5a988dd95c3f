import math

import numpy as np
import pytest
from hypothesis import given
from scipy import stats
from scipy.sparse import csr_array
from sklearn.metrics import (
    label_ranking_average_precision_score,
    ndcg_score,
    precision_score,
    recall_score,
)

from recgraph import RecgraphError, Recommender, UsageError
from recgraph.api.stats import power_law
from recgraph.evaluation import metrics, splits
from recgraph.evaluation.request import SPLITS, TrialRequest
from recgraph.evaluation.setup import Setup
from recgraph.graph.lookup import guests
from recgraph.methods import DEFAULT_METHOD, REGISTRY
from recgraph.methods.shared.base import Method
from recgraph.ranking.query import Queries, dense
from recgraph.support.cluster import Workers

from ..graphs import TOY, contents, loaded, pairs, seeds


def by_method(rows):
    return {row.method: row for row in rows}


def test_metrics_agree_with_values_worked_by_hand():
    train = pairs("u-a v-a v-b w-a w-b w-c")
    test = pairs("u-b:5 u-d:5 u-e:5 u-c:1 v-d:5 cold-a:5")
    lists = {"peer": {"u": ["c", "b"], "v": ["d"], "cold": ["b", "a"]}}
    options = {"n": 2, "train": [(*pair, 5) for pair in train], "test": test, "lists": lists}
    row = by_method(Recommender().evaluate(**options))["peer"]
    second = 1 / math.log2(3)
    expected = {
        "precision": (1 / 2 + 1 / 2) / 2,
        "recall": (1 / 3 + 1) / 2,
        "ndcg": (second / (1 + second) + 1) / 2,
        "map": (1 / 2 / 2 + 1) / 2,
        "mrr": (1 / 2 + 1) / 2,
        "hit_rate": 1,
        "coverage": 3 / 5,
        "gini": 2 / 5,
        "popularity": (math.log(2) + math.log(3) + 0) / 3,
        "novelty": (math.log2(4 / 2) + math.log2(4 / 3) + math.log2(4 / 1)) / 3,
        "diversity": 1 - 1 / math.sqrt(2),
        "long_tail": 1,
        "users": 2,
        "cold_users": 1,
        "cold_ndcg": second,
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected)
    assert by_method(Recommender().evaluate(pooled=True, **options))["peer"].recall == 2 / 4


@given(seed=seeds)
def test_metrics_agree_with_scikit_learn_and_scipy(seed):
    chance = np.random.default_rng(seed)
    scores, truth = chance.random((30, 12)), chance.random((30, 12)) < 0.25
    truth[:, 0] |= ~truth.any(axis=1)
    order = np.argsort(-scores)
    found = metrics.accuracy(order[:, :4], csr_array(truth), 4)
    chosen = np.argsort(order) < 4
    assert found["ndcg"].mean() == pytest.approx(ndcg_score(truth, scores, k=4))
    assert found["precision"].mean() == pytest.approx(
        precision_score(truth, chosen, average="samples")
    )
    assert found["recall"].mean() == pytest.approx(recall_score(truth, chosen, average="samples"))
    whole = metrics.accuracy(order, csr_array(truth), 12)["map"].mean()
    assert whole == pytest.approx(label_ranking_average_precision_score(truth, scores))
    one, other = scores[:, 0], scores[:, 1]
    assert metrics.paired_p_value(one, other) == pytest.approx(stats.ttest_rel(one, other).pvalue)
    assert one.mean() + metrics.interval(one) == pytest.approx(
        stats.ttest_1samp(one, 0).confidence_interval().high
    )


def test_predictors_are_measured_by_their_errors():
    train, test = pairs("u-a:4 u-b:4 v-a:4 v-c:4"), pairs("u-c:5 v-b:1 new-a:2")
    row = by_method(Recommender().evaluate("user-knn", train=train, test=test))["user-knn"]
    assert (row.rmse, row.mae, row.cold_rmse) == pytest.approx((math.sqrt(5), 2, 2))


def test_the_time_split_trains_on_nothing_later_and_counts_cold_users():
    rec = loaded([("u1", "a", 5, 1), ("u1", "b", 5, 2), ("u2", "a", 5, 8), ("u2", "b", 5, 9)])
    [split] = splits.divide(rec._snapshot().log, "time", 0.5, 5, 0)
    assert split.train.events.time.max() < split.test.events.time.min()
    rows = rec.evaluate("user-cf", split="time", test_share=0.5)
    assert (rows[0].users, rows[0].cold_users, rows[0].ndcg, rows[0].cold_recall) == (0, 1, None, 1)
    assert "1 more, with no history" in rows.notices[0]


@pytest.mark.parametrize("kind", SPLITS)
def test_a_split_divides_the_events(demo, kind):
    log = demo._snapshot().log
    found = list(splits.divide(log, kind, 0.2, 3, 0))
    for split in found:
        train, test = (
            set(zip(s.events.user, s.events.item, strict=True)) for s in (split.train, split.test)
        )
        sides = filter(None, (split.train, split.validation, split.test))
        assert sum(len(side.events) for side in sides) == len(log.events)
        assert kind in ("time", "next", "last-basket", "strict") or not train & test
        if kind.startswith("cold"):
            side = int(kind == "cold-items")
            assert not {pair[side] for pair in train} & {pair[side] for pair in test}
        if kind == "last":
            tested = {user for user, _ in test}
            assert len(tested) == len(log.users) - len(guests(log.users))  # A guest has one order.
            for user in tested:
                latest = (
                    s.events.time[s.events.user == user].max() for s in (split.train, split.test)
                )
                assert next(latest) <= next(latest)  # The lines of one order have one time.
    assert kind != "folds" or sum(len(split.test.events) for split in found) == len(log.events)


@pytest.fixture(scope="module")
def training_graphs(demo):
    """The same training events, read beside two very different tests."""
    events = contents(demo)["events"]
    train = [event for n, event in enumerate(events) if n % 7]
    late = {"user": "0-new", "item": "0-new", "rating": 99, "time": "2030-01-01", "text": "loved"}
    tests = events[::7], [late | {"kind": "rated"}, late | {"kind": "tag", "item": "1"}]
    setups = [Setup(None, TrialRequest(train=train, test=test, half_life="90d")) for test in tests]
    return [setup.trial(setup.given, Workers()).graph for setup in setups]


@pytest.mark.parametrize("name", sorted(REGISTRY.keys() - {"random"}))
def test_the_test_events_cannot_change_the_fitted_model(training_graphs, name):
    answers = []
    for graph in training_graphs:
        model, user = REGISTRY[name]().fit(graph), graph.users.ids.find("crime-fan-1")
        some = np.array([graph.items.ids.find(str(item)) for item in range(1, 71)])
        if issubclass(REGISTRY[name], Method):
            answers.append(
                dense(model.score(Queries.of_users(graph, np.array([user]))), 1)[0, some]
            )
        else:
            answers.append(model.predict(np.full(70, user), some)[0])
    # learned trains in float32, whose rounding depends on how many items there are.
    rounding = 1e-4 if name == "learned" else 1e-6
    assert answers[0] == pytest.approx(answers[1], rel=rounding, abs=1e-12)


def test_our_own_lists_score_the_same_as_a_peers(demo, tmp_path):
    events = [event for event in contents(demo)["events"] if event["rating"]]
    train, test = events[::2], events[1::2]
    frame = loaded(train).recommend_all(method="user-cf").to_pandas()
    frame.sample(frac=1, random_state=0).to_csv(tmp_path / "ours.csv", index=False)
    rows = by_method(
        Recommender().evaluate(
            "user-cf", train=train, test=test, lists={"peer": tmp_path / "ours.csv"}
        )
    )
    assert rows["peer"].ndcg == rows["user-cf"].ndcg > rows["popular"].ndcg
    with pytest.raises(UsageError, match="need the `train` and `test`"):
        demo.evaluate(lists={"peer": frame})


def test_the_published_ml100k_figures_are_reproduced(data):
    known = {"popular": 0.2507, "personal-rank": 0.3226, "user-cf:neighbors=40,damp=true": 0.4326}
    known |= {"user-knn:neighbors=40,similarity=msd,shrink=0": 0.9801}
    found = dict.fromkeys(known, 0)
    for fold in range(1, 6):
        files = {
            "train": data("ml-100k") / f"u{fold}.base",
            "test": data("ml-100k") / f"u{fold}.test",
        }
        rows = by_method(Recommender().evaluate(list(known), min_rating=0, **files))
        found = {
            name: total + (rows[name].ndcg or rows[name].rmse) / 5 for name, total in found.items()
        }
    assert found == pytest.approx(known, abs=0.002)


def test_with_no_options_the_default_is_compared_on_enough_users(ml100k):
    rows = ml100k.evaluate()
    assert {"popular", "trending", "user-cf", "ease", "next"} < set(rows.columns["method"])
    assert [row.method for row in rows if row.default] == [DEFAULT_METHOD]
    assert "From the training events, auto chose " in str(rows.notices)
    assert rows[0].users > 700 and "would test only 109 users" in rows.notices[0]
    assert rows.columns["ndcg"] == sorted(rows.columns["ndcg"], reverse=True)
    assert all(row.ndcg_low < row.ndcg < row.ndcg_high for row in rows)
    by_time = ml100k.evaluate(["trending:half_life=30d"], split="time")
    assert by_time[0].cold_users > 1.5 * by_time[0].users and "may be chance" in by_time.notices[1]
    assert "really beats popular" in ml100k.evaluate("user-cf", split="folds").notices[1]


def test_reranking_shows_what_it_costs(ml100k):
    for option, measure in (("diversity", "diversity"), ("novelty", "novelty")):
        rows = by_method(ml100k.evaluate("user-cf", split="random", **{option: 0.7}))
        plain, varied = rows["user-cf"], rows[f"user-cf --{option} 0.7"]
        assert varied[measure] > plain[measure] and varied.ndcg < plain.ndcg


def test_splits_that_cannot_be_made_say_why():
    with pytest.raises(RecgraphError, match="no times"):
        loaded(TOY).evaluate(split="time")
    with pytest.raises(RecgraphError, match="too few"):
        loaded(TOY[:1]).evaluate()


def test_the_power_law_exponent_is_recovered():
    exponent, _ = power_law(np.random.default_rng(0).zipf(2.5, 200_000))
    assert exponent == pytest.approx(2.5, abs=0.1)
