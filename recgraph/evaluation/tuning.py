"""Searching on a validation split, and then measuring the winner once on the test split."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from time import perf_counter
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from ..errors import RecgraphError, UsageError, on_command_line, option, require
from ..graph.log import Log
from ..graph.weighting import Weighting
from ..methods import parse_spec
from ..methods.base import Method, Predictor
from ..methods.hybrid import Blend
from ..methods.parameters import Parameterized, Span
from ..request import WEIGHT_BY, Request
from ..rows import Rows
from ..support.clock import NO_TIME, SECOND
from ..support.ids import as_list
from ..support.progress import progress
from ..support.workers import workers_at
from .compare import Specs, entrants_for, report
from .setup import Setup
from .trial import Trial

if TYPE_CHECKING:
    import optuna

Value: TypeAlias = str | float | None
Space: TypeAlias = Span | tuple[Value, ...]
_USUAL = ("personal-rank", "paths", "user-cf", "item-cf")
_VALIDATION_USERS, _FEW_USERS = 5_000, 30


@dataclass
class Found:
    """The best of one method's trials. `weighting` holds the options that were searched."""

    method: Parameterized
    score: float
    trials: int
    weighting: dict[str, object] = field(default_factory=dict)


def search_all(
    setup: Setup, specs: Specs, budget: float, trials: int | None, weights: bool
) -> tuple[Rows, Found]:
    """The rows to show, winner first, and the winner."""
    methods = [parse_spec(spec) for spec in as_list(specs) or _USUAL]
    predicting = isinstance(methods[0], Predictor)
    if any(isinstance(method, Predictor) != predicting for method in methods):
        raise UsageError("Tune methods that rank and methods that predict ratings separately.")
    if predicting:
        if weights:
            raise UsageError(f"{option('weights', True)} does not apply to predictors.")
        idle = (
            "n",
            "pooled",
            "fallback",
            "sample",
            "min_rating",
            "weight_by",
            "half_life",
            "cluster",
        )
        setup.request.refuse(idle, "does not apply to predictors.")
    if not budget > 0 or (trials is not None and trials < 1):
        raise UsageError("The budget and the number of trials must be above 0.")
    require("optuna", "tune").logging.set_verbosity(40)
    outer = next(setup.splits())

    inner = list(setup.divide(outer.train, "random" if setup.given else setup.kind))
    found: list[Found] = []
    with workers_at(setup.request.cluster) as workers:
        validation = [setup.trial(split, workers, _VALIDATION_USERS) for split in inner]
        deadline = perf_counter() + budget
        methods.sort(key=lambda method: isinstance(method, Blend))
        for done, method in enumerate(methods):
            if isinstance(method, Blend) and not method.settings() and len(found) > 1:
                method = Blend([each.method for each in found])
            share = (deadline - perf_counter()) / (len(methods) - done)
            search = _Search(setup, validation, method, weights)
            found.append(search.run(share, trials))
        found.sort(key=lambda each: each.score if predicting else -each.score)
        winner, test = found[0], setup.trial(outer, workers)
        tuned = test.reweighted(setup.weighting(outer, winner.weighting))
        outcomes = {
            name: [run(tuned if name == winner.method.spec else test)]
            for name, run in entrants_for([winner.method]).items()
            if not (predicting and name == "popular")
        }
    return _rows(found, report(setup, outcomes, test.repeats)), winner


