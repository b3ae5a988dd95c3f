"""The background work of one served store."""

import threading
from collections.abc import Callable, Sequence

from ...state import State
from .follower import Follower
from .refresher import Refresher
from .writer import Writer


class Service:
    """Making it reads the graph and fits every model. Its threads run from `start` to `stop`."""

    def __init__(
        self,
        state: State,
        named: Sequence[str],
        allowed: Sequence[str],
        answering: Callable[[], float],
    ) -> None:
        self.store = state.store
        self.refresher = Refresher(state, named, allowed)
        self.present = self.refresher.present
        self.follower = Follower(state.store, self.present)
        self.writer = Writer(state, self.present, self.follower, answering)
        self._stopped = threading.Event()
        self._writing = threading.Thread(target=self.writer.run, daemon=True)
        self._others = [
            threading.Thread(target=work, args=(self._stopped,), daemon=True)
            for work in (self.follower.run, self.refresher.run, self.refresher.run_spare)
        ]

    def start(self) -> None:
        """Begin to write, to follow and to refresh."""
        for thread in (self._writing, *self._others):
            thread.start()

    def stop(self) -> None:
        """Finish the writes that are waiting. A long fit is not worth waiting for."""
        self._stopped.set()
        self.present.changed.set()
        self.writer.close()
        self._writing.join()
        for thread in self._others:
            thread.join(timeout=1)
