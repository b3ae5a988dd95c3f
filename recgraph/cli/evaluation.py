"""The commands that measure methods."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from ..evaluation.request import TrialRequest
from .options import command, html, is_given, options_of, repeated

if TYPE_CHECKING:
    from ..recommender import Recommender
    from ..rows import Rows

_methods = repeated("-m", "--method", "methods", metavar="SPEC", help="Give it once a method.")
_wide = click.option("--wide", is_flag=True, help="Show all in the table, as csv and json do.")


def _is_short(wide: bool) -> bool:
    """Whether to print the short table."""
    as_table = click.get_current_context().params["form"] in (None, "table")
    if wide and not as_table:
        raise click.UsageError("--wide is for tables. The other formats always have every figure.")
    return as_table and not wide


@command("wide")
@_methods
@options_of("evaluate", request=TrialRequest)
@repeated("--lists", metavar="FILE", help="Another system's lists: user, item, rank.", is_path=True)
@_wide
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

    is_short = _is_short(wide)
    rows = rec.evaluate(**settings)
    if settings["train"] and is_given("db"):
        rows.notices.append("The store was not read, since --train and --test bring the events.")
    return summary(rows, settings["n"]) if is_short else rows


@command()
@_methods
@options_of("tune", request=TrialRequest)
@click.option("--budget", type=float, metavar="SECONDS", help="The time to search.  [default: 60]")
@click.option("--trials", type=int, help="Trials a method, in the place of a time: repeatable.")
@click.option("--weights", is_flag=True, help="Search kind weights, --weight-by and half-life too.")
@click.option("--save", is_flag=True, help="Make the winner the default, unless it is worse.")
@_wide
def tune(rec: Recommender, wide: bool, **settings: Any) -> Rows:
    """Search methods' parameters on a validation split, and test the winner once.

    With no -m it tries every method that suits the data against the default. A parameter that a
    SPEC gives stays fixed.

    \b
    Example:
      recgraph tune -m item-cf -m user-cf --budget 2 --save
    """
    from ..evaluation.summary import tuning_summary

    is_short = _is_short(wide)
    rows = rec.tune(**settings)
    return tuning_summary(rows, settings["n"]) if is_short else rows
