"""The default method. Every log here is made up, with one pattern planted in it."""

import random
import re

import numpy as np
import pytest

from recgraph import Recommender, UsageError
from recgraph.auto import facts, validation
from recgraph.auto.blending import judge_of
from recgraph.auto.holdout import hold_out
from recgraph.methods import ranking_method
from recgraph.request import Request

from .graphs import DAY, items, loaded, same_list


def in_order(users=300, seed=0, prefix="u"):
    """Everyone walks round a ring of items, in steps of one."""
    chance = random.Random(seed)
    starts = [chance.randrange(60) for _ in range(users)]
    return [
        {"user": f"{prefix}{user}", "item": f"i{(start + step) % 60}", "position": step}
        for user, start in enumerate(starts)
        for step in range(6)
    ]


def in_tastes(users=300, seed=0, prefix="u"):
    """Each user keeps to one of six groups of items."""
    chance = random.Random(seed)
    return [
        {"user": f"{prefix}{user}", "item": f"i{user % 6 * 10 + item}"}
        for user in range(users)
        for item in chance.sample(range(10), 6)
    ]


def in_fashion():
    """Everyone takes one of the three items of the week, and has no taste of their own."""
    chance = random.Random(0)
    days = [chance.uniform(0, 70) for _ in range(5000)]
    return [
        {"user": chance.randrange(900), "item": f"week{day // 14:.0f}-{chance.randrange(3)}"}
        | {"time": 1_700_000_000 + round(day * DAY)}
        for day in days
    ]


def in_orders():
    """Each customer has staples, and each order has one pair of things that go together."""
    chance, rows = random.Random(0), []
    for order in range(600):
        user, pair = order % 60, chance.randrange(15)
        things = [f"staple{user % 20}", f"staple{(user + 7) % 20}", f"left{pair}", f"right{pair}"]
        when = 1_700_000_000 + order * 3600
        rows += [
            {"user": user, "item": thing, "basket": order, "kind": "purchase", "time": when}
            for thing in things
        ]
    return rows


@pytest.fixture
def validations(monkeypatch):
    """A list that grows with each validation."""
    calls, validate = [], validation.best_method
    monkeypatch.setattr(validation, "best_method", lambda *a: calls.append(1) or validate(*a))
    return calls


def test_it_follows_an_order_where_there_is_one():
    rows = in_order()
    rec, last = loaded(rows), int(rows[5]["item"][1:])
    assert rec.recommend("u0", n=1)[0].item == f"i{(last + 1) % 60}"
    assert items(rec.recommend(items=["i7", "i8"], n=1)) == ["i9"]


