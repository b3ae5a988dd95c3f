"""Events that were weighed wrongly under the default settings."""

import pytest

from recgraph import RecgraphError, Recommender

from ..graphs import DAY, edges_of, items, loaded, scores


def events(*rows):
    return [dict(zip(("user", "item", "kind", "time", "count"), row, strict=False)) for row in rows]


def liked(rec, engine, **weighting):
    return scores(rec.recommend(new_user=True, n=99, method="popular", **engine, **weighting))


def test_kinds_that_mean_no_are_dislikes_and_those_that_mean_shown_are_only_seen(route):
    rec, engine = route
    against = [
        "refund",
        "not_interested",
        "Not Interested",
        "order_cancelled",
        "thumbs-down",
        "退货",
    ]
    shown = ["impression", "ad_impression", "shown", "view_item_list"]
    in_favor = ["purchase", "view", "review", "returning_customer_visit", "interested", "unhide"]
    rec.load([{"user": "u", "item": kind, "kind": kind} for kind in against + shown + in_favor])
    rec.load([{"user": "v", "item": kind, "kind": "view"} for kind in against + shown])
    assert liked(rec, engine) == dict.fromkeys(against + shown + in_favor, 1)
    rows = rec.recommend("u", n=99, method="popular", include_seen=True, **engine)
    assert set(items(rows)) == {*shown, *in_favor}


def test_a_weight_may_be_saved_before_its_first_event(route):
    rec, engine = route
    rec.load(events(("u", "a", "buy")))
    rec.config(kind_weight={"grumble": -1, "gift": 3}, min_count={"gift": 1})
    assert liked(rec, engine) == {"a": 1}
    rec.load(events(("u", "b", "grumble"), ("u", "c", "gift")))
    assert liked(rec, engine) == {"a": 1, "c": 3}


def test_the_latest_of_purchases_and_returns_counts(route):
    rec, engine = route
    histories = {
        "bought again": [("buy", 1, 1), ("return", 2, 1), ("buy", 3, 1)],
        "signed return": [("buy", 1, 1), ("return", 2, -1), ("buy", 3, 1)],
        "bought before the log": [("buy", 2, -5), ("buy", 3, 2)],
        "returned again": [("buy", 1, 1), ("return", 2, 1), ("buy", 3, 1), ("return", 4, 1)],
        "at once": [("return", 2, 1), ("buy", 2, 1)],
        "only looked": [("dislike", 2, 1), ("view", 3, 1)],
    }
    rec.load(events(*(("u", item, *each) for item, own in histories.items() for each in own)))
    counted = {"bought again": 1, "signed return": 1, "bought before the log": 2}
    assert liked(rec, engine) == dict.fromkeys(counted, 1)
    assert liked(rec, engine, weight_by="count") == counted


@pytest.mark.parametrize(
    ("ratings", "scale", "likes"),
    [
        ((4.5, 3.9, -9.1, 9.5, -0.5), None, {4.5, 3.9, 9.5}),
        ((-2, -1, 1, 2), None, {1, 2}),
        ((-80, -3, 3, 80), None, {3, 80}),
        ((0, 1, 2), None, {1, 2}),
        ((1, 2), (1, 2), {2}),
        ((1, 3, 4, 7), (1, 7), {4, 7}),
        ((2, 9, 10, 20), (0, 20), {10, 20}),
    ],
)
def test_the_threshold_suits_the_scale(route, ratings, scale, likes):
    rec, engine = route
    rec.load([("u", f"r{rating}", rating) for rating in ratings], scale=scale)
    assert set(liked(rec, engine)) == {f"r{rating}" for rating in likes}


def test_many_ratings_of_1_and_2_are_a_scale_of_their_own():
    rec = loaded([(user, "ab"[user % 2], 1 + user % 2) for user in range(30)])
    assert liked(rec, {}) == {"b": 15}


@pytest.mark.parametrize("late", ["2027-01-01", "2204-05-01"])
def test_a_late_event_leaves_the_others_in_proportion(route, late):
    rec, engine = route
    rec.load(events(*(("u", f"i{n}", "buy", (10_000 + 30 * n) * DAY) for n in range(8))))
    before = {f"i{n}": 0.5 ** (7 - n) for n in range(8)}
    rec.add("v", "late", kind="buy", time=late)
    assert liked(rec, engine, half_life="30d") == pytest.approx(before | {"late": 2})
    assert liked(rec, engine, half_life="30d", as_of="2026-01-01") == pytest.approx(before)


def test_one_event_today_changes_few_of_ml100ks_faded_lists(data):
    rec = Recommender()
    rec.load(data("ml-100k"))
    before = edges_of(rec, half_life="30d")
    rec.add(196, 50, rating=5)
    assert edges_of(rec, half_life="30d") == before | {("196", "50"): 2}


def test_the_usual_words_around_a_kind_leave_its_meaning():
    later = ["refund_issued", "return_requested", "product_page_view", "screen_view", "cart_remove"]
    rows = [("u", item, *each) for item in later for each in (("return", 1), (item, 2))]
    assert edges_of(loaded(events(*rows))) == {}


def test_a_night_is_no_long_silence():
    hours = [(day, day * DAY + hour * 3600) for day in range(100, 200) for hour in range(9, 18)]
    rec = loaded(events(*((f"u{time}", f"day{day}", "buy", time) for day, time in hours)))
    found = liked(rec, {}, half_life="1h")
    assert found["day198"] == pytest.approx(found["day199"] * 2**-24)


def test_many_ratings_up_to_7_are_liked_from_4():
    rec = loaded([(user, f"r{user % 7 + 1}", user % 7 + 1) for user in range(35)])
    assert set(liked(rec, {})) == {"r4", "r5", "r6", "r7"}


@pytest.mark.parametrize("same", [{"order_id": "1"}, {"date": "2024-05-01"}])
def test_a_return_under_the_same_order_or_date_does_not_overwrite_the_purchase(rec, same):
    bought, returned = ([{"user": "u", "item": "a", "quantity": n, **same}] for n in (10, -1))
    with pytest.raises(RecgraphError, match="counts='add'"):
        rec.load(bought, returned)
    rec.load(bought)
    with pytest.raises(RecgraphError, match="counts='add'"):
        rec.load(returned)
    rec.load(returned, counts="add")
    assert edges_of(rec, weight_by="count") == {("u", "a"): 9}


def test_one_table_keeps_a_row_with_no_order_beside_one_that_has_one(rec):
    rows = [
        {"order_id": order, "user": "u", "item": "a", "qty": n} for order, n in ((1, 1), ("", 7))
    ]
    for _ in range(2):
        rec.load(rows)
        assert edges_of(rec, weight_by="count") == {("u", "a"): 8}
