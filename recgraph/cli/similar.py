"""The `similar` command."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from .options import command, options_of, output

if TYPE_CHECKING:
    from ..recommender import Recommender
    from ..rows import Rows


@command()
@click.option("--item", help="Find items like this one.")
@click.option("--user", help="Find users like this one.")
@click.option("--all", "everything", is_flag=True, help="A list for every item.")
@options_of("similar", "similar_all")
@output
def similar(rec: Recommender, everything: bool, **settings: Any) -> Rows | Iterable[Rows]:
    """The items most like an item, or the users most like a user.

    \b
    Example:
      recgraph similar --item "star wars"
    """
    if not everything:
        return rec.similar(**settings)
    if any([settings.pop("item"), settings.pop("user")]):
        raise click.UsageError("--all is for every item, so it takes no --item or --user.")
    return rec.similar_blocks(**settings)
