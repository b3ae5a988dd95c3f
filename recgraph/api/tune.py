"""The `tune` command."""

from ..errors import UsageError, option
from ..evaluation.compare import Specs
from ..evaluation.request import TrialRequest
from ..evaluation.setup import Setup
from ..evaluation.tuning import search_all
from ..methods import parse_spec
from ..methods.shared.base import Predictor
from ..rows import Rows
from ..state import State
from ..support.ids import as_list
from .config import save_defaults, saved_weighting

_USUAL_BUDGET = 60.0


def tune(
    state: State,
    request: TrialRequest,
    specs: Specs,
    budget: float | None,
    trials: int | None,
    weights: bool,
    save: bool,
) -> Rows:
    """A row a method, the winner first."""
    if budget is not None and trials is not None:
        raise UsageError(f"Give {option('budget')} or {option('trials')}, not both.")
    if save:
        state.store.check_writable()
    setup = Setup(lambda: state.snapshot().log, request)
    seconds = _USUAL_BUDGET if budget is None else budget
    methods = [parse_spec(spec) for spec in as_list(specs)]
    tuned = search_all(setup, methods, seconds, trials, weights)
    rows, winner = tuned.rows, tuned.winner
    if tuned.objection:
        if save:
            rows.notices.append("Nothing was saved.")
        return rows
    if not save:
        rows.notices.append(f"It is no worse than the default. {option('save', True)} keeps it.")
        return rows
    if isinstance(winner.method, Predictor):
        written = save_defaults(state, {"predictor": winner.method.spec})
    else:
        saved = state.for_editing().log.metadata.defaults.get("weighting", {})
        weighting = saved_weighting(saved, request.weighting | winner.weighting)
        written = save_defaults(state, {"method": winner.method.spec, "weighting": weighting})
    rows.notices += ["Saved as this store's default.", *written.notices]
    return rows
