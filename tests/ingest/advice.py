"""Loading files from the command line, and following the advice of a refusal."""

import shlex
from pathlib import Path

from click.testing import CliRunner

from recgraph import Recommender
from recgraph.cli import main

from ..graphs import contents


def write(files):
    """Write files into the current folder. A space at the start of a line means nothing."""
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(
            "".join(f"{line.lstrip(' ')}\n" for line in text.split("\n")), "utf-8"
        )


def attempt(line):
    """The store that a command makes from nothing, or None, and all that it printed."""
    Path("recgraph.duckdb").unlink(missing_ok=True)
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert Path("recgraph.duckdb").exists() == (result.exit_code == 0), result.output
    return None if result.exit_code else contents(Recommender("recgraph.duckdb")), result.output


def commands(output):
    """The commands that a refusal advises, the likeliest first."""
    lines = (line for line in output.splitlines() if line.startswith("  recgraph "))
    return [line.removeprefix("  recgraph ") for line in lines]


def brief(store, *fields):
    """Events as text such as "u1 a 5", sorted. A field with no value is a dash."""

    def word(value):
        return "-" if value is None else f"{value:g}" if isinstance(value, float) else str(value)

    names = ("user", "item", *fields)
    return sorted(" ".join(word(event[name]) for name in names) for event in store["events"])


def attributes(store, side="items"):
    return {row["id"]: row["attributes"] for row in store[side] if row["attributes"]}
