"""The splits that follow the order of events, against loops over plain rows."""

import json
import math
import random
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from scipy import stats

from recgraph import RecgraphError, Recommender, UsageError
from recgraph.methods.shared.base import Method, Model

from ..graphs import DAY, TOY, loaded, seeds

N = 3


@dataclass(frozen=True, kw_only=True)
class Follower(Method):
    """Popularity, and a large bonus for the item whose number follows one of the latest."""

    def fit(self, graph):
        return FollowerModel(graph.item_degree)


@dataclass(frozen=True)
class FollowerModel(Model):
    degrees: np.ndarray

    def score(self, queries):
        scores, events = np.tile(self.degrees + 1, (len(queries), 1)), queries.timeline
        for row in np.unique(events.row):
            latest = events.item[events.moment == events.moment[events.row == row].max()]
            scores[row, (latest + 1) % len(self.degrees)] += 1000
        return scores


def ordered_rows(seed, timed=True):
    """Histories with repeats, with ties of time that positions break, and with true ties."""
    chance, rows = random.Random(seed), set()
    for user in range(12):
        for _ in range(chance.randrange(1, 12)):
            time = DAY * chance.randrange(100, 106) if timed else None
            rows.add((f"u{user}", f"i{chance.randrange(10)}", time, chance.randrange(3)))
    return chance.sample(sorted(rows), len(rows))


def as_dicts(rows):
    return [dict(zip(("user", "item", "time", "position"), row, strict=True)) for row in rows]


def moment(row):
    return row[2] or 0, row[3]


def gains(rows, train, targets, include_seen):
    """For each user, the NDCG of each target, from all of their rows before it."""
    catalogue = sorted({row[1] for row in rows})
    fans, found = Counter(item for _, item in {row[:2] for row in train}), {}
    for target in targets:
        history = [row for row in rows if row[0] == target[0] and moment(row) < moment(target)]
        seen = set() if include_seen else {row[1] for row in history}
        if history and target[1] not in seen:
            latest = {row[1] for row in history if moment(row) == max(map(moment, history))}
            bonus = {catalogue[(catalogue.index(item) + 1) % len(catalogue)] for item in latest}
            ranked = sorted(set(catalogue) - seen, key=lambda i: (i not in bonus, -fans[i], i))
            rank = ranked.index(target[1]) + 1
            found.setdefault(target[0], []).append(1 / math.log2(rank + 1) if rank <= N else 0)
    return found


def steps_back(rows, row):
    return len({moment(each) for each in rows if each[0] == row[0] and moment(each) > moment(row)})


def measured(rec, **options):
    [row] = [row for row in rec.evaluate(Follower(), N, **options) if row.method == "Follower"]
    return row


def check(row, by_user):
    values = [value for each in by_user.values() for value in each]
    mean, count = np.mean(values), len(by_user)
    assert (row.ndcg, row.users) == (pytest.approx(mean), count)
    # The variance of a ratio's estimate from a sample of clusters (Cochran, Sampling Techniques).
    squares = sum((sum(each) - mean * len(each)) ** 2 for each in by_user.values())
    error = math.sqrt(squares * count / (count - 1)) / len(values)
    assert row.ndcg_high - row.ndcg == pytest.approx(stats.t.ppf(0.975, count - 1) * error)


@settings(max_examples=4)
@given(seed=seeds)
def test_next_asks_for_each_event_from_all_before_it(seed):
    rows = ordered_rows(seed)
    rec, times = loaded(as_dicts(rows)), sorted(row[2] for row in rows)
    cut = times[math.ceil(0.5 * (len(times) - 1))]
    for include_seen in (False, True):
        options = {"split": "next", "test_share": 0.5, "include_seen": include_seen}
        train, test = ([r for r in rows if (r[2] >= cut) == later] for later in (False, True))
        check(measured(rec, fits=1, **options), gains(rows, train, test, include_seen))
        daily = {}
        for day in {row[2] for row in test}:
            train, targets = [r for r in rows if r[2] < day], [r for r in rows if r[2] == day]
            for user, values in gains(rows, train, targets, include_seen).items():
                daily.setdefault(user, []).extend(values)
        check(measured(rec, fits=100, **options), daily)


@settings(max_examples=4)
@given(seed=seeds)
@pytest.mark.parametrize("timed", [True, False])
def test_strict_fits_without_the_last_two_and_asks_with_the_second_to_last(timed, seed):
    rows = ordered_rows(seed, timed)
    long = {row[0] for row in rows if steps_back(rows, row) >= 2}
    train = [row for row in rows if row[0] not in long or steps_back(rows, row) >= 2]
    test = [row for row in rows if row[0] in long and not steps_back(rows, row)]
    row = measured(loaded(as_dicts(rows)), split="strict", include_seen=True)
    check(row, gains(rows, train, test, True))


