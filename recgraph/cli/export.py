"""The `export` command."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from .options import command

if TYPE_CHECKING:
    from ..recommender import Recommender
    from ..rows import Rows


@command()
@click.argument("dest", type=click.Path())
@click.option(
    "--to",
    type=click.Choice(["csv", "parquet", "graphml", "neo4j"]),
    help="What a folder gets. neo4j is for neo4j-admin database import.  [default: csv]",
)
def export(rec: Recommender, dest: str, to: str | None) -> Rows:
    """Write everything to FILE.csv, FILE.parquet, FILE.graphml or a folder.

    `load` reads any of them back whole.

    \b
    Example:
      recgraph export backup --to parquet
    """
    return rec.export(dest, to)
