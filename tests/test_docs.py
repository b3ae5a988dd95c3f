"""The manual's examples run, and everything that ships is in it."""

import inspect
import re
import shlex
import subprocess
from pathlib import Path

import pytest

import recgraph
from recgraph import Recommender
from recgraph.cli import main
from recgraph.ingest.description import bundled
from recgraph.methods import REGISTRY
from recgraph.neo4j.statements import names_in

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
RELEASE = "a5f931e"
RELEASED_PAGES = ["README.md", "cli.md", "cold-start.md", "evaluation.md", "loading.md"]
RELEASED_PAGES += ["methods.md", "neo4j.md", "python.md", "stores.md", "weighting.md"]
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)
# A command, and what it is shown to print.
COMMANDS = {"sh": r"^recgraph (.*)()", "console": r"^\$ recgraph (.*)\n((?:(?!\$).*\n)*)"}


@pytest.fixture
def prepared(request, data, monkeypatch, tmp_path):
    """Gives a text's examples the server and the data that they use."""

    def prepare(text):
        if "--db neo4j" in text:
            monkeypatch.setenv("NEO4J_URI", request.getfixturevalue("neo4j_uri"))
        if "load ml-100k" in text:
            (tmp_path / "ml-100k").symlink_to(data("ml-100k"))

    return prepare


@pytest.mark.parametrize("page", PAGES)
def test_a_pages_examples_run_and_print_what_it_shows(page, cli, prepared):
    run_examples(PAGES[page].read_text("utf-8"), cli, prepared)


@pytest.mark.parametrize("page", RELEASED_PAGES)
def test_the_released_manuals_examples_still_run(page, cli, prepared):
    path = page if page == "README.md" else f"docs/{page}"
    shown = subprocess.run(["git", "show", f"{RELEASE}:{path}"], cwd=ROOT, capture_output=True)
    if shown.returncode:
        pytest.skip("needs the repository's history")
    run_examples(shown.stdout.decode(), cli, prepared, same=same_lists)


def same_lists(printed, shown):
    """A table is for people, so its words may change. Its ranks, items and scores may not."""
    lines, width = shown.splitlines(), shown.index("method") - 2
    return [line[:width] for line in printed.splitlines()[: len(lines)]] == [
        line[:width] for line in lines
    ]


def run_examples(text, cli, prepared, same=str.__eq__):
    blocks, names = BLOCK.findall(text), {}
    prepared("".join(body for _, _, body in blocks))
    for language, title, body in blocks:
        if title:
            Path(title).write_text(body, "utf-8")
        elif language == "python":
            exec(body, names)
        elif language == "cypher":
            assert "No rows" not in cli(["cypher", body, "--db", "neo4j"]).stderr
        elif language in COMMANDS:
            for line, shown in re.findall(COMMANDS[language], body, re.MULTILINE):
                printed = cli(shlex.split(line, comments=True)).stdout
                assert not shown or same(printed, shown), printed


@pytest.mark.parametrize("name", sorted(main.commands.keys() - {"load", "serve"}))
def test_a_commands_help_has_examples_that_run(name, cli, prepared):
    shown = cli([name, "--help"]).stdout
    examples = re.findall(r"^ +recgraph (.*)", shown.partition("Example:")[2], re.MULTILINE)
    assert examples and all(example.startswith(name) for example in examples)
    prepared(shown)
    cli("load demo" + " --db neo4j" * ("--db neo4j" in shown))
    for example in examples:
        cli(example)


def test_every_command_method_query_and_dataset_is_documented():
    wanted = {
        "cli.md": main.commands,
        "methods.md": REGISTRY,
        "cypher.md": [name for group in ("explore", "methods") for name in names_in(group)],
        "loading.md": bundled(),
    }
    for page, names in wanted.items():
        text = PAGES[page].read_text("utf-8")
        assert [name for name in names if not re.search(rf"[` ]{name}`", text)] == []
    assert "Example:" in main.commands["load"].help
    for kind in REGISTRY.values():
        assert getattr(recgraph, kind.__name__) is kind and ">>>" in kind.__doc__
    assert all(verb.__doc__ for name, verb in inspect.getmembers(Recommender) if name[0] != "_")


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page].read_text("utf-8")
    ):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_every_keyword_is_in_a_signature_and_is_explained():
    for name, method in inspect.getmembers(Recommender, inspect.isfunction):
        if name.startswith("_"):
            continue
        for keyword in inspect.signature(method).parameters.values():
            assert keyword.kind is not keyword.VAR_KEYWORD, name
            assert keyword.name == "self" or re.search(rf"\b{keyword.name}\b", method.__doc__), name
