"""Run Neo4j Community from its Maven artifacts, for machines with no Docker engine.

`NEO4J_PASSWORD=… python scripts/neo4j_server.py` serves bolt://127.0.0.1:7687 until Ctrl-C, and
keeps its data in .neo4j. It needs Maven, and Java 17 or 21 (21 or 25 for the newest Neo4j).
The tests and the benchmarks start their own servers through `Server`.
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

VERSION = "5.26.30"
_OPENS = [f"--add-opens=java.base/{p}=ALL-UNNAMED" for p in ("java.nio", "java.io", "sun.nio.ch")]
# In its first minutes, the JVM's optimizing compiler takes more time than it saves.
_SHORT_LIVED = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


def java() -> str:
    """The Java of `JAVA_HOME`, or the one on the path."""
    home = os.environ.get("JAVA_HOME")
    return str(Path(home, "bin", "java")) if home else "java"


def can_start() -> bool:
    """Whether Java and Maven are installed."""
    return bool(shutil.which(java()) and shutil.which("mvn"))


def jars(*artifacts: str) -> Path:
    """A folder with these `group:name:version` artifacts and all that they need, fetched once."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "recgraph-jars")
    folder = cache / artifacts[0].replace(":", "-")
    if not folder.exists():
        cache.mkdir(parents=True, exist_ok=True)
        tags = "<groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>"
        needs = "".join(f"<dependency>{tags.format(*a.split(':'))}</dependency>" for a in artifacts)
        with tempfile.TemporaryDirectory(dir=cache) as draft:
            Path(draft, "pom.xml").write_text(
                f"<project><modelVersion>4.0.0</modelVersion>{tags.format('recgraph', 'jars', 1)}"
                f"<dependencies>{needs}</dependencies></project>"
            )
            goal = ["dependency:copy-dependencies", "-DincludeScope=runtime"]
            goal += ["-Dmdep.prependGroupId"]  # groups reuse names such as "annotations"
            subprocess.run(
                ["mvn", "-q", "-B", *goal, "-DoutputDirectory=lib"], cwd=draft, check=True
            )
            try:
                Path(draft, "lib").rename(folder)
            except OSError:
                if not folder.exists():  # else another process fetched the same, and was quicker
                    raise
    return folder


def free_port() -> int:
    """A loopback port that nothing listens on."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    """One server with authentication on, listening on loopback alone.

    One that is `short_lived` starts in half the time, and never reaches full speed.
    """

    def __init__(
        self,
        home: Path,
        password: str,
        port: int | None = None,
        version: str = VERSION,
        heap: str = "2g",
        settings: Iterable[str] = (),
        short_lived: bool = False,
    ) -> None:
        self.home, self.password, self.version = home.resolve(), password, version
        self.port = port or free_port()
        self.uri = f"bolt://127.0.0.1:{self.port}"
        self._java = [java(), f"-Xmx{heap}", *(_SHORT_LIVED if short_lived else ()), *_OPENS, "-cp"]
        self._java.append(
            f"{jars(f'org.neo4j:neo4j:{version}')}/*{os.pathsep}{self.home}/plugins/*"
        )
        lines = [
            f"server.bolt.listen_address=127.0.0.1:{self.port}",
            # Left out, a neo4j:// client would be sent on to whatever listens on 7687.
            f"server.bolt.advertised_address=127.0.0.1:{self.port}",
            "server.http.enabled=false",
            "server.directories.import=import",
            "server.memory.pagecache.size=1g",
            "dbms.security.auth_enabled=true",
            "dbms.usage_report.enabled=false",
            "db.tx_log.preallocate=false",
            *settings,
        ]
        if not version.startswith("5."):
            lines += ["dbms.fleet_manager.enabled=false", "server.fleet_discovery.enabled=false"]
            lines += ["db.query.default_language=CYPHER_25"]
        for name in ("conf", "import", "plugins"):
            (self.home / name).mkdir(parents=True, exist_ok=True)
        (self.home / "conf/neo4j.conf").write_text("\n".join(lines) + "\n")
        if not (self.home / "data/databases").exists():
            self.admin("dbms", "set-initial-password", password)

    def admin(self, *arguments: str) -> None:
        """Run `neo4j-admin`."""
        places = {"NEO4J_HOME": str(self.home), "NEO4J_CONF": str(self.home / "conf")}
        command = [*self._java, "org.neo4j.cli.AdminTool", *arguments]
        done = subprocess.run(command, env=os.environ | places, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"neo4j-admin failed:\n{done.stdout}{done.stderr}")

    def start(self) -> None:
        """Start it, and wait until it answers."""
        entry = "CommunityEntryPoint" if self.version.startswith("5.") else "Neo4jCommunity"
        places = [f"--home-dir={self.home}", f"--config-dir={self.home}/conf", "--console-mode"]
        log = self.home / "console.log"
        with log.open("w") as out:
            command = [*self._java, f"org.neo4j.server.{entry}", *places]
            self.process = subprocess.Popen(command, stdout=out, stderr=out)
        deadline = time.monotonic() + 180
        while "Started." not in log.read_text():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"Neo4j did not start:\n{log.read_text()[-3000:]}")
            time.sleep(0.1)

    def stop(self) -> None:
        """Shut it down cleanly."""
        self.process.terminate()
        self.process.wait()

    def kill(self) -> None:
        """End it at once."""
        self.process.kill()
        self.process.wait()


def main() -> None:
    """Serve until interrupted."""
    if len(os.environ.get("NEO4J_PASSWORD", "")) < 8:
        sys.exit("Set NEO4J_PASSWORD to a password of at least 8 characters.")
    if not can_start():
        sys.exit("Neo4j needs either a Docker engine, or Java 17 or 21 and Maven.")
    port = int(os.environ.get("NEO4J_PORT", 7687))
    server = Server(Path(".neo4j"), os.environ["NEO4J_PASSWORD"], port)
    server.start()
    print(f"Neo4j is at {server.uri}, as the user neo4j. Ctrl-C stops it.", flush=True)
    try:
        server.process.wait()
    except KeyboardInterrupt:
        server.stop()


if __name__ == "__main__":
    main()
