"""The command for analysts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, BinaryIO

import click

from .options import command, is_given, options_of, output, pairs

if TYPE_CHECKING:
    from ..recommender import Recommender
    from ..rows import Rows


@command()
@click.argument("query", required=False, metavar="[NAME | QUERY]")
@click.option("-f", "--file", type=click.File("rb"), help="Read the query from a file.")
@pairs("-P", "--param", "parameters", metavar="K=V", help="A parameter of the query.")
@click.option("--show", is_flag=True, help="Print the query for Neo4j Browser, and do not run it.")
@click.option("--write", is_flag=True, help="Allow the query to change the database.")
@options_of("cypher")
@output
def cypher(
    rec: Recommender,
    query: str | None,
    file: BinaryIO | None,
    show: bool,
    write: bool,
    **settings: Any,
) -> Rows | str:
    """Run Cypher on the graph in Neo4j. With no query, list the explorations.

    \b
    Example:
      recgraph cypher also-liked -P item="star wars" --db neo4j
      recgraph cypher history -P user=scifi-fan-1 --show --db neo4j
      recgraph cypher "MATCH (g:Genre) RETURN g.name" --db neo4j
    """
    if file and query:
        raise click.UsageError("Give a name, a query or a file, not two of them.")
    if file:
        from ..neo4j.statements import decoded

        query = decoded(file.read())
    if not show:
        return rec.cypher(query, write=write, **settings)
    if query is None:
        raise click.UsageError("--show needs a name. `recgraph cypher` lists them.")
    if write or is_given("form") or is_given("output"):
        raise click.UsageError("--show prints the query, so it takes no --write, --format or -o.")
    return rec.show_cypher(query, **settings)
