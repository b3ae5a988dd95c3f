import ast
from pathlib import Path

import recgraph

LAYERS = """errors support render rows metadata dataset sql ingest stores export graph scoring
methods ranking cache snapshot traversal pages verbs evaluation recommender cli __main__""".split()  # noqa: SIM905


def imported_parts(path, root):
    """The top-level parts that a file imports when it runs, at any depth of its code."""
    tree, package = ast.parse(path.read_text("utf-8")), path.relative_to(root).parts[:-1]
    only_typed = {
        inner
        for node in tree.body
        if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
        for inner in node.body
    }
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level and node not in only_typed:
            parts = [*package[: len(package) - node.level + 1], *(node.module or "").split(".")]
            yield parts[0] or "recommender"


def test_imports_run_one_way():
    root = Path(recgraph.__file__).parent
    backwards = [
        (str(path.relative_to(root)), part)
        for path in root.rglob("*.py")
        if path != root / "__init__.py"
        for part in imported_parts(path, root)
        if LAYERS.index(part) > LAYERS.index(path.relative_to(root).parts[0].removesuffix(".py"))
    ]
    assert backwards == []
