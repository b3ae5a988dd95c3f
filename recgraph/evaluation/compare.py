"""Several methods on the same splits, and which of them is best."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeAlias

from ..errors import UsageError, option
from ..methods import parse_spec
from ..methods.shared.base import Method, Predictor
from ..methods.shared.parameters import Parameterized
from ..rows import Rows
from ..support.cluster import workers_at
from ..support.ids import as_list
from . import advice
from .candidates import baselines, to_compare
from .metrics import ACCURACY
from .outcome import Outcome
from .peers import numbered, read_lists
from .setup import Setup
from .splits import STEPWISE
from .trial import Trial

Spec: TypeAlias = str | Parameterized
Specs: TypeAlias = Spec | Iterable[Spec] | None
#: Files, or names for files, frames or mappings from a user to their items.
PeerLists: TypeAlias = Mapping[str, object] | Iterable[str | Path] | None
Entrants: TypeAlias = dict[str, Callable[[Trial], Outcome]]
# Where no method is named, so many users settle the comparison, and more would only take longer.
_USERS_BY_DEFAULT = 30_000
_ORDER = (
    *("method", *ACCURACY[:3], "ndcg_low", "ndcg_high", "rmse", "rmse_low", "rmse_high", "mae"),
    *("p_value", *ACCURACY[3:], "coverage", "gini", "popularity", "novelty", "diversity"),
    *("long_tail", "users", "cold_users", "cold_precision", "cold_recall", "cold_ndcg"),
    *("cold_rmse", "fit_seconds", "query_ms", "default"),
)


@dataclass
class Results:
    """Each entrant's outcome over all the trials, and what the trials left out or let in."""

    outcomes: dict[str, Outcome] = field(default_factory=dict)
    repeats: int = 0
    #: The share of the training events that are later than the middle one of the test events.
    future: float = 0.0
    is_sampled: bool = False


def compare(setup: Setup, methods: list[Parameterized], lists: PeerLists) -> Rows:
    """A row a method, best first."""
    request = setup.request
    peers = lists if isinstance(lists, Mapping) else {str(path): path for path in as_list(lists)}
    if peers and setup.kind != "given":
        raise UsageError(
            f"Another system's lists need the {option('train')} and {option('test')} "
            f"that it was given, and no {option('split')}."
        )
    sample = None
    if not methods and not peers:
        methods = list(map(parse_spec, to_compare(setup)))
        sample = _USERS_BY_DEFAULT
    if not any(isinstance(method, Method) for method in methods):
        request.refuse(("diversity", "novelty"), "needs a method that ranks.")
    entrants = entrants_for(setup, methods)
    if setup.kind == "cold-items":
        entrants |= entrants_for(setup, [parse_spec("random")])
    for name, source in peers.items():
        entrants[name] = partial(_judge_peer, name, read_lists(source))
    with workers_at(request.cluster) as workers:
        results = measure(entrants, setup.trials(setup.splits(), workers, sample))
    rows = report(setup, results)
    if results.is_sampled and request.sample is None:
        rows.notices.insert(1, f"Those are a sample. {option('sample')} sets another size.")
    if not setup.given and not setup.kind.startswith("cold"):
        rows.notices += advice.what_to_do(setup, rows, results.outcomes)
    rows.notices += advice.warnings(setup, rows, results.future, results.repeats)
    return rows


def entrants_for(setup: Setup, methods: list[Parameterized]) -> Entrants:
    """The methods by label, beside the baselines, and beside `baseline` if any is a predictor."""
    if any(isinstance(method, Predictor) for method in methods):
        if setup.kind in STEPWISE:
            raise UsageError(
                f"{option('split', setup.kind)} tests lists. A predictor of ratings needs another."
            )
        methods = [*methods, parse_spec("baseline")]
    diversity, novelty = setup.request.diversity, setup.request.novelty
    amounts = {"diversity": diversity, "novelty": novelty}
    varied = "".join(f" --{name} {amount:g}" for name, amount in amounts.items() if amount)
    entrants: Entrants = {}
    for method in [*methods, *map(parse_spec, baselines(setup))]:
        if isinstance(method, Predictor):
            entrants[method.spec] = partial(Trial.predict, method=method)
        elif isinstance(method, Method):
            entrants[method.spec] = partial(Trial.rank, method=method)
            if varied and method in methods:
                entrants[method.spec + varied] = partial(
                    Trial.rank, method=method, diversity=diversity, novelty=novelty
                )
    return entrants


def measure(entrants: Entrants, trials: Iterable[Trial]) -> Results:
    """Run every entrant on one trial after another, so that only one graph is held at a time."""
    results = Results()
    parts: dict[str, list[Outcome]] = {name: [] for name in entrants}
    for trial in trials:
        for name, run in entrants.items():
            parts[name].append(run(trial))
        results.is_sampled |= trial.is_sampled
        results.repeats += trial.repeats
        results.future = max(results.future, advice.share_from_the_future(trial.split))
    results.outcomes = {name: Outcome.joined(each) for name, each in parts.items()}
    return results


def report(setup: Setup, results: Results) -> Rows:
    """The figures with their intervals, and a paired test of each method against the best."""
    outcomes, notices = results.outcomes, []
    records: list[dict[str, object]] = []
    for figure, sign in (("ndcg", -1), ("rmse", 1)):
        names = [name for name, outcome in outcomes.items() if figure in outcome.values]
        names.sort(key=lambda name: sign * (outcomes[name].record[figure] or 0))
        default = setup.default(figure == "rmse")
        p_values = {name: outcomes[name].p_value(outcomes[names[0]], figure) for name in names[1:]}
        for name in names:
            records.append({"method": name, **outcomes[name].record, "default": name == default})
            if name in p_values:
                records[-1]["p_value"] = p_values[name]
        if len(names) > 1 and outcomes[names[0]].headline.any():
            what = f"NDCG@{setup.request.n}" if figure == "ndcg" else "RMSE"
            notices.append(advice.verdict(what, names[0], names[1], p_values[names[1]]))
    for name, outcome in outcomes.items():
        if outcome.chosen and not name.startswith(outcome.chosen[0]):
            notices.append(f"From the training events, {name} chose {outcome.chosen[-1]}.")
    fields = [name for name in _ORDER if any(name in record for record in records)]
    about = advice.about_split(setup, outcomes[str(records[0]["method"])])
    return Rows.of(records, [about, *notices], fields)


def _judge_peer(name: str, lists: Mapping[str, list[str]], trial: Trial) -> Outcome:
    return trial.judge(numbered(lists, trial, name))
