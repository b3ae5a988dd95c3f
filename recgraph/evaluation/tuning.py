"""Searching on a validation split, and then testing the winner once, beside the default."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain
from time import perf_counter

from ..errors import UsageError, on_command_line, option, require
from ..graph.weighting import Weighting
from ..methods import DEFAULT_METHOD, parse_spec
from ..methods.auto import resolved
from ..methods.hybrid import Blend
from ..methods.shared.base import Method, Predictor
from ..methods.shared.parameters import Parameterized
from ..rows import Rows
from ..support.cluster import workers_at
from . import advice
from .candidates import to_tune
from .compare import Entrants, Results, entrants_for, measure, report
from .outcome import Outcome
from .search import Found, Search, outcome_of
from .search import suggest as suggest
from .setup import Setup
from .splits import Split
from .trial import Trial

_VALIDATION_USERS = 5_000
# Where the caller names no method, this many of the best are searched, and this many blended.
_SEARCHED, _BLENDED = 4, 3
_IDLE_FOR_PREDICTORS = (
    *("n", "pooled", "fallback", "sample", "include_seen"),
    *("min_rating", "weight_by", "half_life", "cluster"),
)


@dataclass
class Tuned:
    """The rows to show, winner first. `objection` says why the winner is not worth saving."""

    rows: Rows
    winner: Found
    objection: str | None


def search_all(
    setup: Setup, methods: list[Parameterized], budget: float, trials: int | None, weights: bool
) -> Tuned:
    """Tune some methods or, with none, all that suit the events, which the default then joins."""
    predicting = _check(setup, methods, weights)
    if not budget > 0 or (trials is not None and trials < 1):
        raise UsageError("The budget and the number of trials must be above 0.")
    require("optuna", "tune").logging.set_verbosity(40)
    later = setup.splits()
    outer = next(later)
    # The default is tried as it stands, under the weighting that is saved with it.
    default = parse_spec(setup.default(predicting))
    saved = Weighting.resolve({"as_of": setup.request.as_of}, setup.log.metadata, None)
    with workers_at(setup.request.cluster) as workers:
        validation = list(setup.trials(_inner(setup, outer), workers, _VALIDATION_USERS))
        search, deadline = Search(setup, validation, weights), perf_counter() + budget
        present = Found(default, search.score(default, saved))
        if methods:
            found = _search_named(search, methods, deadline, trials)
        else:
            found = [present, *_search_suited(search, default, deadline, budget / 2, trials)]
        found.sort(key=lambda each: each.loss)
        winner = found[0]
        weighting = saved if winner is present else setup.weighting(outer, winner.weighting)
        if (winner.method.key, weighting) == (default.key, saved):
            present = winner
        label = _label_of_default(winner, present)
        entrants: Entrants = entrants_for(setup, [winner.method])
        if predicting:
            entrants = {"baseline": entrants["baseline"]}
        entrants[winner.method.spec] = partial(_under, weighting, winner.method)
        if present is not winner:
            entrants[label] = partial(_under, saved, default)
        tests = chain([outer], later if setup.kind == "next" else [])
        results = measure(entrants, setup.trials(tests, workers))
    outcomes = results.outcomes[winner.method.spec], results.outcomes[label]
    objection = _objection(winner, present, *outcomes)
    return Tuned(_rows(setup, found, present, results, objection), winner, objection)


def _check(setup: Setup, methods: list[Parameterized], weights: bool) -> bool:
    """Refuse what does not go together, and say whether the methods are predictors."""
    kinds = {isinstance(method, Predictor) for method in methods}
    if len(kinds) > 1:
        raise UsageError("Tune methods that rank and methods that predict ratings separately.")
    if True not in kinds:
        return False
    if weights:
        raise UsageError(f"{option('weights', True)} does not apply to predictors.")
    setup.request.refuse(_IDLE_FOR_PREDICTORS, "does not apply to predictors.")
    entrants_for(setup, methods)  # This refuses a split that tests only lists.
    return True


def _inner(setup: Setup, outer: Split) -> Iterator[Split]:
    """The validation splits, which hold none of the test events."""
    if outer.validation:
        return iter([Split(outer.kind, outer.train, outer.validation)])
    return setup.divide(outer.train, "random" if outer.kind == "given" else outer.kind)


def _search_named(
    search: Search, methods: list[Parameterized], deadline: float, trials: int | None
) -> list[Found]:
    """Each method gets an equal share of the time. A bare `hybrid` blends the others' winners."""
    found: list[Found] = []
    for method in sorted(methods, key=lambda method: isinstance(method, Blend)):
        if isinstance(method, Blend) and not method.settings() and len(found) > 1:
            method = Blend([each.method for each in found])
        stop = perf_counter() + (deadline - perf_counter()) / (len(methods) - len(found))
        start = search.start(method)
        found.append(search.improve(method, start, stop - perf_counter(), trials))
    return found


