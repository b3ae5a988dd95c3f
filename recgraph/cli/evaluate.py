"""The `evaluate` command."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..evaluation.request import TrialRequest
from .options import (
    command,
    html,
    is_given,
    is_short_table,
    method_specs,
    options_of,
    repeated,
    wide_flag,
)

if TYPE_CHECKING:
    from ..recommender import Recommender
    from ..rows import Rows


@command("wide")
@method_specs
@options_of("evaluate", request=TrialRequest)
@repeated("--lists", metavar="FILE", help="Another system's lists: user, item, rank.", is_path=True)
@wide_flag
@html
def evaluate(rec: Recommender, wide: bool, **settings: Any) -> Rows:
    """Compare methods on held-out events, and say whether to keep the default.

    With no -m it compares the default with the methods that suit the data. Popular is always
    there, and trending where there are times. Every item of the catalogue is ranked.

    \b
    Example:
      recgraph evaluate
      recgraph evaluate -m user-cf -m item-cf:neighbors=20 --split folds
    """
    from ..evaluation.summary import summary

    is_short = is_short_table(wide)
    rows = rec.evaluate(**settings)
    if settings["train"] and is_given("db"):
        rows.notices.append("The store was not read, since --train and --test bring the events.")
    return summary(rows, settings["n"]) if is_short else rows
