"""From a shipped file to the statement for one method, one store and one weighting."""

import re
from dataclasses import replace

import numpy as np

from ..errors import UsageError
from ..graph.fading import late_at_most, present_of
from ..graph.weighting import Weighting
from ..methods.parameters import Parameterized
from .layout import Layout
from .outline import Outline
from .statements import Statement, shipped
from .weights import Facts, weighted

_REPEATED = re.compile(
    r"^/\* each two hops \*/\n(.*?)^/\* end of hops \*/\n", re.DOTALL | re.MULTILINE
)


def statement_of(method: Parameterized) -> tuple[Statement, dict[str, object]]:
    """A method's file, with its hops written out, and the parameters that the method sets."""
    if method.statement is None:
        raise UsageError(
            f"{method.spec} has no Cypher form, so it runs on the default engine alone."
        )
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


def facts_under(outline: Outline, weighting: Weighting) -> Facts:
    """The outline's facts, with the moment from which this weighting counts age."""
    half_life, as_of = weighting.half_life, weighting.as_of
    oldest = outline.facts.oldest
    if not half_life or oldest is None:
        return outline.facts

    def find_present() -> float:
        until = 1e18 if as_of is None else as_of / 1000
        database, schema = outline.store.database, outline.layout.schema
        [(timed, newest)] = database.run("newest-times", schema, until=until)
        if not timed:
            return oldest
        times = np.array(newest[late_at_most(timed) :: -1]) * 1000
        return present_of(times, oldest * 1000, timed, half_life, as_of) / 1000

    return replace(outline.facts, present=outline.remembered(f"{half_life} {as_of}", find_present))
