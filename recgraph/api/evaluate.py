"""The `evaluate` command."""

from pathlib import Path

from ..errors import option
from ..evaluation.compare import PeerLists, Specs, compare
from ..evaluation.request import TrialRequest
from ..evaluation.setup import Setup
from ..rows import Rows
from ..state import State


def evaluate(
    state: State, request: TrialRequest, methods: Specs, lists: PeerLists, html: str | Path | None
) -> Rows:
    """A row a method, best first."""
    if html:  # A missing extra is reported before the work, and not after it.
        from ..output.html.charts import evaluation_page
    if request.has_files:
        request.refuse(["test_share"], f"does not apply to the split that {option('test')} gives.")
    setup = Setup(lambda: state.snapshot().log, request)
    if setup.kind in ("given", "time") and request.sample is None:
        request.refuse(
            ["seed"], f"does not apply to a {setup.kind} split, which has no chance in it."
        )
    rows = compare(setup, methods, lists)
    if html:
        evaluation_page(html, request.n, rows)
    return rows
