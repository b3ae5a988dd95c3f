"""Several methods on the same splits, and which of them is best."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np

from ..errors import UsageError, option
from ..methods import DEFAULT_METHOD, parse_spec
from ..methods.base import Method, Predictor
from ..methods.parameters import Parameterized
from ..rows import Rows
from ..support.arrays import Array
from ..support.ids import as_list
from ..support.workers import workers_at
from .metrics import ACCURACY, Figures, interval, paired_p_value
from .peers import numbered, read_lists
from .setup import Setup
from .trial import Outcome, Trial

Spec: TypeAlias = str | Parameterized
Specs: TypeAlias = Spec | Iterable[Spec] | None
#: Files, or names for files, frames or mappings from a user to their items.
PeerLists: TypeAlias = Mapping[str, object] | Iterable[str | Path] | None
_TRAVERSALS = ("path-count", "short-path", "low-degree", "paths", "user-cf", "item-cf")
_ORDER = (
    *("method", *ACCURACY[:3], "ndcg_low", "ndcg_high", "rmse", "rmse_low", "rmse_high", "mae"),
    *("p_value", *ACCURACY[3:], "coverage", "gini", "popularity", "novelty", "diversity"),
    *("long_tail", "users", "cold_users", "cold_precision", "cold_recall", "cold_ndcg"),
    *("cold_rmse", "fit_seconds", "query_ms"),
)
Entrants = dict[str, Callable[[Trial], Outcome]]


def compare(setup: Setup, specs: Specs, lists: PeerLists) -> Rows:
    """A row a method, best first."""
    request = setup.request
    peers = lists if isinstance(lists, Mapping) else {str(path): path for path in as_list(lists)}
    if peers and not setup.given:
        raise UsageError(
            f"Another system's lists need the {option('train')} and {option('test')} "
            "that it was given."
        )
    methods = [parse_spec(spec) for spec in as_list(specs) or ([] if peers else _usual(setup))]
    if not any(isinstance(method, Method) for method in methods):
        request.refuse(("diversity", "novelty"), "needs a method that ranks.")
    entrants = entrants_for(methods, request.diversity, request.novelty)
    if setup.kind == "cold-items":
        entrants |= entrants_for([parse_spec("random")])
    for name, source in peers.items():
        entrants[name] = partial(_judge_peer, name, read_lists(source))
    outcomes: dict[str, list[Outcome]] = {name: [] for name in entrants}
    with workers_at(request.cluster) as workers:
        for split in setup.splits():
            trial = setup.trial(split, workers)
            for name, run in entrants.items():
                outcomes[name].append(run(trial))
    return report(setup, outcomes, trial.repeats)


def entrants_for(
    methods: list[Parameterized], diversity: float = 0, novelty: float = 0
) -> Entrants:
    """The methods by label, beside `popular`, and beside `baseline` if any is a predictor."""
    if any(isinstance(method, Predictor) for method in methods):
        methods = [*methods, parse_spec("baseline")]
    amounts = {"diversity": diversity, "novelty": novelty}
    varied = "".join(f" --{name} {amount:g}" for name, amount in amounts.items() if amount)
    entrants: Entrants = {}
    for method in [*methods, parse_spec("popular")]:
        if isinstance(method, Predictor):
            entrants[method.spec] = partial(Trial.predict, method=method)
        elif isinstance(method, Method):
            entrants[method.spec] = partial(Trial.rank, method=method)
            if varied and method in methods:
                entrants[method.spec + varied] = partial(
                    Trial.rank, method=method, diversity=diversity, novelty=novelty
                )
    return entrants


def report(setup: Setup, outcomes: Mapping[str, list[Outcome]], repeats: int) -> Rows:
    """Means over the splits, with intervals, and a paired test of each method against the best."""
    records = {name: _mean(each) for name, each in outcomes.items()}
    ordered, notices = [], []
    for measure, sign in (("ndcg", -1), ("rmse", 1)):
        names = [name for name, record in records.items() if measure in record]
        names.sort(key=lambda name: sign * (records[name][measure] or 0))
        by_user = {name: _by_user(outcomes[name]) for name in names}
        for name in names:
            record, reach = records[name], interval(by_user[name])
            if reach is not None:
                value = record[measure] or 0
                if measure == "rmse":  # The interval is that of the squared error.
                    reach /= 2 * (value or 1)
                record[f"{measure}_low"] = max(0, value - reach)
                record[f"{measure}_high"] = value + reach
            if name != names[0]:
                record["p_value"] = paired_p_value(by_user[name], by_user[names[0]])
        ordered += names
        if len(names) > 1 and records[names[0]]["users"]:
            what = f"NDCG@{setup.request.n}" if measure == "ndcg" else "RMSE"
            notices.append(_verdict(what, names[0], names[1], records[names[1]]["p_value"]))
    if repeats:
        notices.append(
            f"{repeats:,} test pairs are in the training events too. They were left out, but for "
            "ratings of pairs that training has no rating of."
        )
    rows = [{"method": name, **records[name]} for name in ordered]
    fields = [name for name in _ORDER if any(name in row for row in rows)]
    return Rows.of(rows, [_about_users(setup.kind, records[ordered[0]]), *notices], fields)


def _usual(setup: Setup) -> list[str]:
    """The methods that can work under a split: the traversals, unless it is a cold start."""
    log = setup.log
    if setup.kind == "cold-users":
        has_data = {"friends": log.friends.nnz, "demographic": len(log.users.attribute_names)}
    elif setup.kind == "cold-items":
        has_data = {"content": 1, "links": log.links.nnz}
    else:
        return [log.metadata.defaults.get("method", DEFAULT_METHOD), *_TRAVERSALS]
    return [name for name, amount in has_data.items() if amount]


def _judge_peer(name: str, lists: Mapping[str, list[str]], trial: Trial) -> Outcome:
    return trial.judge(numbered(lists, trial, name))


def _mean(outcomes: list[Outcome]) -> Figures:
    record: Figures = {}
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


def _about_users(kind: str, record: Figures) -> str:
    sentences, users, cold = [f"Split: {kind}."], record["users"], record["cold_users"]
    if kind == "cold-users":
        return f"{sentences[0]} The figures are for {users:,} users whose events were hidden."
    if kind == "cold-items":
        sentences.append("Only the items whose events were hidden are ranked.")
    sentences.append(f"The figures are for {users:,} users with a history.")
    if cold:
        sentences.append(f"{cold:,} more have no history in training, and are in the cold_ fields.")
    return " ".join(sentences)
