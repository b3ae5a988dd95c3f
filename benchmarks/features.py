"""Every feature through the command line, Python, Cypher and HTTP, on small and large graphs.

`python -m benchmarks.features [--seed N] [--brief] [INPUT]...`, where an INPUT is ml-100k,
gowalla, or a made-up log such as films-2.5 or shop-25 (its shape, and millions of events). The
command line is timed as a whole process from a cold start, with its peak memory.
"""

import argparse
import secrets
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import igraph
import numpy as np

from recgraph import Recommender
from recgraph.api.listing.plan import Plan
from recgraph.kernels.warmth import warm_up
from recgraph.methods import parse_spec
from recgraph.request import Request
from recgraph.support.parallel import in_threads
from tests.server.harness import Process

from . import common
from .common import DATA, IMPORTS, RECGRAPH, SCRATCH, line, measured, race, seconds, spell
from .server import running
from .synthetic import write_log

INPUTS = ("ml-100k", "gowalla", "films-2.5", "films-25", "shop-2.5", "shop-25")
TRAVERSALS = (
    "personal-rank",
    "paths",
    "short-path",
    "filtered-walk",
    "user-cf",
    "item-cf",
    "next",
    "trending",
    "popular",
)
# These need attributes, friends or a small catalogue, which the made-up logs do not have.
ON_REAL_DATA = ("ease", "hybrid", "content", "interests", "demographic", "friends")
PREDICTORS = ("baseline", "user-knn", "item-knn", "biased-factors")


