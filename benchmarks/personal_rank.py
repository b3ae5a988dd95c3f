"""PersonalRank beside igraph, scikit-network and networkx, at alpha 0.8 and an L1 error of 1e-6.

Ours goes through `Recommender`, ranking and titles included. The peers only compute scores.
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import igraph
import networkx as nx
import numpy as np
from scipy.sparse import bmat, csr_matrix
from scipy.sparse.linalg import eigs
from sknetwork.linalg.ppr_solver import RandomSurferOperator
from sknetwork.ranking import PageRank

from recgraph import Recommender
from recgraph.kernels.warmth import warm_up

from . import common
from .common import RECGRAPH, faster, per_call, race

OPTIONS: dict[str, Any] = {"method": "personal-rank:alpha=0.8", "min_rating": 0}


def peers(edges: Any) -> dict[str, Callable[[int], Any]]:
    """Each peer as a function from a user's number to every node's score."""
    square = csr_matrix(bmat([[None, edges], [edges.T, None]]))
    pairs = np.column_stack(edges.nonzero()) + np.array([0, edges.shape[0]])
    graph = igraph.Graph(square.shape[0], pairs)

    def sknetwork(solver: str, **settings: Any) -> Callable[[int], Any]:
        model = PageRank(damping_factor=0.8, solver=solver, **settings)
        return lambda user: model.fit_predict(square, weights={user: 1})

    return {
        "igraph": lambda user: graph.personalized_pagerank(damping=0.8, reset_vertices=[user]),
        "scikit-network (lanczos, 1e-6)": sknetwork("lanczos", tol=1e-6),
        "scikit-network (lanczos, 1e-7)": sknetwork("lanczos", tol=1e-7),
        "scikit-network (lanczos, 1e-8)": sknetwork("lanczos", tol=1e-8),
        "scikit-network (bicgstab)": sknetwork("bicgstab", tol=1e-9),
        "scikit-network (RH)": sknetwork("RH", n_iter=58),
        "scikit-network (piteration)": sknetwork("piteration", n_iter=60, tol=1e-6),
    }


def solver_alone(edges: Any, users: list[int]) -> float:
    """scikit-network's time without the set-up that it repeats at each call, and that we keep."""
    square, times = csr_matrix(bmat([[None, edges], [edges.T, None]])), []
    for user in users:
        walk = RandomSurferOperator(square, (np.arange(square.shape[0]) == user) * 1.0, 0.8)
        times.append(common.seconds(partial(eigs, walk, k=1, tol=1e-8, v0=walk.b)))
    return float(np.median(times))


def compare(name: str) -> None:
    """One user and all users on one dataset."""
    rec = Recommender(common.store(name))
    edges, users, items = common.matrix(rec)
    chosen, solvers = common.sample(range(len(users)), 15), peers(edges)
    exact = [np.array(solvers["igraph"](user))[len(users) :] for user in chosen]

    def error(scores: Callable[[int], Any]) -> float:
        found = (np.array(scores(user))[-len(items) :] for user in chosen)
        return float(np.median([np.abs(a - b).sum() for a, b in zip(found, exact, strict=True)]))

    def our_scores(user: int) -> list[float]:
        rows = rec.recommend(users[user], len(items), include_seen=True, fallback=False, **OPTIONS)
        scores = dict(zip(rows.columns["item"], rows.columns["score"], strict=True))
        return [scores.get(item, 0) for item in items]

    accurate = {peer: solve for peer, solve in solvers.items() if error(solve) <= 1e-6}
    times = {peer: per_call(solve, chosen) for peer, solve in accurate.items()}
    with common.without_compiled_calls():
        first = per_call(lambda user: rec.recommend(users[user], **OPTIONS), chosen)
    faster(f"{name}: one user, in a process's first calls", first, times, 4)
    warm_up()
    assert error(our_scores) <= 1e-6
    ours = per_call(lambda user: rec.recommend(users[user], **OPTIONS), chosen * 3)
    faster(f"{name}: one user", ours, times, 6 if name == "ml-100k" else 10)

    alone = {"scikit-network's solver alone (lanczos, 1e-8)": solver_alone(edges, chosen)}
    faster(f"{name}: one user, with the peer's set-up off the clock", ours, alone, 1)

    graph = rec.to_networkx(min_rating=0)
    slow = per_call(
        lambda user: nx.pagerank(graph, 0.8, {("user", users[user]): 1}, tol=1e-6 / len(graph)),
        chosen[:3],
    )
    faster(f"{name}: one user", ours, {"networkx": slow}, 100)

    command = [
        "recommend",
        "--all",
        "-m",
        "personal-rank",
        "--min-rating=0",
        "--format=csv",
        "--db",
    ]
    everyone, peak = common.measured(*RECGRAPH, *command, common.store(name))
    if len(users) < 5000:  # Starting a process would be most of that time.
        everyone = race({"": lambda: rec.recommend_all(**OPTIONS)})[""]
    loops = {
        f"one call of {peer} times the users": each * len(users) for peer, each in times.items()
    }
    faster(f"{name}: all users ({peak:.2f} GiB as a process)", everyone, loops, 25)


if __name__ == "__main__":
    common.ratio_header()
    for dataset in sys.argv[1:] or ("ml-100k", "gowalla"):
        compare(dataset)
