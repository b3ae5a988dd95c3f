"""The `methods` command."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from .options import command, is_given

if TYPE_CHECKING:
    from ..recommender import Recommender
    from ..rows import Rows


@command()
@click.argument("name", required=False)
def methods(rec: Recommender, name: str | None) -> Rows:
    """List the methods, or explain one method's parameters.

    \b
    Example:
      recgraph methods personal-rank
    """
    rows = rec.methods(name)
    if is_given("db") or is_given("schema"):
        rows.notices.append(f"The default in that store is {rec.config()[0].value}.")
    return rows
