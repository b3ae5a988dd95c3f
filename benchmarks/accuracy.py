"""Accuracy: published figures reproduced, tuned methods, and every method side by side."""

import json
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from recgraph import Factors, Recommender
from recgraph.evaluation.request import TrialRequest
from recgraph.evaluation.search import suggest
from recgraph.evaluation.setup import Setup
from recgraph.methods import parse_spec
from recgraph.ranking.query import Queries
from recgraph.ranking.top_k import best
from recgraph.support.cluster import Workers

from . import common
from .common import DATA, RECGRAPH, fold_files, folds, header, line, seconds

Values = dict[str, Any]
GOWALLA = {
    "train": DATA / "gowalla/train.txt",
    "test": DATA / "gowalla/test.txt",
    "loader": "adjacency",
}
# From Magic-Bubble/RecommendSystemPractice: precision, recall and coverage in %, and popularity.
ML_1M = {
    "popular": (12.83, 6.16, 2.43, 7.723),
    "user-cf:neighbors=80,damp=false": (25.11, 12.06, 20.25, 7.288),
    "user-cf:neighbors=80,damp=true": (25.22, 12.11, 21.32, 7.259),
    "item-cf:neighbors=10,damp=false,normalize=false,side=history": (22.17, 10.65, 19.11, 7.250),
}
WALK = "personal-rank:alpha=0.5,beta=0.5"
ML_100K = {
    "popular": 0.2507,
    "personal-rank": 0.3226,
    WALK: 0.4062,
    "user-cf:neighbors=40,damp=true": 0.4326,
    "user-knn:neighbors=40,similarity=msd,shrink=0": 0.9801,
    "user-knn:neighbors=40,similarity=msd,shrink=0,center=mean": 0.9527,
}


def by_method(rows: Any) -> dict[str, Any]:
    """Rows of `evaluate` by their label."""
    return {row.method: row for row in rows}


def over_folds(spec: str) -> float:
    """The mean NDCG@10, or RMSE, on ML-100k's u1 to u5."""
    method = parse_spec(spec)
    if hasattr(method, "for_users"):
        return float(np.mean([trial.rank(method).record["ndcg"] for trial in folds()]))
    return float(np.mean([trial.predict(method).record["rmse"] for trial in folds()]))


def published() -> None:
    """Figures from elsewhere, beside ours."""
    rec = Recommender()
    rec.load(DATA / "ml-1m-pairs/pairs.tsv.gz")
    rows = by_method(rec.evaluate(list(ML_1M), split="folds", folds=8, pooled=True))
    header("ML-1M", "Precision %", "Recall %", "Coverage %", "Popularity")
    for spec, theirs in ML_1M.items():
        row = rows[spec]
        ours = 100 * row.precision, 100 * row.recall, 100 * row.coverage, row.popularity
        line(f"`{spec}`", *(f"{a:.2f} ({b:.2f})" for a, b in zip(ours, theirs, strict=True)))
    header("ML-100k", "NDCG@10 or RMSE")
    for spec, theirs in ML_100K.items():
        line(f"`{spec}`", f"{over_folds(spec):.4f} ({theirs:.4f})")


def tuned() -> None:
    """Each fold is tuned inside its own training events, and then tested once."""
    header("Tuned", "Test figure", "The winner on u1")
    for methods, trials in (
        (["ease:window=none"], 40),
        (["ease:window=none", "ease:window=20", "factors", "paths", "user-cf", "hybrid"], 30),
    ):
        winners = [
            Recommender().tune(methods, trials=trials, **fold_files(n))[0] for n in range(1, 6)
        ]
        mean = np.mean([row.ndcg for row in winners])
        line(f"ML-100k: {', '.join(methods)}", f"NDCG@10 {mean:.4f}", f"`{winners[0].method}`")
    winners = [
        Recommender().tune("biased-factors", trials=6, **fold_files(n))[0] for n in range(1, 6)
    ]
    mean = np.mean([row.rmse for row in winners])
    line("ML-100k: biased-factors", f"RMSE {mean:.4f}", f"`{winners[0].method}`")


def gowalla() -> None:
    """Traversals tuned on a random fifth of train.txt, and tested once each."""
    files = [f"--{name}={value}" for name, value in GOWALLA.items()]
    header("Method", "Recall@20", "NDCG@20", "`evaluate` as a process")
    for method in ("filtered-walk", "paths:neighbors=all", "low-degree"):
        row = Recommender().tune(method, 20, trials=30, **GOWALLA)[0]
        command = [*RECGRAPH, "evaluate", "-n20", "-m", row.method, *files]
        took = seconds(lambda command=command: common.run(*command))
        line(f"`{row.method}`", f"{row.recall:.4f}", f"{row.ndcg:.4f}", common.spell(took))


