import pytest

from recgraph import Recommender, UsageError
from recgraph.methods import REGISTRY, parse_spec

from ..graphs import DAY, contents, loaded, same_list

QUICK = {"trials": 4, "split": "random"}


@pytest.fixture(scope="module")
def store():
    """The default is measured in every search, so here it is one that costs nothing."""
    rec = loaded("demo")
    rec.config(method="popular", predictor="baseline")
    return rec


@pytest.mark.parametrize("name", REGISTRY)
def test_every_method_can_be_tuned_and_its_spec_gives_the_reported_figure(store, name):
    winner = store.tune(name, **QUICK)[0]
    [again] = [
        row for row in store.evaluate(winner.method, split="random") if row.method == winner.method
    ]
    measure = "ndcg" if hasattr(winner, "ndcg") else "rmse"
    assert again[measure] == winner[measure]
    assert winner.trials == (4 if parse_spec(name).search_space() else 1)


def test_the_test_events_do_not_steer_the_search(store):
    events = [event for event in contents(store)["events"] if event["rating"]]
    rows = [
        Recommender().tune(["user-cf", "item-cf:damp=true"], train=events[::2], test=test, trials=6)
        for test in (events[1::4], events[3::4])
    ]
    for field in ("method", "validation"):
        assert rows[0].columns[field] == rows[1].columns[field]
    assert rows[0][0].ndcg != rows[1][0].ndcg
    assert rows[0][1].ndcg is None  # only the winner meets the test split
    assert any(spec.startswith("item-cf:damp=true") for spec in rows[0].columns["method"])


def test_the_winner_and_its_weighting_become_the_stores_default(rec, store):
    rec.load("demo")
    rec.config(method="random", predictor="baseline")
    options = {"weights": True, "min_rating": 4, "trials": 12, "split": "random"}
    winner = rec.tune("item-cf", save=True, **options)[0]
    saved = contents(rec)["metadata"].defaults
    assert saved["method"] == winner.method and saved["weighting"]["min_rating"] == 4
    assert ("half_life" in saved["weighting"]) == bool(winner.weighting)
    expected = store.recommend("crime-fan-1", method=winner.method, **saved["weighting"])
    same_list(rec.recommend("crime-fan-1"), expected)
    rec.tune("user-knn", save=True, **QUICK)
    assert rec.predict("crime-fan-1", 1)[0].method.startswith("user-knn:")
    assert rec.recommend("crime-fan-1")[0].method == winner.method
    assert rec.similar(1)[0].method != winner.method


def test_the_search_finds_that_one_kind_is_noise():
    rows = [(u, f"{u % 5}-{(u + k) % 12}", "buy") for u in range(150) for k in range(6)]
    rows += [(u, f"{k % 5}-{(u * k) % 12}", "view") for u in range(150) for k in (u // 5, u // 7)]
    rec = loaded([dict(zip(("user", "item", "kind"), row, strict=True)) for row in rows])
    rec.config(method="popular")
    plain = rec.tune("path-count", trials=1, kind_weight={"buy": 1, "view": 1})[0]
    found = rec.tune("path-count", weights=True, trials=25)[0]
    assert found.validation > plain.validation and "--kind-weight buy=" in found.weighting


def test_a_bare_hybrid_blends_the_other_winners(store):
    specs = store.tune(["hybrid", "user-cf", "content"], **QUICK).columns["method"]
    [blend] = [parse_spec(spec) for spec in specs if spec.startswith("hybrid")]
    assert {part.spec for part, _ in blend.parts} < set(specs)


def test_a_time_budget_ends_the_search_and_kinds_of_method_do_not_mix(store):
    assert store.tune("user-cf", budget=1e-9)[0].trials == 1
    with pytest.raises(UsageError, match="separately"):
        store.tune(["user-cf", "user-knn"])


def test_with_no_method_all_that_suit_the_data_meet_the_default():
    rec = loaded("demo")
    rec.config(method="item-cf:neighbors=1")
    rows = rec.tune(trials=2, save=True, split="random")
    names = {spec.partition(":")[0] for spec in rows.columns["method"]}
    assert names >= {"ease", "factors", "together", "content", "friends", "hybrid", "item-cf"}
    assert names >= {"next", "trending", "personal-rank", "learned"}
    [default] = [row for row in rows if row.default]
    assert default.method == "item-cf:neighbors=1" and rows[0].ndcg > default.ndcg
    assert "auto" in names and contents(rec)["metadata"].defaults["method"] == rows[0].method


def test_nothing_worse_than_the_default_is_saved():
    rec = loaded("demo")
    rec.config(method="user-cf")
    before = contents(rec)["metadata"]
    rows = rec.tune("popular", save=True, weight_by="rating", **QUICK)
    assert "did better on the validation split" in str(rows.notices)
    assert contents(rec)["metadata"] == before and rows.notices[-1] == "Nothing was saved."


def test_a_winner_that_loses_on_the_test_split_is_not_saved():
    train = [(u, f"{u % 4}-{(u // 4 + k) % 6}") for u in range(60) for k in range(5)]
    train += [(f"other {u}", "hit") for u in range(30)]
    rec = loaded(
        [(*row, 5, DAY * (100 + n % 97)) for n, row in enumerate(train)]
        + [(u, "hit", 5, 300 * DAY) for u in range(60)]
    )
    rec.config(method="popular")
    rows = rec.tune("path-count", n=1, trials=1, split="last", save=True)
    assert "did better on the test split" in str(rows.notices)
    assert contents(rec)["metadata"].defaults["method"] == "popular"


@pytest.mark.parametrize("split", ["next", "strict", "last-basket"])
def test_an_ordered_split_can_be_tuned_and_its_figure_found_again(store, split):
    options = {"split": split, "include_seen": True} | ({"fits": 2} if split == "next" else {})
    winner = store.tune("paths", trials=2, **options)[0]
    again = store.evaluate(winner.method, **options)
    assert [row.ndcg for row in again if row.method == winner.method] == [winner.ndcg]
