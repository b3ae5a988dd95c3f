"""The `tune` verb: search on a validation split, then measure the winner once on the test split."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import numpy as np

from ..errors import RecgraphError, UsageError, require
from ..graph.log import Log
from ..graph.weighting import WEIGHT_BY, Weighting
from ..methods import parse_spec
from ..methods.base import Method, Predictor
from ..methods.hybrid import Blend
from ..methods.parameters import Parameterized, Span
from ..rows import Rows
from ..support.clock import NO_TIME, SECOND
from ..support.ids import as_list
from ..support.progress import progress
from ..support.workers import workers_at
from .compare import entrants_for, report
from .setup import Setup
from .trial import Trial

_USUAL = ("personal-rank", "paths", "user-cf", "item-cf")
_VALIDATION_USERS, _FEW_USERS = 5_000, 30


@dataclass
class Found:
    """The best of one method's trials. `weighting` holds the options that were searched."""

    method: Parameterized
    score: float
    trials: int
    weighting: dict[str, Any] = field(default_factory=dict)


def tune(
    setup: Setup, specs: Any, budget: float, trials: int | None, weights: bool
) -> tuple[Rows, dict[str, Any]]:
    """The rows to show, winner first, and the defaults that `--save` would store."""
    methods = [parse_spec(spec) for spec in as_list(specs) or _USUAL]
    predicting = isinstance(methods[0], Predictor)
    if any(isinstance(method, Predictor) != predicting for method in methods):
        raise UsageError("Tune methods that rank and methods that predict ratings separately.")
    if not budget > 0 or (trials is not None and trials < 1):
        raise UsageError("The budget and the number of trials must be above 0.")
    require("optuna", "tune").logging.set_verbosity(40)
    outer = next(setup.splits())

    inner = list(setup.divide(outer.train, "random" if setup.given else setup.kind))
    found: list[Found] = []
    with workers_at(setup.options.get("cluster")) as workers:
        validation = [setup.trial(split, workers, _VALIDATION_USERS) for split in inner]
        deadline = perf_counter() + budget
        methods.sort(key=lambda method: isinstance(method, Blend))
        for done, method in enumerate(methods):
            if isinstance(method, Blend) and not method.settings() and len(found) > 1:
                method = Blend([each.method for each in found])
            share = (deadline - perf_counter()) / (len(methods) - done)
            search = _Search(setup, validation, method, weights and not predicting)
            found.append(search.run(share, trials))
        found.sort(key=lambda each: each.score if predicting else -each.score)
        winner, test = found[0], setup.trial(outer, workers)
        tuned = test.reweighted(setup.resolve(outer, **winner.weighting))
        outcomes = {
            name: [run(tuned if name == winner.method.spec else test)]
            for name, run in entrants_for([winner.method], {}).items()
            if not (predicting and name == "popular")
        }
    return _rows(setup, found, report(setup, outcomes)), _defaults(setup, winner)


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
        sampler = optuna.samplers.TPESampler(seed=self.setup.options.get("seed", 0))
        sign = 1 if isinstance(method, Predictor) else -1
        study, deadline = optuna.create_study(sampler=sampler), perf_counter() + seconds
        log, base = self.validation[0].split.train, self.validation[0].weighting
        space |= _weighting_space(log, base, self.setup.weighting) if self.weights else {}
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

    def _score(self, method: Parameterized, weighting: Mapping[str, Any]) -> float:
        scores = []
        for trial in self.validation:
            if weighting:
                trial = trial.reweighted(self.setup.resolve(trial.split, **weighting))
            if isinstance(method, Method):
                scores.append(trial.rank(method).record["ndcg"])
            elif isinstance(method, Predictor):
                scores.append(trial.predict(method).record["rmse"])
        if None in scores:
            raise RecgraphError("No validation user has a history. Try --split random.")
        return float(np.mean(scores))

    def _weighting(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """The values whose names start with a dash, as weighting options."""
        options = {name[1:]: value for name, value in values.items() if name[0] == "-"}
        kinds = {
            n.removeprefix("kind "): options.pop(n) for n in list(options) if n.startswith("kind ")
        }
        if kinds:
            options["kind_weight"] = dict(self.setup.weighting.get("kind_weight", {})) | kinds
        if "half_life" in options:
            options["half_life"] = f"{options['half_life']:f}".rstrip("0").rstrip(".") + "d"
        return options


def _weighting_space(log: Log, base: Weighting, given: Mapping[str, Any]) -> dict[str, Any]:
    """What the user has not fixed: each liked kind's weight, the half-life and the edge weight."""
    space: dict[str, Any] = {} if "weight_by" in given else {"-weight_by": WEIGHT_BY}
    fixed = {kind.lower() for kind in given.get("kind_weight", {})}
    liked = [kind for kind in log.kinds if base.weight_of(kind) > 0]
    if len(liked) > 1:
        space |= {f"-kind {kind}": Span(0.1, 10, log=True) for kind in liked if kind not in fixed}
    times = log.events.time[log.events.time != NO_TIME]
    days = np.ptp(times) / SECOND / 86_400 if len(times) else 0
    if days >= 0.01 and "half_life" not in given:
        space["-half_life"] = Span(days / 100, days * 10, log=True)
    return space


def suggest(asked: Any, name: str, space: Span | tuple[Any, ...]) -> Any:
    """Have an Optuna trial choose one value."""
    if not isinstance(space, Span):
        return asked.suggest_categorical(name, space)
    value = asked.suggest_float(name, space.low, space.high, log=space.log)
    # Rounded before it is tried, so that the printed SPEC is exactly what was measured.
    return round(value) if space.whole else float(f"{value:.2g}" if space.log else f"{value:.2f}")


def _rows(setup: Setup, found: list[Found], tested: Rows) -> Rows:
    winner, results = found[0], {row["method"]: row for row in tested.to_dicts()}
    measure = "rmse" if isinstance(winner.method, Predictor) else "ndcg"
    shown = [
        n for n in tested.columns if n.startswith(measure) or n in ("precision", "recall", "mae")
    ]

    def record(spec: str, each: Found | None) -> dict[str, Any]:
        searched = {} if each is None else {"validation": each.score, "trials": each.trials}
        test = results.pop(spec, {}) if each in (winner, None) else {}
        flags = each and _flags(each.weighting)
        return (
            {"method": spec, "weighting": flags or None}
            | searched
            | {n: test.get(n) for n in shown}
        )

    records = [record(each.method.spec, each) for each in found]
    records += [record(spec, None) for spec in list(results)]
    notices = [
        f"{tested.notices[0]} `validation` is the {measure.upper()} that the search saw; "
        "the other figures are from the test split.",
        f"The winner: -m {winner.method.spec} {_flags(winner.weighting)}".strip(),
    ]
    best = tested[0]
    if best.users < _FEW_USERS:
        notices.append("So few users say little. Try --split random or folds, or load more data.")
    elif best.method != winner.method.spec:
        notices.append(f"On the test split, {best.method} did better than the winner.")
    return Rows.of(records, notices, ("method", "weighting", "validation", "trials"))


def _flags(weighting: Mapping[str, Any]) -> str:
    words = [f"--kind-weight {kind}={w:g}" for kind, w in weighting.get("kind_weight", {}).items()]
    others = (name for name in weighting if name != "kind_weight")
    return " ".join(words + [f"--{name.replace('_', '-')} {weighting[name]}" for name in others])


def _defaults(setup: Setup, winner: Found) -> dict[str, Any]:
    """The winner, with the weighting that it won under. `as_of` is a question, not a setting."""
    if isinstance(winner.method, Predictor):
        return {"predictor": winner.method.spec}
    saved = dict(setup.log.metadata.defaults.get("weighting", {}))
    resolved = Weighting.resolve(
        setup.weighting | winner.weighting, setup.log.metadata, setup.log.kinds
    )
    for name in (setup.weighting | winner.weighting).keys() - {"as_of"}:
        saved[name] = getattr(resolved, name)
        if name == "half_life":
            saved[name] = f"{resolved.half_life:f}s" if resolved.half_life else "none"
    return {"method": winner.method.spec, "weighting": saved}
