"""The list contract, and how users and items are named."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from recgraph import RecgraphError, UsageError
from recgraph.kernels.product import Product
from recgraph.ranking import top_k

from . import oracles
from .graphs import TOY, items, loaded, pairs, seeds

BASELINES = {"popular", "trending"}


@pytest.mark.parametrize("form", ["product", "dense", "float32", "negative"])
@given(seed=seeds, n=st.integers(1, 40))
def test_the_cut_orders_by_nine_digits_and_then_by_id(either_route, form, seed, n):
    chance = np.random.default_rng(seed)
    values = chance.choice([0, 0, 0.25, 0.3, 0.3000001, 1, 7e-40, 5e30], (20, 150))
    values *= 1 + chance.choice([-1e-15, 0, 1e-15], values.shape)
    hidden, allowed = chance.random(values.shape) < 0.2, chance.random(150) < 0.8
    scores, min_score = values.copy(), 0
    if form == "product":
        scores = Product(csr_array(np.eye(20)), csr_array(values))
    elif form == "float32":
        scores = np.where(values, values, np.nan).astype(np.float32)
    elif form == "negative":
        scores, min_score = np.where(values, -1 / (values + (values == 0)), -np.inf), -np.inf
    found = top_k.best(scores, n, csr_array(hidden), allowed, min_score).columns
    for line, row in zip(found, values * ~hidden * allowed, strict=True):
        assert list(line[line >= 0]) == list(oracles.top(dict(enumerate(row)), n))


def test_an_unreachable_item_comes_only_as_a_labelled_fallback(route):
    rec, engine = route
    rec.load(pairs("u1-a u2-a u2-b u9-z"))
    rows = rec.recommend("u1", method="personal-rank", **engine)
    assert [(row.item, row.method) for row in rows] == [("b", "personal-rank"), ("z", "popular")]
    assert items(rec.recommend("u1", fallback=False, **engine)) == ["b"]
    assert items(rec.similar("a", **engine)) == ["b"]


def test_user_1_is_not_item_1(rec):
    [report] = rec.load([(1, 1), (1, 2), (2, 1)])
    assert (report.users, report.items) == (2, 2)
    assert items(rec.recommend(2)) == ["2"]


@pytest.mark.parametrize("spec", ["personal-rank", "user-cf", "item-cf", "low-degree", "popular"])
def test_equal_scores_are_ordered_by_id_as_text(route, spec):
    rec, engine = route
    rec.load(pairs("v-b v-9 u-a v-10 v-a v-B"))
    assert items(rec.recommend("u", method=spec, **engine)) == ["10", "9", "B", "b"]


def test_a_short_list_says_why(route):
    rec, engine = route
    rec.load(pairs("u1-a u1-b u2-b u2-c"))
    rows = rec.recommend("u1", **engine)
    assert items(rows) == ["c"]
    # The Cypher engine reads only the items that it lists, and so cannot count the others.
    why = "the other items are" if engine else "3 items in all, 2 "
    assert f"Only 1 of the 10 asked for: {why}" in rows.notices[0]
    assert "seen" in rows.notices[0]


def test_filters_apply_before_the_cut_and_to_the_fallback(route):
    rec, engine = route
    rec.load(TOY)
    walk = {"method": "personal-rank", **engine}
    assert items(rec.recommend("B", n=2, exclude=["f", "b"], **walk)) == ["d", "a"]
    assert items(rec.recommend("B", n=5, only=["a", "b", "c"], **walk)) == ["b", "a"]
    assert items(rec.recommend("B", only=[], **walk)) == []
    assert items(rec.recommend(new_user=True, n=2, exclude="b", **walk)) == ["c", "d"]
    everyone = rec.recommend_all(n=1, only=["a"], **walk)
    assert [(row.user, row.item) for row in everyone] == [(user, "a") for user in "BDEF"]


def test_where_takes_alternatives_comparisons_and_any_letter_case(demo):
    def titles(*where):
        return {row.title for row in demo.recommend(new_user=True, n=99, where=where)}

    assert titles("genre=musical", "Genre=Mystery", "year>=2016") == {
        "La La Land (2016)",
        "Get Out (2017)",
    }
    assert titles("year=1977") == titles("year<1978", "year>1976") == {"Star Wars (1977)"}
    assert titles("tag=paris", "genre!=Comedy") == {"Rififi (1955)"}
    assert len(demo.recommend(new_user=True, where={"year": [1977, 1922]})) == 2


@pytest.mark.parametrize(
    ("where", "words"),
    [("genre=Comdy", "Did you mean 'Comedy'"), ("gnere=x", "'genres'"), ("year>old", "number")],
)
def test_a_misspelt_filter_is_an_error(demo, where, words):
    with pytest.raises(RecgraphError, match=words):
        demo.recommend("crime-fan-1", where=where)


def test_an_unknown_user_is_an_error_with_the_near_match(ml100k):
    with pytest.raises(RecgraphError, match=r"Unknown user '1960'\. Did you mean '196'"):
        ml100k.recommend("1960")
    assert {row.method for row in ml100k.recommend("1960", new_user=True)} <= BASELINES


@pytest.mark.parametrize(
    ("name", "item"),
    [
        ("the godfather", "127"),
        ("GODFATHER (1972)", "127"),
        ("les miserables", "543"),
        ("sabrina (1954)", "486"),
        ("schindlers list", "318"),
        ("se7en", "11"),
        ("187", "187"),
        (np.int64(50), "50"),
    ],
)
def test_an_item_is_found_by_id_or_title(ml100k, name, item):
    assert ml100k.predict(196, name, "baseline")[0].item == item


def test_a_shared_or_misspelt_title_lists_candidates(ml100k):
    with pytest.raises(RecgraphError, match=r"(?s)246  Chasing Amy.*268  Chasing Amy"):
        ml100k.similar("Chasing Amy (1997)")
    with pytest.raises(RecgraphError, match=r"(?s)Did you mean.* 1  Toy Story"):
        ml100k.similar("toy stroy")


@pytest.mark.parametrize(
    "options", [{"n": 0}, {"n": 1.5}, {"engine": "gpu"}, {"method": "baseline"}]
)
def test_wrong_usage_is_a_usage_error(options):
    with pytest.raises(UsageError):
        loaded(TOY).recommend("A", **options)


def test_all_lists_convert_to_frames_and_stream_in_blocks(demo, monkeypatch):
    monkeypatch.setattr("recgraph.api.listing.bulk._ROWS_A_BLOCK", 100)
    blocks, rows = list(demo.recommend_blocks(n=4)), demo.recommend_all(n=4)
    assert len(blocks) > 3
    assert [row for block in blocks for row in block] == list(rows)
    assert rows.to_pandas().shape == rows.to_polars().shape == (480, 6)


def test_explain_says_why_an_item_is_not_on_the_list():
    rec = loaded(pairs("u1-a:5 u1-bad:1 u2-a:5 u2-b:5 u9-z:5"))
    assert "already seen" in rec.explain("u1", "a").notices[0]
    assert "disliked" in rec.explain("u1", "bad").notices[0]
    assert "filtered" in rec.explain("u1", "b", exclude="b").notices[0]
    assert "unreachable" in rec.explain("u1", "z").notices[0]
    [part] = rec.explain("u1", "b")
    assert (part.source, part.path) == ("a", "because you liked item a, and 1 person liked both")
    rows = rec.paths("u1", "z")
    assert not rows and "No path" in rows.notices[0]


def test_a_shortened_explanation_still_adds_up(ml100k):
    whole, short = (ml100k.explain(196, 50, "personal-rank", n=n) for n in (None, 3))
    assert (len(whole), len(short)) == (34, 4)
    assert sum(short.columns["contribution"]) == pytest.approx(sum(whole.columns["contribution"]))


@given(seed=seeds, n=st.sampled_from([1, 10, 40]), levels=st.sampled_from([2, 50, 10**6]))
def test_the_cut_of_wide_rows_equals_a_plain_sort(seed, n, levels):
    chance = np.random.default_rng(seed)
    values = chance.integers(levels, size=(3, 1500)) * (
        chance.random((3, 1500)) < [[1], [0.2], [0.004]]
    )
    hidden = chance.random(values.shape) < 0.1
    found = top_k.best(values.astype(float), n, csr_array(hidden)).columns
    for own, left_out, columns in zip(values, hidden, found, strict=True):
        ranked = sorted((-value, k) for k, value in enumerate(own) if value and not left_out[k])
        assert columns[columns >= 0].tolist() == [k for _, k in ranked[:n]]
