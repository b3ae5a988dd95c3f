"""Each contribution of the methods that learn or read attributes, against its formula."""

import math
from collections import defaultdict

import numpy as np
import pytest

from recgraph import Content, Ease, Factors, Hybrid, UserKNN

from .. import oracles
from ..graphs import counted, loaded, lopsided
from .test_cold_start import matrix_of
from .test_oracles import contributions, random_ratings, same_parts

EDGES = lopsided(0)
LIKES, FANS = oracles.sides(EDGES)
HISTORY = LIKES["u3"]
UNSEEN = sorted(FANS.keys() - HISTORY.keys() - {"x", "y"})
MATRIX, USERS, NAMES = matrix_of(EDGES)


@pytest.fixture
def shop():
    assert len(HISTORY) > 2 and len(UNSEEN) > 2
    return loaded(counted(EDGES))


def test_ease_gives_each_history_item_its_regression_weight(shop):
    method = Ease(regularization=3, dropout=0, user_penalty=0, beta=0)
    for item in UNSEEN:
        names = [name for name in NAMES if name != item]
        others = np.delete(MATRIX, NAMES.index(item), axis=1)
        target = others.T @ MATRIX[:, NAMES.index(item)]
        weights = np.linalg.solve(others.T @ others + 3 * np.eye(len(names)), target)
        expected = {h: w * weights[names.index(h)] for h, w in HISTORY.items()}
        assert contributions(shop, "u3", item, method) == pytest.approx(expected, abs=1e-3)


def test_factors_give_each_history_item_its_part_of_the_least_squares(shop):
    method, snapshot = Factors(factors=3, regularization=0.5, confidence=4), shop._state.snapshot()
    factors = snapshot.model(snapshot.weighting({"weight_by": "count"}), method).axes()
    confidence = np.array([4 * HISTORY[name] if name in HISTORY else 1 for name in NAMES])
    inverse = np.linalg.inv(factors.T * confidence @ factors + 0.5 * np.eye(3))
    kernel = factors @ inverse @ factors.T
    for item in UNSEEN:
        expected = {
            h: 4 * w * kernel[NAMES.index(h), NAMES.index(item)] for h, w in HISTORY.items()
        }
        same_parts(contributions(shop, "u3", item, method), expected, 1e-6)


@pytest.mark.parametrize("method", [Content(), Content(vectors="look")], ids=["words", "vectors"])
def test_content_gives_each_history_item_its_cosine(shop, method):
    looks = {name: [1, n % 2, n % 3 == 0] for n, name in enumerate(NAMES)}
    words = np.array(["all", "odd", "third"])
    shop.load(
        [
            {"item": name, "look": list(map(float, look)), "about": " ".join(words[np.bool(look)])}
            for name, look in looks.items()
        ],
        as_="items",
    )
    vectors = np.array(list(looks.values()), float)
    if not method.vectors:
        vectors *= np.log1p(len(NAMES) / vectors.sum(axis=0))
    unit = dict(zip(NAMES, vectors / np.linalg.norm(vectors, axis=1)[:, None], strict=True))
    length = np.linalg.norm(sum(w * unit[h] for h, w in HISTORY.items()))
    for item in UNSEEN:
        expected = {h: w * unit[h] @ unit[item] / length for h, w in HISTORY.items()}
        same_parts(contributions(shop, "u3", item, method), expected, 1e-5)


def test_interests_give_each_topic_its_share_of_the_history(shop):
    topics = {name: {f"two{n % 2}", f"three{n % 3}"} for n, name in enumerate(NAMES)}
    shop.load([{"item": name, "genres": sorted(own)} for name, own in topics.items()], as_="items")
    for item in UNSEEN:
        found = contributions(shop, "u3", item, "interests:popularity=0.5")
        appeal = math.sqrt(1 + oracles.degree(FANS[item])) / oracles.degree(HISTORY)
        expected = {
            topic: appeal * sum(w / 2 for h, w in HISTORY.items() if topic in topics[h])
            for topic in topics[item]
        }
        same_parts({words.split()[5][:-1]: value for words, value in found.items()}, expected)


def test_demographic_gives_each_group_its_rate(shop):
    people = {u: {"town": f"t{n % 2}", "job": f"j{n % 3}"} for n, u in enumerate(USERS)}
    shop.load([{"user": user} | own for user, own in people.items()], as_="users")
    for item in UNSEEN:
        found, expected = contributions(shop, "u3", item, "demographic:shrink=2"), {}
        for name, value in people["u3"].items():
            group = [user for user in people if people[user][name] == value]
            expected[value] = sum(FANS[item].get(user, 0) for user in group) / (len(group) + 2)
        same_parts({words.split()[-3]: value for words, value in found.items()}, expected)


def test_friends_and_links_give_each_source_its_edge(shop):
    friends, item = ["u0", "u1", "u5", "u9"], UNSEEN[0]
    links = {h: 2.0 + n for n, h in enumerate(HISTORY)}
    shop.load([("u3", friend) for friend in friends], as_="friends")
    shop.load([(item, h, weight) for h, weight in links.items()], as_="links")
    discount = oracles.degree(FANS[item]) ** -0.5
    expected = {friend: FANS[item].get(friend, 0) * discount for friend in friends}
    assert any(expected.values())
    same_parts(contributions(shop, "u3", item, "friends:beta=0.5"), expected)
    expected = {h: HISTORY[h] * weight for h, weight in links.items()}
    same_parts(contributions(shop, "u3", item, "links"), expected)


def test_a_hybrid_scales_each_contribution_as_it_scales_the_score(shop):
    by_user = oracles.user_cf_parts(EDGES, HISTORY, "u3", None, True, HISTORY)
    by_item = defaultdict(dict)
    for source, weight in HISTORY.items():
        for item, value in oracles.paths(EDGES, {source: weight}, "u3", 3, 0, 0, 0).items():
            by_item[item][source] = value
    for item in UNSEEN:
        expected = {}
        for parts, share in ((by_user, 0.25), (by_item, 0.75)):
            best = max(sum(parts[other].values()) for other in UNSEEN)
            expected |= {source: share * value / best for source, value in parts[item].items()}
        method = Hybrid({"user-cf:neighbors=all": 1, "path-count": 3})
        same_parts(contributions(shop, "u3", item, method), expected)


def test_a_predictor_gives_each_neighbour_its_share_of_the_rating():
    ratings = random_ratings(3)
    rec = loaded([(*pair, r) for pair, r in ratings.items()], scale=(0, 5))
    rows = oracles.sides(ratings)[0]
    method = UserKNN(similarity="euclidean", shrink=0, center="none")
    for item in ("i1", "i4"):
        alike = {}
        for other in rows.keys() - {"u2"}:
            if item in rows[other] and (keys := rows[other].keys() & rows["u2"].keys()):
                distance = math.hypot(*(rows[other][key] - rows["u2"][key] for key in keys))
                alike[other] = 1 / (1 + distance)
        expected = {
            other: w * rows[other][item] / sum(alike.values()) for other, w in alike.items()
        }
        same_parts({p.source: p.contribution for p in rec.explain("u2", item, method)}, expected)