def test_it_follows_tastes_where_there_is_no_order():
    found = loaded(in_tastes()).recommend("u1", n=4)
    assert {int(item[1:]) // 10 for item in items(found)} == {1}
    assert "next" not in found[0].method


def test_a_new_user_and_a_short_list_get_the_trend():
    rows = in_fashion()
    old = [{"user": n, "item": "classic", "time": 1_700_000_000} for n in range(900, 2000)]
    rec = loaded(rows + old)
    assert rec.recommend(new_user=True, method="popular")[0].item == "classic"
    fresh = rec.recommend(new_user=True, n=3)
    assert {(row.item[:5], row.method) for row in fresh} == {("week4", "trending")}
    assert {item[:5] for item in items(rec.recommend(1500, n=3))} == {"week4"}


@pytest.mark.parametrize("rows", [in_order, in_tastes, in_fashion, in_orders])
def test_every_route_runs_the_method_that_it_names(rows):
    rec = loaded(rows())
    everyone = rec.recommend_all(n=3)
    user, item, method = everyone[0].user, everyone[0].item, everyone[0].method
    one = rec.recommend(user, n=3)
    same_list(one, everyone[:3], rel=1e-5)
    same_list(one, rec.recommend(user, n=3, method="auto"))
    same_list(one, rec.recommend(user, n=3, method=method), rel=1e-5)
    assert sum(row.contribution for row in rec.explain(user, item)) == pytest.approx(
        one[0].score, rel=1e-4
    )
    assert f"For a user, auto runs {method}" in rec.config().notices
    similar = rec.similar(item, n=3)
    same_list(similar, rec.similar(item, n=3, method=similar[0].method))
    same_list(
        similar,
        [row for block in rec.similar_blocks(3) for row in block if row.source == item],
        rel=1e-6,
    )


def test_the_choice_is_kept_until_the_events_have_grown_by_a_tenth(tmp_path, cache, validations):
    rec = loaded(in_tastes(), tmp_path / "store.duckdb")
    rec.recommend("u1")
    rec.load(in_tastes(29, prefix="new"))
    assert rec.recommend("new1") and Recommender(tmp_path / "store.duckdb").recommend("u2")
    assert len(validations) == 1
    rec.load(in_tastes(1, prefix="last"))
    rec.recommend("u1")
    assert len(validations) == 2


@pytest.mark.parametrize("name", [None, "store.duckdb"])
def test_other_data_of_the_same_size_gets_its_own_choice(tmp_path, name):
    rec = loaded(in_tastes(), name and tmp_path / name)
    before = rec.recommend("u1")[0].method
    rec.load(in_order(), replace=True)
    assert rec.recommend("u1")[0].method == loaded(in_order()).recommend("u1")[0].method != before


def test_similar_items_and_a_new_user_wait_for_no_validation(validations):
    rec = loaded(in_tastes())
    assert rec.similar("i1") and rec.recommend(new_user=True) and rec.audience("i1")
    assert not validations


def test_a_large_graph_gets_one_pruned_method(monkeypatch):
    monkeypatch.setattr(facts, "_MOST_SCORES", 100)
    rec = loaded(in_tastes())
    assert rec.recommend("u1")[0].method in ("paths:neighbors=100", "item-cf")
    assert rec.similar("i1")[0].method == "cosine:neighbors=200"


@pytest.mark.parametrize("is_large", [False, True])
def test_users_with_one_event_each_leave_nothing_to_validate(monkeypatch, is_large):
    if is_large:
        monkeypatch.setattr(facts, "_MOST_SCORES", 100)
    rec = loaded([{"user": n, "item": n % 30, "time": 1_700_000_000 + n} for n in range(1200)])
    spec = "paths:neighbors=100" if is_large else "personal-rank:alpha=0.5,beta=0.5"
    assert f"For a user, auto runs {spec}" in rec.config().notices
    assert len(rec.recommend(1)) == 10


def test_events_that_were_stamped_with_the_day_of_their_import_have_no_cut():
    rows = in_tastes(400)
    rec = loaded([row | {"time": "2024-01-01" if n % 3 else None} for n, row in enumerate(rows)])
    rec.add("u2", "i1", time="2024-02-01")
    assert {int(item[1:]) // 10 for item in items(rec.recommend("u1", n=3))} == {1}


@pytest.mark.parametrize("spec", ["auto:trend=0.5", "hybrid:auto=1,content=1"])
def test_it_is_no_part_of_another_method(spec):
    with pytest.raises(UsageError, match="chooses its own blend"):
        loaded([("u", "a")]).recommend("u", method=spec)


def test_a_cart_leads_a_long_history():
    rec = loaded(in_tastes() + [{"user": "keen", "item": f"i{n}"} for n in range(7)])
    assert {int(item[1:]) // 10 for item in items(rec.recommend("keen", n=3))} == {0}
    found = rec.recommend("keen", items=["i51"], n=3)
    assert {int(item[1:]) // 10 for item in items(found)} == {5}


def test_a_regular_with_a_cart_is_offered_what_they_have_bought_before():
    rows = in_orders()
    rec = loaded(rows)
    pair = next(row["item"][4:] for row in rows if row["user"] == 3 and "left" in row["item"])
    found = rec.recommend(3, items=[f"left{pair}"], n=3, explain=True)
    assert items(found)[0] == f"right{pair}"
    assert set(items(found)[1:]) == {"staple3", "staple10"}
    assert not {"staple3", "staple10"} & set(items(rec.recommend(3)))
    assert set(items(rec.recommend(3, include_seen=True, n=2))) == {"staple3", "staple10"}


def test_a_saved_method_is_not_imposed_on_similar():
    rec = loaded(in_tastes())
    before = rec.similar("i1")
    rec.config(method="popular")
    assert rec.recommend("u1")[0].method == "popular"
    same_list(rec.similar("i1"), before)


def test_a_reason_names_the_item_that_sets_this_one_apart():
    """Many more paths lead through the hit, and they lead everywhere."""
    rows = [(n, "hit") for n in range(200)] + [(n, "sequel") for n in range(8)]
    rows += [(n, "original") for n in range(4)] + [("me", "hit"), ("me", "original")]
    rec = loaded(rows)
    assert rec.explain("me", "sequel", method="path-count")[0].source == "hit"
    [row] = rec.recommend("me", method="path-count", explain=True)
    assert row.reason == "because you liked item original, and 4 people liked both"


@pytest.mark.parametrize(
    ("own", "others", "reason"),
    [
        ("purchase", "purchase", "because you bought item a, and 1 person bought both"),
        ("page_view", "page_view", "because you viewed item a, and 1 person viewed both"),
        ("view", "purchase", "because you viewed item a, and 1 person chose both"),
        ("purchase", "rated", "because you bought item a, and 1 person liked both"),
    ],
)
def test_a_reason_says_what_happened(own, others, reason):
    events = [("me", "a", own), ("you", "a", others), ("you", "b", others)]
    rec = loaded([dict(zip(("user", "item", "kind"), each, strict=True)) for each in events])
    assert rec.recommend("me", explain=True)[0].reason == reason


def test_similar_films_are_similar(data):
    rec = loaded(data("ml-latest-small"))
    assert "Toy Story 2 (1999)" in rec.similar("Toy Story (1995)", n=3).columns["title"]
    titles = " ".join(rec.similar("5618", n=3).columns["title"])  # Spirited Away
    assert any(name in titles for name in ("Mononoke", "Howl's", "Totoro", "Nausicaä", "Laputa"))


@pytest.mark.parametrize("rows", [in_order(), in_tastes()], ids=["order", "tastes"])
def test_a_large_graph_is_judged_as_if_every_score_were_held(rows):
    holdout = hold_out(loaded(rows)._graph(Request()))
    methods = [ranking_method(spec) for spec in ("item-cf", "next", "popular", "random")]
    dense, sparse = (judge_of(holdout, methods, False, is_large) for is_large in (False, True))
    [dense], [sparse] = dense.pools, sparse.pools
    for expected, found in zip(dense.scores[:3], sparse.scores[:3], strict=True):
        assert expected.any()
        assert np.sort(found)[:, -15:] == pytest.approx(np.sort(expected)[:, -15:])


def test_the_reason_for_a_similar_item_speaks_of_no_user(demo):
    [row] = demo.similar("Alien", n=1, method="cosine", explain=True)
    assert re.fullmatch(r"because \d+ people liked both", row.reason)
