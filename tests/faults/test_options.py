"""Every option of every command: none loses a value, and none is accepted and ignored."""

import json
import shlex
import shutil

import click
import pytest
from click.testing import CliRunner

from recgraph import Recommender
from recgraph.cli import main

from ..graphs import contents, loaded

USER = "scifi-fan-1"
# The ways to call each command. An option must do something, or be refused, in every one of them.
CALLS = {
    "load": ["log.csv"],
    "add": [f"{USER} 1 --time 2024-01-01"],
    "remove": ["", "--user crime-fan-1"],
    "merge": [f"{USER} crime-fan-1"],
    "config": ["where=year>1900"],
    "export": ["out"],
    "stats": [""],
    "recommend": [f"{USER} -n 70", "--item 1 -n 70", "--all"],
    "similar": ["--item 1 -n 70", f"--user {USER} -n 200", "--all"],
    "audience": ["1 -n 200"],
    "predict": [f"{USER} 1 2 3 -m baseline"],
    "explain": [f"{USER} 7", f"{USER} 7 -m baseline"],
    "paths": [f"{USER} 7"],
    "factors": ["-m factors:factors=4,regularization=1,iterations=2"],
    "evaluate": ["-m paths", "-m paths --train train.csv --test test.csv"],
    "tune": ["-m paths -m path-count --trials 2 --split random --wide"],
    "methods": [""],
    "schema": [""],
    "serve": [],  # It runs until it is stopped. tests/server/ tries its options.
    "cypher": ["", "hubs --show", "low-degree --show", "'RETURN 1' --show"],
}
# For each option, or for one command's, two values that differ from the default and each other.
VALUES = {
    "--as": ("items", "users"),
    "--as-of": ("2024-06-01", "2024-09-01"),
    "--basket": ("b1", "b2"),
    "--budget": ("1", "2"),
    "--cluster": ("nowhere://a", "nowhere://b"),
    "--column": ("user=2", "item=1"),
    "--count": ("2", "3"),
    "--counts": ("add", "replace"),
    "--db": ("other.duckdb", "third.duckdb"),
    "--decimal": (",", "."),
    "--diversity": ("0.9", "0.5"),
    "--encoding": ("cp1251", "cp1250"),
    "--engine": ("cypher", "arrays"),
    "--exclude": ("7", "3"),
    "--exclude-file": ("some.csv", "others.csv"),
    "--file": ("q.cypher", "log.csv"),
    "--fits": ("2", "3"),
    "--folds": ("2", "3"),
    "--format": ("csv", "jsonl"),
    "--friend": ("crime-fan-1", "horror-fan-1"),
    "--half-life": ("30d", "60d"),
    "--host": ("localhost", "::1"),
    "--hide-kind": ("purchase", "view"),
    "--html": ("a.html", "b.html"),
    "--interest": ("Musical", "Horror"),
    "--item": ("30", "40"),
    "--kind": ("view", "buy"),
    "--kind-weight": ("rated=0", "view=3"),
    "--lists": ("test.csv", "train.csv"),
    "--loader": ("adjacency", "movietweetings"),
    "--max-age": ("1h", "2h"),
    "--max-per": ("genre=1", "year=1"),
    "--method": ("item-cf", "user-cf"),
    "--min-count": ("rated=5", "view=5"),
    "--min-rating": ("5", "4"),
    "--missing": ("4.5", "rating=4.5"),
    "--nodes": ("colour", "size"),
    "--novelty": ("0.9", "0.5"),
    "--offset": ("1", "2"),
    "--only": ("3", "7"),
    "--only-file": ("some.csv", "others.csv"),
    "--output": ("a.csv", "b.csv"),
    "--param": ("n=3", "min_rating=5"),
    "--port": ("1", "2"),
    "--position": ("1", "2"),
    "--profile": ("age=25", "occupation=student"),
    "--rating": ("1", "2"),
    "--sample": ("5", "6"),
    "--save-as": ("home", "mail"),
    "--scale": ("0:10", "0:20"),
    "--schema": ("movies", "other.toml"),
    "--seed": ("1", "2"),
    "--segment": ("age<30", "age>20"),
    "--separator": ("|", "tab"),
    "--sheet": ("One", "Two"),
    "--split": ("last", "folds"),
    "--test": ("more.csv", "log.csv"),
    "--test-share": ("0.5", "0.4"),
    "--text": ("good", "bad"),
    "--time": ("2024-02-01", "2024-03-01"),
    "--time-format": ("milliseconds", "excel"),
    "--timeout": ("1", "2"),
    "--to": ("parquet", "neo4j"),
    "--train": ("more.csv", "log.csv"),
    "--trials": ("1", "3"),
    "--unset": ("exclude", "similar"),
    "--user": ("horror-fan-1", "horror-fan-2"),
    "--users-file": ("some.csv", "others.csv"),
    "--weight-by": ("rating", "count"),
    "--where-cypher": ("item.year > 1990", "item.year < 1990"),
    "--where": ("genre=Musical", "year<1970"),
    "--where-all": ("genre=Musical", "year<1970"),
    "--with": ("year", "genres"),
    "--write-split": ("parts", "other-parts"),
    "-n": ("2", "3"),
}
ON_USERS = {"--exclude": ("scifi-fan-2", "crime-fan-1"), "--only": ("scifi-fan-2", "crime-fan-2")}
ON_USERS |= dict.fromkeys(("--where", "--where-all"), ("age<30", "age>20"))
ON_USERS |= {"--max-per": ("age=1", "occupation=1"), "--with": ("age", "occupation")}


