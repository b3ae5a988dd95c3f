"""Answering a request: from external ids to queries, and from lists to rows and notices."""

from collections.abc import Iterator

import numpy as np

from .arrays import Array
from .progress import progress
from .query import Queries
from .rank import Lists
from .request import Request
from .rows import Rows

_ROWS_A_BLOCK = 100_000


def query_for(request: Request, user: int | None, basket: list[int]) -> Queries:
    """The query of a known user, a basket, or both."""
    if user is not None and not basket:
        return Queries.of_users(request.graph, np.array([user]), request.include_seen)
    return Queries.of_basket(request.graph, basket, user, request.include_seen)


def one_list(request: Request, user: int | None, basket: list[int]) -> Rows:
    """The list for one query, with a notice if it is filled or short."""
    query = query_for(request, user, basket)
    lists = request.ranker.rank(query)
    rows = as_rows(request, lists)
    rows.notices = notices_for(request, lists, query.hidden.indices, bool(query.history.nnz))
    return rows


def all_lists(request: Request) -> Iterator[Rows]:
    """Every user's list, in blocks of rows. The last block carries the notices."""
    users = request.graph.users
    waiting: list[tuple[Array, Lists]] = []
    short = filled = held = 0

    def flush() -> Rows:
        owners = np.concatenate([block for block, _ in waiting])
        lists = Lists(*map(np.concatenate, zip(*(each for _, each in waiting), strict=True)))
        rows = as_rows(request, lists)
        waiting.clear()
        owners = np.repeat(owners, (lists.items >= 0).sum(axis=1))
        return Rows({"user": users.ids.take(owners)} | rows.columns)

    nobody = np.zeros(0, int)
    waiting.append((nobody, Lists.empty(min(request.n, len(request.listed)))))
    with progress("Recommending", len(users), "users") as bar:
        for block, lists in request.ranker.each_block(np.arange(len(users))):
            if held >= _ROWS_A_BLOCK:
                held = 0
                yield flush()
            waiting.append((block, lists))
            held += lists.items.size
            short += int(((lists.items >= 0).sum(axis=1) < request.n).sum())
            filled += int((lists.filled & (lists.items >= 0)).any(axis=1).sum())
            bar.update(len(block))
    rows = flush()
    of_all = f"of {len(users):,} lists"
    rows.notices += [f"{filled:,} {of_all} were filled from popular."] * bool(filled)
    rows.notices += [
        f"{short:,} {of_all} are shorter than {request.n}: the other items are seen, filtered "
        "out or have no score."
    ] * bool(short)
    yield rows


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


def notices_for(request: Request, lists: Lists, hidden: Array, has_history: bool) -> list[str]:
    """Why one list holds rows from the fallback, and why it is short."""
    present, nodes, notices = lists.items >= 0, request.listed, []
    found, filled = int(present.sum()), int((lists.filled & present).sum())
    if filled and has_history:
        notices.append(
            f"{request.method.name} has a score for only {found - filled} of these; "
            "the rest come from popular."
        )
    elif filled:
        notices.append("There are no likes to start from, so these are the most popular items.")
    if found < request.n:
        allowed = len(nodes) if request.allowed is None else int(request.allowed.sum())
        seen = len(hidden) if request.allowed is None else int(request.allowed[hidden].sum())
        unscored = (
            "liked by nobody" if request.fallback else f"not reached by {request.method.name}"
        )
        causes = {"filtered out": len(nodes) - allowed, "already seen or given": seen}
        causes[unscored] = allowed - seen - found
        why = "".join(f", {count:,} {cause}" for cause, count in causes.items() if count)
        notices.append(
            f"Only {found} of the {request.n} asked for: {len(nodes):,} {nodes.noun}s in all{why}."
        )
    return notices
