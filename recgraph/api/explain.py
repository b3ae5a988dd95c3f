"""The `explain` verb: an item's score in parts, and its place in the list."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ..graph.bipartite import Graph
from ..graph.lookup import find
from ..methods import parse_spec
from ..methods.base import Contributions, Method, Predictor
from ..ranking.query import Queries, dense
from ..ranking.reasons import Part, in_words, parts_of
from ..ranking.top_k import best
from ..request import Request
from ..rows import Rows
from ..snapshot import Snapshot
from ..support.arrays import Array, row
from ..support.checks import list_length
from ..support.ids import Id

_FIELDS = ("source", "title", "contribution", "path")


def explain(
    snapshot: Snapshot,
    user: Id,
    item: Id,
    spec: str | Method | Predictor | None,
    n: int | None,
    options: Mapping[str, Any],
    html: str | Path | None,
) -> Rows:
    """A row a contribution."""
    method = parse_spec(spec) if spec else None
    request = Request.of(snapshot, 1, method if isinstance(method, Method) else None, options)
    graph, shown = request.graph, None if n is None else list_length(n)
    who, what = find(graph.users, user), find(graph.items, item)
    if isinstance(method, Predictor):
        shares = snapshot.model(request.weighting, method).explain(who, what)
        total = np.array([sum(each.values.sum() for each in shares)])
        rating = graph.log.clipped(total)
        shares.append(Contributions("clipped", np.array([-1]), rating - total))
        notice = f"{method.spec} predicts {rating[0]:.3g} for {graph.items.label(what)}."
    else:
        query = Queries.of_users(graph, np.array([who]), request.include_seen)
        scores = dense(request.model.score(replace(query, hidden=csr_array(query.hidden.shape))), 1)
        [shares] = request.model.explain_each(query, np.array([what]), scores[0, [what]])
        notice = _standing(request, query, what, scores)
    parts = parts_of(graph, shares)
    records = [_record(graph, who, what, part) for part in parts[:shown]]
    if rest := parts[len(records) :]:
        others = f"{len(rest)} smaller part" + "s" * (len(rest) > 1)
        records.append({"contribution": sum(part.value for part in rest), "path": others})
    rows = Rows.of(records, [notice], _FIELDS)
    if html:
        from ..output.html.lists import list_page

        name = graph.users.label(who)
        list_page(
            html, f"Why {graph.items.label(what)} for {name}", name, graph, {what: parts}, rows
        )
    return rows


def _record(graph: Graph, user: int, item: int, part: Part) -> dict[str, Any]:
    path = in_words(graph, row(graph.likes, user)[0], item, part)
    record: dict[str, Any] = {"contribution": part.value, "path": path}
    if part.nodes is not None and part.source is not None:
        record["source"] = part.nodes.ids[part.source]
        record["title"] = part.nodes.titles[part.source] or None
    return record


def _standing(request: Request, query: Queries, item: int, scores: Array) -> str:
    """The item's score and rank, or why it is not on the list."""
    graph, model, user = request.graph, request.model, int(query.users[0])
    score, name, who = float(scores[0, item]), graph.items.label(item), graph.users.label(user)
    scored = score > model.min_score
    start = f"{name} scores {score:.4g}" if scored else f"{name} has no score"
    start += f" under {request.method.spec}"
    seen, disliked = row(graph.seen, user)
    if item in query.hidden.indices:
        verb = "disliked" if disliked[seen == item][0] else "has already seen"
        return f"{start}. It is not on the list because {who} {verb} it."
    if request.allowed is not None and not request.allowed[item]:
        return f"{start}. It is not on the list because it is filtered out."
    if not scored:
        return (
            f"{start}: it is unreachable from the likes of {who} by this method, and can be "
            "listed only as a fallback."
        )
    ranked = best(scores, len(graph.items), query.hidden, request.allowed, model.min_score).columns[
        0
    ]
    rank = int(np.flatnonzero(ranked == item)[0]) + 1
    return f"{start}. Its rank for {who} is {rank:,} of {(ranked >= 0).sum():,}."
