"""Each method against dicts and loops, and PersonalRank against networkx too."""

import itertools
import math
import random
from collections import defaultdict

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import settings as budget
from hypothesis import strategies as st

from recgraph import ItemKNN, PersonalRank, UserCF, UserKNN
from recgraph.kernels import walk
from recgraph.methods import REGISTRY

from .. import oracles
from ..graphs import counted, items, loaded, lopsided, scores, seeds

few = st.sampled_from([None, 1, 3, 6])
power = st.sampled_from([0, 0.3, 1])
SETTINGS = {
    "popular": {},
    "personal-rank": {
        "alpha": st.sampled_from([0.2, 0.8]),
        "beta": power,
        "steps": st.sampled_from([None, None, 1, 2, 5, 8]),
        "tol": st.just(1e-14),
    },
    "paths": {
        "length": st.sampled_from([3, 5, 7]),
        "decay": st.sampled_from([0.1, 2]),
        "item_penalty": power,
        "user_penalty": power,
        "beta": power,
        "neighbors": few,
    },
    "filtered-walk": {
        "length": st.sampled_from([3, 5, 9]),
        "knee": st.sampled_from([0.1, 0.5]),
        "sharpness": st.sampled_from([1, 2.5]),
        "beta": power,
    },
    "user-cf": {"neighbors": few, "damp": st.booleans()},
    "item-cf": {
        "neighbors": few,
        "damp": st.booleans(),
        "hot": st.sampled_from([0, 0.5, 0.8]),
        "normalize": st.booleans(),
        "side": st.sampled_from(["history", "candidate"]),
    },
}
EVERYTHING = {"n": 99, "include_seen": True, "fallback": False, "weight_by": "count"}


@pytest.mark.parametrize("name", SETTINGS)
@given(seed=seeds, weighted=st.booleans(), data=st.data())
def test_a_method_matches_its_oracle(either_route, name, seed, weighted, data):
    edges = lopsided(seed, weighted=weighted)
    rec, oracle = loaded(counted(edges)), getattr(oracles, name.replace("-", "_"))
    for _ in range(3):
        settings = data.draw(st.fixed_dictionaries(SETTINGS[name]))
        asked = [
            ("u3", None, oracles.sides(edges)[0]["u3"]),
            (None, ["i4", "x"], {"i4": 1, "x": 1}),
        ]
        for user, basket, history in asked:
            expected = oracles.top(oracle(edges, history, user, **settings))
            rows = rec.recommend(
                user, items=basket, method=REGISTRY[name](**settings), **EVERYTHING
            )
            assert scores(rows) == pytest.approx(expected, rel=1e-9, abs=1e-13)
            assert name == "personal-rank" or items(rows) == list(expected)


def contributions(rec, user, item, method, **options):
    """{source: contribution}. A row with no source goes by its words."""
    found = defaultdict(float)
    for part in rec.explain(user, item, method, weight_by="count", **options):
        found[part.source or part.path] += part.contribution
    return found


def same_parts(found, expected, tolerance=1e-9):
    for source in found.keys() | expected.keys():
        wanted = pytest.approx(expected.get(source, 0), rel=tolerance, abs=tolerance / 100)
        assert found.get(source, 0) == wanted, source


@pytest.mark.parametrize("name", sorted(SETTINGS.keys() - {"popular"}))
@budget(max_examples=10)
@given(seed=seeds, data=st.data())
def test_each_contribution_matches_its_oracle(name, seed, data):
    edges, values = lopsided(seed), data.draw(st.fixed_dictionaries(SETTINGS[name]))
    rec, history = loaded(counted(edges)), oracles.sides(edges)[0]["u3"]
    if name == "user-cf":
        expected = oracles.user_cf_parts(edges, history, "u3", **values)
    elif name == "personal-rank":
        values |= {"alpha": 0.5}
        expected = oracles.walk_parts(edges, history, 0.5, 0.5, values["beta"], values["steps"])
    else:
        oracle, expected = getattr(oracles, name.replace("-", "_")), defaultdict(dict)
        for source, weight in history.items():
            for item, value in oracle(edges, {source: weight}, "u3", **values).items():
                expected[item][source] = value
    for item in ("i0", "i3", "i6", "i8", "x"):
        found = contributions(rec, "u3", item, REGISTRY[name](**values), include_seen=True)
        same_parts(found, expected[item])


@budget(max_examples=10)
@given(seed=seeds, neighbors=few)
def test_user_cf_skips_the_neighbours_that_its_oracle_skips(either_route, seed, neighbors):
    edges = lopsided(seed, 30, 6)
    rec, likes = loaded(counted(edges)), oracles.sides(edges)[0]
    method = UserCF(neighbors=neighbors)
    rows = rec.recommend_all(99, method, fallback=False, weight_by="count")
    for user, history in likes.items():
        values = {"neighbors": neighbors, "damp": True, "hidden": history}
        expected = oracles.user_cf(edges, history, user, **values)
        expected = {item: score for item, score in expected.items() if item not in history}
        assert scores(row for row in rows if row.user == user) == pytest.approx(expected)


def pagerank_error(rec, user, found, **weighting):
    graph = rec.to_networkx(**weighting)
    exact = nx.pagerank(graph, 0.8, {("user", user): 1}, tol=1e-15, max_iter=1000)
    return sum(abs(p - found.get(name, 0)) for (side, name), p in exact.items() if side == "item")


