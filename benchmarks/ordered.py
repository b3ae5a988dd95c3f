"""The methods that use order and time: accuracy under published protocols, and speed."""

import sys
import time
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from recgraph import Recommender
from recgraph.kernels.warmth import warm_up
from recgraph.methods import ranking_method

from . import common
from .common import DATA, SCRATCH, folds, header, line, per_call, seconds
from .synthetic import write_log


def loaded(source: Any, **options: Any) -> Recommender:
    """A store in memory."""
    rec = Recommender()
    rec.load(source, **options)
    return rec


def report(title: str, rec: Recommender, specs: list[str], measure: str, **options: Any) -> None:
    """A row for each method, with its 95% interval, and the seconds that `evaluate` takes."""
    for spec in specs:
        start, busy = time.perf_counter(), time.process_time()
        [row] = (row for row in rec.evaluate([spec], **options) if row.method == spec)
        mean, high = getattr(row, measure), getattr(row, f"{measure}_high")
        took = f"{time.perf_counter() - start:.0f} s ({time.process_time() - busy:.0f} s of CPU)"
        line(title, f"`{spec}`", f"{mean:.4f} ± {high - mean:.4f}", took)


def strict() -> None:
    """Each user's last item, with the last two left out of the graph."""
    header("Strict", "Method", "NDCG@10", "Time")
    for name in ("amazon-beauty", "ml-1m-order"):
        rec = loaded(DATA / name / "events.csv.gz")
        report(name, rec, ["user-cf", "next", "learned"], "ndcg", split="strict")


def shuffled() -> None:
    """Beauty's times are days, and the papers keep the file's order within one. This does not."""
    events = pyarrow.csv.read_csv(DATA / "amazon-beauty/events-timed.csv.gz")
    positions = pa.array(np.random.default_rng(0).permutation(len(events)))
    rec = loaded(events.drop_columns("position").append_column("position", positions))
    header("Strict", "Method", "NDCG@10", "Time")
    report("Beauty, ties shuffled", rec, ["user-cf", "next", "learned"], "ndcg", split="strict")


def sessions() -> None:
    """Every prefix of Diginetica's test sessions, with repeats allowed."""
    files = {part: DATA / f"diginetica/{part}.csv.gz" for part in ("train", "test")}
    header("Sessions", "Method", "HR@20", "Time")
    options = {"split": "next", "include_seen": True, "n": 20, **files}
    report("Diginetica", Recommender(), ["next", "learned"], "hit_rate", **options)


def baskets() -> None:
    """Each user's last basket, with repeats allowed."""
    options = {"split": "last-basket", "include_seen": True}
    header("Last basket", "Method", "Recall@10, or NDCG@10 on Online Retail", "Time")
    rec = loaded(DATA / "tafeng/baskets.csv.gz", columns={"position": "basket"})
    report("Ta-Feng", rec, ["repeat", "learned"], "recall", **options)
    rec = loaded(DATA / "online-retail-year/invoices.csv.gz")
    report("Online Retail", rec, ["repeat", "learned"], "ndcg", **options)


def after_a_cut() -> None:
    """Each event after a global cut, with ten fits through the test period."""
    header("Next event", "Method", "NDCG@10", "Time")
    for name in ("ml-100k", "movietweetings-100k", "amazon-beauty/events-timed.csv.gz"):
        specs = ["trending", "next", "next:trend=0.5"]
        report(name.partition("/")[0], loaded(DATA / name), specs, "ndcg", split="next")


def unordered() -> None:
    """`learned` where any liked item counts: ML-100k's five folds, and Gowalla's usual split."""
    header("Unordered", "Method", "NDCG@10, or Recall@20 on Gowalla", "Time")
    for spec in ("ease", "learned:order=false"):
        each = [trial.rank(ranking_method(spec)).record["ndcg"] for trial in folds()]
        reach = 2.776 * np.std(each, ddof=1) / np.sqrt(5)  # Student's t, for five folds
        line("ML-100k", f"`{spec}`", f"{np.mean(each):.4f} ± {reach:.4f}", "")
    files = {part: DATA / f"gowalla/{part}.txt" for part in ("train", "test")}
    report("Gowalla", Recommender(), ["learned"], "recall", n=20, loader="adjacency", **files)


def speed() -> None:
    """`next` beside `paths` on public data, and with a made-up hub of 200,000 users."""
    common.ratio_header()
    for name in ("ml-100k", "amazon-beauty/events.csv.gz", "ml-1m-order/events.csv.gz"):
        beside_paths(name.partition("/")[0], loaded(DATA / name), 2000)
    chance, users = np.random.default_rng(0), np.arange(200_000).repeat(5)
    items = np.where(np.arange(len(users)) % 5, chance.integers(1, 20_000, len(users)), 0)
    hub = {"user": users, "item": items, "position": chance.permutation(len(users))}
    beside_paths("a hub", loaded(pa.table(hub)), 200)


def large() -> None:
    """The same on 25 million made-up events."""
    common.ratio_header()
    beside_paths("25 million", loaded(write_log(SCRATCH / "log.csv", "films", 25_000_000, 0)), 500)


def beside_paths(title: str, rec: Recommender, count: int) -> None:
    """One user's list, and the lists of `count` users, in a process that has run for a while."""
    warm_up()
    snapshot = rec._state.snapshot()
    graph = snapshot.graph(snapshot.weighting({}))
    users = common.sample(graph.users.ids.all, min(count, len(graph.users)))
    fit = seconds(lambda: ranking_method("next").fit(graph))
    chosen, specs = SCRATCH / "users.csv", ("next", "paths")
    pyarrow.csv.write_csv(pa.table({"user": users}), chosen)
    bulk = common.race({s: partial(rec.recommend_all, 10, s, users_file=chosen) for s in specs}, 3)
    one = {s: per_call(lambda user, s=s: rec.recommend(user, method=s), users[:50]) for s in bulk}
    common.within(f"{title}: one user", one["next"], "paths", one["paths"], 2)
    common.within(f"{title}: {len(users):,} users", bulk["next"], "paths", bulk["paths"], 2)
    line(f"{title}: the fit", common.spell(fit), "", "", "")


PARTS = strict, shuffled, sessions, baskets, after_a_cut, unordered, speed, large

if __name__ == "__main__":
    for part in PARTS:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
