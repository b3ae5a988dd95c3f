"""A Neo4j server for the benchmarks, with the Graph Data Science plugin as the peer."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scripts.neo4j_server import VERSION, Server, jars

_GDS = ("proc", "opengds-extension", "open-model-catalog", "open-write-services")


@contextmanager
def running(home: Path) -> Iterator[Server]:
    """Start a server, and point `Recommender` at its password."""
    settings = ["dbms.security.procedures.unrestricted=gds.*"]
    server = Server(home, secrets.token_hex(8), heap="4g", settings=settings)

    def library(jar: Path) -> str:
        return re.split(r"-\d", jar.name)[0]

    own = set(map(library, jars(f"org.neo4j:neo4j:{VERSION}").iterdir()))
    for jar in jars(*(f"org.neo4j.gds:{name}:2.13.9" for name in _GDS)).iterdir():
        if library(jar) not in own:
            (home / "plugins" / jar.name).symlink_to(jar)
    os.environ |= {"NEO4J_USERNAME": "neo4j", "NEO4J_PASSWORD": server.password}
    os.environ.pop("NEO4J_DATABASE", None)
    server.start()
    try:
        yield server
    finally:
        server.kill()
