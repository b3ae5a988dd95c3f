"""The `load` command."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import click

from ..errors import InputError, option
from ..support.ids import as_list
from .options import command, is_given, pairs, repeated

if TYPE_CHECKING:
    from ..recommender import Recommender
    from ..rows import Rows


@command("record", reads_others=True)
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...", type=click.Path())
@click.option(
    "--loader", metavar="NAME|FILE.toml", help="A description, or baskets, matrix or adjacency."
)
@pairs(
    "--column", "columns", metavar="ROLE=NAME", help="A column by name or position: user=userId."
)
@click.option(
    "--as",
    "as_",
    type=click.Choice(["events", "items", "users", "friends", "links"]),
    help="What the tables hold.",
)
@click.option("--replace", is_flag=True, help="Drop what the store holds.")
@click.option("--dry-run", is_flag=True, help="Show how the sources are read, and write nothing.")
@click.option("--describe", is_flag=True, help="Print the reading as a description to edit.")
@click.option("--skip-bad-rows", is_flag=True, help="Load the rest, and count the bad rows.")
@click.option("--scale", metavar="LOW:HIGH", help="The rating scale.")
@click.option("--kind", help="The kind of the events that name none.")
@click.option("--user", metavar="ID", help="Whose events a table with no users holds.")
@repeated("--missing", metavar="[ROLE=]VALUE", help="A value that means none: rating=-1.")
@click.option(
    "--counts",
    type=click.Choice(["add", "replace"]),
    help="What a count with no time does to a stored one.",
)
@repeated("--nodes", metavar="ATTRIBUTE", help="Have Neo4j keep an attribute's values as nodes.")
@click.option("--separator", help="Such as ';', '::', tab or space.")
@click.option("--encoding", help="Such as utf-8 or cp1250.")
@click.option("--header/--no-header", default=None, help="Whether the first row names the columns.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark.")
@click.option(
    "--time-format", help="day-first, month-first, seconds, milliseconds, excel, or like %d.%m.%Y."
)
@click.option("--sentiment", is_flag=True, help="Read unrated comments as likes or dislikes.")
@click.option("--sheet", help="The sheet of a workbook.")
def load(rec: Recommender, sources: tuple[str, ...], **settings: Any) -> Rows | str:
    """Add a dataset, files or another store to the store.

    A SOURCE is a dataset's name (demo, ml-100k, ml-1m, ml-latest-small, ml-25m), a folder, a zip,
    a file, another store, or - for standard input. Formats and columns are recognised; the
    options are for when they are not. With --format, it prints the full report.

    \b
    Example:
      recgraph load ml-100k
      recgraph load orders.csv --column user=buyer --dry-run
    """
    from ..api.load_report import LoadReport
    from ..ingest.refusal import QuestionError, with_remedy
    from .output import safe_lines

    given = click.get_current_context().params
    try:
        report = rec.load(*sources, **settings)
    except QuestionError as question:
        lines = [question.problem]
        for remedy in question.remedies:
            files = [remedy.source] if remedy.source else sources
            again = _command_line(["load", *files], with_remedy(settings, remedy))
            lines += [f"{remedy.condition}:", f"  {again}"]
        raise InputError("\n".join(lines)) from None
    if given["form"] or (settings["dry_run"] and not settings["describe"]):
        return report
    for notice in report.notices:
        click.echo(safe_lines(notice), err=True)
    if not isinstance(report, LoadReport):
        return str(report[0].description)
    return "\n".join([*report.summary, f"Try: {_command_line(report.next_command, {})}"])


def _command_line(words: list[str], settings: Mapping[str, object]) -> str:
    """A command to copy, with these keywords as options, for the store of the running one."""
    words = ["recgraph", *words]
    if is_given("db"):
        settings = {**settings, "db": click.get_current_context().params["db"]}
    for name, value in settings.items():
        if value is True or (value is False and name == "header"):
            words.append(option(name, value))
        elif isinstance(value, Mapping):
            words += [word for key in value for word in (option(name), f"{key}={value[key]}")]
        elif value is not False:
            words += [word for each in as_list(value) for word in (option(name), str(each))]
    return shlex.join(words)