def against_implicit() -> None:
    """ALS at equal settings, both scored by our evaluator, over three seeds."""
    from implicit.cpu.als import AlternatingLeastSquares
    from threadpoolctl import threadpool_limits

    ours, theirs = [], []
    for trial in folds():
        likes = csr_matrix(trial.graph.likes, dtype=np.float32)
        for seed in range(3):
            with threadpool_limits(1, "blas"):
                model = AlternatingLeastSquares(32, 20, 3, random_state=seed)
                model.fit(likes, show_progress=False)
            theirs.append(
                trial.judge(model.recommend(trial.users, likes[trial.users])[0]).record["ndcg"]
            )
            method = Factors(factors=32, regularization=20, confidence=3, seed=seed)
            ours.append(trial.rank(method).record["ndcg"])
    header("ML-100k, 32 factors, regularization 20, confidence 3", "NDCG@10")
    line("`factors`", f"{np.mean(ours):.4f}")
    line("implicit's ALS", f"{np.mean(theirs):.4f}")


def against_irspack() -> None:
    """Plain EASE, ours and irspack's, on ML-100k's five folds, both scored by our evaluator.

    Each side gets 30 trials of one sampler, on the same random fifth of a fold's training file,
    over its own library's range. The winner is fitted on the whole file and tested once.
    """
    import optuna
    from irspack import DenseSLIMRecommender

    plain = parse_spec("ease:window=none,dropout=0,user_penalty=0,beta=0")

    def propose_ours(asked: Any) -> Values:
        return {name: suggest(asked, name, span) for name, span in plain.search_space().items()}

    def propose_theirs(asked: Any) -> Values:
        return DenseSLIMRecommender.default_suggest_parameter(asked, {})

    def ours(trial: Any, values: Values) -> float:
        return trial.rank(plain.varied(values)).record["ndcg"]

    def theirs(trial: Any, values: Values) -> float:
        model = DenseSLIMRecommender(csr_matrix(trial.graph.likes), **values).learn()
        scores = np.asarray(model.get_score_remove_seen(trial.users))
        return trial.judge(np.argsort(-scores, kind="stable")[:, : trial.n]).record["ndcg"]

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    setup = Setup(None, TrialRequest(**fold_files(1)))
    validations = [
        setup.trial(next(setup.divide(test.split.train, "random")), Workers()) for test in folds()
    ]
    header("ML-100k, tuned alike", "NDCG@10", "u1 to u5", "The winner on u1")
    for name, propose, ndcg in (
        ("`ease` as plain EASE", propose_ours, ours),
        ("irspack's EASE", propose_theirs, theirs),
    ):
        winners = [best_of_30(propose, partial(ndcg, each)) for each in validations]
        figures = [ndcg(test, values) for test, values in zip(folds(), winners, strict=True)]
        line(name, f"{np.mean(figures):.4f}", " ".join(f"{f:.4f}" for f in figures), winners[0])


def best_of_30(propose: Callable[[Any], Values], score: Callable[[Values], float]) -> Values:
    """The parameters with the highest score in 30 trials of Optuna's TPE."""
    import optuna

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0))
    tried = []
    for _ in range(30):
        asked = study.ask()
        tried.append(propose(asked))
        study.tell(asked, score(tried[-1]))
    return tried[study.best_trial.number]


def every_method() -> None:
    """Defaults on three datasets: NDCG@10, coverage, fit time and time a user."""
    sources = {name: Recommender(common.store(name)) for name in ("ml-100k", "lastfm-2k")}
    specs = [WALK, "personal-rank", "paths", "path-count", "short-path", "low-degree"]
    specs += ["filtered-walk", "user-cf", "item-cf", "ease", "factors", "hybrid", "content"]
    specs += ["interests", "demographic", "friends", "popular", "random"]
    setups = [
        Setup(lambda r=rec: r._snapshot().log, TrialRequest(split="random"))
        for rec in sources.values()
    ]
    setups.append(Setup(None, TrialRequest(**GOWALLA, sample=5000)))
    trials = [setup.trial(next(setup.splits()), Workers()) for setup in setups]
    for name in ("item-cf", "factors", "personal-rank"):  # load the compiled loops
        trials[0].rank(parse_spec(name))

    def cell(spec: str, trial: Any) -> str:
        if spec == "ease" and len(trial.graph.items) > 32_000:
            return "too many items"
        graph, method = trial.graph, parse_spec(spec)
        needs = {"friends": graph.friends.nnz, "demographic": graph.users.attribute_names}
        needs |= {"content": graph.items.attribute_names, "interests": graph.items.facet("genres")}
        if not needs.get(spec, True):
            return "no data"
        r = trial.rank(method).record
        costs = f"{r['fit_seconds']:.2f} s, {r['query_ms']:.2f} ms"
        return f"{r['ndcg']:.3f}, {r['coverage']:.0%}, {costs}"

    header("Method", "ML-100k", "Last.fm", "Gowalla")
    for spec in specs:
        line(f"`{spec}`", *(cell(spec, trial) for trial in trials))
    header("Predictor", "ML-100k, u1 to u5: RMSE")
    for spec in ("baseline", "user-knn", "item-knn", "biased-factors"):
        line(f"`{spec}`", f"{over_folds(spec):.4f}")


