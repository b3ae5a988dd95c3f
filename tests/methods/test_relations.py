"""Walks and paths through any relation, and `together`, against their oracles."""

import copy
import pickle
import random
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recgraph import Hybrid, Paths, PersonalRank, Together, UsageError
from recgraph.methods import parse_spec

from .. import oracles
from ..graphs import counted, items, loaded, lopsided, pairs, scores, seeds
from .test_oracles import EVERYTHING, contributions, same_parts

NAMES = ("user", "actor", "brand", "basket", "link", "friend", "town")
weights = st.fixed_dictionaries({name: st.sampled_from([0, 0.5, 1, 3]) for name in NAMES}).filter(
    lambda drawn: any(drawn.values())
)
power = st.sampled_from([0, 0.4, 1])
# These rows are made up.
FILMS = [
    {"item": "big", "title": "Big (1988)", "Actors": ["Tom Hanks"], "year": 1988},
    {"item": "mail", "title": "You've Got Mail", "Actors": ["Tom Hanks", "Meg Ryan"], "year": 1998},
    {"item": "seattle", "title": "Sleepless", "Actors": ["tom hanks", "Meg Ryan"], "year": 1993},
    {"item": "alien", "title": "Alien", "Actors": ["Sigourney Weaver"], "plot": "In space, " * 9},
]


def both_ways(edges):
    return edges | {(other, one): weight for (one, other), weight in edges.items()}


def world(seed):
    """A store, and the edges of each of its relations. Nobody likes the item `new`."""
    chance, likes = random.Random(seed), lopsided(seed, 8, 6)
    users, names = sorted({u for u, _ in likes}), [*sorted({i for _, i in likes}), "new"]
    order = {pair: chance.randrange(2) for pair in likes}
    actors = {name: chance.sample(["ann", "bo", "cy", "di"], chance.randrange(3)) for name in names}
    actors["new"] = ["ann"]
    brands = {name: chance.choice(["acme", "zenith"]) for name in names[:4]}
    towns = {user: chance.choice(["leeds", "york"]) for user in users}
    edges = {
        "user": likes,
        "actor": {(actor, name): 1 for name in names for actor in actors[name]},
        "brand": {(brand, name): 1 for name, brand in brands.items()},
        "basket": {((user, order[user, name]), name): 1 for user, name in likes},
        "link": {("i1", "x"): 2, ("i0", "i4"): 0.5, ("i0", "new"): 1},
        "friend": {("u3", "u1"): 1, ("u3", "away"): 1, ("u1", "u2"): 1},
        "town": {(town, user): 1 for user, town in towns.items()},
    }
    rec = loaded([row | {"basket": order[row["user"], row["item"]]} for row in counted(likes)])
    rec.load([{"item": n, "Actors": actors[n], "brand": brands.get(n)} for n in names], as_="items")
    rec.load([{"user": user, "town": town} for user, town in towns.items()], as_="users")
    rec.load([(*pair, weight) for pair, weight in edges["link"].items()], as_="links")
    rec.load(list(edges["friend"]), as_="friends")
    return rec, edges, names


def check(rec, method, names, for_user, for_cart):
    expected = {item: sum(for_user[item].values()) for item in names}
    found = scores(rec.recommend("u3", method=method, **EVERYTHING))
    same_parts(found, expected)
    found = scores(rec.recommend(items={"i4": 3, "new": 1}, method=method, **EVERYTHING))
    same_parts(found, {item: sum(for_cart[item].values()) for item in names})
    for item in ("i2", "i5", "new"):
        found = contributions(rec, "u3", item, method)
        same_parts({source.split()[-1]: value for source, value in found.items()}, for_user[item])
        for row in rec.audience(item, 99, method, weight_by="count"):
            assert row.user != "u3" or row.score == pytest.approx(expected[item], abs=1e-9)


