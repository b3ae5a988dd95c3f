"""The `audience` command."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from .options import command, options_of, output

if TYPE_CHECKING:
    from ..recommender import Recommender
    from ..rows import Rows


@command()
@click.argument("item")
@options_of("audience")
@output
def audience(rec: Recommender, **settings: Any) -> Rows:
    """The users who would most want an item, also one that nobody has seen yet.

    The filters apply to users.

    \b
    Example:
      recgraph audience primer -m content --where "age<30"
    """
    return rec.audience(**settings)
