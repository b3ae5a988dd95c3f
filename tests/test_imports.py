import ast
from pathlib import Path

import networkx as nx

import recgraph

ROOT = Path(recgraph.__file__).parent


def module_name(path):
    return ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__")


def imported_modules(path, modules):
    """What a file imports from the package: at its top, inside functions, or only for types."""
    package = path.relative_to(ROOT.parent).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = package[: len(package) - node.level + 1]
            source = ".".join([*base, node.module] if node.module else base)
            for name in node.names:
                yield f"{source}.{name.name}" if f"{source}.{name.name}" in modules else source


def test_no_import_runs_in_a_circle():
    modules = {module_name(path): path for path in ROOT.rglob("*.py")}
    imports = nx.DiGraph(
        (module_name(path), other)
        for path in [*modules.values(), *ROOT.rglob("*.pyi")]
        for other in imported_modules(path, modules)
    )
    assert imports.has_edge("recgraph.recommender", "recgraph.state")
    assert set(imports) <= set(modules)
    assert [part for part in nx.strongly_connected_components(imports) if len(part) > 1] == []