@pytest.mark.parametrize("kind", ["memory", "duckdb"])
@given(seed=seeds, weighted=st.booleans())
def test_personal_rank_equals_networkx_on_random_graphs(place, kind, seed, weighted):
    rec = loaded(counted(lopsided(seed, 40, 25, weighted)), place(kind), replace=True)
    for user in ("u0", "far"):
        found = scores(rec.recommend(user, method=PersonalRank(), **EVERYTHING))
        assert pagerank_error(rec, user, found, weight_by="count") <= 1e-6
        assert ("x" in found) == (user == "far")


@pytest.mark.parametrize("kind", ["memory", "duckdb"])
@pytest.mark.parametrize("weighting", [{"min_rating": 0}, {"weight_by": "rating"}])
def test_personal_rank_equals_networkx_on_ml100k(data, place, kind, weighting):
    rec = loaded(data("ml-100k"), place(kind))
    options = {"n": 2000, "method": PersonalRank(), "include_seen": True, "fallback": False}
    # User 849 has no dislikes, which would be left out of the list.
    assert walk.KERNEL_EDGES < 80_000
    everyone = rec.recommend_all(**options, **weighting)
    own = everyone.columns["user"] == "849"
    in_block = dict(zip(everyone.columns["item"][own], everyone.columns["score"][own], strict=True))
    for found in (scores(rec.recommend(849, **options, **weighting)), in_block):
        assert pagerank_error(rec, "849", found, **weighting) <= 1e-6


def test_a_block_of_filtered_walks_equals_single_ones_on_ml100k(ml100k):
    everyone = ml100k.recommend_all(50, "filtered-walk:length=15")
    own = everyone.columns["user"] == "196"
    in_block = dict(zip(everyone.columns["item"][own], everyone.columns["score"][own], strict=True))
    single = scores(ml100k.recommend(196, 50, "filtered-walk:length=15"))
    assert in_block != single, "the block should have taken the float32 route"
    assert in_block == pytest.approx(single, rel=1e-4)


def random_ratings(seed):
    chance = random.Random(seed)
    return {pair: chance.choice([0, 1, 2.5, 4, 5]) for pair in lopsided(seed, 12, 8)}


KNN_SETTINGS = [
    {"similarity": similarity, "center": center, "neighbors": 3, "shrink": shrink, "prior": prior}
    for similarity in ("euclidean", "msd", "cosine", "pearson", "pearson-baseline")
    for center, shrink, prior in (
        ("none", 0, 0),
        ("mean", 5, 0),
        ("baseline", 2, 0.1),
        ("none", 1, 1),
    )
]


def check_predictors(rec, ratings, **engine):
    asked = ["i0", "i3", "i7", "x"]
    for kind, settings in itertools.product((UserKNN, ItemKNN), KNN_SETTINGS):
        for row in rec.predict("u2", asked, kind(**settings), **engine):
            rating, support = oracles.knn(ratings, "u2", row.item, kind is UserKNN, **settings)
            assert row.rating == pytest.approx(min(5, max(0, rating)), abs=1e-9), (kind, settings)
            assert row.support == support
    for row in rec.predict("u2", asked, "baseline", **engine):
        assert row.rating == pytest.approx(oracles.baseline(ratings)("u2", row.item))


@given(seed=seeds)
def test_predictors_match_their_oracle(either_route, seed):
    ratings = random_ratings(seed)
    check_predictors(loaded([(*pair, r) for pair, r in ratings.items()], scale=(0, 5)), ratings)


def test_predictors_in_cypher_match_their_oracle(neo4j_uri):
    ratings = random_ratings(1)
    with loaded([(*pair, r) for pair, r in ratings.items()], neo4j_uri, scale=(0, 5)) as rec:
        check_predictors(rec, ratings, engine="cypher")


@given(seed=seeds, item=st.sampled_from(["i1", "i5", "i6"]))
def test_paths_between_two_nodes_match_enumeration(monkeypatch, seed, item):
    monkeypatch.setattr("recgraph.graph.routes._NODES_A_PATH", 1)
    edges = lopsided(seed, 6, 7) | {("u5", "i6"): 1}
    found = oracles.simple_paths(edges, "u0", item, 13)
    rows = loaded(counted(edges)).paths("u0", item, n=4, weight_by="count")
    strongest = sorted((strength for _, strength in found), reverse=True)[:4]
    assert [row.strength for row in rows if row.path] == pytest.approx(strongest)
    for row in rows:
        assert row.distance == min(length for length, _ in found)
        if row.length <= max(5, row.distance + 2):
            assert row.count == sum(length == row.length for length, _ in found)


@given(seed=seeds, weights=st.sampled_from([(1,), (0.01, 1, 30)]))
def test_the_strongest_paths_in_a_thin_graph_match_networkx(seed, weights):
    chance = random.Random(seed)
    pairs = [(f"u{u}", f"i{int(300 * chance.random() ** 2)}") for u in list(range(400)) * 3]
    edges = {pair: chance.choice(weights) for pair in pairs}
    graph = nx.Graph([(*pair, {"weight": weight}) for pair, weight in edges.items()])
    degree, item = dict(graph.degree(weight="weight")), pairs[7][1]

    def cost(one, other, edge):
        return max(0, math.log(math.sqrt(degree[one] * degree[other]) / edge["weight"]))

    expected = []
    if nx.has_path(graph, "u0", item):
        for path in itertools.islice(nx.shortest_simple_paths(graph, "u0", item, cost), 5):
            steps = math.prod(graph.edges[pair]["weight"] for pair in itertools.pairwise(path))
            expected.append(steps / math.prod(degree[node] for node in path[1:-1]))
    rows = loaded(counted(edges)).paths("u0", item, n=5, weight_by="count")
    assert [row.strength for row in rows if row.path] == pytest.approx(expected, rel=1e-6, abs=0)
