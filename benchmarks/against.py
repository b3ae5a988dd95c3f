"""This checkout beside another, such as the last release, taking turns at the same work.

Figures from two machines, or from two days, cannot show a change of a tenth. These can:
`python -m benchmarks.against OTHER_CHECKOUT ml-100k gowalla films-2.5 neo4j first-ml-100k`.
"""

import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from . import common
from .common import DATA, SCRATCH, line, seconds, spell
from .server import running
from .synthetic import write_log

# A Python process that times each line that it is given, with one `Recommender` as `rec`.
_WORKER = """
import sys, time
from recgraph import Recommender
from recgraph.methods import parse_spec
def fit(spec):
    snapshot = rec._snapshot()
    parse_spec(spec).fit(snapshot.graph(snapshot.weighting({})))
for text in sys.stdin:
    code, start = compile(text, "<benchmark>", "exec"), time.perf_counter()
    exec(code)
    print(time.perf_counter() - start, flush=True)
"""
# The default differs between releases, so most rows name a method that every release has.
WALK = "personal-rank:alpha=0.5,beta=0.5"
METHODS = ("personal-rank", "paths", "filtered-walk", "user-cf", "item-cf", "factors")


class Checkout:
    """One version of the package, with its own folder, cache and Python process."""

    def __init__(self, root: Path, name: str) -> None:
        self.folder = SCRATCH / name
        self.folder.mkdir()
        settings = {"PYTHONPATH": str(root), "RECGRAPH_CACHE": str(self.folder / "cache")}
        self.place = {"cwd": self.folder, "env": os.environ | settings}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self.worker = subprocess.Popen([sys.executable, "-c", _WORKER], **pipes, **self.place)

    def python(self, statement: str) -> float:
        """The seconds of a statement."""
        print(statement, file=self.worker.stdin, flush=True)
        return float(self.worker.stdout.readline())

    def command(self, words: str) -> float:
        """The seconds of a whole process."""
        command = [sys.executable, "-m", "recgraph", *shlex.split(words)]
        return seconds(
            lambda: subprocess.run(command, check=True, capture_output=True, **self.place)
        )

    def forget(self) -> None:
        """Delete the store."""
        (self.folder / "recgraph.duckdb").unlink(missing_ok=True)


class Pair:
    """The two checkouts."""

    def __init__(self, other: Path, name: str) -> None:
        roots = {"this": Path(__file__).parents[1], "other": other.resolve()}
        self.both = [Checkout(root, f"{name}-{side}") for side, root in roots.items()]
        common.header(name, "This", "The other", "Ratio")

    def row(self, name: str, work: Callable[[Checkout], float], turns: int) -> None:
        """The quickest of some turns."""
        laps = [[work(each) for each in self.both] for _ in range(turns)]
        ours, theirs = map(min, zip(*laps, strict=True))
        line(name, spell(ours), spell(theirs), f"{ours / theirs:.2f}")

    def python(self, statement: str, turns: int) -> None:
        """A row for a call in Python."""
        self.row(f"`{statement}`", lambda each: each.python(statement), turns)

    def command(self, words: str, turns: int) -> None:
        """A row for a command from a cold start."""
        self.row(f"`recgraph {words}`", lambda each: each.command(words), turns)

    def prepare(self, statement: str) -> None:
        """Run a statement in both, untimed."""
        for each in self.both:
            each.python(statement)

    def close(self) -> None:
        """End the processes."""
        for each in self.both:
            each.worker.communicate()


def source_of(name: str) -> Path:
    """Public data, or a made-up log such as `films-25`, with that many million events."""
    if name in ("ml-100k", "gowalla"):
        return DATA / name
    shape, millions = name.split("-")
    return write_log(SCRATCH / "log.csv", shape, int(float(millions) * 1e6), 1)