def options_of(command):
    return [each for each in command.params if isinstance(each, click.Option)]


def long_name(option):
    return max(option.opts, key=len)


def values_for(name, call, option):
    if name == "audience" or (name == "similar" and "--user" in call):
        return (VALUES | ON_USERS)[long_name(option)]
    return VALUES[long_name(option)]


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    """A folder with the demo and some files, for each run to start from."""
    folder = tmp_path_factory.mktemp("scene")
    rec = loaded("demo", folder / "recgraph.duckdb")
    rec.load([{"user": "ann", "item": "1", "count": 5, "kind": "play"}])
    rated = [event for event in contents(rec)["events"] if event["rating"]]
    for name, events in (("train", rated[::2]), ("test", rated[1::4]), ("more", rated[3::4])):
        lines = (f"{e['user']},{e['item']},{e['rating']},{e['time']}\n" for e in events)
        (folder / f"{name}.csv").write_text("user,item,rating,time\n" + "".join(lines))
    log = "user,item,rating,time,text\nzoë,1,4.5,1700000000,\nbob,2,,1700000001,I love it\n"
    (folder / "log.csv").write_text(log, "utf-8")
    (folder / "some.csv").write_text("id\n7\nscifi-fan-2\ncrime-fan-1\n")
    (folder / "others.csv").write_text("id\n3\ncrime-fan-2\n")
    (folder / "q.cypher").write_text("RETURN 2")
    return folder


