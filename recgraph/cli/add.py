"""The `add` command."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from .options import command

if TYPE_CHECKING:
    from ..recommender import Recommender
    from ..rows import Rows


@command()
@click.argument("user")
@click.argument("item")
@click.option("--rating", type=float, metavar="R", help="On the store's scale.")
@click.option("--kind", help="Such as view or purchase.  [default: rated, or interacted]")
@click.option("--time", metavar="TIME", help="ISO 8601 or epoch seconds.  [default: now]")
@click.option("--count", type=float, default=1, help="How many, or how long.  [default: 1]")
@click.option("--text", help="A tag or a comment.")
@click.option("--basket", metavar="ID", help="The order or session that it belongs to.")
@click.option("--position", type=float, help="Its place among the user's events of one time.")
def add(rec: Recommender, **event: Any) -> Rows:
    """Record one event. The next answer reflects it.

    \b
    Example:
      recgraph add scifi-fan-1 "Toy Story" --rating 5
    """
    return rec.add(**event)
