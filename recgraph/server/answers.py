"""From a request's keywords to its rows: by which method, on which view, and in whose company."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TypeVar

import numpy as np

from ..errors import RecgraphError, UsageError
from ..methods.cypher_file import names_file
from ..methods.shared.specs import parse_spec
from ..rows import Rows
from . import blocks, commands
from .live.service import Service
from .live.view import View
from .workers import Workers

Result = TypeVar("Result")
_FOLLOWING_SECONDS = 1
# What is served beside the default where the operator names nothing. Neither has a fit to speak of.
_UNLESS_NAMED = ("personal-rank", "popular")


class Methods:
    """The methods that the operator allows. What a request says is looked up, and never parsed."""

    def __init__(self, specs: Sequence[str]) -> None:
        if files := list(filter(names_file, specs)):
            raise UsageError(
                f"{files[0]} cannot be served: each of its lists would wait for a query in Neo4j."
            )
        self.named = list(dict.fromkeys(specs))
        self.specs = self.named or list(_UNLESS_NAMED)
        parsed = {spec: parse_spec(spec) for spec in reversed(self.specs)}
        self._by_text = {method.name: spec for spec, method in parsed.items()}
        self._by_text |= {method.spec: spec for spec, method in parsed.items()}
        self._by_text |= {spec: spec for spec in parsed}

    def find(self, text: object) -> str:
        """The SPEC that a request means: by the SPEC itself, or by its method's name."""
        if text not in self._by_text:
            raise UsageError(
                f"The method {text!r} is not served. Name {' or '.join(self.specs)}, or none for "
                "the default. The server's -m allows others."
            )
        return self._by_text[str(text)]


class Answers:
    """It belongs to the event loop."""

    def __init__(self, service: Service, methods: Methods, workers: Workers) -> None:
        self._service, self._methods, self._workers = service, methods, workers
        self._blocks = blocks.Blocks(self._rank)
        self._following: asyncio.Task[None] | None = None
        # Blocks use compiled loops, which no request should have to load.
        view = service.present.views.main.varied(may_fit=True)
        active = np.flatnonzero(view.graph(view.weighting({})).user_degree)
        users = view.log.users.ids.take(active[: blocks.USERS_A_BLOCK]).tolist()
        for method in (None, *methods.named):
            with suppress(RecgraphError):
                blocks.ranked(view, {"method": method}, users)

    async def answer(self, command: str, keywords: dict[str, object]) -> tuple[Rows, float]:
        """A command's rows, and the time of the graph behind them."""
        if "method" in keywords:
            keywords["method"] = self._methods.find(keywords["method"])

        def alone(view: View) -> tuple[Rows, float]:
            return commands.answer(view, command, keywords), view.stamp.confirmed

        with self._workers.place():
            found = await self._blocks.join(keywords) if command == "recommend" else None
            if found is None:
                await asyncio.sleep(0)  # All requests that have arrived are counted first.
                found = await self._run(command, keywords, alone)
        troubles = list(self._service.present.troubles.items())
        found[0].notices.extend(f"{work} is failing: {why}" for work, why in troubles)
        return found

    async def _rank(self, shared: Mapping[str, object], users: list[str]) -> blocks.Ranked:
        given = {**shared, "users": users}
        return await self._run("block", given, lambda view: blocks.ranked(view, shared, users))

    async def _run(
        self, name: str, keywords: Mapping[str, object], work: Callable[[View], Result]
    ) -> Result:
        service = self._service
        if service.follower.is_behind():
            await self._catch_up()
        views = service.present.views
        may_wait = keywords.get("reread") or views.main.rereads
        return await self._workers.run(
            (name, keywords.get("method"), *map(_size_class, keywords.items())),
            None if may_wait else lambda: work(views.main),
            lambda: service.refresher.answer(work, service.present.views),
        )

    async def _catch_up(self) -> None:
        """Wait, though only briefly, for the notes of another program's finished write."""
        follower, deadline = self._service.follower, time.monotonic() + _FOLLOWING_SECONDS
        for _ in range(2):  # A look that was under way may have begun before that write.
            if self._following is None or self._following.done():
                self._following = asyncio.create_task(asyncio.to_thread(follower.follow))
            await asyncio.wait([self._following], timeout=deadline - time.monotonic())
            if not follower.is_behind():
                return


def _size_class(keyword: tuple[str, object]) -> tuple[str, int]:
    """Requests with the same parameters, of about the same sizes, cost about the same."""
    name, value = keyword
    size = len(value) if isinstance(value, list | dict) else value if isinstance(value, int) else 0
    return name, size.bit_length()
