"""Choose each method's defaults on validation data: `python -m benchmarks.defaults [METHOD]...`.

One setting is searched across several datasets at once. Its merit is the mean of its NDCG@10, or
its RMSE, relative to the present default's. Each dataset's test events are set aside first.
"""

import sys
from functools import cache
from typing import Any

import numpy as np
import optuna

from recgraph import Recommender
from recgraph.evaluation.request import TrialRequest
from recgraph.evaluation.setup import Setup
from recgraph.evaluation.tuning import suggest
from recgraph.methods import parse_spec
from recgraph.methods.shared.base import Predictor
from recgraph.support.cluster import Workers

from . import common

THREE, RATED = ("ml-100k", "lastfm-2k", "gowalla"), ("ml-100k", "movietweetings-100k")
# For each SPEC, whose parameters stay fixed: its datasets, its split and its number of trials.
SEARCHES = {
    "paths:neighbors=all": (THREE, "random", 40),
    "user-cf": (THREE, "random", 20),
    # The candidate side scores a little higher, but its Cypher form must pair all items. More
    # neighbours do too, but their memory grows with them.
    "item-cf:hot=0.5,side=history,neighbors=200": (THREE, "random", 10),
    "factors": (THREE, "random", 14),
    "ease": (("ml-100k", "lastfm-2k, artists with two listeners"), "random", 20),
    "hybrid": (THREE, "random", 6),
    "content": (("ml-100k", "ml-latest-small"), "random", 10),
    "interests": (("ml-100k", "ml-latest-small"), "random", 10),
    "demographic": (("ml-100k",), "cold-users", 20),
    "friends": (("lastfm-2k",), "cold-users", 15),
    "baseline": (RATED, "random", 25),
    "user-knn:center=auto,prior=0": (RATED[:1], "random", 25),
    "item-knn:center=auto,prior=0": (RATED[:1], "random", 25),
    "biased-factors:factors=8": (RATED[:1], "random", 12),  # 16 gain 0.002, at twice the time
}


@cache
def validation(name: str, split: str) -> Any:
    """A trial inside a dataset's training events."""
    folder, _, thinned = name.partition(",")
    log = Recommender(common.store(folder))._snapshot().log
    if thinned:  # all 17,632 would take most of a minute a fit
        log = log.keeping(np.bincount(log.events.item)[log.events.item] > 1)
    setup = Setup(lambda: log, TrialRequest(split=split))
    # Gowalla's test events are in a file that is never loaded.
    train = log if name == "gowalla" else next(setup.splits()).train
    return setup.trial(next(setup.divide(train, split)), Workers(), 2000)


def search(spec: str) -> None:
    """Print the best setting, and its figures beside the present default's."""
    (names, split, count), start = SEARCHES[spec], parse_spec(spec)
    predicting = isinstance(start, Predictor)

    def figures(method: Any) -> Any:
        trials = (validation(name, split) for name in names)
        return np.array(
            [
                t.predict(method).record["rmse"] if predicting else t.rank(method).record["ndcg"]
                for t in trials
            ]
        )

    now, sampler = figures(start), optuna.samplers.TPESampler(seed=0, n_startup_trials=6)
    study, found = optuna.create_study(sampler=sampler), [(1.0, start, now)]
    for _ in range(count):
        asked = study.ask()
        method = start.varied({n: suggest(asked, n, s) for n, s in start.search_space().items()})
        own = figures(method)
        found.append(((own / now).mean() ** (1 if predicting else -1), method, own))
        study.tell(asked, found[-1][0])
    _, best, own = min(found, key=lambda each: each[0])
    common.line(f"`{best.spec}`", "; ".join(names), own.round(4), now.round(4))


if __name__ == "__main__":
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    common.header("Best", "Datasets", "Its figures", "The default's")
    for each in SEARCHES:
        if each.partition(":")[0] in sys.argv[1:] or len(sys.argv) == 1:
            search(each)
