"""The commands that measure methods."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from . import options
from .options import verb

if TYPE_CHECKING:
    from .. import Recommender, Rows

_trial = options.together(
    click.option(
        "-m",
        "--method",
        "methods",
        multiple=True,
        metavar="SPEC",
        shell_complete=options.method_names,
        help="Give it once a method.",
    ),
    options.length,
    click.option(
        "--split",
        type=click.Choice(["time", "last", "random", "folds", "cold-users", "cold-items"]),
        help="How to hold events out.  [default: time, or random if there are no times]",
    ),
    click.option("--test-share", type=float, help="The share held out.  [default: 0.2]"),
    click.option("--folds", type=int, help="For --split folds.  [default: 5]"),
    click.option("--seed", type=int, help="For the random splits.  [default: 0]"),
    click.option("--train", type=click.Path(), help="Training events, in the place of the store."),
    click.option("--test", type=click.Path(), help="Test events, to go with --train."),
    click.option("--loader", metavar="NAME|FILE.toml", help="How to read those two."),
    options.pairs("--column", "columns", metavar="ROLE=NAME", help="A column of those two."),
    click.option("--scale", metavar="LOW:HIGH", help="The rating scale of those two."),
    click.option("--sample", type=click.IntRange(1), metavar="N", help="Test only N users."),
    click.option(
        "--pooled", is_flag=True, help="Pool hits over users; do not average each user's."
    ),
    options.no_fallback,
    options.cluster,
    options.weighting,
)


@verb("wide")
@_trial
@options.reranking
@click.option(
    "--lists",
    multiple=True,
    type=click.Path(),
    help="Another system's lists to score: user, item and rank.",
)
@options.html
def evaluate(rec: Recommender, lists: tuple[str, ...], **settings: Any) -> Rows:
    """Compare methods on held-out events, beside popular.

    With no -m it compares the traversals. Every item of the catalogue is ranked.

    \b
    Example:
      recgraph evaluate
      recgraph evaluate -m user-cf -m item-cf:neighbors=20 --split folds
    """
    return rec.evaluate(lists=lists, **settings)


@verb()
@_trial
@click.option("--budget", type=float, default=60, metavar="SECONDS", help="[default: 60]")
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
