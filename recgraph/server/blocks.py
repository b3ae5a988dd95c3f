"""Ranking in one block the users who ask at the same moment, as `recommend --all` would."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..api.listing.lists import as_columns
from ..api.listing.plan import Plan
from ..ranking.ranker import Lists
from ..request import Request
from ..rows import Rows
from .live.view import View

#: Some users' lists, each with the time of its graph. None leaves a user to be answered alone.
Ranked = list[tuple[Rows, float] | None]
USERS_A_BLOCK = 32
# These mean the same for every user who has likes. Whatever else a request has, it goes alone.
_SHARED = frozenset({"n", "method", "where", "new_user"})


class _Block(NamedTuple):
    users: list[str]
    ranked: asyncio.Task[Ranked]


class Blocks:
    """Gathers the requests of one turn of the event loop, so nobody waits for company."""

    def __init__(
        self, rank: Callable[[Mapping[str, object], list[str]], Awaitable[Ranked]]
    ) -> None:
        self._rank, self._open = rank, dict[str, _Block]()

    async def join(self, keywords: Mapping[str, object]) -> tuple[Rows, float] | None:
        """The list that `recommend` gives for these keywords, if it could be part of a block."""
        shared = {name: value for name, value in keywords.items() if name != "user"}
        if "user" not in keywords or not shared.keys() <= _SHARED:
            return None
        key = repr(shared)
        block = self._open.get(key)
        if block is None or len(block.users) == USERS_A_BLOCK:
            users: list[str] = []
            ranking = asyncio.create_task(self._close(key, shared, users))
            block = self._open[key] = _Block(users, ranking)
        place = len(block.users)
        block.users.append(str(keywords["user"]))
        return (await block.ranked)[place]

    async def _close(self, key: str, shared: Mapping[str, object], users: list[str]) -> Ranked:
        self._open.pop(key, None)
        return await self._rank(shared, users) if len(users) > 1 else [None]


def ranked(view: View, shared: Mapping[str, object], users: Sequence[str]) -> Ranked:
    """The lists that need no word of their own: full ones, of users whom the graph has whole."""
    found: Ranked = [None] * len(users)
    options = {name: value for name, value in shared.items() if name != "new_user"}
    plan = Plan.of(view, Request.of("recommend", options))
    numbers = [view.number_if_whole(user) for user in users]
    degree = plan.graph.user_degree
    places = np.array([at for at, n in enumerate(numbers) if n is not None and degree[n]], int)
    if not len(places):
        return found
    lists, n = plan.ranker.rank_users(np.array([numbers[at] for at in places])), plan.request.n
    is_full = ((lists.items >= 0) & ~lists.filled).sum(axis=1) == n
    columns = as_columns(plan, Lists(*(part[is_full] for part in lists)))
    values = {name: column.tolist() for name, column in columns.items()}
    for row, place in enumerate(places[is_full].tolist()):
        own = {name: column[row * n : (row + 1) * n] for name, column in values.items()}
        found[place] = Rows(own, plan.notices), view.stamp.confirmed
    return found
