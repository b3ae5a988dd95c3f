"""What every registered method must do."""

import random
import tracemalloc

import numpy as np
import pytest

from recgraph import RecgraphError, Recommender, UsageError
from recgraph.graph.history import NOBODY, History
from recgraph.methods import REGISTRY, parse_spec
from recgraph.methods.shared import neighbors
from recgraph.methods.shared.base import Method
from recgraph.ranking.query import Queries, UserProfile, dense

from ..graphs import contents, items, loaded, pairs, same_list, scores

PREDICTING = [name for name, kind in REGISTRY.items() if not issubclass(kind, Method)]
# `auto` is another method for each kind of question, so only a part of the contract applies to it.
RANKING = [name for name in REGISTRY if name not in (*PREDICTING, "auto")]
VARIANTS = [
    "personal-rank:steps=5",
    "paths:neighbors=5,length=5",
    "item-cf:neighbors=all,normalize=true",
    "item-cf:neighbors=5,side=candidate,damp=true",
    "personal-rank:genre=0.5,tag=1,friend=2,link=1",
    "personal-rank:friend=1,steps=4",
    "personal-rank:director=1,occupation=0.5,basket=1",
    "paths:director=3,genre=1,user=0",
    "paths:length=5,tags=2,link=1,friend=1,occupation=1,neighbors=9",
    "hybrid:paths=1,paths.director=2,together=1",
    "content:vectors=vector",
    "hybrid:content=1,item-cf=2,item-cf.neighbors=all,friends=0.5",
    "item-cf:trend=0.5",
    "learned:order=false",
    "hybrid:next=1,next.fade=1y,next.trend=1,next.trend_floor=0",
]
PREDICTING += ["hybrid:user-knn=1,biased-factors=2"]
NEEDS_A_USER = ("friends", "demographic")
FOLLOW_THE_TREND = ("trending", "repeat", "item-cf:trend=0.5")
IGNORE_THE_HISTORY = (*NEEDS_A_USER, "popular", "random", "trending")
NEEDS_RELATIONS = [spec for spec in VARIANTS if "director" in spec or "occupation" in spec]
ranking = pytest.mark.parametrize("spec", RANKING + VARIANTS)
ranking_or_auto = pytest.mark.parametrize("spec", ["auto", *RANKING, *VARIANTS])
USER = "crime-fan-2"


@pytest.fixture(scope="module")
def films(demo, tmp_path_factory):
    """The demo, with item links and vectors too."""
    rec = loaded(demo._store.path, tmp_path_factory.mktemp("all") / "all.db")
    chance = random.Random(0)
    rec.load([(n, (n * k) % 70 + 1, k) for n in range(1, 71) for k in (3, 5)], as_="links")
    vectors = [{"item": n, "vector": [chance.gauss(0, 1) for _ in "abcd"]} for n in range(1, 71)]
    rec.load(vectors, as_="items")
    return rec


@pytest.fixture(scope="module")
def shuffled(films):
    tables, rec = contents(films), Recommender()
    random.Random(1).shuffle(tables["events"])
    described = [[{"id": r["id"]} | r["attributes"] for r in tables[s]] for s in ("items", "users")]
    rec.load(described[0][::-1], as_="items")
    rec.load(described[1][::-1], as_="users")
    rec.load(tables["friends"], as_="friends")
    rec.load(tables["links"][::-1], as_="links")
    rec.load(tables["events"])
    return rec


@ranking
def test_a_list_is_sorted_finite_and_unseen(films, spec):
    rows = films.recommend(USER, method=spec)
    seen = {event["item"] for event in contents(films)["events"] if event["user"] == USER}
    assert [row.rank for row in rows] == list(range(1, 11))
    assert np.isfinite(rows.columns["score"]).all()
    own = [round(row.score, 8) for row in rows if row.method == spec]
    assert own == sorted(own, reverse=True) != []
    assert bool(seen & set(items(rows))) == (spec == "repeat")


@ranking
def test_an_empty_history_gets_the_popular_list(films, spec):
    rows = films.recommend(new_user=True, method=spec)
    if spec in FOLLOW_THE_TREND:
        assert items(rows) == items(films.recommend(new_user=True, method="trending"))
    else:
        same_list(rows, films.recommend(new_user=True, method="popular"))