@settings(max_examples=12)
@given(seed=seeds, weights=weights, beta=power, steps=st.sampled_from([None, None, 4]))
def test_a_walk_through_any_relations_matches_its_oracle(seed, weights, beta, steps):
    rec, relations, names = world(seed)
    edges = {
        pair: weight * weights[name]
        for name in NAMES
        for pair, weight in relations[name].items()
        if weights[name]
    }
    history = oracles.sides(relations["user"])[0]["u3"]
    first = {other: w for (one, other), w in both_ways(edges).items() if one == "u3"}
    first |= {item: weight * (weights["user"] or 1) for item, weight in history.items()}
    check(
        rec,
        PersonalRank(alpha=0.5, beta=beta, steps=steps, tol=1e-14, **weights),
        names,
        oracles.walk_parts(edges, first, 0.5, 0.5, beta, steps),
        oracles.walk_parts(edges, {"i4": 3, "new": 1}, 1, 0.5, beta, steps),
    )


@settings(max_examples=15)
@given(
    seed=seeds,
    weights=weights,
    values=st.fixed_dictionaries(
        {
            "length": st.sampled_from([3, 5, 7]),
            "decay": st.just(0.3),
            "item_penalty": power,
            "user_penalty": power,
            "beta": power,
            "neighbors": st.sampled_from([None, None, 2]),
        }
    ),
)
def test_paths_through_any_relations_match_their_oracle(seed, weights, values):
    rec, edges, names = world(seed)
    kinds = {"link": "direct", "friend": "friends", "town": "peers"}
    edges |= {name: both_ways(edges[name]) for name in ("link", "friend")}
    relations = [(kinds.get(n, "through"), edges[n], weights[n]) for n in NAMES if weights[n]]
    history = oracles.sides(edges["user"])[0]["u3"]
    expected = (
        oracles.relation_paths_parts(edges["user"], relations, start, user, **values)
        for start, user in ((history, "u3"), ({"i4": 3, "new": 1}, None))
    )
    check(rec, Paths(**weights, **values), names, *expected)


@settings(max_examples=10)
@given(seed=seeds, beta=power, size_penalty=power, has_baskets=st.booleans())
def test_together_matches_its_oracle(seed, beta, size_penalty, has_baskets):
    rec, edges, _ = world(seed)
    if not has_baskets:
        rec = loaded(counted(edges["user"]))
    baskets = list(map(set, oracles.sides(edges["basket" if has_baskets else "user"])[0].values()))
    history, method = (
        oracles.sides(edges["user"])[0]["u3"],
        Together(beta=beta, size_penalty=size_penalty),
    )
    expected = oracles.together_parts(baskets, history, beta, size_penalty)
    found = scores(rec.recommend("u3", method=method, **EVERYTHING))
    assert found == pytest.approx(
        {i: sum(p[0] for p in own.values()) for i, own in expected.items()}
    )
    for item in expected.keys() - history.keys():
        parts = rec.explain("u3", item, method, weight_by="count")
        assert {part.source for part in parts} == expected[item].keys()
        for part in parts:
            value, count, lift = expected[item][part.source]
            words = r"in (\d+) baskets? with" if has_baskets else r"because (\d+) p\w+ liked both"
            shown = re.fullmatch(words + r" .* \(lift (.*)\)", part.path)
            assert part.contribution == pytest.approx(value)
            assert (int(shown[1]), float(shown[2])) == (count, pytest.approx(lift, abs=0.0051))


def test_together_goes_by_baskets_and_not_by_customers(rec):
    orders = {"1": "tent stove", "2": "tent stove", "3": "novel", "4": "novel lamp"}
    rec.load([{"user": "ann", "item": i, "basket": b} for b in orders for i in orders[b].split()])
    [row] = rec.recommend(items="tent", method="together", explain=True, fallback=False)
    assert (row.item, row.reason) == ("stove", "in 2 baskets with item tent (lift 2.00)")


