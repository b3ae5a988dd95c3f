"""From a shipped file to the statement for one method, one store and one weighting."""

import re
from dataclasses import replace
from typing import Any

from ..errors import UsageError
from ..graph.weighting import Weighting
from ..methods.parameters import Parameterized
from .layout import Layout
from .statements import Statement, shipped
from .weights import Facts, weighted

_REPEATED = re.compile(
    r"^/\* each two hops \*/\n(.*?)^/\* end of hops \*/\n", re.DOTALL | re.MULTILINE
)


def statement_of(method: Parameterized) -> tuple[Statement, dict[str, Any]]:
    """A method's file, with its hops written out, and the parameters that the method sets."""
    if method.statement is None:
        raise UsageError(f"{method.name} has no Cypher form. Leave out --engine cypher.")
    statement, parameters = shipped(f"methods/{method.statement}"), method.cypher_values()
    rounds = (parameters.get("length", 3) - 1) // 2
    text = _REPEATED.sub(lambda hops: hops[1] * rounds, statement.text)
    used = {name: value for name, value in parameters.items() if name in statement.examples}
    return replace(statement, text=text), statement.examples | used


def rendered(
    text: str, weighting: Weighting, layout: Layout, facts: Facts, transposed: bool = False
) -> str:
    """A shipped statement for one store and one weighting."""
    return layout.schema.render(weighted(text, weighting, layout, facts), transposed)
