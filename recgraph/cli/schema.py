"""The command that drafts and checks a schema."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from .options import command, is_given

if TYPE_CHECKING:
    from ..recommender import Recommender
    from ..rows import Rows


@command()
@click.argument("file", required=False, metavar="[FILE.toml]")
@click.option("--user", metavar="LABEL", help="The users' label, in the place of a guess.")
@click.option("--item", metavar="LABEL", help="The items' label, in the place of a guess.")
def schema(rec: Recommender, file: str | None, user: str | None, item: str | None) -> Rows | str:
    """Draft a schema for someone else's Neo4j graph, or check one.

    With no file it prints a draft, to save and edit. With a file, or the name of a shipped schema,
    it reports what that matches and what it leaves out. Neither writes to the graph.

    \b
    Example:
      recgraph schema --db neo4j
      recgraph schema --user User --item Item --db neo4j
    """
    if file and is_given("schema"):
        raise click.UsageError("Name the schema once: as FILE.toml, or with --schema.")
    if file or is_given("schema"):
        if user or item:
            raise click.UsageError("--user and --item steer a draft, and not a check.")
        return rec.check_schema(file)
    if is_given("form"):
        raise click.UsageError("A draft is TOML, so it takes no --format.")
    return rec.draft_schema(user, item)
