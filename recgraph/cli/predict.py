"""The `predict` command."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from .options import command, options_of

if TYPE_CHECKING:
    from ..recommender import Recommender
    from ..rows import Rows


@command()
@click.argument("user")
@click.argument("items", nargs=-1, required=True, metavar="ITEM...")
@options_of("predict")
def predict(rec: Recommender, **settings: Any) -> Rows:
    """The rating that a user would give, and how many ratings support it.

    \b
    Example:
      recgraph predict scifi-fan-1 "the matrix" titanic -m user-knn
    """
    return rec.predict(**settings)
