"""One list, from its query to its rows and notices."""

from itertools import islice
from pathlib import Path

import numpy as np

from ...errors import option
from ...ranking.query import Queries
from ...ranking.ranker import Lists
from ...ranking.reasons import explained, reasons_for
from ...rows import Rows
from ...support.arrays import Array, Sparse
from .asker import Asker
from .plan import Plan
from .saving import save
from .where_cypher import narrowed


def one_list(plan: Plan, asker: Asker, html: str | Path | None = None) -> Rows:
    """The list for one asker, with a notice if it is filled or short."""
    request = plan.request
    if request.in_database:
        from .in_database import answered

        plan, asker, query = answered(plan, asker)
        lists = plan.ranker.rank(query)
        rows = Rows(as_columns(plan, lists), plan.notices + _notices(plan, lists, None, None))
    else:
        plan = narrowed(plan, asker.user)
        query, barred = asker.query(plan), plan.rules.barred(asker.user, asker.history)
        lists = plan.ranker.rank(query, barred)
        notices = plan.notices + _notices(plan, lists, query.hidden, barred)
        rows = Rows(as_columns(plan, lists), notices)
        if request.explain:
            found = lists.items[0], lists.filled[0]
            parts = explained(plan.graph, plan.model, query, *found, plan.filler_model)
            rows.columns["reason"] = reasons_for(plan.graph, query, parts, plan.is_similar)
        if html:
            from ...output.html.lists import MOST_ITEMS, list_page

            who, drawn = asker.label(plan.graph.users), dict(islice(parts.items(), MOST_ITEMS))
            columns = {name: values for name, values in rows.columns.items() if name != "method"}
            shown = Rows(columns, [f"The method is {plan.method.spec}.", *rows.notices])
            list_page(html, f"Recommendations for {who}", who, plan.graph, drawn, shown)
    if request.save:
        if asker.user is None:
            owners, names = plan.listed, [plan.listed.ids[item] for item in asker.cart]
        else:
            owners, names = plan.snapshot.log.users, [asker.user]
        save(plan, owners, names, lists, rows.columns["reason"] if request.explain else None)
        rows.notices.append(f"Saved {len(rows)} relationships.")
    return rows


def reasons(plan: Plan, query: Queries, items: Array, filled: Array) -> Array:
    """The main reason for each item of one list."""
    parts = explained(plan.graph, plan.model, query, items, filled, plan.filler_model)
    return reasons_for(plan.graph, query, parts, plan.is_similar)


def as_columns(plan: Plan, lists: Lists) -> dict[str, Array]:
    """Lists with external ids and titles."""
    nodes, present = plan.listed, lists.items >= 0
    numbers = lists.items[present]
    return {
        "rank": present.nonzero()[1] + (1 + plan.request.offset),
        nodes.noun: nodes.ids.take(numbers),
        "title": nodes.titles_of(numbers),
        **plan.rules.columns(numbers),
        "score": lists.scores[present],
        "method": plan.labels.take(lists.filled[present]),
    }


def _notices(plan: Plan, lists: Lists, hidden: Sparse | None, barred: Sparse | None) -> list[str]:
    """Why a list holds rows from the fallback, and why it is short.

    `hidden` is None where only the database knows what the user has seen.
    """
    if lists.items.shape[1] == plan.request.n and not np.count_nonzero(lists.filled):
        return []
    present, notices = lists.items >= 0, []
    name = "The default method" if plan.choice else plan.method.name
    found, filled = int(present.sum()), int((lists.filled & present).sum())
    if filled and filled < found:
        rest = f"the rest come from {plan.filler.name}"
        notices.append(f"{name} has a score for only {found - filled} of these; {rest}.")
    elif filled:
        notices.append(f"{name} has nothing to go on, so these come from {plan.filler.name}.")
    if found < plan.request.n:
        notices.append(_why_short(plan, found, hidden, barred))
    return notices


def _why_short(plan: Plan, found: int, hidden: Sparse | None, barred: Sparse | None) -> str:
    nodes = plan.listed
    mask = np.ones(len(nodes), bool) if plan.allowed is None else plan.allowed.copy()
    if barred is not None:
        mask[barred.indices] = False
    allowed = int(mask.sum())
    unscored = "liked by nobody" if plan.fills else f"not reached by {plan.method.name}"
    if plan.rules.caps:
        unscored = f"held back by {option('max_per')} or {unscored}"
    if plan.request.offset:
        unscored = f"on earlier pages or {unscored}"
    if hidden is None:
        others = f"the other {nodes.noun}s are seen, filtered out or {unscored}"
        return f"Only {found} of the {plan.request.n} asked for: {others}."
    seen = int(mask[hidden.indices].sum())
    causes = {
        "filtered out": len(nodes) - allowed,
        "already seen or given": seen,
        unscored: allowed - seen - found,
    }
    why = "".join(f", {count:,} {cause}" for cause, count in causes.items() if count)
    return (
        f"Only {found} of the {plan.request.n} asked for: {len(nodes):,} {nodes.noun}s in all{why}."
    )
