"""A list for every user, or for every item, in blocks of rows."""

from collections.abc import Iterator

import numpy as np

from ...errors import option
from ...graph.lookup import guests
from ...ranking.query import Queries
from ...ranking.ranker import Lists, Ranker
from ...rows import Rows
from ...support.arrays import Array
from ...support.cluster import workers_at
from ...support.parallel import in_threads
from ...support.progress import Bar, progress
from .cold_start import plans_for_items
from .lists import as_columns, reasons
from .plan import Plan
from .saving import save
from .where_cypher import differs_by_user, narrowed

_ROWS_A_BLOCK = 100_000
Block = tuple[Array, Lists]


def all_lists(plan: Plan) -> Iterator[Rows]:
    """Each list is the one that its owner would get alone. The last block carries the notices."""
    request = plan.request
    if not differs_by_user(plan):
        plan = narrowed(plan, None)
    if plan.is_similar:
        owners, numbers = plan.listed, np.arange(len(plan.listed))
        plans, which = plans_for_items(plan)
    else:
        owners = plan.snapshot.log.users
        numbers = np.delete(np.arange(len(owners)), guests(owners))
        if plan.rules.owners is not None:
            numbers = numbers[plan.rules.owners[numbers]]
        plans, which = [plan], np.zeros(len(owners), np.int8)
    short = filled = 0
    with progress("Ranking", len(numbers), f"{owners.noun}s") as bar:
        for block, lists in _gathered(plan, _ranked(plan, numbers), bar):
            for place, other in enumerate(plans[1:], 1):
                _rank_again(other, block, lists, np.flatnonzero(which[block] == place))
            present = lists.items >= 0
            lengths = present.sum(axis=1)
            short += int((lengths < request.n).sum())
            filled += int((lists.filled & present).any(axis=1).sum())
            names = owners.ids.take(np.repeat(block, lengths))
            columns = {"source" if plan.is_similar else "user": names} | as_columns(plan, lists)
            for place, other in enumerate(plans[1:], 1):
                columns["method"][np.repeat(which[block] == place, lengths)] = other.method.spec
            why = (
                _reasons([plans[p] for p in which[block]], block, lists)
                if request.explain
                else None
            )
            if why is not None:
                columns["reason"] = why
            if request.save:  # A cold start's relationships name its own method.
                for place, each in enumerate(plans):
                    own = which[block] == place
                    ids, saved = owners.ids.take(block[own]), Lists(*(part[own] for part in lists))
                    own_reasons = None if why is None else why[np.repeat(own, lengths)]
                    save(each, owners, ids.tolist(), saved, own_reasons)
            rows = Rows(columns)
            yield rows
    yield Rows(rows[:0].columns, _notices(plan, len(numbers), filled, short))


def _ranked(plan: Plan, owners: Array) -> Iterator[Block]:
    if plan.request.in_database:
        from .in_database import Engine

        ranking, users = Engine(plan).rank, plan.snapshot.log.users
        parts = list(owners[:, None])

        def rank(one: Array) -> Lists:
            if plan.is_similar:
                return ranking(None, {one[0]: 1.0})
            return ranking(users.ids[one[0]], {})

        yield from zip(parts, in_threads(rank, parts), strict=True)
        return
    if differs_by_user(plan):
        users = plan.snapshot.log.users
        for one in owners[:, None]:
            yield one, narrowed(plan, users.ids[one[0]]).ranker.rank_users(one)
        return
    parts = plan.ranker.blocks(owners)
    work = Ranker.rank_items if plan.is_similar else Ranker.rank_users
    with workers_at(plan.request.cluster) as workers:
        yield from zip(parts, workers.map(work, plan.ranker, parts), strict=True)


def _rank_again(plan: Plan, items: Array, lists: Lists, places: Array) -> None:
    """Put another method's lists in some of a block's places."""
    for part in plan.ranker.blocks(places):
        for values, found in zip(lists, plan.ranker.rank_items(items[part]), strict=True):
            values[part] = found


def _gathered(plan: Plan, blocks: Iterator[Block], bar: Bar) -> Iterator[Block]:
    """Small blocks joined into large ones, of which there is at least one."""
    length = min(plan.request.n, max(0, len(plan.listed) - plan.request.offset))
    waiting = [(np.zeros(0, int), Lists.empty(length))]

    def joined() -> Block:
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


def _reasons(plans: list[Plan], owners: Array, lists: Lists) -> Array:
    found = [np.zeros(0, object)]
    for plan, owner, items, filled in zip(
        plans, owners[:, None], lists.items, lists.filled, strict=True
    ):
        if plan.is_similar:
            query = Queries.of_items(plan.graph, owner)
        else:
            query = Queries.of_users(plan.graph, owner, plan.shows_seen)
        found.append(reasons(plan, query, items, filled))
    return np.concatenate(found)


def _notices(plan: Plan, count: int, filled: int, short: int) -> list[str]:
    notices = list(plan.notices)
    if filled:
        notices.append(f"{filled:,} of {count:,} lists were filled from {plan.filler.name}.")
    if short:
        causes = ["seen", "filtered out"]
        if plan.rules.caps:
            causes.append(f"held back by {option('max_per')}")
        if plan.request.offset:
            causes.append("on earlier pages")
        notices.append(
            f"{short:,} of {count:,} lists are shorter than {plan.request.n}: the other items are "
            f"{', '.join(causes)} or have no score."
        )
    if plan.request.save:
        notices.append(f"Saved {count:,} lists.")
    return notices
