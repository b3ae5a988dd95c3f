"""New users, new items and new systems; and the methods that learn."""

import random
from collections import defaultdict

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

from recgraph import Ease, Factors, PersonalRank, RecgraphError, Recommender, UsageError
from recgraph.support import limits

from ..graphs import (
    DAY,
    TOY,
    contents,
    counted,
    items,
    loaded,
    lopsided,
    pairs,
    same_list,
    scores,
    seeds,
)

DISHES = {
    "celery": ("芹菜", "crisp|fresh|bitter"),
    "cucumber": ("凉拌黄瓜", "crisp|fresh"),
    "celery-beef": ("芹菜炒牛肉", "savoury|fresh"),
    "stew": ("红烧牛肉", "savoury|rich"),
    "cake": ("蛋糕", "sweet|rich"),
    "blank": (None, None),
}


def by_method(rows):
    return {row.method: row for row in rows}


def test_content_needs_no_events_in_any_store(rec):
    rec.load([{"item": k, "taste": taste} for k, (_, taste) in DISHES.items()], as_="items")
    assert items(rec.similar("celery", method="content")) == ["cucumber", "celery-beef"]
    assert rec.similar("celery")[0].method == "content"
    assert items(rec.similar("blank", method="content")) == []
    assert set(items(rec.recommend(new_user=True, interests="RICH"))) == {"stew", "cake"}


def test_content_reads_unspaced_text_comments_and_supplied_vectors():
    rec = loaded([{"item": k, "title": title} for k, (title, _) in DISHES.items()], as_="items")
    assert set(items(rec.similar("芹菜炒牛肉", method="content"))) == {"celery", "stew"}
    rec.add("u", "cake", kind="comment", text="Good for a birthday!")
    rec.add("v", "blank", kind="tag", text="BIRTHDAY")
    assert rec.recommend("u", method="content", explain=True)[0].reason.endswith(
        "both have: birthday"
    )
    rec.load([{"item": "cake", "look": [1, 0]}, {"item": "stew", "look": [3, 4]}], as_="items")
    assert scores(rec.similar("cake", method="content:vectors=look")) == pytest.approx(
        {"stew": 0.6}
    )


def test_content_equals_scikit_learns_cosine_of_the_same_tf_idf():
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.metrics.pairwise import cosine_similarity

    texts = ["red red apple pie", "apple tart", "red wine and pie", "wine, tart wine", "unique"]
    counts = CountVectorizer(min_df=2).fit_transform(texts).toarray()
    weights = np.where(counts, 1 + np.log(counts.clip(1)), 0) * np.log1p(
        5 / (counts > 0).sum(axis=0)
    )
    rec = loaded([{"item": n, "about": text} for n, text in enumerate(texts)], as_="items")
    expected = {
        str(n): cosine for n, cosine in enumerate(cosine_similarity(weights)[0]) if n and cosine
    }
    assert scores(rec.similar(0, method="content")) == pytest.approx(expected)


def test_a_new_user_gets_what_fits_what_they_say():
    rec = loaded(pairs("old1-opera old2-opera kid1-toy kid2-toy kid2-ball all-ball x-ball"))
    ages = {"old1": 70, "old2": 75, "kid1": 8, "kid2": 9, "joined": 72}
    rec.load(
        [{"user": u, "age": a, "stage": "child" if a < 20 else "retired"} for u, a in ages.items()],
        as_="users",
    )
    rec.load([("shy", "kid1")], as_="friends")

    def first(*user, **said):
        row = rec.recommend(*user, new_user=True, explain=True, **said)[0]
        return row.item, row.method, row.reason

    assert first()[:2] == ("ball", "popular")
    assert first(profile={"stage": "Child"}) == (
        "toy",
        "demographic",
        "because 2 of 2 people with stage child liked it",
    )
    assert first("joined")[:2] == ("opera", "demographic")
    assert (
        first("shy")
        == first(friends="kid1")
        == ("toy", "friends", "because your friend user kid1 liked it")
    )
    assert first(friends="kid1", profile="stage=child")[:2] == (
        "toy",
        "hybrid:demographic=1,friends=1",
    )
    with pytest.raises(RecgraphError, match="Did you mean 'retired'"):
        first(profile="stage=retird")
    with pytest.raises(UsageError, match="does not use the profile"):
        first(profile="age=9", method="user-cf")


