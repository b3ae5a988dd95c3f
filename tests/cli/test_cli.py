import csv
import io
import json
import os
import subprocess
import sys
import termios

import pandas as pd
import pytest
from rich.cells import cell_len

from ..graphs import TOY, loaded
from ..stores.test_contract import NASTY

RECGRAPH = [sys.executable, "-m", "recgraph"]


@pytest.fixture
def toy(cli):
    loaded(TOY, "recgraph.duckdb")
    return cli


def test_every_format_gives_the_same_rows(toy):
    asked = "recommend B -m personal-rank --format "
    rows = json.loads(toy(asked + "json").stdout)
    assert list(rows[0]) == ["rank", "item", "title", "score", "method"]
    assert rows[0]["score"] == pytest.approx(0.042127565476, abs=1e-6)
    assert [json.loads(line) for line in toy(asked + "jsonl").stdout.splitlines()] == rows
    found = list(csv.DictReader(io.StringIO(toy(asked + "csv").stdout)))
    assert [(row["item"], float(row["score"])) for row in found] == [
        (r["item"], r["score"]) for r in rows
    ]
    table = toy(asked + "table")
    assert table.stdout.splitlines()[1].split() == ["1", "f", "0.04213"]
    assert table.stdout.splitlines()[-1] == "method: personal-rank"
    assert "Only 4 of the 10" in table.stderr


def test_no_rows_are_still_valid_output(toy):
    assert json.loads(toy("recommend B --only c --format json").stdout) == []
    assert toy("recommend B --only c --format csv").stdout == "rank,item,title,score,method\n"


@pytest.mark.parametrize("suffix", ["csv", "json", "jsonl", "parquet"])
def test_all_lists_stream_to_a_file(toy, suffix, monkeypatch):
    monkeypatch.setattr("recgraph.api.listing.bulk._ROWS_A_BLOCK", 1)
    toy(f"recommend --all -n 2 -o top.{suffix}")
    readers = {"csv": pd.read_csv, "json": pd.read_json, "parquet": pd.read_parquet}
    frame = readers.get(suffix, lambda path: pd.read_json(path, lines=True))(f"top.{suffix}")
    assert list(frame.columns) == ["user", "rank", "item", "title", "score", "method"]
    assert "".join(frame["user"]) == "AABBCCDDEEFF"


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("load nothing.csv", 1, "no file, folder or dataset called 'nothing.csv'"),
        ("load ml100k", 1, "Did you mean 'ml-100k'"),
        ("load demo --db nowhere/x.duckdb", 1, "folder does not exist"),
        ("load demo --db .", 1, "is a folder"),
        ("load demo --loader nope", 2, "Unknown loader"),
        ("load demo --column user", 2, "ROLE=NAME"),
        ("recommend A --db other.duckdb", 1, "no store at other.duckdb"),
        ("recommend A --db http://x", 2, "not a kind of store"),
        ("recommend Z", 1, "Unknown user 'Z'"),
        ("recommend", 2, "Say who this is for"),
        ("recommend A --all", 2, "take no user"),
        ("recommend A -n 0", 2, "-n"),
        ("recommend A -m personal-rank:alpha=2", 2, "below 1"),
        ("recommend A --kind-weight interacted=x", 2, "not a valid float"),
        ("recommend A -o top.xls", 2, "--output must end in"),
        ("recommend A --html nowhere/page.html", 1, "folder does not exist"),
        ("recommend A --schema movies", 2, "needs --db neo4j"),
        ("similar", 2, "either an item or a user"),
        ("add A a --time yesterday", 2, "not a time"),
        ("add A '' ", 2, "item must have"),
        ("remove", 2, "Say what to remove"),
        ("predict A a", 1, "no ratings"),
        ("export recgraph.duckdb", 2, "To copy a store"),
        ("evaluate --train x.csv", 2, "--train and --test together"),
        ("cypher hubs", 1, "needs Neo4j"),
    ],
)
def test_a_failure_gets_a_message_and_its_exit_status(toy, line, status, words):
    result = toy(line, status)
    assert words in result.stderr and not result.stdout


def test_users_text_cannot_command_a_terminal_or_a_spreadsheet(cli):
    loaded([{"user": "u", "item": name, "title": name} for name in NASTY], "recgraph.duckdb")
    asked = "recommend --new-user --format "
    assert {row["title"] for row in json.loads(cli(asked + "json").stdout)} == set(NASTY)
    table = cli(asked + "table", env={"COLUMNS": "40"}).stdout
    assert "\x1b" not in table and r"\x1b[2J" in table and "[bold]x" in table
    cells = {row["item"] for row in csv.DictReader(io.StringIO(cli(asked + "csv").stdout))}
    assert cells == {"'" * name.startswith("=") + name.strip() for name in NASTY}
    assert "\x1b" not in cli(["similar", "--item", "\x1b[2"], 1).stderr


@pytest.mark.parametrize(
    "line", ["recommend 196 --explain", "evaluate -m user-cf", "methods", "stats"]
)
def test_a_table_fits_the_terminal(cli, ml100k, line):
    shown = cli(f"{line} --db {ml100k._store.path}", env={"COLUMNS": "80"}).stdout
    assert 50 < max(map(cell_len, shown.splitlines())) <= 80


def test_a_dry_run_shows_the_reading_and_writes_nothing(cli, tmp_path):
    (tmp_path / "log.csv").write_text("CustomerID;asin;Stars;note\n7;B01;4,5;x\n")
    result = cli("load log.csv --dry-run")
    assert "semicolons: user=CustomerID, item=asin, rating=Stars. Not used: note." in result.stderr
    assert "4.5" in result.stderr and os.listdir() == ["log.csv"]


def test_standard_input_loads_and_a_closed_pipe_is_no_error(cli):
    lines = "".join(f"u{n},i{n % 50}\nu{n},i{n % 7}\n" for n in range(3000))
    subprocess.run(
        [*RECGRAPH, "load", "-"], input=lines, text=True, check=True, capture_output=True
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*RECGRAPH, "recommend", "--all", "--format", "csv"], **pipes) as process:
        assert process.stdout.readline().startswith(b"user,rank")
        process.stdout.close()
        assert b"Traceback" not in process.stderr.read()


def test_long_work_shows_progress_on_a_terminal(cli):
    watcher, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    subprocess.run(
        [*RECGRAPH, "load", "demo"], stderr=terminal, stdout=subprocess.DEVNULL, check=True
    )
    assert b"Reading events.csv" in os.read(watcher, 10_000)


def test_a_missing_extra_is_named_with_its_command(toy, monkeypatch):
    monkeypatch.setitem(sys.modules, "optuna", None)
    assert 'pip install ".[tune]"' in toy("tune", 1).stderr


def test_shell_completion_offers_commands_options_and_methods():
    def complete(words):
        line = {"COMP_WORDS": f"recgraph {words}", "COMP_CWORD": str(len(words.split()))}
        env = os.environ | line | {"_RECGRAPH_COMPLETE": "bash_complete"}
        return subprocess.check_output(RECGRAPH, env=env, text=True).split()

    assert complete("rec") == ["plain,recommend"]
    assert complete("recommend --half") == ["plain,--half-life"]
    assert complete("recommend -m item-c") == ["plain,item-cf"]
