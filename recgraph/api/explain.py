"""The `explain` command: an item's score in parts, and its place in the list."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import option
from ..graph.bipartite import Graph
from ..graph.lookup import find
from ..methods import parse_spec
from ..methods.shared.base import Contributions, Predictor
from ..ranking.personal import either
from ..ranking.query import Queries, dense
from ..ranking.ranker import fill
from ..ranking.reasons import CLIPPED, Contribution, in_words, parts_of
from ..ranking.rerank import pool_size, rerank
from ..ranking.top_k import Best, best
from ..request import Request
from ..rows import Rows
from ..snapshots.snapshot import Snapshot
from ..state import State
from ..support.arrays import Array, Sparse, row
from ..support.checks import list_length
from ..support.ids import Id
from .listing.asker import Asker, known_user
from .listing.plan import Plan, answer_from

_FIELDS = ("source", "title", "contribution", "path")


def explain(
    state: State, request: Request, user: Id, item: Id, n: int | None, html: str | Path | None
) -> Rows:
    """A row a contribution. Past the first `n`, they share one row."""
    shown = None if n is None else list_length(n)
    method = parse_spec(request.method) if request.method else None
    if isinstance(method, Predictor):
        for_lists = Request.taken_by("explain").keys() - Request.taken_by("predict").keys()
        request.refuse(sorted(for_lists), f"does not apply to the ratings of {method.name}.")

    def answer(snapshot: Snapshot) -> Rows:
        plan = Plan.of(snapshot, replace(request, method=None) if predictor else request)
        graph, asker, number = plan.graph, known_user(plan, user), find(plan.listed, item)
        query = asker.query(plan)
        if predictor:
            contributions, notice = _of_rating(plan, predictor, int(query.users[0]), number)
        else:
            contributions, notice = _of_score(plan, asker, query, number)
        parts = parts_of(graph, contributions)
        records = [_record(graph, query, number, part) for part in parts[:shown]]
        if rest := parts[len(records) :]:
            others = "1 smaller part" if len(rest) == 1 else f"{len(rest)} smaller parts"
            records.append({"contribution": sum(part.value for part in rest), "path": others})
        rows = Rows.of(records, [notice, *plan.notices], _FIELDS)
        if html:
            from ..output.html.lists import list_page

            who = asker.label(graph.users)
            title = f"Why {graph.items.label(number)} for {who}"
            list_page(html, title, who, graph, {number: parts}, rows)
        return rows

    predictor = method if isinstance(method, Predictor) else None
    return answer_from(state, request, answer)


def _of_rating(
    plan: Plan, method: Predictor, user: int, item: int
) -> tuple[list[Contributions], str]:
    contributions = plan.snapshot.model(plan.weighting, method).explain(user, item)
    total = np.array([sum(each.values.sum() for each in contributions)])
    rating = plan.graph.log.clipped(total)
    contributions.append(Contributions.single(CLIPPED, float((rating - total)[0])))
    return contributions, f"{method.spec} predicts {rating[0]:.3g} for {plan.listed.label(item)}."


def _of_score(
    plan: Plan, asker: Asker, query: Queries, item: int
) -> tuple[list[Contributions], str]:
    model = plan.model
    scores = dense(model.score(query), 1)
    score, name = float(scores[0, item]), plan.listed.label(item)
    [contributions] = model.explain_each(query, np.array([item]))
    start = f"{name} scores {score:.4g}" if score > model.min_score else f"{name} has no score"
    standing = _standing(plan, asker, query, item, scores)
    return contributions, f"{start} under {plan.method.spec}. {standing}"


def _record(graph: Graph, query: Queries, item: int, part: Contribution) -> dict[str, object]:
    path = in_words(graph, query.history.indices, item, part, int(query.users[0]))
    record: dict[str, object] = {"contribution": part.value, "path": path}
    if part.nodes is not None and part.source is not None:
        record["source"] = part.nodes.ids[part.source]
        record["title"] = part.nodes.titles[part.source] or None
    return record


def _standing(plan: Plan, asker: Asker, query: Queries, item: int, scores: Array) -> str:
    """The item's rank in the list that `recommend` gives, or why it is not on it."""
    who, request = asker.label(plan.graph.users), plan.request
    if asker.history and item in query.hidden.indices:
        seen, disliked = row(asker.history.seen, 0)
        verb = "disliked" if disliked[seen == item][0] else "has already seen"
        return f"It is not on the list because {who} {verb} it."
    barred = plan.rules.barred(asker.user, asker.history)
    if barred is not None and item in barred.indices:
        return f"It is not on the list because a rule keeps it from {who}."
    if plan.allowed is not None and not plan.allowed[item]:
        return "It is not on the list because it is filtered out."
    hidden = either(query.hidden, barred)
    if plan.rules.caps:
        return _standing_under_caps(plan, who, item, scores, hidden)
    scores[0, hidden.indices] = -np.inf
    if plan.allowed is not None:
        scores[0, ~plan.allowed] = -np.inf
    score, scored = scores[0, item], int((scores > plan.model.min_score).sum())
    # Only the items that may come before it need to be put in order.
    ahead = np.count_nonzero(scores >= score - abs(score) * 1e-6)
    length = ahead + pool_size(request.n) if score > plan.model.min_score else len(plan.listed)
    found = best(scores, int(length), hidden, plan.allowed, plan.model.min_score)
    if request.diversity or request.novelty:
        size = pool_size(request.n)
        pool = Best(found.columns[:, :size], found.scores[:, :size])
        varied = rerank(pool, size, plan.graph, request.diversity, request.novelty)
        found.columns[:, :size] = varied.columns
    if item in found.columns:
        return f"Its rank for {who} is {_rank(found.columns[0], item):,} of {scored:,}."
    unreachable = f"It is unreachable from the likes of {who} by this method"
    [filled] = fill(found, hidden, plan.allowed, plan.ranker.fallback).items
    if item in filled:
        return f"{unreachable}, and is listed only as a fallback, at rank {_rank(filled, item):,}."
    return f"{unreachable}, and is not listed."


def _standing_under_caps(plan: Plan, who: str, item: int, scores: Array, hidden: Sparse) -> str:
    [items], _, [filled] = plan.ranker.cut(scores, hidden, len(plan.listed))
    if item in items:
        rank = _rank(items, item)
        if filled[rank - 1]:
            return f"It is listed only as a fallback, at rank {rank:,}."
        return f"Its rank for {who} is {rank:,} of {np.count_nonzero(~filled):,}."
    fallback = plan.ranker.fallback
    if scores[0, item] > plan.model.min_score or (fallback is not None and fallback[item] > 0):
        return f"It is not on the list because better items use up {option('max_per')}."
    return f"It is unreachable from the likes of {who} by this method, and is not listed."


def _rank(items: Array, item: int) -> int:
    return int(np.flatnonzero(items == item)[0]) + 1