def test_a_new_item_reaches_users_through_its_content(demo):
    rec = loaded(demo._store.path)
    rec.load(
        [{"item": "new", "title": "New", "genres": "Horror", "tags": "ghosts|demons"}], as_="items"
    )
    audience = rec.audience("new", n=5)
    assert {(row.user[:6], row.method) for row in audience} == {("horror", "content")}
    assert "new" in items(rec.recommend(audience[0].user, method="content", n=3))
    assert "new" in items(rec.recommend(audience[0].user, method="personal-rank:tag=1,beta=1"))
    assert all(
        row.user.startswith(("family", "crime", "romance"))
        for row in rec.audience("new", where="age>35")
    )


@given(seed=seeds)
def test_the_walk_over_extra_edges_equals_networkx(seed):
    edges, graph = lopsided(seed), nx.Graph()
    rec = loaded(counted(edges))
    rec.load(
        [{"item": f"i{n}", "genres": f"g{n % 3}|g{n % 2}", "tags": f"t{n % 4}"} for n in range(11)],
        as_="items",
    )
    rec.load(
        [("u0", "u1"), ("u1", "u2"), ("u0", "u2"), ("u0", "away"), ("loner", "u3")], as_="friends"
    )
    rec.load([("i1", "x", 2)], as_="links")
    rec.add("u1", "i0", kind="tag", text="T1", count=0.5)
    edges["u1", "i0"] = edges.get(("u1", "i0"), 0) + 0.5
    graph.add_weighted_edges_from((user, item, w) for (user, item), w in edges.items())
    graph.add_edges_from([(f"i{n}", f"g{n % k}") for n in range(11) for k in (2, 3)], weight=0.3)
    graph.add_edges_from([("i0", "t1"), *((f"i{n}", f"t{n % 4}") for n in range(11))], weight=0.7)
    graph.add_edges_from(
        [("u0", "u1"), ("u1", "u2"), ("u0", "u2"), ("u0", "away"), ("loner", "u3")], weight=2
    )
    graph.add_edge("i1", "x", weight=2 * 1.5)
    extra = {"genre": 0.3, "tag": 0.7, "friend": 2, "link": 1.5}
    ours = rec.to_networkx(extra, weight_by="count")
    assert ours.size("weight") == pytest.approx(graph.size("weight"))
    for user in ("u0", "loner"):
        exact = nx.pagerank(graph, 0.8, {user: 1}, tol=1e-15, max_iter=999)
        found = scores(
            rec.recommend(user, 99, PersonalRank(**extra), include_seen=True, weight_by="count")
        )
        assert len(found) == 13
        assert sum(abs(score - exact[item]) for item, score in found.items()) <= 1e-6


def test_cold_start_trials_beat_their_baselines_on_real_data(data):
    rows = by_method(loaded(data("lastfm-2k")).evaluate(split="cold-users"))
    assert rows["friends"].ndcg > rows["popular"].ndcg_high
    rows = by_method(loaded(data("ml-latest-small")).evaluate(split="cold-items"))
    assert rows["content"].ndcg > 2 * rows["random"].ndcg


def matrix_of(edges):
    users, names = (sorted({pair[side] for pair in edges}) for side in (0, 1))
    return np.array([[edges.get((u, i), 0) for i in names] for u in users], float), users, names


