"""A neighbour with nothing to offer takes no place. The rows are made up."""

import pytest

from ..graphs import items, loaded, scores


def shoppers(name, count, *bought):
    return [(f"{name}{n}", item) for n in range(count) for item in bought]


BEST_SELLER = shoppers("single", 65, "hit") + shoppers("both", 200, "hit", "addon")
USER_CF = {"method": "user-cf", "fallback": False}


def test_a_best_seller_has_similar_items(route):
    rec, engine = route
    rec.load(BEST_SELLER)
    assert items(rec.similar("hit", method="user-cf", **engine)) == ["addon"]
    assert items(rec.recommend("single0", **USER_CF, **engine)) == ["addon"]
    everything = [row for rows in rec.similar_blocks(method="user-cf", **engine) for row in rows]
    assert [(row.source, row.item) for row in everything] == [("addon", "hit"), ("hit", "addon")]


def test_a_cart_and_what_was_only_seen_leave_no_idle_neighbour(route):
    rec, engine = route
    rows = shoppers("pair", 70, "hit", "case") + shoppers("all", 9, "hit", "case", "addon")
    rec.load([*rows, ("me", "hit")])
    rec.add("me", "case", kind="dislike")
    assert items(rec.recommend(items=["hit", "case"], **USER_CF, **engine)) == ["addon"]
    assert items(rec.recommend("me", **USER_CF, **engine)) == ["addon"]


@pytest.mark.parametrize("spec", ["user-cf", "hybrid:user-cf=1,links=1"])
def test_every_way_to_a_score_skips_the_same_neighbours(spec):
    rec = loaded(BEST_SELLER)
    [score] = scores(rec.recommend("single0", method=spec, fallback=False)).values()
    audience = rec.audience("addon", n=99, method=spec)
    assert [row.score for row in audience] == pytest.approx([score] * 65)
    parts = rec.explain("single0", "addon", spec)
    assert len(parts) == 65 and sum(part.contribution for part in parts) == pytest.approx(score)
    assert "is 1 of 1" in parts.notices[0]
    assert len(rec.recommend_all(method=spec, fallback=False)) == 65
    reused = rec.recommend("single0", method=spec, fallback=False, reuse_model=True)
    assert scores(reused) == pytest.approx({"addon": score})


def test_tuning_leaves_a_parameter_with_no_effect_alone(demo):
    winner = demo.tune("item-cf:neighbors=all", trials=2, split="random")[0]
    assert "side" not in winner.method