def _search_suited(
    search: Search, default: Parameterized, deadline: float, least: float, trials: int | None
) -> list[Found]:
    """Try each method once, search the best few, and then the weights of blends.

    The searches get at `least` so many seconds, however long the first trials take.
    """
    methods = {method.name: method for method in map(parse_spec, to_tune(search.setup))}
    found = {name: search.start(method) for name, method in methods.items()}
    if default.name in methods and default.settings():  # Its search goes on from what is saved.
        tuned_before = Found(default, search.score(default))
        found[default.name] = min(found[default.name], tuned_before, key=lambda each: each.loss)

    def best_first() -> list[str]:
        return sorted(found, key=lambda name: found[name].loss)

    searched = [name for name in best_first() if search.weights or methods[name].search_space()]
    searched, blends = searched[:_SEARCHED], _blend_of_default(search, default)
    deadline = max(deadline, perf_counter() + least)
    for done, name in enumerate(searched):
        share = (deadline - perf_counter()) / (len(searched) + len(blends) + 1 - done)
        found[name] = search.improve(methods[name], found[name], share, trials)
    parts = [found[name].method for name in best_first()[:_BLENDED]]
    if len(parts) > 1:
        blends.append(Blend(parts))
    results = [*found.values(), *_search_named(search, blends, deadline, trials)]
    usual = parse_spec(DEFAULT_METHOD)
    if usual.key != default.key:
        results.append(Found(usual, search.score(usual)))
    return results


def _blend_of_default(search: Search, default: Parameterized) -> list[Parameterized]:
    """The blend that the default is, or that it chooses from the validation's training events."""
    if not isinstance(default, Method):
        return []
    trial = search.validation[0]
    chosen, _ = resolved(default, trial.graph, trial.include_seen)
    return [chosen] if isinstance(chosen, Blend) else []


def _under(weighting: Weighting, method: Parameterized, trial: Trial) -> Outcome:
    return outcome_of(method, trial.reweighted(weighting))


def _label_of_default(winner: Found, present: Found) -> str:
    """A name for the default's results. The winner may be the same method, otherwise weighted."""
    spec = present.method.spec
    return f"{spec} as saved" if winner is not present and winner.method.spec == spec else spec


def _objection(winner: Found, present: Found, tested: Outcome, default: Outcome) -> str | None:
    """Why the winner should not take the default's place, if there is a reason."""
    if winner is present:
        return "The winner is the default already."
    figure, sign = ("rmse", 1) if isinstance(winner.method, Predictor) else ("ndcg", -1)
    start = f"The default, {present.method.spec}, did"
    if winner.loss > present.loss:
        return f"{start} better on the validation split."
    if sign * (tested.figure(figure) or 0) > sign * (default.figure(figure) or 0):
        return f"{start} better on the test split."
    return None


def _rows(
    setup: Setup, found: list[Found], present: Found, results: Results, objection: str | None
) -> Rows:
    tested, winner = report(setup, results), found[0]
    figure = "rmse" if isinstance(winner.method, Predictor) else "ndcg"
    others = ("precision", "recall", "mae")
    shown = [name for name in tested.columns if name.startswith(figure) or name in others]
    by_label = {row["method"]: row for row in tested.to_dicts()}
    labels = {winner: winner.method.spec, present: _label_of_default(winner, present)}
    records = []
    for each in dict.fromkeys([*found, present]):
        test = by_label.pop(labels.get(each), {})
        records.append(
            {"method": each.method.spec, "weighting": _flags(each.weighting) or None}
            | {"validation": each.score, "trials": each.trials}
            | {name: test.get(name) for name in shown}
            | {"default": each is present}
        )
    places = {each.method.key: place for place, each in enumerate(found) if not each.weighting}
    for label, test in by_label.items():  # The baselines, which may have been tried as well.
        figures, key = {name: test.get(name) for name in shown}, parse_spec(label).key
        if key in places:
            records[places[key]] |= figures
        else:
            records.append({"method": label, **figures, "default": False})
    notices = [
        f"{tested.notices[0]} `validation` is the {figure.upper()} that the search saw; "
        "the other figures are from the test split.",
        f"The winner: {_as_options({'method': winner.method.spec, **winner.weighting})}",
    ]
    if objection:
        notices.append(objection)
    if tested[0].method not in labels.values():
        notices.append(f"On the test split, {tested[0].method} did better than the winner.")
    notices += advice.warnings(setup, tested, results.future, results.repeats)
    return Rows.of(records, notices, ("method", "weighting", "validation", "trials"))


def _flags(weighting: Mapping[str, object]) -> str:
    """Options as the command line takes them, for a field that reads the same everywhere."""
    with on_command_line():
        return _as_options(weighting)


def _as_options(options: Mapping[str, object]) -> str:
    return " ".join(option(name, value) for name, value in options.items())
