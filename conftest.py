"""Fixtures for the tests and the doctests. Tests use only the servers that they start."""

import math
import os
import secrets
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from recgraph import Recommender
from recgraph.kernels import subsets, warmth
from recgraph.ranking import top_k
from scripts import neo4j_server
from tests.graphs import RATED_TOY, TOY

settings.register_profile(
    "quick",
    max_examples=20,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

DATA = Path(os.environ.get("RECGRAPH_DATA", "data")).resolve()
NEO4J_VERSION = os.environ.get("RECGRAPH_TEST_NEO4J", neo4j_server.VERSION)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        stores = getattr(item, "callspec", None) and item.callspec.params.values()
        named = any(
            value in ("neo4j", "cypher", "neo4j.md", "cypher.md", "README.md")
            for value in stores or ()
            if type(value) is str
        )
        if named or {"neo4j_service", "own_server"} & set(item.fixturenames):
            item.add_marker(pytest.mark.neo4j)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("RECGRAPH_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"A skip is a failure here: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("NEO4J_") or name in ("RECGRAPH_DB", "RECGRAPH_SCHEMA", "COLUMNS"):
                patch.delenv(name)
        patch.setenv("RECGRAPH_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def toys(doctest_namespace, demo):
    doctest_namespace["demo"] = demo
    for name, rows in (("toy", TOY), ("rated_toy", RATED_TOY)):
        doctest_namespace[name] = Recommender()
        doctest_namespace[name].load(rows)


@pytest.fixture(params=["scipy", "numba"])
def either_route(request, monkeypatch):
    """Even a small job goes through the compiled loops, or else none does."""
    if request.param == "numba":
        monkeypatch.setattr(warmth._Lost, "seconds", math.inf)
        for module in (top_k, subsets):
            monkeypatch.setattr(module, "KERNEL_ROWS", 0)
            monkeypatch.setattr(module, "KERNEL_CELLS", 0)
    else:
        monkeypatch.setattr(warmth._Lost, "seconds", -math.inf)
        monkeypatch.setattr("recgraph.kernels.blocks._CACHED_ENTRIES", 0)


@pytest.fixture(scope="session")
def data():
    """Finds a folder of the public data, or skips."""

    def find(name):
        if not (DATA / name).exists():
            pytest.skip(f"needs the public data set {name} in the folder that RECGRAPH_DATA names")
        return DATA / name

    return find


@pytest.fixture(scope="session")
def ml100k(data, tmp_path_factory):
    """ML-100k in a file store that no test changes."""
    rec = Recommender(tmp_path_factory.mktemp("ml") / "ml.duckdb")
    rec.load(data("ml-100k"))
    return rec


@pytest.fixture(scope="session")
def demo(tmp_path_factory, private_environment):
    """The demo in a file store that no test changes."""
    rec = Recommender(tmp_path_factory.mktemp("demo") / "demo.duckdb")
    rec.load("demo")
    return rec


def _maven_server(home, settings=()):
    if not neo4j_server.can_start():
        pytest.skip("needs Neo4j: install Java and Maven, or start Docker")
    pytest.importorskip("neo4j")
    server = neo4j_server.Server(
        home,
        secrets.token_hex(8),
        version=NEO4J_VERSION,
        heap="1g",
        settings=settings,
        short_lived=True,
    )
    server.start()
    return server


@pytest.fixture(scope="session")
def neo4j_service(tmp_path_factory):
    """The URI and the password of a real server, from Docker if it runs and else from Maven."""
    docker = shutil.which("docker") and subprocess.run(["docker", "info"], capture_output=True)
    if docker and docker.returncode == 0:
        from testcontainers.community.neo4j import Neo4jContainer

        password = secrets.token_hex(8)
        with Neo4jContainer(f"neo4j:{NEO4J_VERSION}-community", password=password) as container:
            yield container.get_connection_url(), password
    else:
        server = _maven_server(tmp_path_factory.mktemp("neo4j"))
        yield server.uri, server.password
        server.kill()


@pytest.fixture
def own_server(request, tmp_path, monkeypatch):
    """A server that one test may kill, restore or import into. A parameter gives it settings."""
    server = _maven_server(tmp_path / "server", getattr(request, "param", ()))
    monkeypatch.setenv("NEO4J_PASSWORD", server.password)
    yield server
    server.kill()


@pytest.fixture(scope="session")
def analyst(neo4j_service):
    """Runs Cypher straight through the driver, as someone else would."""
    from neo4j import GraphDatabase

    uri, password = neo4j_service
    with GraphDatabase.driver(
        uri, auth=("neo4j", password), notifications_min_severity="OFF"
    ) as driver:

        def run(text, /, **parameters):
            with driver.session() as session:
                return [tuple(record) for record in session.run(text, parameters)]

        def wipe():
            run("MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS OF 20000 ROWS")
            run("MATCH (n) CALL (n) { DELETE n } IN TRANSACTIONS OF 20000 ROWS")

        run.driver, run.wipe = driver, wipe
        yield run


@pytest.fixture
def neo4j_uri(neo4j_service, analyst, monkeypatch):
    """The server's URI, with its database emptied."""
    analyst.wipe()
    monkeypatch.setenv("NEO4J_PASSWORD", neo4j_service[1])
    return neo4j_service[0]


@pytest.fixture
def cache(tmp_path_factory, monkeypatch):
    """An empty cache folder that one test has to itself."""
    folder = tmp_path_factory.mktemp("own-cache")
    monkeypatch.setenv("RECGRAPH_CACHE", str(folder))
    return folder


@pytest.fixture
def place(request, tmp_path):
    """Where an empty store of some kind goes."""

    def make(kind):
        if kind == "neo4j":
            return request.getfixturevalue("neo4j_uri")
        return None if kind == "memory" else tmp_path / f"store.{kind}"

    return make


@pytest.fixture(params=["memory", "graphml", "duckdb", "neo4j"])
def rec(request, place):
    """An empty store of each kind."""
    with Recommender(place(request.param)) as recommender:
        yield recommender


@pytest.fixture(params=["memory", "duckdb", "neo4j", "cypher"])
def route(request, place):
    """An empty store, and the options that choose the engine: every way to an answer."""
    in_database = request.param == "cypher"
    with Recommender(place("neo4j" if in_database else request.param)) as recommender:
        yield recommender, {"engine": "cypher"} if in_database else {}


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs the command line in an empty folder. Any exception but an exit is raised."""
    import shlex

    from click.testing import CliRunner

    from recgraph.cli import main

    monkeypatch.chdir(tmp_path)

    def run(line, status=0, **settings):
        words = shlex.split(line) if isinstance(line, str) else list(map(str, line))
        result = CliRunner().invoke(main, words, catch_exceptions=False, **settings)
        assert result.exit_code == status, result.output
        return result

    return run
