"""What someone gets who names no method, beside the best that they could have named.

`python -m benchmarks.default [accuracy] [next_event] [thin] [carts]`, or `accuracy:Gowalla`.
"""

import sys
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from recgraph import Recommender
from recgraph.rows import Row

from .common import DATA, SCRATCH, header, line, sample

_UNORDERED = ["paths", "low-degree", "filtered-walk", "user-cf", "item-cf", "factors", "learned"]
_TIMED = ["trending", "next"]
_TIMED_SOURCES = ("movietweetings-100k", "amazon-beauty/events-timed.csv.gz", "ml-100k")
_ORDERED = ["user-cf", "next", "learned"]
# For each data set: its files, how it is split, and the methods that could be the best.
CASES = {
    "ML-100k": ("ml-100k", "random", [*_UNORDERED, "ease", "learned:order=false", *_TIMED]),
    "ml-latest-small": ("ml-latest-small", "random", [*_UNORDERED, "ease", *_TIMED]),
    "Last.fm": ("lastfm-2k", "random", [*_UNORDERED, "ease"]),
    "Gowalla": ("gowalla", None, _UNORDERED),
    "MovieTweetings": ("movietweetings-100k", "time", [*_UNORDERED, "trending:half_life=2d"]),
    "Online Retail": (
        "online-retail-year/invoices.csv.gz",
        "time",
        [*_UNORDERED, "ease", "next", "trending:half_life=2d"],
    ),
    "ML-1M in order": ("ml-1m-order/events.csv.gz", "strict", _ORDERED),
    "Beauty in order": ("amazon-beauty/events.csv.gz", "strict", _ORDERED),
    # No choice in auto was made by looking at these.
    "ML-1M pairs": ("ml-1m-pairs", "random", [*_UNORDERED, "ease"]),
    "Ta-Feng": ("tafeng/baskets.csv.gz", "random", [*_UNORDERED, "ease:items=4000"]),
}


@cache
def loaded(source: str) -> Recommender:
    """A store of some public data."""
    rec = Recommender(SCRATCH / f"{Path(source).parts[0]}-{Path(source).stem}.duckdb")
    rec.load(DATA / source)
    return rec


def with_interval(row: Row) -> str:
    """An NDCG and half of its 95% interval."""
    return f"{row.ndcg:.3f} ± {row.ndcg_high - row.ndcg:.3f}"


def accuracy(*names: str) -> None:
    """NDCG@10 for up to 5,000 users, or under `strict` for all, as in the papers."""
    header("Data", "Split", "`auto`", "The best other", "Share")
    for name in names or CASES:
        source, split, others = CASES[name]
        most = None if split == "strict" else 5000
        if split:
            rows = loaded(source).evaluate(["auto", *others], split=split, sample=most)
        else:
            files = {side: DATA / source / f"{side}.txt" for side in ("train", "test")}
            rows = Recommender().evaluate(
                ["auto", *others], **files, loader="adjacency", sample=5000
            )
        [auto], best = (
            (r for r in rows if r.method == "auto"),
            next(r for r in rows if not r.default),
        )
        figures = with_interval(auto), f"`{best.method}` {with_interval(best)}"
        line(name, split or "standard", *figures, f"{auto.ndcg / best.ndcg:.0%}")
        for row in rows:
            seconds = row.fit_seconds + row.query_ms * row.users / 1000
            print(f"{row.method}: {row.ndcg:.4f} in {seconds:.0f} s", file=sys.stderr)
        print(*rows.notices, file=sys.stderr)


def next_event(*sources: str) -> None:
    """NDCG@10 for each event after a cut at 80%."""
    header("Data", "`auto`", "`trending`")
    for source in sources or _TIMED_SOURCES:
        rows = {row.method: row for row in loaded(source).evaluate("auto", split="next")}
        line(source, with_interval(rows["auto"]), with_interval(rows["trending"]))
        print(rows["auto"].ndcg, rows["trending"].ndcg, file=sys.stderr)


def thin() -> None:
    """How much of the default lists goes to items with at most two fans."""
    header("Data", "Places")
    for source in ("movietweetings-100k", "lastfm-2k"):
        graph, items = loaded(source).to_networkx(), loaded(source).recommend_all().columns["item"]
        fans = Counter(
            node[1]
            for user in graph
            if user[0] == "user"
            for node in graph[user]
            if node[0] == "item"
        )
        line(source, f"{np.mean([fans[item] <= 2 for item in items]):.2%}")


def carts(start: float = 0.8, stop: float = 1.0) -> None:
    """Precision@10 in completing a known customer's later invoice from two of its lines."""
    source = "online-retail-year/invoices.csv.gz"
    rec, lines = loaded(source), pd.read_csv(DATA / source, dtype=str)
    lines = lines.assign(time=pd.to_datetime(lines.InvoiceDate))[lines.Quantity.astype(int) > 0]
    cut, end = lines.time.quantile([start, stop])
    earlier, later = lines[lines.time <= cut], lines[(lines.time > cut) & (lines.time <= end)]
    later = later[later.CustomerID.isin(earlier.CustomerID.dropna())]
    invoices = later.groupby(["CustomerID", "InvoiceNo"]).StockCode.unique()
    chance, found = np.random.default_rng(0), []
    for (customer, _), items in sample(invoices[invoices.map(len) > 3].items(), 1000):
        items = chance.permutation(items).tolist()
        lists = (rec.recommend(who, items=items[:2], as_of=cut) for who in (customer, None))
        found.append([len({row.item for row in rows} & {*items[2:]}) / 10 for rows in lists])
    means, errors = np.mean(found, axis=0), 1.96 * np.std(found, axis=0) / len(found) ** 0.5
    header("Customer and cart", "The cart alone")
    line(*(f"{mean:.3f} ± {error:.3f}" for mean, error in zip(means, errors, strict=True)))


if __name__ == "__main__":
    for chosen in sys.argv[1:] or ("accuracy", "next_event", "thin", "carts"):
        name, *arguments = chosen.split(":")
        globals()[name](*arguments)