@ranking
def test_a_basket_gets_other_items_and_equals_similar(films, spec):
    rows = films.recommend(items=["1"], method=spec, n=3, fallback=False)
    assert bool(rows) != (spec in NEEDS_A_USER)
    assert "1" not in items(rows)
    same_list(films.similar("1", method=spec, n=3), rows)
    assert USER not in [row.user for row in films.similar(user=USER, method=spec)]


@pytest.mark.parametrize("spec", [s for s in RANKING + VARIANTS if s not in IGNORE_THE_HISTORY])
def test_a_score_follows_the_history_that_the_query_holds(films, spec):
    """Under `max_age` the graph's copy of a user is older than their history."""
    graph = films._state.snapshot().graph(films._state.snapshot().weighting({}))
    model, user = parse_spec(spec).fit(graph), graph.users.ids.find(USER)
    own, other = (History.of(graph, n) for n in (user, graph.users.ids.find("horror-fan-3")))

    def scored(history):
        return dense(model.score(Queries.of_one(graph, history, {}, False, UserProfile())), 1)[0]

    changed, newcomer = scored(other._replace(user=user)), scored(other._replace(user=NOBODY))
    assert not np.allclose(changed, scored(own))
    if not any(word in spec for word in ("friend", "occupation")):
        unseen = np.setdiff1d(np.arange(len(changed)), other.seen.indices)
        leaves_out_the_asker = spec in ("user-cf", "learned") or "next" in spec
        assert leaves_out_the_asker or changed[unseen] == pytest.approx(newcomer[unseen])


@ranking_or_auto
def test_a_batch_equals_single_calls(films, spec):
    everyone = films.recommend_all(n=5, method=spec, where="year>1970")
    assert len(everyone) == 120 * 5
    for user in (USER, "scifi-fan-24", "family-fan-1"):
        single = films.recommend(user, n=5, method=spec, where="year>1970")
        same_list([row for row in everyone if row.user == user], single, rel=1e-3)


@ranking_or_auto
def test_an_explanation_adds_up_to_the_score(films, spec):
    weighting = {"weight_by": "log-count"}
    for row in films.recommend(USER, n=3, method=spec, explain=True, fallback=False, **weighting):
        parts = films.explain(USER, row.item, spec, **weighting)
        assert sum(part.contribution for part in parts) == pytest.approx(row.score, rel=1e-5)
        # A list names the part that sets the item apart, which need not be the largest.
        assert row.reason in [part.path for part in parts if part.path and part.contribution > 0]
        assert f"is {row.rank} of" in parts.notices[0]


@ranking
def test_an_audience_has_the_scores_that_its_users_get(films, spec):
    rows = films.audience("5", n=3, method=spec)
    assert len(rows) == 3
    for row in rows:
        [own] = films.recommend(row.user, method=spec, only="5")
        assert (own.score, own.method) == (pytest.approx(row.score, rel=1e-3), spec)


@ranking_or_auto
def test_the_order_of_rows_does_not_matter(films, shuffled, spec):
    same_list(shuffled.recommend(USER, method=spec), films.recommend(USER, method=spec))


@ranking_or_auto
def test_a_cached_model_answers_as_a_fresh_one_does(films, spec):
    fresh = films.recommend(USER, method=spec, min_rating=4)
    assert Recommender(films._store.path).recommend(USER, method=spec, min_rating=4) == fresh


@ranking
def test_the_next_answer_reflects_an_added_event(films, spec):
    rec = loaded(films._store.path)
    before = scores(rec.recommend(USER, method=spec, n=70))
    first = next(iter(before))
    for user in (USER, "scifi-fan-1", "scifi-fan-2"):
        rec.add(user, first, rating=5)
    after = rec.recommend(USER, method=spec, n=70)
    assert (first in items(after)) == (spec == "repeat")
    same_list(after, loaded(rec._store.read()[0]).recommend(USER, method=spec, n=70), rel=1e-6)