def test_every_prefix_of_a_test_session_is_a_query():
    rows = ordered_rows(1, timed=False)
    train, test = ([row for row in rows if (row[0] < "u3") == side] for side in (True, False))
    files = {"train": as_dicts(train), "test": as_dicts(test)}
    row = measured(Recommender(), split="next", include_seen=True, **files)
    check(row, gains(rows, train, test, True))
    assert row.cold_users == len({each[0] for each in test})  # A first click follows nothing.


def written(rec, folder, **options):
    rec.evaluate("popular", write_split=folder, **options)
    sides = {}
    for side in ("train", "test"):
        events = loaded(folder / f"{side}.csv")._store.read()[0].events.to_pylist()
        sides[side] = sorted(f"{event['user']}-{event['item']}" for event in events)
    return sides


def test_simultaneous_events_are_held_out_together(tmp_path):
    rows = [("u", "a", DAY, 1), ("u", "z", DAY, 2), ("u", "b", DAY, 2), ("v", "a", DAY, 1)]
    rows += [("v", "b", DAY, 1), ("w", "z", DAY, 1), ("w", "a", DAY, 2)]
    assert written(loaded(as_dicts(rows)), tmp_path, split="last")["test"] == ["u-b", "u-z", "w-a"]


def test_the_last_basket_is_the_last_with_a_purchase_and_repeats_can_count(tmp_path):
    lines = [("u", "milk", "o9", 1, 1), ("u", "milk", "o2", 2, 1), ("u", "tea", "o2", 3, 1)]
    lines += [("u", "jam", "refund", 4, -1), ("v", "tea", "o9", 1, 1), ("v", "milk", "o9", 2, 1)]
    fields = "user", "item", "basket", "time", "count"
    rec = loaded([dict(zip(fields, line, strict=True)) for line in lines])
    assert written(rec, tmp_path, split="last-basket")["test"] == ["u-jam", "u-milk", "u-tea"]
    new, both = (
        rec.evaluate("popular", 1, split="last-basket", include_seen=seen) for seen in (False, True)
    )
    assert [row.recall for row in new if row.method == "popular"] == [1]
    assert [row.recall for row in both if row.method == "popular"] == [0.5]
    assert "include_seen=True" in new.notices[-1] and "left out" not in str(both.notices)


@pytest.mark.parametrize("split", ["time", "random"])
def test_a_written_split_gives_the_same_figures(demo, tmp_path, split):
    methods = ["user-cf", "content", "friends"]
    first = demo.evaluate(methods, split=split, write_split=tmp_path / "parts")
    files = {side: tmp_path / "parts" / f"{side}.csv" for side in ("train", "test")}
    again = Recommender().evaluate(methods, **files)
    assert again.columns["ndcg"] == pytest.approx(first.columns["ndcg"])


def test_writing_a_split_names_each_fold_and_spares_other_files(demo, tmp_path):
    demo.evaluate("popular", split="folds", folds=2, write_split=tmp_path)
    assert (tmp_path / "train-1.csv").exists() and (tmp_path / "test-2.csv").exists()
    (tmp_path / "train.csv").write_text("mine")
    with pytest.raises(RecgraphError, match="in the way"):
        demo.evaluate("popular", write_split=tmp_path)
    assert (tmp_path / "train.csv").read_text() == "mine"


def test_splits_that_need_an_order_say_how_to_get_one(demo):
    baskets = [{"user": "u", "item": item, "basket": n} for n, item in enumerate("abc")]
    with pytest.raises(RecgraphError, match="'position': 'basket'"):
        loaded(baskets).evaluate(split="last-basket")
    with pytest.raises(RecgraphError, match="no times and no positions"):
        loaded(TOY).evaluate(split="next")
    with pytest.raises(UsageError, match="predictor"):
        demo.evaluate("item-knn", split="strict")


def test_the_first_screen_is_short_marks_the_default_and_says_what_to_do(cli):
    cli("load demo")
    cli("config method=random")
    shown = cli("evaluate -m random -m user-cf --split random", env={"COLUMNS": "80"})
    lines = shown.stdout.splitlines()
    assert lines[0].split() == ["method", "NDCG@10", "recall", "coverage"] and len(lines) <= 5
    assert lines[-1].startswith("random (default)") and lines[-1].count("±") == 2
    assert "lets in the future" in shown.stderr and "fewer than 200 users" in shown.stderr
    cli(shown.stderr.partition("To use it: recgraph ")[2].splitlines()[0])
    shown = cli("evaluate -m random -m user-cf")
    assert "Keep the default, user-cf" in shown.stderr and "future" not in shown.stderr
    assert "add -m user-cf" in cli("evaluate -m random").stderr
    [row, *_] = json.loads(cli("evaluate -m user-cf --format json").stdout)
    assert row["default"] and row["recall_low"] < row["recall"] < row["recall_high"]
    assert "gini" in cli("evaluate -m user-cf --wide").stdout


def test_a_store_of_guests_alone_is_tested_on_its_baskets():
    rows = [{"order_id": n, "item": (n + k) % 9} for n in range(30) for k in range(3)]
    assert loaded(rows).evaluate("together")[0].method == "together"
