"""Every feature through the command line, Python and Cypher, on small and large graphs.

`python -m benchmarks.features [--seed N] [INPUT]...`, where an INPUT is ml-100k, gowalla, or a
made-up log such as films-2.5 or shop-25 (its shape, and millions of events). The command line is
timed as a whole process from a cold start, with its peak memory.
"""

import argparse
import secrets
import shutil
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import igraph
import numpy as np
import similaripy
from scipy.sparse import csr_matrix

from recgraph import RecgraphError, Recommender
from recgraph.methods import parse_spec
from recgraph.support.parallel import in_threads

from . import common
from .common import DATA, IMPORTS, RECGRAPH, SCRATCH, line, measured, race, seconds, spell
from .server import running
from .synthetic import write_log

INPUTS = ("ml-100k", "gowalla", "films-2.5", "films-25", "shop-2.5", "shop-25")
SPARSE = ("personal-rank", "paths", "filtered-walk", "user-cf", "item-cf", "popular")
OTHERS = (
    "short-path",
    "ease",
    "factors",
    "hybrid",
    "content",
    "interests",
    "demographic",
    "friends",
)
PREDICTORS = ("baseline", "user-knn", "item-knn", "biased-factors")


class Table:
    """Times one input."""

    def __init__(self, name: str, source: Path, uri: str | None) -> None:
        self.name, self.source, self.store = name, source, SCRATCH / f"{name}-features.duckdb"
        self.real = name in INPUTS[:2]
        self.rec, self.neo4j = Recommender(self.store), uri and Recommender(uri)
        common.header(name, "CLI", "Peak GiB", "Python", "Cypher", "Quickest peer")

    def row(
        self,
        feature: str,
        command: list[Any] | None,
        call: Callable[..., Any] | None = None,
        cached: bool = False,
        in_cypher: bool = False,
        peer: tuple[str, Callable[[], Any]] | None = None,
    ) -> None:
        """One line. What is `cached` is timed several times, after a first call."""

        def timed(work: Callable[[], Any]) -> float:
            return race({"": work}, 3)[""] if cached else seconds(work)

        cli = peak = python = cypher = versus = ""
        ours = 0.0
        if command:
            runs = [
                measured(*RECGRAPH, *command, "--db", self.store) for _ in range(3 if cached else 1)
            ]
            ours, memory = min(runs)
            cli, peak = spell(ours), f"{memory:.2f}"
        if call:
            python = spell(ours := timed(lambda: call(self.rec)))
        if call and in_cypher and self.neo4j:
            cypher = spell(race({"": lambda: call(self.neo4j, engine="cypher")}, 1)[""])
        if peer:
            theirs = seconds(peer[1])
            versus = f"{peer[0]}, {spell(theirs)}: {theirs / ours:.2g}x our time"
        line(feature, cli, peak, python, cypher, versus)

    def run(self) -> None:
        """Every feature."""
        reader = [sys.executable, "-c", f"import pandas; pandas.read_csv({str(self.source)!r})"]
        pandas = None if self.real else ("`pandas.read_csv`", lambda: common.run(*reader))
        self.row("load", ["load", self.source], peer=pandas)
        if self.neo4j:
            self.neo4j.load(self.store, replace=True)
        self.row("first query", ["recommend", "--new-user"])
        graph = self.rec._request(1, None, {}).graph
        number = int(np.argsort(graph.user_degree)[len(graph.users) // 2])
        user = graph.users.ids[number]
        item = self.rec.recommend(user, method="popular")[-1].item
        for spec in SPARSE + OTHERS * self.real:
            self.method(spec, graph, user, number)
        for spec in PREDICTORS[: 4 if self.real else 3] if self.rec.stats()[0].ratings else ():
            asked = ["predict", user, item, "-m", spec]
            self.row(f"`{spec}`: fit", asked)
            self.row(
                f"`{spec}`: predict",
                asked,
                lambda r, s=spec, **e: r.predict(user, item, s, **e),
                True,
                spec != "biased-factors",
            )
        self.row(
            "similar", ["similar", "--item", item], lambda r, **e: r.similar(item, **e), True, True
        )
        self.row("audience", ["audience", item], lambda r: r.audience(item), True)
        self.row("explain", ["explain", user, item], lambda r: r.explain(user, item), True)
        self.row(
            "recommend --explain",
            ["recommend", user, "--explain"],
            lambda r: r.recommend(user, explain=True),
            self.real,
        )
        self.row("paths", ["paths", user, item], lambda r: r.paths(user, item), self.real)
        self.row("stats", ["stats"], lambda r: r.stats(), self.real)
        self.row(
            "all users, `item-cf`, to Parquet",
            ["recommend", "--all", "-mitem-cf", "-o", SCRATCH / "all.parquet"],
        )
        self.row("evaluate `item-cf`, 1,000 users", ["evaluate", "-mitem-cf", "--sample", 1000])
        self.row("export to Parquet", ["export", SCRATCH / "export", "--to", "parquet"])
        wall, peak = measured(
            *RECGRAPH, "load", self.store, "--db", SCRATCH / "copy.duckdb", "--replace"
        )
        line("copy", spell(wall), f"{peak:.2f}", "", "", "")
        self.row("add", ["add", user, item], (lambda r: r.add(user, item)) if self.real else None)
        self.rec.close()
        shutil.rmtree(SCRATCH / "cache")

    def method(self, spec: str, graph: Any, user: str, number: int) -> None:
        """A method's fit, one user's list, and the time a user in blocks."""
        try:
            if spec == "ease":
                self.rec.recommend(user, method="ease:dropout=1")
        except RecgraphError:
            line("`ease`", "too many items", "", "", "", "")
            return
        asked, fit_peer, peer = ["recommend", user, "-m", spec], None, None
        if spec == "item-cf":
            fans = csr_matrix(graph.liked_by, dtype=np.float32)
            fit_peer = "similaripy", lambda: similaripy.cosine(fans, k=201, verbose=False)
        if spec == "personal-rank":
            ends = np.column_stack(graph.likes.nonzero()) + np.array([0, len(graph.users)])
            theirs = igraph.Graph(len(graph.users) + len(graph.items), ends)
            peer = (
                "igraph",
                lambda: theirs.personalized_pagerank(damping=0.8, reset_vertices=[number]),
            )
        self.row(f"`{spec}`: fit", asked, lambda _: parse_spec(spec).fit(graph), peer=fit_peer)
        in_cypher = spec in (*SPARSE, "short-path") and (
            spec != "item-cf" or self.name == "ml-100k"
        )
        self.row(
            f"`{spec}`: one user",
            asked,
            lambda r, **e: r.recommend(user, method=spec, **e),
            True,
            in_cypher,
            peer,
        )
        ranker = self.rec._request(10, spec, {}).ranker
        users = np.sort(
            common.sample(range(len(graph.users)), min(2 * ranker.model.block_size, 896))
        )
        ranker.rank_users(users[: ranker.model.block_size])
        each = seconds(lambda: list(in_threads(ranker.rank_users, ranker.blocks(users)))) / len(
            users
        )
        line(
            f"`{spec}`: all users, from {len(users)}",
            "",
            "",
            spell(each * len(graph.users)),
            "",
            "",
        )


def main() -> None:
    """Time the inputs that are named, or all."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="*", default=INPUTS)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    options = parser.parse_args()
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
            Table(name, source, uri).run()


if __name__ == "__main__":
    main()
