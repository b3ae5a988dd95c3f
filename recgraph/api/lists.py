"""Answering a request: from external ids to queries, and from lists to rows and notices."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, cast

import numpy as np

from ..graph.nodes import Nodes
from ..ranking.query import Queries, UserProfile
from ..ranking.ranker import Lists, Ranker
from ..ranking.reasons import parts_for, reasons_for
from ..request import Request
from ..rows import Rows
from ..support.arrays import Array
from ..support.parallel import in_threads
from ..support.progress import progress
from ..support.workers import workers_at

_ROWS_A_BLOCK = 100_000


def query_for(request: Request, user: int | None, basket: list[int]) -> Queries:
    """The query of a known user, a basket, or both."""
    if user is not None and not basket:
        return Queries.of_users(request.graph, np.array([user]), request.include_seen)
    return Queries.of_basket(request.graph, basket, user, request.include_seen)


def one_list(
    request: Request,
    user: int | None,
    basket: list[int],
    stated: UserProfile,
    html: str | Path | None = None,
) -> Rows:
    """The list for one query, with a notice if it is filled or short."""
    if request.in_database:
        lists, hidden = _engine(request).rank(user, basket), None
    else:
        query = replace(query_for(request, user, basket), profile=stated)
        lists, hidden = request.ranker.rank(query), query.hidden.indices
    rows = as_rows(request, lists)
    if request.explain:
        parts = parts_for(request.graph, request.model, query, *(part[0] for part in lists))
        rows.columns["reason"] = reasons_for(request.graph, query, parts)
    rows.notices = notices_for(request, lists, hidden)
    if html:
        from ..output.html.lists import MOST_ITEMS, list_page

        graph = request.graph
        who = (
            graph.users.label(user) if user is not None else "a basket" if basket else "a new user"
        )
        if not request.explain:
            parts = parts_for(graph, request.model, query, *(p[0, :MOST_ITEMS] for p in lists))
        parts = dict(islice(parts.items(), MOST_ITEMS))
        shown = Rows({k: v for k, v in rows.columns.items() if k != "method"}, rows.notices)
        shown.notices.insert(0, f"The method is {request.method.spec}.")
        list_page(html, f"Recommendations for {who}", who, graph, parts, shown)
    if request.save:
        owners = request.listed if user is None else request.snapshot.log.users
        _save(request, owners, np.array(basket if user is None else [user]), lists)
        rows.notices.append(f"Saved {len(rows)} relationships.")
    return rows


def all_lists(request: Request, similar: bool = False) -> Iterator[Rows]:
    """A list for every user, or the items similar to every item, in blocks of rows.

    The last block carries the notices.
    """
    owners = request.listed if similar else request.snapshot.log.users
    short = filled = 0
    with progress("Ranking", len(owners), f"{owners.noun}s") as bar:
        for block, lists in _gathered(request, _each_block(request, len(owners), similar), bar):
            present = lists.items >= 0
            short += int((present.sum(axis=1) < request.n).sum())
            filled += int((lists.filled & present).any(axis=1).sum())
            if request.save:
                _save(request, owners, block, lists)
            names = owners.ids.take(np.repeat(block, present.sum(axis=1)))
            rows = Rows({"source" if similar else "user": names} | as_rows(request, lists).columns)
            if request.explain:
                rows.columns["reason"] = _reasons(request, block, lists, similar)
            yield rows
    of_all = f"of {len(owners):,} lists"
    notices = [f"{filled:,} {of_all} were filled from popular."] * bool(filled)
    notices += [
        f"{short:,} {of_all} are shorter than {request.n}: the other items are seen, filtered "
        "out or have no score."
    ] * bool(short)
    notices += [f"Saved {len(owners):,} lists."] * request.save
    yield Rows(rows[:0].columns, notices)


def _reasons(request: Request, owners: Array, lists: Lists, similar: bool) -> Array:
    graph, reasons = request.graph, [np.zeros(0, object)]
    for owner, *one in zip(owners[:, None], *lists, strict=True):
        query = (Queries.of_items if similar else Queries.of_users)(graph, owner)
        reasons.append(reasons_for(graph, query, parts_for(graph, request.model, query, *one)))
    return np.concatenate(reasons)


def _each_block(request: Request, count: int, similar: bool) -> Iterator[tuple[Array, Lists]]:
    if request.in_database:
        engine, parts = _engine(request), list(np.arange(count)[:, None])

        def rank(one: Array) -> Lists:
            return engine.rank(None, [one[0]]) if similar else engine.rank(one[0], [])

        yield from zip(parts, in_threads(rank, parts), strict=True)
        return
    ranker = request.ranker
    parts = ranker.blocks(np.arange(count))
    work = Ranker.rank_items if similar else Ranker.rank_users
    with workers_at(request.cluster) as workers:
        yield from zip(parts, workers.map(work, ranker, parts), strict=True)


def _gathered(
    request: Request, blocks: Iterator[tuple[Array, Lists]], bar: Any
) -> Iterator[tuple[Array, Lists]]:
    """Small blocks joined into large ones, of which there is at least one."""
    waiting = [(np.zeros(0, int), Lists.empty(min(request.n, len(request.listed))))]

    def joined() -> tuple[Array, Lists]:
        owners, lists = zip(*waiting, strict=True)
        return np.concatenate(owners), Lists(*map(np.concatenate, zip(*lists, strict=True)))

    held = 0
    for block, lists in blocks:
        if held >= _ROWS_A_BLOCK:
            yield joined()
            waiting, held = [], 0
        waiting.append((block, lists))
        held += lists.items.size
        bar.update(len(block))
    yield joined()


def _engine(request: Request) -> Any:
    from ..neo4j.engine import Engine

    return Engine(request, cast(Any, request.snapshot))


def _save(request: Request, owners: Nodes, block: Array, lists: Lists) -> None:
    store, listed = request.snapshot.store.as_neo4j("--save"), request.listed
    entries = {
        name: [
            [listed.ids[item], place, score, filled]
            for place, (item, score, filled) in enumerate(zip(*parts, strict=True), 1)
            if item >= 0
        ]
        for name, *parts in zip(owners.ids.take(block), *(p.tolist() for p in lists), strict=True)
    }
    store.save(owners.noun, listed.noun, request.method.spec, entries)


def as_rows(request: Request, lists: Lists) -> Rows:
    """Lists with external ids and titles."""
    nodes, present = request.listed, lists.items >= 0
    numbers = lists.items[present]
    labels = np.array([request.method.spec, "popular"], object)
    return Rows(
        {
            "rank": np.nonzero(present)[1] + 1,
            nodes.noun: nodes.ids.take(numbers),
            "title": nodes.titles_of(numbers),
            "score": lists.scores[present],
            "method": labels[lists.filled[present].astype(int)],
        }
    )


def notices_for(request: Request, lists: Lists, hidden: Array | None) -> list[str]:
    """Why one list holds rows from the fallback, and why it is short.

    `hidden` is None where only the database knows what the user has seen.
    """
    present, nodes, notices = lists.items >= 0, request.listed, []
    found, filled = int(present.sum()), int((lists.filled & present).sum())
    if filled and filled < found:
        notices.append(
            f"{request.method.name} has a score for only {found - filled} of these; "
            "the rest come from popular."
        )
    elif filled:
        notices.append(f"{request.method.name} has nothing to go on, so these come from popular.")
    if found < request.n:
        allowed = len(nodes) if request.allowed is None else int(request.allowed.sum())
        seen = 0
        if hidden is not None:
            seen = len(hidden) if request.allowed is None else int(request.allowed[hidden].sum())
        unscored = (
            "liked by nobody" if request.fallback else f"not reached by {request.method.name}"
        )
        causes = {"filtered out": len(nodes) - allowed, "already seen or given": seen}
        causes["seen or " * (hidden is None) + unscored] = allowed - seen - found
        why = "".join(f", {count:,} {cause}" for cause, count in causes.items() if count)
        notices.append(
            f"Only {found} of the {request.n} asked for: {len(nodes):,} {nodes.noun}s in all{why}."
        )
    return notices
