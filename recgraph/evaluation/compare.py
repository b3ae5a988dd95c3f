"""The `evaluate` verb: several methods on the same splits, and which of them is best."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from ..errors import UsageError
from ..methods import DEFAULT_METHOD, parse_spec
from ..methods.base import Method, Predictor
from ..rows import Rows
from ..support.arrays import Array
from ..support.ids import as_list
from ..support.workers import workers_at
from .metrics import ACCURACY, interval, paired_p_value
from .peers import numbered, read_lists
from .setup import Setup
from .trial import Outcome, Trial

_TRAVERSALS = ("path-count", "short-path", "low-degree", "paths", "user-cf", "item-cf")
_ORDER = (
    *("method", *ACCURACY[:3], "ndcg_low", "ndcg_high", "rmse", "rmse_low", "rmse_high", "mae"),
    *("p_value", *ACCURACY[3:], "coverage", "gini", "popularity", "novelty", "diversity"),
    *("long_tail", "users", "cold_users", "cold_precision", "cold_recall", "cold_ndcg"),
    *("cold_rmse", "fit_seconds", "query_ms"),
)
Entrants = dict[str, Callable[[Trial], Outcome]]


def evaluate(setup: Setup, specs: Any, lists: Any, reranking: Mapping[str, float]) -> Rows:
    """A row a method, best first."""
    lists = lists if isinstance(lists, Mapping) else {str(path): path for path in as_list(lists)}
    entrants = entrants_for(as_list(specs) or ([] if lists else usual_methods(setup)), reranking)
    if setup.kind == "cold-items":
        entrants |= entrants_for(["random"], {})
    if lists and not setup.given:
        raise UsageError("Another system's lists need the --train and --test that it was given.")
    for name, source in lists.items():
        found = read_lists(source)
        entrants[name] = partial(
            lambda n, f, trial: trial.judge(numbered(f, trial, n)), name, found
        )
    with workers_at(setup.options.get("cluster")) as workers:
        trials = (setup.trial(split, workers) for split in setup.splits())
        outcomes = [{name: run(trial) for name, run in entrants.items()} for trial in trials]
    return report(setup, {name: [each[name] for each in outcomes] for name in entrants})


def usual_methods(setup: Setup) -> list[str]:
    """The methods that can work under a split: the traversals, unless it is a cold start."""
    log = setup.log
    if setup.kind == "cold-users":
        return ["friends"] * bool(log.friends.nnz) + ["demographic"] * bool(
            log.users.attribute_names
        )
    if setup.kind == "cold-items":
        return ["content"] + ["links"] * bool(log.links.nnz)
    return [log.metadata.defaults.get("method", DEFAULT_METHOD), *_TRAVERSALS]


def entrants_for(specs: list[Any], reranking: Mapping[str, Any]) -> Entrants:
    """The methods by label, beside `popular`, and beside `baseline` if any is a predictor."""
    methods = [parse_spec(spec) for spec in specs]
    methods += [parse_spec("baseline")] * any(isinstance(each, Predictor) for each in methods)
    reranking = {name: amount for name, amount in reranking.items() if amount}
    flags = "".join(f" --{name} {amount:g}" for name, amount in reranking.items())
    entrants: Entrants = {}
    for method in [*methods, parse_spec("popular")]:
        if isinstance(method, Predictor):
            entrants[method.spec] = partial(Trial.predict, method=method)
        elif isinstance(method, Method):
            entrants[method.spec] = partial(Trial.rank, method=method)
            if method in methods:
                entrants[method.spec + flags] = partial(Trial.rank, method=method, **reranking)
    return entrants


def report(setup: Setup, outcomes: Mapping[str, list[Outcome]]) -> Rows:
    """Means over the splits, with intervals, and a paired test of each method against the best."""
    records: dict[str, dict[str, Any]] = {
        name: {"method": name} | _mean(each) for name, each in outcomes.items()
    }
    ordered, notices = [], []
    for measure, sign in (("ndcg", -1), ("rmse", 1)):
        names = [name for name, record in records.items() if measure in record]
        names.sort(key=lambda name: sign * (records[name][measure] or 0))
        by_user = {name: _by_user(outcomes[name]) for name in names}
        for name in names:
            record, reach = records[name], interval(by_user[name])
            if reach is not None:
                value = record[measure]
                reach /= 1 if measure == "ndcg" else 2 * (value or 1)  # from the squared error's
                record |= {
                    f"{measure}_low": max(0, value - reach),
                    f"{measure}_high": value + reach,
                }
            if name != names[0]:
                record["p_value"] = paired_p_value(by_user[name], by_user[names[0]])
        ordered += [records[name] for name in names]
        if len(names) > 1 and records[names[0]]["users"]:
            what = f"NDCG@{setup.n}" if measure == "ndcg" else "RMSE"
            notices.append(_verdict(what, names[0], names[1], records[names[1]]["p_value"]))
    fields = [name for name in _ORDER if any(name in record for record in ordered)]
    return Rows.of(ordered, [_about_users(setup.kind, ordered[0]), *notices], fields)


def _mean(outcomes: list[Outcome]) -> dict[str, Any]:
    record: dict[str, Any] = {}
    for name in outcomes[0].record:
        values = [v for each in outcomes if (v := each.record.get(name)) is not None]
        mean = float(np.mean(values)) if values else None
        record[name] = round(mean or 0) if name.endswith("users") else mean
    return record


def _by_user(outcomes: list[Outcome]) -> Array:
    """One value a user, because the same user in several folds is not several samples."""
    _, which = np.unique(np.concatenate([each.users for each in outcomes]), return_inverse=True)
    return np.bincount(which, np.concatenate([each.values for each in outcomes])) / np.bincount(
        which
    )


def _verdict(measure: str, best: str, second: str, p_value: float | None) -> str:
    start = f"{best} has the best {measure}"
    if p_value is None:
        return f"{start}, but there are too few users to test that."
    test = f"paired t-test, p = {p_value:.2g}"
    if p_value < 0.05:
        return f"{start}, and really beats {second} ({test})."
    return f"{start}, but its lead over {second} may be chance ({test})."


def _about_users(kind: str, record: Mapping[str, Any]) -> str:
    start, users, cold = f"Split: {kind}.", record["users"], record["cold_users"]
    if kind == "cold-users":
        return f"{start} The figures are for {users:,} users whose events were hidden."
    hidden = " Only the items whose events were hidden are ranked." * (kind == "cold-items")
    others = f" {cold:,} more have no history in training, and are in the cold_ fields." * bool(
        cold
    )
    return f"{start}{hidden} The figures are for {users:,} users with a history.{others}"
