import shutil
import threading
from contextlib import ExitStack, contextmanager

import pytest

from recgraph import ItemCF, Recommender
from recgraph.server import Server

from .harness import Client


@contextmanager
def serving(rec, *methods):
    """A server in a thread of this process."""
    server = Server(rec, methods, port=0)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield Client(server.url)
    finally:
        server.stop()
        thread.join()


@pytest.fixture(scope="package", autouse=True)
def no_keys():
    with pytest.MonkeyPatch.context() as patch:
        for name in ("RECGRAPH_API_KEY", "RECGRAPH_READ_KEY"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture
def serve():
    """Starts servers, which stop with the test."""
    with ExitStack() as stack:
        yield lambda rec, *methods: stack.enter_context(serving(rec, *methods))


@pytest.fixture(scope="package")
def served(demo, no_keys):
    """The demo behind a server to which no test writes."""
    with serving(Recommender(demo._store.path), "item-cf", "user-cf:neighbors=5") as client:
        yield client


@pytest.fixture
def demo_file(demo, tmp_path):
    """A copy of the demo that a test may write to."""
    return shutil.copyfile(demo._store.path, tmp_path / "demo.duckdb")


@pytest.fixture
def fitting(monkeypatch, serve):
    """While this is cleared, no fit of item-cf ends."""
    allowed, fit = threading.Event(), ItemCF.fit

    def held_up(method, graph):
        assert allowed.wait(60)
        return fit(method, graph)

    monkeypatch.setattr(ItemCF, "fit", held_up)
    allowed.set()
    yield allowed
    allowed.set()