@given(seed=seeds)
def test_ease_is_a_ridge_regression_of_each_item_on_the_others(seed):
    edges = lopsided(seed)
    likes, users, names = matrix_of(edges)
    method = Ease(regularization=3, dropout=0, user_penalty=0, beta=0)
    found = scores(
        loaded(counted(edges)).recommend("u3", 99, method, include_seen=True, weight_by="count")
    )
    for number, name in enumerate(names[:-2]):
        others = np.delete(likes, number, axis=1)
        weights = np.linalg.solve(
            others.T @ others + 3 * np.eye(len(names) - 1), others.T @ likes[:, number]
        )
        if abs(expected := others[users.index("u3")] @ weights) > 1e-4:
            assert found[name] == pytest.approx(expected, abs=1e-3)


@given(seed=seeds)
def test_ease_with_a_window_learns_from_runs_in_time(seed):
    chance = random.Random(seed)
    times = {pair: chance.choice([None, *range(1, 9)]) for pair in lopsided(seed, weighted=False)}
    runs = defaultdict(set)
    for (user, item), time in times.items():
        own = [each or 0 for (other, _), each in times.items() if other == user]
        place = sum(each < (time or 0) for each in own) + own.count(time or 0) / 2
        for shift in range(4):
            runs[user, shift, int(place / 2 + shift / 4)].add(item)
    names = sorted({item for _, item in times})
    rows = np.array([[name in run for name in names] for run in runs.values()]) / 2
    inverse = np.linalg.inv(rows.T @ rows + 3 * np.eye(len(names)))
    history = np.array([("u3", name) in times for name in names])
    expected = history @ (np.eye(len(names)) - inverse / inverse.diagonal())
    rec = loaded([{"user": u, "item": i, "time": t and t * DAY} for (u, i), t in times.items()])
    method = Ease(regularization=3, dropout=0, user_penalty=0, beta=0, window=2)
    found = scores(rec.recommend("u3", 99, method, include_seen=True, fallback=False))
    assert [found.get(name, 0) for name in names] == pytest.approx(expected, abs=1e-4)


def test_ease_with_a_window_and_no_times_is_plain_ease():
    rec = loaded(list(lopsided(3)))
    windowed = scores(rec.recommend("u3", method="ease:window=2"))
    assert windowed == pytest.approx(scores(rec.recommend("u3", method="ease")), rel=1e-4)


@pytest.mark.parametrize("half_life", ["3d", "2d", "1d"])
def test_a_hybrid_scales_the_faintest_scores_to_one(half_life):
    events = [{"user": u, "item": i, "time": DAY} for u, i in ("Aa", "Ba", "Bb")]
    rec = loaded([*events, {"user": "C", "item": "c", "time": 153 * DAY}])
    best = rec.recommend("A", 1, "hybrid", half_life=half_life)[0]
    assert (best.item, best.method) == ("b", "hybrid") and 0.5 < best.score <= 1 + 1e-9


def test_ease_inverts_across_blocks_and_refuses_a_catalogue_too_large(ml100k, monkeypatch):
    snapshot = ml100k._state.snapshot()
    graph = snapshot.graph(snapshot.weighting({}))
    likes = graph.likes[:, graph.item_degree > 0].toarray()
    inverse = np.linalg.inv(likes.T @ likes + 500 * np.eye(likes.shape[1]))
    model = Ease(regularization=500, dropout=0, user_penalty=0, beta=0).fit(graph)
    assert (
        np.abs(model.weights - (np.eye(len(inverse)) - inverse / inverse.diagonal())).max() < 1e-4
    )
    monkeypatch.setattr(limits, "DENSE_BYTES", 10**6)
    with pytest.raises(RecgraphError, match="1,574 items, and the limit"):
        ml100k.recommend(1, method="ease")


