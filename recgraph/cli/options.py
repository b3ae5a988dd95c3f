"""Making commands, and their options from those that `Request` declares."""

import functools
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import click

from ..options import Option, Options
from ..request import Request

if TYPE_CHECKING:
    from ..rows import Rows

Answer: TypeAlias = "Rows | Iterable[Rows] | str"
Handler: TypeAlias = Callable[..., Answer]
Decorator: TypeAlias = Callable[[Handler], Handler]
_SERVER = r"neo4j$|[\w+]+://"
_FLAGS = {"method": ("-m", "--method"), "n": ("-n",), "columns": ("--column",)}
_TYPES: dict[type, click.Path] = {Path: click.Path()}


class _Command(click.Command):
    """A command that refuses an option given twice, where click would keep only the last value."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        given = Counter(self.make_parser(ctx).parse_args(list(args))[2])
        for each, times in given.items():
            if isinstance(each, click.Option) and times > 1 and not each.multiple:
                has_one_meaning = each.is_flag and not each.secondary_opts
                if not (has_one_meaning or ctx.resilient_parsing):
                    names = " / ".join(each.opts + each.secondary_opts)
                    raise click.UsageError(
                        f"{names} takes one value, and was given {times} times.", ctx
                    )
        return super().parse_args(ctx, args)


def command(shape: str = "rows", reads_others: bool = False) -> Callable[[Handler], click.Command]:
    """Make a command of a function that takes a Recommender and returns rows.

    It gets `--db`, `--schema` and `--format`. A table of the shape `record` gives each field a
    line, and one of the shape `wide` is printed in parts. With `reads_others`, `--schema` is for
    the sources.
    """

    def decorate(function: Handler) -> click.Command:
        @functools.wraps(function)
        def run(
            db: str,
            schema: str | None,
            form: str | None = None,
            output: str | None = None,
            **arguments: object,
        ) -> None:
            from ..recommender import Recommender
            from .output import show

            if reads_others and schema and not re.match(_SERVER, db):
                arguments["schema"], schema = schema, None
            elif schema is None and re.match(_SERVER, db):
                schema = os.environ.get("RECGRAPH_SCHEMA")
            with Recommender(db, schema) as rec:
                show(function(rec, **arguments), form, shape, output)

        made = click.command(cls=_Command)(run)
        made.params += _store_options()
        return made

    return decorate


def options_of(*commands: str, request: type[Options] = Request) -> Decorator:
    """The click options of all that is declared for these commands."""

    def decorate(function: Handler) -> Handler:
        for name, (field, declared) in reversed(request.taken_by(*commands).items()):
            function = _click_option(name, field.default, declared)(function)
        return function

    return decorate


def pairs(*names: str, metavar: str, help: str, reads: type = str) -> Decorator:
    """A repeatable KEY=VALUE option, which arrives as a dict."""

    def parse(
        ctx: click.Context, option: click.Parameter, given: tuple[str, ...]
    ) -> dict[str, object] | None:
        found = {}
        for text in given:
            key, equals, rest = text.partition("=")
            if not equals or not key.strip():
                raise click.BadParameter(f"{text!r} is not {metavar}.")
            if key.strip() in found:
                raise click.BadParameter(f"{key.strip()!r} is given twice.")
            found[key.strip()] = click.types.convert_type(reads).convert(rest, option, ctx)
        return found or None

    return click.option(*names, multiple=True, callback=parse, metavar=metavar, help=help)


def repeated(*names: str, metavar: str | None, help: str, is_path: bool = False) -> Decorator:
    """An option that may be given several times, and is None if it is not given at all."""
    return click.option(
        *names,
        multiple=True,
        callback=lambda ctx, option, given: given or None,
        type=click.Path() if is_path else str,
        shell_complete=_method_names if "--method" in names else None,
        metavar=metavar,
        help=help,
    )


def is_given(name: str) -> bool:
    """Whether the command line has an option, by the name of its value."""
    source = click.get_current_context().get_parameter_source(name)
    return source is click.core.ParameterSource.COMMANDLINE


def _click_option(name: str, default: object, declared: Option) -> Decorator:
    flags, about = _FLAGS.get(name, ("--" + name.rstrip("_").replace("_", "-"),)), declared.about
    if default is True:
        about = f"Do not {about[0].lower()}{about[1:]}"
        return click.option(
            f"--no-{flags[0][2:]}", name, flag_value=False, default=True, help=about
        )
    if default is False:
        return click.option(*flags, name, is_flag=True, help=about)
    reads, metavar = declared.reads, declared.metavar
    if declared.repeats:
        return repeated(*flags, name, metavar=metavar, help=about, is_path=reads is Path)
    if declared.pairs and isinstance(reads, type):
        return pairs(*flags, name, metavar=metavar or "K=V", help=about, reads=reads)
    return click.option(
        *flags,
        name,
        type=click.Choice(reads) if isinstance(reads, tuple) else _TYPES.get(reads, reads),
        default=default,
        show_default=bool(default),
        shell_complete=_method_names if name == "method" else None,
        metavar=metavar,
        help=about,
    )


def _store_options() -> list[click.Parameter]:
    return [
        click.Option(
            ["--format", "form"],
            type=click.Choice(["table", "json", "jsonl", "csv"], case_sensitive=False),
            help="How to print rows.  [default: table]",
        ),
        click.Option(
            ["--db"],
            metavar="STORE",
            envvar="RECGRAPH_DB",
            default="recgraph.duckdb",
            help="A file, bolt://HOST, or `neo4j` for $NEO4J_URI.  "
            "[default: $RECGRAPH_DB, then recgraph.duckdb]",
        ),
        click.Option(
            ["--schema"],
            metavar="FILE.toml",
            help="The names in someone else's Neo4j graph.  [default: $RECGRAPH_SCHEMA]",
        ),
    ]


def _method_names(ctx: click.Context, option: click.Parameter, start: str) -> list[str]:
    from ..recommender import Recommender

    return [row.method for row in Recommender.methods() if row.method.startswith(start)]


output: Decorator = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False),
    help="Write to a .csv, .json, .jsonl or .parquet file.",
)
html: Decorator = click.option(
    "--html", type=click.Path(dir_okay=False), help="Also write a page with pictures."
)


method_specs = repeated("-m", "--method", "methods", metavar="SPEC", help="Give it once a method.")

wide_flag = click.option("--wide", is_flag=True, help="Show all in the table, as csv and json do.")


def is_short_table(wide: bool) -> bool:
    """Whether to print the short table."""
    as_table = click.get_current_context().params["form"] in (None, "table")
    if wide and not as_table:
        raise click.UsageError("--wide is for tables. The other formats always have every figure.")
    return as_table and not wide
