"""The `tune` command."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from ..evaluation.request import TrialRequest
from .options import (
    command,
    is_short_table,
    method_specs,
    options_of,
    wide_flag,
)

if TYPE_CHECKING:
    from ..recommender import Recommender
    from ..rows import Rows


@command()
@method_specs
@options_of("tune", request=TrialRequest)
@click.option("--budget", type=float, metavar="SECONDS", help="The time to search.  [default: 60]")
@click.option("--trials", type=int, help="Trials a method, in the place of a time: repeatable.")
@click.option("--weights", is_flag=True, help="Search kind weights, --weight-by and half-life too.")
@click.option("--save", is_flag=True, help="Make the winner the default, unless it is worse.")
@wide_flag
def tune(rec: Recommender, wide: bool, **settings: Any) -> Rows:
    """Search methods' parameters on a validation split, and test the winner once.

    With no -m it tries every method that suits the data against the default. A parameter that a
    SPEC gives stays fixed.

    \b
    Example:
      recgraph tune -m item-cf -m user-cf --budget 2 --save
    """
    from ..evaluation.summary import tuning_summary

    is_short = is_short_table(wide)
    rows = rec.tune(**settings)
    return tuning_summary(rows, settings["n"]) if is_short else rows
