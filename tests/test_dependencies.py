"""pyproject.toml declares everything that is imported, and requires nothing that is not."""

import ast
import re
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
OWN = {"recgraph", "benchmarks", "scripts", "tests", "conftest"}
DISTRIBUTIONS = {
    "dateutil": "python-dateutil",
    "sklearn": "scikit-learn",
    "sknetwork": "scikit-network",
    "surprise": "scikit-surprise",
}
IMPORTING_CALLS = {"require", "import_module", "importorskip"}


def declared(extra=None):
    """The distributions that an install with this extra asks for by name."""
    names = set()
    for line in PROJECT["dependencies"] + (
        PROJECT["optional-dependencies"][extra] if extra else []
    ):
        name, extras = re.match(r"([\w-]+)(?:\[(.*?)\])?", line).groups()
        names |= set().union(*map(declared, extras.split(","))) if name == "recgraph" else {name}
    return names


def modules_named_by(node):
    match node:
        case ast.Import(names=names):
            return [each.name for each in names]
        case ast.ImportFrom(level=0, module=module):
            return [module]
        case ast.Call(
            func=ast.Name(id=call) | ast.Attribute(attr=call),
            args=[ast.Constant(value=str(module)), *_],
        ) if call in IMPORTING_CALLS:
            return [module]
    return []


def imported(*patterns):
    """The distributions that some files import, anywhere in them."""
    modules = {
        module.partition(".")[0]
        for pattern in patterns
        for path in ROOT.glob(pattern)
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        for module in modules_named_by(node)
    }
    foreign = modules - sys.stdlib_module_names - OWN - {""}
    return {DISTRIBUTIONS.get(module, module.replace("_", "-")) for module in foreign}


@pytest.mark.parametrize(
    ("extra", "patterns"),
    [
        ("all", ["recgraph/**/*.py"]),
        ("test", ["tests/**/*.py", "scripts/*.py", "conftest.py"]),
        ("bench", ["benchmarks/*.py"]),
    ],
)
def test_everything_that_is_imported_is_declared(extra, patterns):
    assert imported(*patterns) - declared(extra) == set()


def test_everything_that_the_product_declares_is_imported():
    # The driver finds its Rust extension by itself.
    assert declared("all") - imported("recgraph/**/*.py") == {"neo4j-rust-ext"}