def behaviour() -> None:
    """What the weighting options and re-ranking do."""
    specs = [WALK, "paths", "user-cf", "item-cf", "popular"]
    for name, option, values in (
        ("lastfm-2k", "weight_by", ("binary", "log-count", "count", "rating")),
        ("movietweetings-100k", "half_life", ("none", "90d", "30d", "7d", "2d")),
    ):
        rec = Recommender(common.store(name))
        header(
            f"{name}: `--{option.replace('_', '-')}`", *(f"`{s.partition(':')[0]}`" for s in specs)
        )
        for value in values:
            rows = by_method(rec.evaluate(specs, **{option: value}))
            line(value, *(f"{rows[spec].ndcg:.3f}" for spec in specs))
    header("ml-100k, `paths`", "NDCG@10", "Diversity", "Novelty", "Coverage")
    rec = Recommender(common.store("ml-100k"))
    for option in ({}, {"diversity": 0.5}, {"diversity": 0.8}, {"novelty": 0.3}, {"novelty": 0.5}):
        rows = rec.evaluate("paths", split="random", **option)
        row = max(
            (row for row in rows if row.method.startswith("paths")), key=lambda row: len(row.method)
        )
        line(
            f"`{row.method}`",
            f"{row.ndcg:.3f}",
            f"{row.diversity:.3f}",
            f"{row.novelty:.2f}",
            f"{row.coverage:.0%}",
        )


def cold_start() -> None:
    """Hidden users and hidden items, and comments against their stars."""
    header("Trial", "Method", "NDCG@10", "95% interval")
    for name, split in (
        ("lastfm-2k", "cold-users"),
        ("ml-100k", "cold-users"),
        ("ml-latest-small", "cold-items"),
    ):
        for row in Recommender(common.store(name)).evaluate(split=split):
            line(
                f"{name}, `{split}`",
                f"`{row.method}`",
                f"{row.ndcg:.4f}",
                f"{row.ndcg_low:.4f} to {row.ndcg_high:.4f}",
            )
    reviews = map(
        json.loads, (DATA / "amazon-fashion/AMAZON_FASHION_5.json").read_text().splitlines()
    )
    stars = {
        r["reviewText"].strip(): r["overall"]
        for r in reviews
        if r.get("reviewText") and r["overall"]
    }
    rec = Recommender()
    rec.load([{"user": 1, "item": 1, "comment": text} for text in stars], sentiment=True)
    kinds = {e["text"]: e["kind"] for e in rec._store.read()[0].events.to_pylist()}
    header("Stars", "Different reviews", "Read as likes", "Read as dislikes", "Left as they were")
    for label, group in (("4 or 5", (4, 5)), ("3", (3,)), ("1 or 2", (1, 2))):
        own = [kinds[text] for text, star in stars.items() if star in group]
        line(
            label,
            len(own),
            *(f"{own.count(k) / len(own):.0%}" for k in ("like", "dislike", "interacted")),
        )


def cost() -> None:
    """`evaluate` as a process, and where its time goes on Gowalla."""
    header("Work", "Time")
    command = [*RECGRAPH, "evaluate", "--db", common.store("ml-100k")]
    line(
        "`recgraph evaluate` on ML-100k",
        common.spell(common.race({"": lambda: common.run(*command)}, 3)[""]),
    )
    setup = Setup(None, TrialRequest(**GOWALLA, sample=5000))
    trial = setup.trial(setup.given, Workers())
    model, lists = parse_spec(WALK).fit(trial.graph), []
    scoring = ranking = 0.0
    for block in range(0, len(trial.users), model.block_size):
        queries = Queries.of_users(trial.graph, trial.users[block : block + model.block_size])
        start = time.perf_counter()
        scores = model.score(queries)
        scored = time.perf_counter()
        lists.append(best(scores, 10, queries.hidden).columns)
        scoring, ranking = scoring + scored - start, ranking + time.perf_counter() - scored
    ranking += seconds(lambda: trial.judge(np.concatenate(lists)))
    line(
        "Gowalla, 5,000 users: scoring / ranking and metrics", f"{scoring:.2f} s / {ranking:.2f} s"
    )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    PARTS = (published, tuned, gowalla, against_implicit, against_irspack)
    PARTS += (every_method, behaviour, cold_start, cost)
    for part in PARTS:
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
