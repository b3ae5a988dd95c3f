"""The search for one method's best parameters, on validation trials."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from time import perf_counter
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from ..errors import RecgraphError, option
from ..graph.log import Log
from ..graph.weighting import Weighting
from ..methods.shared.base import Method, Predictor
from ..methods.shared.parameters import Parameterized, Span
from ..request import WEIGHT_BY, Request
from ..support.clock import NO_TIME, SECOND
from ..support.progress import progress
from .outcome import Outcome
from .setup import Setup
from .trial import Trial

if TYPE_CHECKING:
    import optuna

Value: TypeAlias = str | float | None
Space: TypeAlias = Span | tuple[Value, ...]


@dataclass(eq=False)
class Found:
    """The best of one method's trials. `weighting` holds the options that were searched."""

    method: Parameterized
    score: float
    trials: int = 1
    weighting: dict[str, object] = field(default_factory=dict)

    @property
    def loss(self) -> float:
        """The score, with the sign under which less is better."""
        return self.score if isinstance(self.method, Predictor) else -self.score


def outcome_of(method: Parameterized, trial: Trial) -> Outcome:
    """A method's lists or ratings, measured."""
    if isinstance(method, Predictor):
        return trial.predict(method)
    assert isinstance(method, Method)
    return trial.rank(method)


@dataclass
class Search:
    """With `weights`, the weighting is searched too."""

    setup: Setup
    validation: list[Trial]
    weights: bool

    def start(self, method: Parameterized) -> Found:
        """The first trial, in which the searched parameters have their defaults."""
        space = method.search_space()
        start = method.varied({n: v for n, v in method.values().items() if n in space})
        return Found(start, self.score(start))

    def improve(
        self, method: Parameterized, best: Found, seconds: float, trials: int | None
    ) -> Found:
        """Optuna's TPE, for some seconds or trials after the first."""
        import optuna

        space = method.search_space()
        sampler = optuna.samplers.TPESampler(seed=self.setup.request.seed)
        study, deadline = optuna.create_study(sampler=sampler), perf_counter() + seconds
        log, base = self.validation[0].split.train, self.validation[0].weighting
        if self.weights:
            space |= _weighting_space(log, base, self.setup.request)
        total = trials or max(1, round(seconds))
        with progress(f"Tuning {method.name}", total, "trials" if trials else "s") as bar:
            tried: dict[str, float] = {}
            while space and best.trials != trials and (trials or perf_counter() < deadline):
                asked, started = study.ask(), perf_counter()
                values = {name: suggest(asked, name, each) for name, each in space.items()}
                candidate = method.varied({n: v for n, v in values.items() if n[0] != "-"})
                options, key = self._weighting(values), repr(values)
                if key not in tried:
                    weighting = self.setup.weighting(self.validation[0].split, options)
                    tried[key] = self.score(candidate, weighting)
                found = Found(candidate, tried[key], best.trials, options)
                study.tell(asked, found.loss)
                best = found if found.loss < best.loss else best
                best.trials += 1
                bar.update(1 if trials else perf_counter() - started)
        return best

    def score(self, method: Parameterized, weighting: Weighting | None = None) -> float:
        """The NDCG or the RMSE on the validation trials, perhaps under another weighting."""
        trials = (trial.reweighted(weighting or trial.weighting) for trial in self.validation)
        outcome = Outcome.joined([outcome_of(method, trial) for trial in trials])
        score = outcome.figure("rmse" if isinstance(method, Predictor) else "ndcg")
        if score is None:
            raise RecgraphError(
                f"No validation user has a history. Try {option('split', 'random')}."
            )
        return score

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
