"""Values worked by brute force on the toy graphs, by every route to an answer."""

import pytest

from ..graphs import RATED_TOY, TOY, items, pairs, scores

PLAIN = "damp=false,normalize=false"
PRUNED = "item-cf:neighbors=3,damp=true,normalize=true"
FOR_B = {
    "personal-rank:tol=1e-13": (0.042127565476, 0.036043673963, 0.034027779110, 0.026529150506),
    "personal-rank:steps=10": (
        0.034595570273312,
        0.028538137484245,
        0.026532041210303,
        0.021514739831448,
    ),
    "personal-rank": (0.042128, 0.036044, 0.034028, 0.026529),
    "personal-rank:alpha=0.5,beta=0.5": (0.006699, 0.004988, 0.004420, 0.004930),
    "path-count": (4, 3, 2, 2),
    "short-path": (8.3, 6.5, 4.9, 4.3),
    "low-degree": (0.402778, 0.277778, 0.236111, 0.236111),
    "paths:length=5,decay=0.5,item_penalty=1,user_penalty=0.5,beta=0.25": (
        1.207414,
        0.895171,
        0.806538,
        0.794300,
    ),
}
FOR_A = {
    "user-cf:neighbors=3,damp=false": (0.910684, 0.408248, 0.577350, 0.333333),
    "user-cf:neighbors=3,damp=true": (0.416470, 0.557252, 0.679234, 0.262763),
    f"item-cf:neighbors=all,{PLAIN}": (1, 0.741582, 1.074915, 0.908248),
    f"item-cf:neighbors=all,{PLAIN},hot=0.7": (1, 0.709782, 1.043116, 0.942734),
    f"{PRUNED},side=candidate": (1, 0.816497, 0.816497, 1.657986),
    f"{PRUNED},side=history": (1, 0.677926, None, 1),
}


def test_ranking_methods_give_the_known_scores(route):
    rec, engine = route
    rec.load(TOY)
    for user, names, table in (("B", "fbda", FOR_B), ("A", "cdfg", FOR_A)):
        for spec, values in table.items():
            expected = {name: value for name, value in zip(names, values, strict=True) if value}
            found = rec.recommend(user, method=spec, fallback=False, **engine)
            margin = 1e-12 if "tol=" in spec or "steps=" in spec else 1e-6
            assert scores(found) == pytest.approx(expected, abs=margin), spec
            assert items(found) == sorted(expected, key=lambda i: (-expected[i], i)), spec


def test_predictors_give_the_known_ratings(route):
    rec, engine = route
    rec.load(RATED_TOY)
    plain = "neighbors=2,similarity=euclidean,shrink=0"
    known = {
        f"user-knn:{plain}": 2.623615,
        f"user-knn:{plain},center=mean": 3.521526,
        f"item-knn:{plain}": 4.523461,
    }
    for spec, rating in known.items():
        [row] = rec.predict("U1", "I2", spec, **engine)
        assert (row.rating, row.support) == (pytest.approx(rating, abs=1e-6), 2), spec


def test_a_short_chain_converges_at_any_alpha(route):
    rec, engine = route
    rec.load(pairs("u1-a u2-a u2-b"))
    for alpha in (0.85, 0.99):
        [row] = rec.recommend("u1", method=f"personal-rank:alpha={alpha}", **engine)
        exact = (1 - alpha) * alpha**3 / ((1 - alpha**2) * (4 - alpha**2))
        assert row.score == pytest.approx(0.1012844 if alpha == 0.85 else exact, abs=1e-6)


def test_ml100k_has_the_known_list(ml100k):
    rows = ml100k.recommend(196, method="personal-rank", min_rating=0)
    assert items(rows) == ["50", "100", "258", "181", "294", "288", "1", "300", "121", "127"]
    assert (rows[0].title, rows[0].score) == (
        "Star Wars (1977)",
        pytest.approx(0.00166031, abs=1e-8),
    )