def test_factors_are_a_fixed_point_of_exact_alternating_least_squares():
    edges = lopsided(4, weighted=False)
    likes, users, names = matrix_of(edges)
    rec, method = (
        loaded(list(edges)),
        Factors(factors=3, regularization=0.5, confidence=4, iterations=400),
    )
    snapshot = rec._state.snapshot()
    factors = snapshot.model(snapshot.weighting({}), method).axes()

    def solved(rows, fixed):
        weights = 1 + 3 * rows
        return np.array(
            [
                np.linalg.solve(fixed.T * w @ fixed + 0.5 * np.eye(3), fixed.T @ (w * r))
                for r, w in zip(rows, weights, strict=True)
            ]
        )

    people = solved(likes, factors)
    assert solved(likes.T, people) == pytest.approx(factors, abs=2e-3)
    found = scores(rec.recommend("u3", 99, method, include_seen=True))
    assert [found[name] for name in names] == pytest.approx(
        factors @ people[users.index("u3")], abs=1e-4
    )


def test_factors_show_the_demos_tastes(demo):
    rows = demo.factors(3, "factors:factors=5,regularization=5,confidence=3")
    assert [(row.factor, row.rank) for row in rows[:4]] == [(1, 1), (1, 2), (1, 3), (2, 1)]
    tastes = [{(int(row.item) - 1) // 14 for row in rows if row.factor == n} for n in range(2, 6)]
    assert sum(len(each) == 1 for each in tastes) >= 2


def test_biased_factors_beat_the_neighbours_on_ml100k(data):
    files = {"train": data("ml-100k") / "u1.base", "test": data("ml-100k") / "u1.test"}
    rows = by_method(Recommender().evaluate(["biased-factors", "item-knn"], **files))
    assert rows["biased-factors"].rmse < 0.912 < rows["item-knn"].rmse < rows["baseline"].rmse


def test_a_hybrid_is_the_weighted_mean_of_scaled_scores():
    rec = loaded(TOY)
    found = scores(rec.recommend("B", method="hybrid:path-count=3,popular=1"))
    counts, fans = {"f": 4, "b": 3, "d": 2, "a": 2}, {"f": 3, "b": 3, "d": 3, "a": 2}
    assert found == pytest.approx({i: 0.75 * counts[i] / 4 + 0.25 * fans[i] / 3 for i in counts})
    spec = "hybrid:user-cf=1,user-cf.neighbors=1,user-cf#2=1,user-cf#2.neighbors=3"
    assert rec.recommend("B", method=spec)[0].method == spec


def test_diversity_and_novelty_change_the_order_and_keep_the_scores():
    rec = loaded(pairs("me-s a-s a-x a-twin b-s b-x b-twin c-s c-other d-x d-twin"))
    plain = rec.recommend("me", method="path-count")
    assert items(plain) == ["twin", "x", "other"]
    varied = rec.recommend("me", method="path-count", diversity=0.8)
    assert items(varied) == ["twin", "other", "x"] and scores(varied) == scores(plain)
    assert items(rec.recommend("me", n=1, method="path-count", novelty=0.8)) == ["other"]
    with pytest.raises(UsageError, match="from 0 to 1"):
        rec.recommend("me", diversity=2)


@pytest.mark.parametrize("kind", ["memory", "duckdb"])
def test_an_older_model_is_reused_only_when_asked_for(place, kind):
    rec, asked = (
        loaded(pairs("u-b v-b v-c v-d"), place(kind)),
        {"method": "item-cf", "fallback": False},
    )
    same_list(rec.recommend("u", reuse_model=True, **asked), rec.recommend("u", **asked))
    rec.load(pairs("a-a a-b u-c"))
    assert items(rec.recommend("u", reuse_model=True, **asked)) == ["d"]
    assert items(rec.recommend("u", **asked)) == ["d", "a"]
    assert items(rec.recommend("u", reuse_model=True, **asked)) == ["d", "a"]
    rec.remove(user="a")
    assert items(rec.recommend("u", reuse_model=True, **asked)) == ["d"]
    assert len(contents(rec)["events"]) == 5