@ranking_or_auto
def test_a_graph_with_no_likes_gives_no_scores(spec):
    rec = loaded(pairs("u1-a:1 u2-a:2 u2-b:1"))
    if spec not in ("random", "content:vectors=vector", *NEEDS_RELATIONS) and "trend=" not in spec:
        assert len(rec.recommend("u1", method=spec)) == len(rec.recommend_all(method=spec)) == 0


@pytest.mark.parametrize("spec", PREDICTING)
def test_a_prediction_is_on_the_scale_and_its_parts_add_up(films, shuffled, spec):
    rows = films.predict(USER, range(1, 71), spec)
    assert all(1 <= row.rating <= 5 and row.support >= 0 for row in rows)
    again = shuffled.predict(USER, range(1, 71), spec)
    assert again.columns["rating"] == pytest.approx(rows.columns["rating"])
    for row in rows[::9]:
        assert films.predict(USER, row.item, spec)[0].rating == pytest.approx(row.rating)
        parts = films.explain(USER, row.item, spec)
        assert sum(part.contribution for part in parts) == pytest.approx(row.rating)


@pytest.mark.parametrize("spec", [*PREDICTING, "user-knn:similarity=pearson,center=mean"])
def test_constant_and_zero_ratings_give_no_nan(spec):
    rec = loaded(pairs("u1-a:0 u1-b:0 u2-a:0 u2-b:0 u2-c:0 u3-d"), scale=(0, 10))
    assert [row.rating for row in rec.predict("u1", ["c", "d"], spec)] == pytest.approx(
        [0, 0], abs=0.1
    )


def test_fifty_good_ratings_beat_one_perfect_one():
    rows = [(f"u{n}", "y", 5 if n % 5 < 3 else 4) for n in range(50)] + [("u0", "z", 5)]
    rows += [(f"u{n}", item, 2 + (n + k) % 3) for n in range(51) for k, item in enumerate("abc")]
    rec = loaded(rows)
    y, z = rec.predict("u50", ["y", "z"])
    assert y.rating > z.rating
    assert [row.support for row in rec.predict("u50", ["y", "z"], "baseline")] == [50, 1]


def test_ratings_are_not_predicted_where_there_are_none():
    with pytest.raises(RecgraphError, match="no ratings"):
        loaded(pairs("u1-a u2-b")).predict("u1", "b")


def test_memory_follows_edges_and_not_users_squared(monkeypatch):
    rec = loaded([(f"u{n}", f"i{n % 500}", 4) for n in range(50_000)])
    rec.recommend("u1", method="item-cf")
    monkeypatch.setattr(neighbors, "in_threads", None)  # no neighbour matrix may be built now
    tracemalloc.start()
    for spec in ("user-cf", "paths", "short-path", "item-cf:neighbors=all,normalize=false"):
        assert len(rec.recommend("u1", method=spec)) == 10
    assert rec.predict("u1", "i2", "user-knn")[0].rating == pytest.approx(4)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("personal-rnak", "Did you mean 'personal-rank'"),
        ("user-cf:neighbours=1", "Did you mean 'neighbors'"),
        ("paths:neighbours=all", "Did you mean 'neighbors'"),
        ("paths:actor=-1", "weight of actor must be a number at least 0"),
        ("paths:actor=1,Actors=2", "one relation"),
        ("personal-rank:genre=1,genres=2", "one relation"),
        ("paths:user=0", "needs a relation with a weight above 0"),
        ("personal-rank:alpha=1", "above 0 and below 1"),
        ("personal-rank:alpha=nan", "must be a number"),
        ("personal-rank:alpha", "name=value"),
        ("item-cf:neighbors=2.5", "whole number"),
        ("item-cf:damp=maybe", "true or false"),
        ("item-cf:side=left", "history, candidate"),
        ("paths:length=4", "odd"),
        ("paths:length=99", "at most 15"),
        ("hybrid:ease=-1", "weight of ease"),
        ("hybrid:ease=1,baseline=1", "or predictors"),
        ("hybrid:ease.size=1", "parameter of ease"),
        ("popular:n=1", "has none"),
    ],
)
def test_a_bad_spec_names_its_fault(spec, words):
    with pytest.raises(UsageError, match=words):
        parse_spec(spec)
