"""Listening, until stopped."""

import contextvars
import gc
import logging
import socket
import sys
from collections.abc import Iterable

import uvicorn

from ..errors import RecgraphError
from ..recommender import Recommender
from ..support.ids import as_list
from ..support.parallel import blas_threads, cores
from .app import App
from .guard import Guard
from .protocol import Protocol

MOST_CONNECTIONS = 2048
# Each time that numpy lets go of the interpreter, an answer may wait this long to get it back from
# a background thread. Python's usual 5 ms would make of one answer a tenth of a second.
_SWITCH_SECONDS = 0.0002


class Server:
    """A `Recommender` behind HTTP. Making it reads the graph, fits the models and opens the port.

    `methods` are the SPECs that requests may name, of which the first is the default. Port 0 asks
    for any free one. The keys come from `RECGRAPH_API_KEY` and `RECGRAPH_READ_KEY`.
    """

    def __init__(
        self,
        recommender: Recommender,
        methods: str | Iterable[str] | None = None,
        host: str = "127.0.0.1",
        port: int = 8765,
    ) -> None:
        guard = Guard.from_environment(host)
        _listening(host, port).close()  # A port that is taken is reported before the fits.
        self._app = App(recommender._state, as_list(methods), guard)
        self._socket = _listening(host, port)
        for notice in recommender._store.notices():
            logging.getLogger("recgraph").warning(notice)
        name = f"[{host}]" if ":" in host else host
        self.url = f"http://{name}:{self._socket.getsockname()[1]}"
        config = uvicorn.Config(
            self._app.asgi,
            http=Protocol,
            log_config=None,
            access_log=False,  # An address may hold the read key.
            server_header=False,
            proxy_headers=False,
            ws="none",
            limit_concurrency=MOST_CONNECTIONS,
            timeout_graceful_shutdown=10,
        )
        self._uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        """Answer until Ctrl-C, SIGTERM or `stop`. Writes that are waiting are finished first."""
        usual = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)
        gc.collect()
        gc.freeze()  # Collections then pass over all that was imported, and so stop no answer.
        # A view that has answered is in a cycle, which could never be freed if it were frozen.
        self._app.service.present.renew()
        try:
            # A product on every core would wait for whichever of them is busy with a write.
            with blas_threads(max(1, cores() - 1)):
                # In an empty context, messages name options as requests do, and not as flags.
                contextvars.Context().run(self._uvicorn.run, [self._socket])
        finally:
            gc.unfreeze()
            sys.setswitchinterval(usual)
            self._socket.close()

    def stop(self) -> None:
        """Make `run` return, from another thread."""
        self._uvicorn.should_exit = True


def _listening(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=MOST_CONNECTIONS)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise RecgraphError(f"Cannot listen on {host}, port {port}: {cause}.") from None
