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


@command("wide")
@_methods
@options_of("evaluate", request=TrialRequest)
@repeated("--lists", metavar="FILE", help="Another system's lists: user, item, rank.", is_path=True)
@html
def evaluate(rec: Recommender, **settings: Any) -> Rows:
    """Compare methods on held-out events, beside popular.

    With no -m it compares the traversals. Every item of the catalogue is ranked.

    \b
    Example:
      recgraph evaluate
      recgraph evaluate -m user-cf -m item-cf:neighbors=20 --split folds
    """
    rows = rec.evaluate(**settings)
    if settings["train"] and is_given("db"):
        rows.notices.append("The store was not read, since --train and --test bring the events.")
    return rows


@command()
@_methods
@options_of("tune", request=TrialRequest)
@click.option("--budget", type=float, metavar="SECONDS", help="The time to search.  [default: 60]")
@click.option("--trials", type=int, help="Trials a method, in the place of a time: repeatable.")
@click.option("--weights", is_flag=True, help="Search kind weights, --weight-by and half-life too.")
@click.option("--save", is_flag=True, help="Make the winner this store's default.")
def tune(rec: Recommender, **settings: Any) -> Rows:
    """Search methods' parameters on a validation split, and test the winner once.

    A parameter that a SPEC gives stays fixed.

    \b
    Example:
      recgraph tune -m item-cf -m user-cf --budget 2 --save
    """
    return rec.tune(**settings)