def first_answer(pair: Pair, name: str) -> None:
    """A load and then a list with no option, whatever each checkout's default is."""
    source = source_of(name)

    def work(each: Checkout) -> float:
        each.forget()
        times = each.command(f"load {source}"), each.command("recommend 196")
        print(f"{each.folder.name}: {spell(times[0])} and {spell(times[1])}", file=sys.stderr)
        return sum(times)

    pair.row("load and the first default answer", work, 1 if name.endswith("-25") else 3)
    pair.command("recommend 196", 3)


def local(pair: Pair, name: str) -> None:
    """The features of a file store."""
    large, source = name.endswith("-25"), source_of(name)
    few, many = (1, 3) if large else (4, 40)
    firsts: dict[Checkout, list[float]] = {each: [] for each in pair.both}

    def load(each: Checkout) -> float:
        each.forget()
        time = each.command(f"load {source}")
        firsts[each].append(each.command(f"recommend --new-user -m {WALK}"))
        return time

    pair.row("load", load, few)
    pair.row("first query", lambda each: min(firsts[each]), 1)
    pair.prepare(f"rec = Recommender('recgraph.duckdb'); walk = {WALK!r}")
    pair.prepare("item = rec.recommend(196, method=walk)[0].item")
    for spec in METHODS[:5]:
        pair.python(f"rec.recommend(196, method={spec!r})", many)
    pair.command(f"recommend 196 -m {WALK}", few + 2)
    if not large:
        for spec in ("personal-rank", "user-cf", "item-cf"):
            pair.python(f"fit({spec!r})", few)
        walks = "similar(item, method=walk)", "explain(196, item, walk)"
        for call in (*walks, "paths(196, item)", "stats()"):
            pair.python(f"rec.{call}", 2 * few)
        pair.python("rec.recommend(196, method=walk, explain=True)", few)
        pair.python("rec.recommend_all(method='item-cf')", few)
        pair.python("rec.evaluate('item-cf', split='random', sample=1000)", few)
    if name == "ml-100k":
        pair.python("rec.recommend(196, method='factors')", many)
        pair.python("rec.recommend_all(method='personal-rank')", few)
        pair.python("rec.predict(196, item)", many)
        for spec in ("factors", "item-knn", "biased-factors"):
            pair.python(f"fit({spec!r})", few)
        for words in ("--help", "paths 196 50", "stats"):
            pair.command(words, few)
    pair.python("rec.stats()", 2) if large else pair.python("rec.export('out', 'parquet')", few)
    if not large:
        pair.python("Recommender(f'{time.time()}.duckdb').load('recgraph.duckdb')", few)
    pair.python("rec.add(196, item)", 2 * few)
    pair.command("add 196 1", few)


def in_neo4j(pair: Pair, uri: str) -> None:
    """ML-100k in one server. The other checkout loads last, since it may not read our format."""
    pair.prepare(f"rec = Recommender({uri!r})")
    wipe = "MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 500 ROWS"

    def load(each: Checkout) -> float:
        each.python(f"rec.cypher({wipe!r}, write=True)")
        return each.python(f"rec.load({str(DATA / 'ml-100k')!r})")

    pair.row("load", load, 5)
    pair.python("rec._store.read()", 8)
    pair.python(f"rec.recommend(196, method={WALK!r})", 40)
    pair.command(f"recommend 196 -m {WALK} --db {uri}", 5)
    for spec in ("personal-rank", "path-count", "paths", "user-cf"):
        pair.python(f"rec.recommend(1, method={spec!r}, engine='cypher', min_rating=0)", 12)
    weighted = "weight_by='rating', half_life='90d'"
    pair.python(f"rec.recommend(1, method='paths', engine='cypher', {weighted})", 8)


if __name__ == "__main__":
    for chosen in sys.argv[2:]:
        if chosen == "neo4j":
            with running(SCRATCH / "neo4j") as server:
                checkouts = Pair(Path(sys.argv[1]), "neo4j-store")
                in_neo4j(checkouts, server.uri)
                checkouts.close()
        else:
            checkouts = Pair(Path(sys.argv[1]), chosen)
            name = chosen.removeprefix("first-")
            (local if name == chosen else first_answer)(checkouts, name)
            checkouts.close()