@pytest.fixture
def outcome(scene, tmp_path, monkeypatch):
    """Runs a command line. It gives None for a refusal, and otherwise all that can be seen."""
    shutil.copytree(scene, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    untouched = set(tmp_path.iterdir())

    def run(words):
        result = CliRunner().invoke(main, words, catch_exceptions=False)
        made = sorted(p for p in set(tmp_path.iterdir()) - untouched if p.name[0] != ".")
        seen = [_without_timings(result.stdout), result.stderr, [path.name for path in made]]
        if words[0] in ("load", "add", "remove", "merge", "config") or "--save" in words:
            seen.append(repr(contents(Recommender("recgraph.duckdb"))))
            shutil.copyfile(scene / "recgraph.duckdb", "recgraph.duckdb")
        for path in made:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        return None if result.exit_code else seen

    return run


def _without_timings(text):
    if "fit_seconds" not in text:
        return text
    return [
        block for block in text.split("\n\n") if "fit_seconds" not in block and "_ms" not in block
    ]


def with_option(name, call, option, *values):
    """The call with the option in the place of any value that it had for it."""
    words = shlex.split(call)
    if not option.multiple and not option.is_flag:
        for flag in set(option.opts) & set(words):
            del words[words.index(flag) : words.index(flag) + 2]
    flag = (option.secondary_opts or option.opts)[0]
    return [name, *words, *([flag] if option.is_flag else [w for v in values for w in (flag, v)])]


def test_every_command_is_walked():
    assert main.commands.keys() <= CALLS.keys()


@pytest.mark.parametrize("name", sorted(main.commands))
def test_no_option_given_twice_loses_a_value(name, scene, monkeypatch):
    monkeypatch.chdir(scene)
    command = main.commands[name]
    for option in options_of(command):
        if option.is_flag and not option.secondary_opts:
            continue
        if option.is_flag:
            given = [option.opts[0], option.secondary_opts[0]]
        else:
            first, second = VALUES[long_name(option)]
            given = [option.opts[0], first, option.opts[-1], second]
        required = [each.name for each in command.params if each.required]
        try:
            received = command.make_context(name, [*required, *given]).params[option.name]
        except click.UsageError as error:
            assert "takes one value" in error.message, (option, error)
        else:
            assert isinstance(received, tuple | dict) and len(received) == 2, option
        if "=" in given[1]:
            try:
                same_key = [*required, *given[:2], given[0], given[1] + "1"]
                received = command.make_context(name, same_key).params[option.name]
            except click.UsageError as error:
                assert "twice" in error.message
            else:
                assert len(received) == 2, option


# What these options change cannot be seen in one call on a quiet store with sound data. Each has
# a test of its own, on the occasion that it is for.
ONLY_ON_OCCASION = {
    "--max-age": "after a write",
    "--reuse-model": "after a write",
    "--skip-bad-rows": "with a bad row",
    "--counts": "with an untimed count that is stored already",
    "--no-fallback": "with a short list",
    "--new-user": "with an unknown user",
    "--unset": "with a saved value",
}


@pytest.mark.parametrize(
    ("name", "call"), [(name, call) for name in sorted(main.commands) for call in CALLS[name]]
)
def test_no_option_is_accepted_and_ignored(outcome, name, call):
    plain, ignored = outcome([name, *shlex.split(call)]), []
    assert plain or not call
    for option in options_of(main.commands[name]):
        if long_name(option) in ONLY_ON_OCCASION or (
            set(option.opts) & {*call.split()} and option.is_flag
        ):
            continue
        values = [None] if option.is_flag else values_for(name, call, option)
        found = (outcome(with_option(name, call, option, value)) for value in values)
        if plain and all(each == plain for each in found):
            ignored.append(long_name(option))
    # Shown or listed, Cypher reads the same for every local store, and that is its right text.
    assert ignored == (["--db"] if name == "cypher" else [])


def test_the_options_for_an_occasion_work_on_it(cli, tmp_path):
    rec = loaded([("u", "a"), ("v", "a"), ("v", "b"), ("w", "z")], "recgraph.duckdb")

    def listed(line):
        return [
            row.get("item", row.get("user"))
            for row in json.loads(cli(f"{line} --format json").stdout)
        ]

    assert listed("recommend u") != listed("recommend u --no-fallback") == ["b"]
    assert "z" in listed("recommend --all") and "z" not in listed("recommend --all --no-fallback")
    assert "not listed" in cli("explain u z --no-fallback").stderr
    assert listed("recommend nobody --new-user") and cli("recommend nobody", 1)
    asked = ["recommend u --no-fallback", "similar --item a", "audience b"]
    for number, flag in enumerate(("--max-age 1h", "--reuse-model")):
        before = [listed(f"{line} -m item-cf") for line in asked]
        assert [listed(f"{line} -m item-cf {flag}") for line in asked] == before
        rec.load([("v", f"new{number}"), (f"fan{number}", "a")])
        assert [listed(f"{line} -m item-cf {flag}") for line in asked] == before
        assert all(
            listed(f"{line} -m item-cf") != old for line, old in zip(asked, before, strict=True)
        )
    (tmp_path / "bad.csv").write_text("user,item,count\nu,a,x\nu,a,3\n")
    for flags, status in (("", 1), ("--skip-bad-rows", 1), ("--skip-bad-rows --counts add", 0)):
        cli(f"load bad.csv {flags}", status)
    assert cli("config method=ease").stdout != cli("config --unset method").stdout