class Table:
    """Times one input."""

    def __init__(self, name: str, source: Path, uri: str | None) -> None:
        self.name, self.source, self.store = name, source, SCRATCH / f"{name}-features.duckdb"
        self.real = name in INPUTS[:2]
        self.rec, self.neo4j = Recommender(self.store), uri and Recommender(uri)
        common.header(name, "CLI", "Peak GiB", "Python", "Cypher", "HTTP", "Quickest peer")
        self.server: Process | None = None

    def row(
        self,
        feature: str,
        command: list[Any] | None,
        call: Callable[..., Any] | None = None,
        cached: bool = False,
        in_cypher: bool = False,
        peer: tuple[str, Callable[[], Any]] | None = None,
        request: str | None = None,
    ) -> None:
        """One line. What is `cached` is timed several times, after a first call.

        Such a command is also sent to the server, on one connection, if `request` spells it.
        """

        def timed(work: Callable[[], Any]) -> float:
            return race({"": work}, 5)[""] if cached else seconds(work)

        cli = peak = python = cypher = http = versus = ""
        ours = 0.0
        if command:
            store = [] if "--db" in command else ["--db", self.store]
            runs = [measured(*RECGRAPH, *command, *store) for _ in range(3 if cached else 1)]
            ours, memory = min(runs)
            cli, peak = spell(ours), f"{memory:.2f}"
        if call:
            python = spell(ours := timed(lambda: call(self.rec)))
        if call and in_cypher and self.neo4j:
            cypher = spell(race({"": lambda: call(self.neo4j, engine="cypher")}, 1)[""])
        if request and (server := self.server):
            route, _, query = request.partition("?")
            http = spell(timed(lambda: server.rows(route, **dict(parse_qsl(query)))))
        if peer:
            theirs = seconds(peer[1])
            versus = f"{peer[0]}, {spell(theirs)}: {theirs / ours:.2g}x our time"
        line(feature, cli, peak, python, cypher, http, versus)

    def start(self) -> None:
        """The load, and the first query."""
        reader = [sys.executable, "-c", f"import pandas; pandas.read_csv({str(self.source)!r})"]
        pandas = None if self.real else ("`pandas.read_csv`", lambda: common.run(*reader))
        other = Recommender(SCRATCH / "other.duckdb")
        self.row("load", ["load", self.source], lambda _: other.load(self.source), peer=pandas)
        first = "first query", ["recommend", "--new-user"]
        self.row(*first, lambda _: other.recommend(new_user=True))
        other.close()

    def serve(self, brief: bool) -> None:
        """Every other feature."""
        if self.neo4j:
            self.neo4j.load(self.store, replace=True)
        graph = self.rec._graph(Request())
        number = int(np.argsort(graph.user_degree)[len(graph.users) // 2])
        user = graph.users.ids[number]
        item = self.rec.recommend(user, method="popular")[-1].item
        if brief:
            self.method(TRAVERSALS[0], graph, user, number)
            return
        self.row("the default: choice and fit", ["recommend", user])
        specs = (*TRAVERSALS, "factors", *ON_REAL_DATA * self.real)
        for spec in specs:
            with refusable(spec):
                self.row(
                    f"`{spec}`: fit", ["recommend", user, "-m", spec], self.fitting(spec, graph)
                )
        served = [spec for spec in specs if spec != "ease" or self.name == "ml-100k"]
        with Process(self.store, "auto", *served) if self.real else nullcontext() as self.server:
            for spec in ("auto", *served):
                self.method(spec, graph, user, number)
            self.questions(user, item)
        self.server = None
        for spec in PREDICTORS if self.rec.stats()[0].ratings else ():
            with refusable(spec):
                self.predictor(spec, graph, user, item)
        self.in_bulk()
        self.row("add", ["add", user, item], lambda r: r.add(user, item))

    def questions(self, user: str, item: str) -> None:
        """The other questions about one user or one item, each with no method named."""
        pair = f"user={user}&item={item}"
        asked: dict[str, tuple[list[str], Callable[..., Any], str]] = {
            "a cart": (
                ["recommend", "--item", item],
                lambda r, **e: r.recommend(items=[item], **e),
                f"/recommend?item={item}",
            ),
            "similar": (
                ["similar", "--item", item],
                lambda r, **e: r.similar(item, **e),
                f"/similar?item={item}",
            ),
            "audience": (["audience", item], lambda r: r.audience(item), f"/audience?item={item}"),
            "explain": (
                ["explain", user, item],
                lambda r: r.explain(user, item),
                f"/explain?{pair}",
            ),
            "recommend --explain": (
                ["recommend", user, "--explain"],
                lambda r: r.recommend(user, explain=True),
                f"/recommend?user={user}&explain=true",
            ),
            "paths": (["paths", user, item], lambda r: r.paths(user, item), f"/paths?{pair}"),
            "stats": (["stats"], lambda r: r.stats(), "/stats"),
        }
        for feature, (command, call, request) in asked.items():
            self.row(feature, command, call, True, feature in ("a cart", "similar"), None, request)

    def close(self) -> None:
        """Free the disk for the next input."""
        self.rec.close()
        shutil.rmtree(SCRATCH / "cache")
        for path in SCRATCH.glob("*.duckdb*"):
            path.unlink()

    def in_bulk(self) -> None:
        """The features that go through all users or all events."""
        self.row(
            "all users, `item-cf`",
            ["recommend", "--all", "-mitem-cf", "-o", SCRATCH / "all.parquet"],
            lambda r: sum(map(len, r.recommend_blocks(method="item-cf"))),
        )
        self.row(
            "evaluate `item-cf`, 1,000 users",
            ["evaluate", "-mitem-cf", "--sample", 1000],
            lambda r: r.evaluate("item-cf", sample=1000),
        )
        self.row(
            "export to Parquet",
            ["export", SCRATCH / "export", "--to", "parquet"],
            lambda r: r.export(SCRATCH / "export", "parquet"),
        )
        self.row(
            "copy",
            ["load", self.store, "--db", SCRATCH / "copy.duckdb"],
            lambda _: Recommender(SCRATCH / "second.duckdb").load(self.store),
        )

    def predictor(self, spec: str, graph: Any, user: str, item: str) -> None:
        """A predictor's fit, and one prediction."""
        asked = ["predict", user, item, "-m", spec]
        self.row(f"`{spec}`: fit", asked, self.fitting(spec, graph))
        self.row(
            f"`{spec}`: predict",
            asked,
            lambda r, **e: r.predict(user, item, spec, **e),
            True,
            spec != "biased-factors",
        )

    def fitting(self, spec: str, graph: Any) -> Callable[..., Any] | None:
        """The fit in Python, unless it takes minutes: then the process is enough."""
        slow = spec.endswith("factors") and self.name.endswith("-25")
        return None if slow else lambda _: parse_spec(spec).fit(graph)

    def method(self, spec: str, graph: Any, user: str, number: int) -> None:
        """One user's list, and the time a user in blocks."""
        asked, peer = ["recommend", user, "-m", spec], None
        if spec == "personal-rank":
            ends = np.column_stack(graph.likes.nonzero()) + np.array([0, len(graph.users)])
            theirs = igraph.Graph(len(graph.users) + len(graph.items), ends)
            peer = (
                "igraph",
                lambda: theirs.personalized_pagerank(damping=0.8, reset_vertices=[number]),
            )
        in_cypher = spec in ("auto", *TRAVERSALS) and (spec != "item-cf" or self.name == "ml-100k")
        self.row(
            f"`{spec}`: one user",
            asked,
            lambda r, **e: r.recommend(user, method=spec, **e),
            True,
            in_cypher,
            peer,
            f"/recommend?user={user}&method={spec}",
        )
        ranker = Plan.of(self.rec._snapshot(), Request(method=spec)).ranker
        # Whole blocks, for both cores: a block that is not full may take a slower route.
        count = max(2 * ranker.model.block_size, 896 if self.real else 64)
        users = np.sort(common.sample(range(len(graph.users)), min(count, 896)))
        ranker.rank_users(users[: ranker.model.block_size])
        each = seconds(lambda: list(in_threads(ranker.rank_users, ranker.blocks(users)))) / len(
            users
        )
        everyone = spell(each * len(graph.users))
        line(f"`{spec}`: all users, one sample's time multiplied", "", "", everyone, "", "", "")


@contextmanager
def refusable(spec: str) -> Iterator[None]:
    """A dense model may be refused for its size."""
    try:
        yield
    except SystemExit as stop:
        if "would need" not in str(stop):
            raise
        line(f"`{spec}`: fit", "refused", "", "", "", "", "")


def main() -> None:
    """Time the inputs that are named, or all."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="*", default=INPUTS)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--brief", action="store_true", help="stop after PersonalRank")
    options = parser.parse_args()
    warm_up()  # Python is timed as in a process that has run for a while.
    print(f"Seed {options.seed}; imports: {spell(race({'': lambda: common.run(*IMPORTS)})[''])}.")
    for name in options.inputs:
        with ExitStack() as stack:
            if name in INPUTS[:2]:
                source, uri = (
                    DATA / name,
                    stack.enter_context(running(SCRATCH / f"neo4j-{name}")).uri,
                )
            else:
                shape, millions = name.split("-")
                source = write_log(
                    SCRATCH / "log.csv", shape, int(float(millions) * 1e6), options.seed
                )
                uri = None
            table = stack.enter_context(closing(Table(name, source, uri)))
            table.start()
            table.serve(options.brief)


if __name__ == "__main__":
    main()
