"""The `paths` command."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from .options import command, options_of

if TYPE_CHECKING:
    from ..recommender import Recommender
    from ..rows import Rows


@command()
@click.argument("user")
@click.argument("item")
@click.option("-n", type=click.IntRange(1), default=5, help="Paths to show.  [default: 5]")
@options_of("paths")
def paths(rec: Recommender, **settings: Any) -> Rows:
    """The distance from a user to an item, the paths of each length, and the strongest ones.

    \b
    Example:
      recgraph paths scifi-fan-1 casablanca
    """
    return rec.paths(**settings)