@pytest.mark.parametrize("spec", ["paths:actor=3,user=0", "personal-rank:ACTORS=1"])
def test_a_reason_names_what_two_items_share(rec, spec):
    rec.load(FILMS, as_="items")
    rec.load(pairs("me-big you-mail"))
    rows = rec.recommend("me", method=spec, explain=True, fallback=False)
    assert {(row.item, row.reason, row.method) for row in rows} == {
        (item, "with Tom Hanks, like Big (1988)", spec) for item in ("mail", "seattle")
    }
    [first, _] = rec.similar("mail", method=spec, explain=True)
    assert first.reason == "with Meg Ryan and Tom Hanks, like You've Got Mail"
    assert {row.user for row in rec.audience("seattle", method=spec)} == {"me", "you"}
    assert [row.user for row in rec.similar(user="me", method=spec)] == ["you"]


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("personal-rank:alpah=0.5", "Did you mean 'alpha'"),
        ("personal-rank:alfa=0", "Did you mean 'alpha'"),
        ("paths:actr=1", "Did you mean 'actors'"),
        ("hybrid:paths=1,paths.bta=1", "Did you mean 'beta'"),
        ("paths:zzz=1", "Choose from: length, .* user, actors"),
        ("paths:year=1", "'year' is not a relation"),
        ("paths:plot=1", "'plot' is not a relation"),
        ("paths:title=1", "'title' is not a relation"),
        ("paths:basket=1", "has no baskets"),
    ],
)
def test_a_name_that_is_no_parameter_and_no_relation_is_refused(spec, words):
    rec = loaded(FILMS, as_="items")
    rec.load(pairs("me-big"))
    with pytest.raises(UsageError, match=words):
        rec.recommend("me", method=spec)


def test_a_relation_is_a_keyword_and_survives_every_copy():
    spec, method = "paths:actor=3,beta=0,user=0", Paths(actor=3, beta=0, user=0)
    assert method.spec == spec and method.statement is None
    assert method == parse_spec(spec) == Paths(relations={"user": 0, "actor": 3}, beta=0)
    assert method.key != Paths(actor=2, beta=0, user=0).key
    for again in (copy.deepcopy(method), pickle.loads(pickle.dumps(method)), method.varied({})):
        assert (again, again.spec) == (method, spec)
    blend = Hybrid({method: 1, "popular": 1})
    assert parse_spec(blend.spec) == blend


def test_another_process_finds_the_model_in_the_cache_and_a_new_value_is_seen(tmp_path):
    rec, specs = (
        loaded(FILMS, tmp_path / "films.db", as_="items"),
        ["paths:actor=1", "personal-rank:actor=1"],
    )
    rec.load(pairs("me-big"))
    expected = [rec.recommend("me", method=spec, explain=True).to_dicts() for spec in specs]
    script = f"""
import sys, recgraph
recgraph.Paths.fit = recgraph.PersonalRank.fit = None
rec = recgraph.Recommender(sys.argv[1])
print([rec.recommend("me", method=spec, explain=True).to_dicts() for spec in {specs}])
"""
    shown = subprocess.check_output(
        [sys.executable, "-c", script, tmp_path / "films.db"], text=True
    )
    assert shown.strip() == str(expected)
    rec.load([{"item": "alien", "Actors": ["Tom Hanks"]}], as_="items")
    for spec in specs:
        assert "alien" in items(rec.recommend("me", method=spec, fallback=False))


def test_the_presets_are_paths():
    rec, _, _ = world(1)
    plain = "user=0,item_penalty=0,user_penalty=0"
    penalties = "item_penalty=1,user_penalty=1,beta=0.5"
    for preset, spec in {
        "links": f"paths:link=1,beta=0,{plain}",
        "friends:beta=0.5": f"paths:friend=1,beta=0.5,{plain}",
        "together:beta=0.5,size_penalty=1": f"paths:basket=1,user=0,{penalties}",
    }.items():
        found, expected = (
            rec.recommend("u3", method=each, **EVERYTHING) for each in (preset, spec)
        )
        assert scores(found) == scores(expected) != {}
