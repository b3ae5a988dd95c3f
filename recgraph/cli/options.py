"""Options that several commands share. Each has the name of the Python keyword it feeds."""

import functools
import os
import re
from collections.abc import Callable
from typing import Any

import click

from .output import show

Command = Callable[..., Any]
_SERVER = r"neo4j$|[\w+]+://"


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Several options as one decorator, in the order given."""
    return lambda command: functools.reduce(lambda f, option: option(f), options[::-1], command)


def pairs(*names: str, value: Any = str, **settings: Any) -> Callable[[Command], Command]:
    """A repeatable KEY=VALUE option, which arrives as a dict."""

    def parse(ctx: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
        found = {}
        for text in given:
            key, equals, rest = text.partition("=")
            if not equals or not key.strip():
                raise click.BadParameter(f"{text!r} is not {option.metavar}.")
            found[key.strip()] = click.types.convert_type(value).convert(rest, option, ctx)
        return found or None

    return click.option(*names, multiple=True, callback=parse, **settings)


def verb(shape: str = "rows", reads_others: bool = False) -> Callable[[Command], click.Command]:
    """Make a command of a function that takes a Recommender and returns rows.

    It gets `--db` and `--format`. A table of the shape `record` gives each field a line, and
    one of the shape `wide` is printed in parts.
    With `reads_others`, `--schema` is for the sources.
    """

    def decorate(function: Command) -> click.Command:
        @functools.wraps(function)
        def run(
            db: str, schema: str | None, form: str, output: str | None = None, **arguments: Any
        ) -> None:
            from .. import Recommender

            if reads_others and schema and not re.match(_SERVER, db):
                arguments["schema"], schema = schema, None
            elif schema is None and re.match(_SERVER, db):
                schema = os.environ.get("RECGRAPH_SCHEMA")
            with Recommender(db, schema) as rec:
                show(function(rec, **arguments), form, shape, output)

        command = click.command()(run)
        _store_options(command)
        return command

    return decorate


_store_options = together(
    click.option(
        "--format",
        "form",
        type=click.Choice(["table", "json", "jsonl", "csv"], case_sensitive=False),
        help="How to print rows.  [default: table]",
    ),
    click.option(
        "--db",
        metavar="STORE",
        envvar="RECGRAPH_DB",
        default="recgraph.duckdb",
        help="A file, bolt://HOST, or `neo4j` for $NEO4J_URI.  "
        "[default: $RECGRAPH_DB, then recgraph.duckdb]",
    ),
    click.option(
        "--schema",
        metavar="FILE.toml",
        help="The names in someone else's Neo4j graph.  [default: $RECGRAPH_SCHEMA]",
    ),
)


def method_names(ctx: click.Context, option: click.Parameter, start: str) -> list[str]:
    """Complete a method's name in the shell."""
    from .. import Recommender

    return [row.method for row in Recommender.methods() if row.method.startswith(start)]


method = click.option(
    "-m",
    "--method",
    metavar="SPEC",
    shell_complete=method_names,
    help="name:parameter=value,… (see `recgraph methods`).",
)
length = click.option(
    "-n",
    type=click.IntRange(1),
    default=10,
    metavar="N",
    help="The length of a list.  [default: 10]",
)
output = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False),
    help="Write to a .csv, .json, .jsonl or .parquet file.",
)
timeout = click.option(
    "--timeout", type=float, metavar="SECONDS", help="The limit for a Cypher query.  [default: 120]"
)
engine = together(
    click.option(
        "--engine",
        type=click.Choice(["arrays", "cypher"]),
        default="arrays",
        help="Score from cached arrays, or inside Neo4j.  [default: arrays]",
    ),
    timeout,
)
save = click.option("--save", is_flag=True, help="Write the lists to Neo4j as relationships.")
no_fallback = click.option(
    "--no-fallback", "fallback", flag_value=False, default=True, help="Do not fill from popular."
)
reuse = click.option(
    "--reuse-model", is_flag=True, help="Do not refit after a change; histories are still current."
)
cluster = click.option(
    "--cluster", metavar="ADDRESS", help="Rank on this Dask scheduler's workers."
)
reranking = together(
    click.option("--diversity", default=0.0, metavar="X", help="From 0 to 1: prefer unlike items."),
    click.option(
        "--novelty", default=0.0, metavar="X", help="From 0 to 1: prefer little-known items."
    ),
)
html = click.option(
    "--html", type=click.Path(dir_okay=False), help="Also write a page with pictures."
)
filters = together(
    click.option(
        "--where",
        multiple=True,
        metavar="K=V",
        help="Keep what has this attribute: genre=Comedy, year>=1990, genre!=Horror.",
    ),
    click.option("--exclude", multiple=True, metavar="ITEM", help="Leave this out."),
    click.option(
        "--only",
        multiple=True,
        metavar="ITEM",
        callback=lambda ctx, option, given: given or None,
        help="Choose among these alone.",
    ),
)
weighting = together(
    click.option(
        "--min-rating",
        type=float,
        metavar="R",
        help="A lower rating is a dislike.  [default: 3 of 5, 5 of 10]",
    ),
    pairs("--kind-weight", value=float, metavar="KIND=W", help="Below 0 dislikes; 0 is only seen."),
    pairs("--min-count", value=float, metavar="KIND=N", help="A smaller count is only seen."),
    click.option(
        "--weight-by",
        type=click.Choice(["binary", "count", "log-count", "rating"]),
        help="What an edge weighs.  [default: binary]",
    ),
    click.option("--half-life", metavar="SPAN", help="Halve weights with age: 12h, 30d, 1y."),
    click.option("--as-of", metavar="TIME", help="Count age from then, and ignore later events."),
)
