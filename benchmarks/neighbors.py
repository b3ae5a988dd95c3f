"""Neighbour methods and factors beside similaripy, sparse_dot_topn, implicit and others."""

import contextlib
import io
import sys
import warnings
from typing import Any

import numpy as np
import similaripy
import surprise
from implicit.cpu.als import AlternatingLeastSquares
from implicit.nearest_neighbours import CosineRecommender
from irspack import RP3betaRecommender
from sklearn.preprocessing import normalize
from sparse_dot_topn import sp_matmul_topn
from threadpoolctl import threadpool_limits

from recgraph import Factors, ItemCF, Paths, Recommender
from recgraph.graph.bipartite import Graph
from recgraph.methods import parse_spec
from recgraph.request import Request

from . import common
from .common import faster, folds, race, seconds

THREADS, K = 2, 100
COSINE = ItemCF(neighbors=K, damp=False, hot=0.5, normalize=False, side="history")
RP3BETA = Paths(item_penalty=1, user_penalty=1, beta=0.6, neighbors=K)
SURPRISE = {
    "user-knn:neighbors=40,similarity=msd,shrink=0": ("KNNBasic", {}),
    "user-knn:neighbors=40,similarity=msd,shrink=0,center=mean": ("KNNWithMeans", {}),
    "item-knn:neighbors=40,shrink=100": (
        "KNNBaseline",
        {"name": "pearson_baseline", "user_based": False},
    ),
}


def fit_and_list(rec: Recommender, method: Any) -> None:
    """Every user's top 10 through the public API, with the fitted model thrown away first."""
    snapshot = rec._snapshot()
    for key, held in snapshot._memory.held().items():
        if type(held) is not Graph:
            snapshot._memory.discard(key)
    rec.recommend_all(method=method)


def ranking(name: str) -> None:
    """Building item neighbours, and a fit with every user's top 10."""
    rec = Recommender()  # in memory, so that nothing comes from the cache
    rec.load(common.store(name))
    edges, graph = common.matrix(rec)[0].astype(np.float32), rec._graph(Request())
    by_item, users = edges.T.tocsr(), np.arange(edges.shape[0])

    def topn() -> None:
        unit = normalize(by_item)
        sp_matmul_topn(unit, unit.T.tocsr(), top_n=K + 1, n_threads=THREADS)

    def implicit() -> Any:
        model = CosineRecommender(K=K + 1, num_threads=THREADS)
        model.fit(edges, show_progress=False)
        return model

    def irspack() -> None:
        model = RP3betaRecommender(edges, alpha=1, beta=0.6, top_k=K, n_threads=THREADS).learn()
        for start in range(0, len(users), 256):
            scores = model.get_score_remove_seen_block(start, min(start + 256, len(users)))
            np.argpartition(scores, -10, axis=1)

    times = race(
        {
            "ours": lambda: COSINE.fit(graph),
            "similaripy": lambda: similaripy.cosine(
                by_item, k=K + 1, verbose=False, num_threads=THREADS
            ),
            "sparse_dot_topn": topn,
            "implicit": implicit,
        }
    )
    faster(f"{name}: item neighbours", times.pop("ours"), times, 2)
    doubles = edges.astype(np.float64)
    pairs = (
        ("`item-cf`", COSINE, "implicit", lambda: implicit().recommend(users, doubles, N=10)),
        ("RP3beta", RP3BETA, "irspack", irspack),
    )
    for label, method, peer, work in pairs:
        is_slow = peer == "irspack" and name == "gowalla"
        runners = {"ours": lambda m=method: fit_and_list(rec, m), peer: work}
        times = race(runners, 1 if is_slow else 5, warm=not is_slow)
        faster(f"{name}: {label}, fit and all top 10s", times.pop("ours"), times, 6)

    def als() -> None:
        with threadpool_limits(1, "blas"):
            AlternatingLeastSquares(32, 20, 3, num_threads=THREADS).fit(edges, show_progress=False)

    method = Factors(factors=32, regularization=20, confidence=3, iterations=15)
    times = race({"ours": lambda: method.fit(graph), "implicit": als}, 3)
    faster(f"{name}: `factors`, fit", times.pop("ours"), times, 1)


def predicting() -> None:
    """Fit and predict on ML-100k's five folds. Reading the files is outside both clocks."""
    trials = folds()
    files = [
        (common.DATA / f"ml-100k/u{n}.base", common.DATA / f"ml-100k/u{n}.test")
        for n in range(1, 6)
    ]
    data = surprise.Dataset.load_from_folds(files, surprise.Reader("ml-100k"))
    splits = list(surprise.model_selection.PredefinedKFold().split(data))

    def theirs(name: str, options: dict[str, Any]) -> tuple[float, float]:
        errors: list[float] = []
        model = getattr(surprise, name)(sim_options=options, verbose=False)
        with contextlib.redirect_stdout(io.StringIO()):
            time = seconds(
                lambda: errors.extend(
                    surprise.accuracy.rmse(model.fit(a).test(b)) for a, b in splits
                )
            )
        return time, float(np.mean(errors))

    def ours(spec: str) -> float:
        return float(np.mean([trial.predict(parse_spec(spec)).record["rmse"] for trial in trials]))

    def compare(spec: str, name: str, time: float, error: float, target: float) -> None:
        own = race({"": lambda: ours(spec)}, 3)[""]
        work = f"ml-100k: `{spec.partition(':')[0]}`, five folds, RMSE {ours(spec):.4f}"
        faster(work, own, {f"Surprise's {name} (RMSE {error:.4f})": time}, target)

    for spec, (name, options) in SURPRISE.items():
        time, error = theirs(name, options)
        compare(spec, name, time, error, 10)
    compare("biased-factors", name, time, error, 5)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    common.ratio_header()
    for part in sys.argv[1:] or ("ml-1m-pairs", "gowalla", "predicting"):
        predicting() if part == "predicting" else ranking(part)
