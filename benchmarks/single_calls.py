"""One call in Python beside implicit's, from an id to ten ids, titles and scores on both sides.

Ours asks a DuckDB file, and so also checks at each call that the file has not changed.
"""

import statistics
import sys
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from implicit.nearest_neighbours import CosineRecommender
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from recgraph import Factors, ItemCF, Recommender

from . import common
from .common import faster, seconds

ASKERS, ROUNDS = 300, 7


def median_calls(runners: dict[str, Callable[[str], Any]], ids: list[str]) -> dict[str, float]:
    """Each runner's median call. They take turns at all of the ids, after a round to warm up."""
    times: dict[str, list[float]] = {name: [] for name in runners}
    for _ in range(1 + ROUNDS):
        for name, work in runners.items():
            times[name] += [seconds(partial(work, each)) for each in ids]
    return {name: statistics.median(laps[len(ids) :]) for name, laps in times.items()}


def compare(name: str) -> None:
    """The rows of one data set. implicit gets as many neighbours and factors as our defaults."""
    rec = Recommender(common.store(name))
    likes, users, items = rec.to_matrix()
    likes = csr_matrix(likes, dtype=np.float64)
    titles = rec._snapshot().log.items.titles.all.tolist()
    user_numbers, item_numbers = ({id: n for n, id in enumerate(ids)} for ids in (users, items))
    neighbors = CosineRecommender(K=ItemCF().neighbors + 1)
    neighbors.fit(likes, show_progress=False)
    with threadpool_limits(1, "blas"):
        factors = AlternatingLeastSquares(Factors().factors)
        factors.fit(likes, show_progress=False)

    def titled(found: tuple[Any, Any]) -> list[tuple[str, str, float]]:
        numbers, scores = (part.tolist() for part in found)
        return [(items[n], titles[n], score) for n, score in zip(numbers, scores, strict=True)]

    def listed(model: Any, user: str) -> Any:
        number = user_numbers[user]
        return titled(model.recommend(number, likes[number], N=10))

    def similar(model: Any, item: str) -> Any:
        return titled(model.similar_items(item_numbers[item], N=11))[1:]

    def row(work: str, ours: Callable[[str], Any], peer: Any, ids: list[str]) -> None:
        times = median_calls({"ours": ours, "implicit": peer}, ids)
        faster(f"{name}: one call of {work}", times.pop("ours"), times, 1)
        with common.without_compiled_calls():
            first = common.per_call(ours, ids)
        common.line("The same, in a process's first calls", common.spell(first), "", "", "")

    askers = common.sample(users, ASKERS)
    liked = common.sample([items[n] for n in np.unique(likes.indices)], ASKERS)
    for spec, model in (("item-cf", neighbors), ("factors", factors)):
        row(f"`{spec}`", partial(rec.recommend, method=spec), partial(listed, model), askers)
    row(
        "`similar`, with no option",
        rec.similar,
        partial(similar, neighbors),
        liked,
    )
    for spec, model in (("item-cf", neighbors), ("factors", factors)):
        ours = partial(rec.similar, method=spec)
        row(f"`similar` by `{spec}`", ours, partial(similar, model), liked)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    common.ratio_header()
    for dataset in sys.argv[1:] or ("ml-1m-pairs", "gowalla"):
        compare(dataset)
