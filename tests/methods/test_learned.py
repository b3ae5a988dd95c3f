"""`learned` finds the pattern in made-up histories, and its parts match slow ones."""

import json
import math
import random

import numpy as np
import pytest
from scipy.optimize import minimize

from recgraph import Learned, Recommender
from recgraph.methods.learned import training
from recgraph.ranking.query import Queries

from ..graphs import items, loaded, pairs, same_list, scores


def graph_of(rec):
    snapshot = rec._state.snapshot()
    return snapshot.graph(snapshot.weighting({}))


def in_order(histories):
    return loaded(
        [
            {"user": f"u{user}", "item": item, "position": place}
            for user, history in enumerate(histories)
            for place, item in enumerate(history)
        ]
    )


def test_it_learns_that_people_repeat_their_last_item():
    chance = random.Random(0)
    histories = [chance.sample(range(40), 4) for _ in range(300)]
    options = {"items": [7, 3, 9, 20], "n": 1, "include_seen": True}
    rec = in_order([[*own, own[-1]] for own in histories])
    [row] = rec.recommend(method="learned", **options)
    assert row.item == "20"
    assert row.score > 0.9


def test_it_learns_to_prefer_the_direct_successor_to_a_common_neighbor():
    """Everyone has the hub early on, and then walks along a ring."""
    chance = random.Random(0)
    starts = [chance.randrange(30) for _ in range(200)]
    rec = in_order([["hub", *((start + step) % 30 for step in range(4))] for start in starts])
    [row] = rec.recommend(items=[4, 5], method="learned", n=1, explain=True)
    assert (row.item, row.score > 0.9) == ("6", True)
    assert "went on from it to this" in row.reason


def test_training_hides_each_wanted_event_from_the_signals():
    rec, seen = in_order(["abc", "bcd", "a", "dab"]), []
    graph = graph_of(rec)

    def signals_of(known):
        seen.append(known.likes.toarray().tolist())
        return training.Signals.of(known, True, False)

    training.trained(graph, signals_of, True, 10)
    assert seen == [[[1, 1, 0, 0], [0, 1, 1, 0], [1, 0, 0, 0], [1, 0, 0, 1]]]


def test_the_regression_finds_the_least_of_a_slow_loss():
    chance = np.random.default_rng(0)
    features = chance.normal(size=(40, 5, 3)).astype(np.float32) * np.float32([1, 10, 0.1])
    wanted = np.zeros((40, 5), int)
    wanted[:, 0], wanted[::4, 1], wanted[::3, 4] = 1, 1, -1
    features[:, 0] += np.float32([1, -5, 0])
    groups = [
        (own[marks >= 0], marks[marks >= 0]) for own, marks in zip(features, wanted, strict=True)
    ]
    spread = np.concatenate([own - own.mean(axis=0) for own, _ in groups]).std(axis=0)
    prior = np.array([0, 0, 1.0])

    def loss(weights):
        total = 2.5 * sum(((weights - prior) * spread) ** 2)
        for own, marks in groups:
            logits = own @ weights
            each = math.log(sum(map(math.exp, logits))) - logits[marks == 1]
            total += sum(each) / math.sqrt(len(each))
        return total

    found = training.softmax_regression(features.copy(), wanted, prior)
    assert found == pytest.approx(minimize(loss, prior).x, abs=5e-3)


def test_kept_weights_survive_json_and_spare_the_training(demo, monkeypatch):
    expected = demo.recommend("crime-fan-1", method="learned")
    method = Learned().trained(graph_of(demo))
    again = Learned(weights=json.loads(json.dumps(method.weights)))
    assert (again.spec, again.key) == ("learned", method.key)
    assert method.key != Learned().key
    monkeypatch.setattr("recgraph.methods.learned.trained", None)
    same_list(demo.recommend("crime-fan-1", method=again), expected)


def test_items_past_the_candidates_follow_them_in_the_order_of_next():
    chance = random.Random(0)
    rec = in_order([chance.sample(range(300), 30) for _ in range(60)])
    graph = graph_of(rec)
    model, query = Learned().fit(graph), Queries.of_users(graph, np.array([0]))
    candidates = set(graph.items.ids.take(model.signals.candidates(query).items[0]))
    rows = rec.recommend("u0", method="learned", n=300, fallback=False)
    assert set(items(rows)[: len(candidates)]) == candidates
    assert sum(row.score for row in rows[: len(candidates)]) == pytest.approx(1)
    by_next = items(rec.recommend("u0", method="next", n=300, fallback=False))
    assert (
        items(rows)[len(candidates) :] == [item for item in by_next if item not in candidates] != []
    )
    parts = rec.explain("u0", rows[-1].item, "learned")
    assert sum(part.contribution for part in parts) == pytest.approx(rows[-1].score)


@pytest.mark.parametrize("spec", ["learned", "learned:order=true"])
def test_with_next_to_nothing_to_learn_from_it_still_answers(spec):
    rec = loaded(pairs("u1-a u2-a u2-b"))
    assert list(scores(rec.recommend("u1", method=spec, fallback=False))) == ["b"]
    rec = Recommender()
    rec.add("u1", "a")
    assert len(rec.recommend("u1", method=spec)) == 0
