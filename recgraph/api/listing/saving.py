"""Saving lists into Neo4j, each under a name."""

from collections.abc import Iterable
from itertools import repeat

from ...graph.filters import parse_conditions
from ...graph.nodes import Nodes
from ...ranking.ranker import Lists
from ...stores.opening import as_neo4j
from .plan import Plan


def save(
    plan: Plan, owners: Nodes, names: list[str], lists: Lists, reasons: Iterable[str] | None
) -> None:
    """Write the lists of the owners with these ids. `reasons` has one for each listed node."""
    store, listed = as_neo4j(plan.snapshot.store, "Saving lists"), plan.listed
    reason = repeat(None) if reasons is None else iter(reasons)
    entries = {
        name: [
            [listed.ids[item], place, score, filled, next(reason)]
            for place, (item, score, filled) in enumerate(zip(*parts, strict=True), 1)
            if item >= 0
        ]
        for name, *parts in zip(names, *(part.tolist() for part in lists), strict=True)
    }
    store.save(owners.noun, listed.noun, plan.method.spec, entries, list_name(plan))


def list_name(plan: Plan) -> str:
    """The caller's name for a list, or else its method and the filters that choose its items.

    Ids are no part of the name, since they change from run to run and the lists would pile up.
    """
    request = plan.request
    if request.save_as is not None:
        return request.save_as
    parts = [plan.asked.spec]
    for word, given in (("where", request.where), ("where-all", request.where_all)):
        if conditions := sorted("".join(each) for each in parse_conditions(given)):
            parts += [word, *conditions]
    if request.where_cypher:
        parts += ["where-cypher", request.where_cypher]
    if request.only is not None or request.only_file is not None:
        parts.append("only")
    return " ".join(parts)
