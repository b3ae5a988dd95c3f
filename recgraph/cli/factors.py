"""The `factors` command."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from .options import command, options_of

if TYPE_CHECKING:
    from ..recommender import Recommender
    from ..rows import Rows


@command()
@click.option("-n", type=click.IntRange(1), default=5, help="Items a factor.  [default: 5]")
@options_of("factors")
def factors(rec: Recommender, **settings: Any) -> Rows:
    """The top items of each latent factor.

    \b
    Example:
      recgraph factors -m factors:factors=5 -n 3
    """
    return rec.factors(**settings)
