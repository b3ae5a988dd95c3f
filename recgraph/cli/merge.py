"""The `merge` command."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from .options import command

if TYPE_CHECKING:
    from ..recommender import Recommender
    from ..rows import Rows


@command()
@click.argument("source", metavar="FROM")
@click.argument("into")
def merge(rec: Recommender, source: str, into: str) -> Rows:
    """Make two users one. INTO gets all that FROM had, and FROM is erased.

    \b
    Example:
      recgraph merge horror-fan-9 horror-fan-1
    """
    return rec.merge(source, into)
