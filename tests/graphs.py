"""Small graphs for the tests, and helpers to load and compare them."""

import random

import pytest
from hypothesis import strategies as st

from recgraph import Recommender

_LIKES = {"A": "abe", "B": "ceg", "C": "adfg", "D": "bcef", "E": "bd", "F": "cdf"}
TOY = [(user, item) for user, items in _LIKES.items() for item in items]
_RATINGS = {"U1": (5, None, 4, 4), "U2": (3, 2, 3, 2), "U3": (2, 5, 2, 1), "U4": (4, 3, 5, 4)}
RATED_TOY = [
    (user, f"I{n}", rating)
    for user, ratings in _RATINGS.items()
    for n, rating in enumerate(ratings, 1)
    if rating
]
DAY = 86_400


def loaded(rows, db=None, **options):
    rec = Recommender(db)
    rec.load(rows, **options)
    return rec


def pairs(text):
    """Rows from text such as "u1-a u1-b:5"."""
    split = (word.replace(":", "-").split("-") for word in text.split())
    return [(user, item, *map(float, rating)) for user, item, *rating in split]


def scores(rows):
    return {row.item: row.score for row in rows}


def items(rows):
    return [row.item for row in rows]


def same_list(found, expected, rel=1e-9):
    assert [(r.item, r.method) for r in found] == [(r.item, r.method) for r in expected]
    assert [r.score for r in found] == pytest.approx([r.score for r in expected], rel=rel)


def edges_of(rec, **weighting):
    graph = rec.to_networkx(**weighting)
    return {
        (user[1], item[1]): data["weight"]
        for user in graph
        if user[0] == "user"
        for item, data in graph[user].items()
    }


def contents(rec):
    """All that a store holds, in a form that can be compared."""
    import json

    dataset = rec._store.read()[0]
    tables = {name: table.to_pylist() for name, table in dataset.tables().items()}
    for row in tables["users"] + tables["items"]:
        row["attributes"] = json.loads(row["attributes"] or "{}")
    ordered = {
        name: sorted(rows, key=lambda row: repr([v for v in row.values() if type(v) is not dict]))
        for name, rows in tables.items()
    }
    return ordered | {"metadata": dataset.metadata}


def lopsided(seed, users=14, items=9, weighted=True):
    """{(user, item): weight} with a hub, a tail and a second component."""
    chance = random.Random(seed)
    weight = (lambda: chance.choice([1, 2, 3, 7])) if weighted else (lambda: 1)
    edges = {
        (f"u{u}", f"i{i}"): weight()
        for u in range(users)
        for i in range(items)
        if chance.random() < 0.9 / (1 + 0.45 * i) or i == u % items
    }
    return edges | {("far", "x"): weight(), ("far", "y"): weight(), ("away", "y"): weight()}


def counted(edges):
    return [{"user": user, "item": item, "count": w} for (user, item), w in edges.items()]


def mixed_events(seed, users=12, items=10):
    """Events of every sort that the weighting rule speaks of, several to a pair."""
    chance, events = random.Random(seed), {}
    for _ in range(users * items * 4 // 5):
        kind = chance.choice(
            ["rated"] * 5 + ["view"] * 3 + ["dwell", "purchase"] * 2 + ["returned"]
        )
        event = {
            "user": f"u{chance.randrange(users)}",
            "item": f"i{min(chance.randrange(items), chance.randrange(items + 5))}",
            "kind": kind,
            "rating": chance.choice([1, 2, 3, 4, 4, 5, 5]) if kind == "rated" else None,
            "count": chance.choice([1, 1, 2, 30, -1]) if kind in ("dwell", "purchase") else 1,
            "time": chance.choice([None, *range(100 * DAY, 190 * DAY, 10 * DAY)]),
        }
        events[event["user"], event["item"], kind, event["time"]] = event
    return list(events.values())


WEIGHTINGS = [
    {},
    {"min_rating": 0},
    {"weight_by": "rating", "kind_weight": {"view": 0}},
    {"weight_by": "count", "kind_weight": {"purchase": 5}, "min_count": {"dwell": 10}},
    {"weight_by": "log-count", "half_life": "30d", "kind_weight": {"returned": 1, "dwell": -1}},
    {"half_life": "20d", "as_of": 150 * DAY, "min_rating": 4},
]
seeds = st.integers(0, 10**6)