@dataclass
class _Search:
    setup: Setup
    validation: list[Trial]
    method: Parameterized
    weights: bool

    def run(self, seconds: float, trials: int | None) -> Found:
        """Optuna's TPE, starting from the defaults. It always finishes that first trial."""
        import optuna

        method, space = self.method, self.method.search_space()
        sampler = optuna.samplers.TPESampler(seed=self.setup.request.seed)
        sign = 1 if isinstance(method, Predictor) else -1
        study, deadline = optuna.create_study(sampler=sampler), perf_counter() + seconds
        log, base = self.validation[0].split.train, self.validation[0].weighting
        if self.weights:
            space |= _weighting_space(log, base, self.setup.request)
        with progress(
            f"Tuning {method.name}", trials or round(seconds), "trials" if trials else "s"
        ) as bar:
            start = method.varied({n: v for n, v in method.values().items() if n in space})
            best = Found(start, self._score(start, {}), 1)
            tried: dict[str, float] = {}
            while space and best.trials != trials and (trials or perf_counter() < deadline):
                asked, started = study.ask(), perf_counter()
                values = {name: suggest(asked, name, each) for name, each in space.items()}
                candidate = method.varied({n: v for n, v in values.items() if n[0] != "-"})
                weighting, key = self._weighting(values), repr(values)
                tried[key] = tried.get(key) or self._score(candidate, weighting)
                study.tell(asked, sign * tried[key])
                if sign * tried[key] < sign * best.score:
                    best = Found(candidate, tried[key], best.trials, weighting)
                best.trials += 1
                bar.update(1 if trials else perf_counter() - started)
        return best

    def _score(self, method: Parameterized, weighting: Mapping[str, object]) -> float:
        scores = []
        for trial in self.validation:
            if weighting:
                trial = trial.reweighted(self.setup.weighting(trial.split, weighting))
            if isinstance(method, Method):
                scores.append(trial.rank(method).record["ndcg"])
            elif isinstance(method, Predictor):
                scores.append(trial.predict(method).record["rmse"])
        if None in scores:
            raise RecgraphError(
                f"No validation user has a history. Try {option('split', 'random')}."
            )
        return float(np.mean([score or 0 for score in scores]))

    def _weighting(self, values: Mapping[str, Value]) -> dict[str, object]:
        """The values whose names start with a dash, as weighting options."""
        options: dict[str, object] = {}
        kinds = {n.removeprefix("-kind "): v for n, v in values.items() if n.startswith("-kind ")}
        if kinds:
            options["kind_weight"] = {**(self.setup.request.kind_weight or {}), **kinds}
        if "-weight_by" in values:
            options["weight_by"] = values["-weight_by"]
        if "-half_life" in values:
            options["half_life"] = f"{values['-half_life']:f}".rstrip("0").rstrip(".") + "d"
        return options


def _weighting_space(log: Log, base: Weighting, given: Request) -> dict[str, Space]:
    """What the user has not fixed: each liked kind's weight, the half-life and the edge weight."""
    space: dict[str, Space] = {} if given.weight_by else {"-weight_by": WEIGHT_BY}
    fixed = {kind.lower() for kind in given.kind_weight or {}}
    liked = [kind for kind in log.kinds if base.weight_of(kind) > 0]
    if len(liked) > 1:
        space |= {f"-kind {kind}": Span(0.1, 10, log=True) for kind in liked if kind not in fixed}
    times = log.events.time[log.events.time != NO_TIME]
    days = np.ptp(times) / SECOND / 86_400 if len(times) else 0
    if days >= 0.01 and given.half_life is None:
        space["-half_life"] = Span(days / 100, days * 10, log=True)
    return space


def suggest(asked: "optuna.Trial", name: str, space: Space) -> Value:
    """Have an Optuna trial choose one value."""
    if not isinstance(space, Span):
        return asked.suggest_categorical(name, space)
    value = asked.suggest_float(name, space.low, space.high, log=space.log)
    # Rounded before it is tried, so that the printed SPEC is exactly what was measured.
    return round(value) if space.whole else float(f"{value:.2g}" if space.log else f"{value:.2f}")


def _rows(found: list[Found], tested: Rows) -> Rows:
    winner, results = found[0], {row["method"]: row for row in tested.to_dicts()}
    measure = "rmse" if isinstance(winner.method, Predictor) else "ndcg"
    shown = [
        n for n in tested.columns if n.startswith(measure) or n in ("precision", "recall", "mae")
    ]

    def record(spec: str, each: Found | None) -> dict[str, object]:
        found: dict[str, object] = {"method": spec}
        if each:
            found |= {"weighting": _flags(each.weighting) or None}
            found |= {"validation": each.score, "trials": each.trials}
        test = results.pop(spec, {}) if each in (winner, None) else {}
        return found | {name: test.get(name) for name in shown}

    records = [record(each.method.spec, each) for each in found]
    records += [record(spec, None) for spec in list(results)]
    notices = [
        f"{tested.notices[0]} `validation` is the {measure.upper()} that the search saw; "
        "the other figures are from the test split.",
        f"The winner: {_as_options({'method': winner.method.spec, **winner.weighting})}",
        *(notice for notice in tested.notices if "left out" in notice),
    ]
    best = tested[0]
    if best.users < _FEW_USERS:
        notices.append(
            f"So few users say little. Try {option('split', 'folds')}, or load more data."
        )
    elif best.method != winner.method.spec:
        notices.append(f"On the test split, {best.method} did better than the winner.")
    return Rows.of(records, notices, ("method", "weighting", "validation", "trials"))


def _flags(weighting: Mapping[str, object]) -> str:
    """Options as the command line takes them, for a field that reads the same everywhere."""
    with on_command_line():
        return _as_options(weighting)


def _as_options(options: Mapping[str, object]) -> str:
    return " ".join(option(name, value) for name, value in options.items())
