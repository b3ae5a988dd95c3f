"""The `evaluate` command."""

from pathlib import Path

from ..errors import option
from ..evaluation.compare import PeerLists, Specs, compare
from ..evaluation.moments import is_mostly_timed
from ..evaluation.request import TrialRequest
from ..evaluation.setup import Setup
from ..methods import parse_spec
from ..rows import Rows
from ..state import State
from ..support.ids import as_list
from .listing.own_cypher import with_queries

_WITHOUT_CHANCE = ("given", "time", "last", "last-basket", "strict")


def evaluate(
    state: State, request: TrialRequest, specs: Specs, lists: PeerLists, html: str | Path | None
) -> Rows:
    """A row a method, best first."""
    if html:  # A missing extra is reported before the work, and not after it.
        from ..output.html.charts import evaluation_page
    if request.has_files:
        request.refuse(["test_share"], f"does not apply to the split that {option('test')} gives.")
    methods = [parse_spec(spec) for spec in as_list(specs)]
    setup = Setup(lambda: state.snapshot().log, request)
    read = [with_queries(each, state.store, request, setup.cut_for) for each in methods]
    methods = [method for method, _ in read]
    notices = [warning for _, warnings in read for warning in warnings] + _idle_options(setup)
    if request.write_split is not None:
        from ..evaluation.writing import write_splits

        several = setup.kind == "folds" or (_is_refitted(setup) and request.fits > 1)
        folder = Path(request.write_split).expanduser()
        notices.append(write_splits(setup.splits(), folder, several))
    rows = compare(setup, methods, lists)
    rows.notices += notices
    if html:
        evaluation_page(html, request.n, rows)
    return rows


def _is_refitted(setup: Setup) -> bool:
    return setup.kind == "next" and not setup.given and is_mostly_timed(setup.log.events)


def _idle_options(setup: Setup) -> list[str]:
    """Refuse an option that the split has no use for. Where that is `last`, a notice says so."""
    request, kind = setup.request, setup.kind
    if not _is_refitted(setup):
        request.refuse(["fits"], "needs events with times.")
    by_chance = kind not in _WITHOUT_CHANCE and not setup.given and not _is_refitted(setup)
    if by_chance or request.sample is not None or not request.is_given("seed"):
        return []
    why = f"does not apply to a {kind} split, which has no chance in it."
    if not kind.startswith("last"):
        request.refuse(["seed"], why)
    return [f"{option('seed')} {why}"]
