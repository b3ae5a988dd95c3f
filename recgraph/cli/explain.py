"""The `explain` command."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from .options import command, html, options_of

if TYPE_CHECKING:
    from ..recommender import Recommender
    from ..rows import Rows

_ROWS_IN_A_TABLE = 10


@command()
@click.argument("user")
@click.argument("item")
@click.option(
    "-n",
    type=click.IntRange(1),
    metavar="N",
    help="Sum up all but N parts in one row.  [default: 10 in a table, otherwise none]",
)
@options_of("explain")
@html
def explain(rec: Recommender, n: int | None, **settings: Any) -> Rows:
    """Split an item's score into its reasons, or say why it is not on a user's list.

    \b
    Example:
      recgraph explain scifi-fan-1 arrival -m item-cf
    """
    table = click.get_current_context().params["form"] in (None, "table")
    return rec.explain(n=n or (_ROWS_IN_A_TABLE if table else None), **settings)
