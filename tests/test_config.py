"""A store's saved defaults, and merging users."""

import json

import pytest

from recgraph import ItemCF, RecgraphError, Recommender, UnknownIdError, UsageError

from .graphs import TOY, contents, items, loaded, pairs


def saved(rows):
    return {row.key: row.value for row in rows if row.saved}


def test_saved_defaults_hold_until_they_are_cleared(rec):
    rec.load(TOY)
    before = rec.recommend("B"), rec.similar("a"), contents(rec)
    rec.config(method=ItemCF(neighbors=2), weight_by="count", kind_weight={"interacted": 2})
    assert rec.similar("a")[0].method == before[1][0].method
    rows = rec.config(similar="low-degree", kind_weight={"View": 0.5})
    assert saved(rows) == {
        "method": "item-cf:neighbors=2",
        "similar": "low-degree",
        "kind_weight": "interacted=2, view=0.5",
        "weight_by": "count",
    }
    assert rec.recommend("B")[0].method == "item-cf:neighbors=2"
    assert rec.similar("a")[0].method == "low-degree"
    assert rec.recommend(new_user=True)[0].score == 6
    assert not saved(rec.config(unset=["method", "similar", "kind-weight", "weight_by"]))
    assert (rec.recommend("B"), rec.similar("a"), contents(rec)) == before


def test_saved_filters_hide_items_from_every_list(route):
    rec, engine = route
    rec.load(TOY)
    rec.load(
        [{"item": item, "stock": "out" if item == "b" else "in"} for item in "abdf"], as_="items"
    )
    assert "'later'" in rec.config(where="stock!=out", exclude=["f", "later"]).notices[0]
    rec.add("A", "later")
    assert set(items(rec.recommend("B", **engine))) == {"a", "d"}
    assert items(rec.recommend("B", only=["f", "a"], **engine)) == ["a"]
    assert not {"b", "f", "later"} & {*items(rec.recommend_all(**engine)), *items(rec.similar("c"))}
    # A saved condition outlives the last item that met it.
    rec.load([{"item": "b", "stock": "in"}], as_="items")
    assert set(items(rec.recommend("B", **engine))) == {"a", "b", "d"}


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "item-knn"},
        {"predictor": "ease"},
        {"half_life": "soon"},
        {"weight_by": "size"},
        {"where": "colour=red"},
        {"unset": "nothing"},
        {"method": "ease", "unset": "method"},
    ],
)
def test_a_wrong_setting_saves_nothing(settings):
    rec = loaded(TOY)
    with pytest.raises(RecgraphError):
        rec.config(min_rating=4, **settings)
    assert not saved(rec.config())


def test_the_command_line_gathers_repeated_keys(cli):
    loaded(TOY, "recgraph.duckdb")
    line = "config exclude=a exclude=b kind-weight=view=0.5 kind-weight=buy=3 min-rating=4"
    rows = json.loads(cli(f"{line} --format json").stdout)
    assert {row["key"]: row["value"] for row in rows if row["saved"]} == {
        "exclude": "a, b",
        "kind-weight": "buy=3, view=0.5",
        "min-rating": "4",
    }
    assert "replaces the saved exclude: a, b" in cli("config exclude=c").stderr
    for wrong in (
        "method=ease method=paths",
        "kind-weight=a=1 kind-weight=a=2",
        "method",
        "metod=x",
    ):
        cli(f"config {wrong}", 2)


def test_merging_gives_what_one_user_would_have_had(rec):
    rec.load(pairs("phone-a:5 phone-b:4 ann-c:2 bob-a:3"))
    assert rec.merge("phone", "ann").to_dicts() == [{"from": "phone", "into": "ann", "events": 2}]
    assert contents(rec) == contents(loaded(pairs("ann-a:5 ann-b:4 ann-c:2 bob-a:3")))
    with pytest.raises(UnknownIdError):
        rec.merge("bob", "anne")
    with pytest.raises(UsageError, match="itself"):
        rec.merge("bob", "bob")


def test_guests_are_evidence_and_are_never_listed():
    rec = Recommender()
    lines = [("ann", "1", "a"), (None, "2", "a"), (None, "2", "b"), (None, "3", "a")]
    rec.load([dict(zip(("user", "order_id", "item"), line, strict=True)) for line in lines])
    assert [(row.user, row.item) for row in rec.recommend_all(fallback=False)] == [("ann", "b")]
    assert [row.user for row in rec.audience("b")] == ["ann"]
    assert not rec.similar(user="ann")
    assert (rec.stats()[0].users, rec.stats()[0].guests, rec.stats()[0].baskets) == (1, 2, 3)


def test_a_value_that_a_saved_condition_cannot_compare_only_fails_it():
    rec = loaded(TOY)
    rec.load([{"item": "a", "year": 1995}, {"item": "b", "year": 1980}], as_="items")
    rec.config(where="year>=1990")
    rec.load([{"item": "d", "year": "TBA"}], as_="items")
    assert items(rec.recommend("B")) == ["a"]


def test_a_filter_on_a_value_newer_than_the_accepted_graph_catches_up():
    rec = loaded(TOY)
    rec.recommend("B", max_age="1h")
    rec.load([{"item": "a", "genres": "Zydeco"}], as_="items")
    assert items(rec.recommend("B", where="genre=Zydeco", max_age="1h")) == ["a"]
