"""One split made ready, and the measuring of one method on it."""

from dataclasses import dataclass, field, replace
from time import perf_counter

import numpy as np

from ..errors import RecgraphError
from ..graph.bipartite import Graph
from ..graph.lookup import guests
from ..graph.weighting import Weighting
from ..methods.base import Method, Predictor
from ..methods.ratings.baseline import rated
from ..ranking.ranker import Ranker
from ..support.arrays import Array, Sparse, keeping, row_numbers
from ..support.locks import cached_property
from ..support.progress import progress
from ..support.workers import Workers
from .metrics import Figures, accuracy, beyond_accuracy, has_entries
from .splits import Split

_FOR_COLD_USERS = ("precision", "recall", "ndcg")


@dataclass
class Outcome:
    """A method's figures on one split, and its NDCG or squared error for each of `users`."""

    record: Figures
    users: Array
    values: Array


@dataclass(frozen=True, eq=False)
class Trial:
    """Methods are fitted on `graph`, which is made from the training events and nothing else.

    `judging` says which test pairs are likes. It stays the same when `weighting` is varied.
    """

    split: Split
    weighting: Weighting
    n: int
    pooled: bool = False
    fallback: bool = True
    sample: int | None = None
    seed: int = 0
    workers: Workers = field(default_factory=Workers)
    judging: Weighting | None = None

    def reweighted(self, weighting: Weighting) -> "Trial":
        """The same test of a graph under another weighting."""
        return replace(self, weighting=weighting, judging=self.judging or self.weighting)

    @cached_property
    def graph(self) -> Graph:
        """The training graph."""
        return Graph.of(self.split.train, self.weighting)

    @cached_property
    def truth(self) -> Graph:
        """The test graph."""
        return Graph.of(self.split.test, self.judging or self.weighting)

    @cached_property
    def relevant(self) -> Sparse:
        """The test likes that could be recommended, which are those not seen in training."""
        return self._unseen(self.truth.likes).sorted_indices()

    @cached_property
    def repeats(self) -> int:
        """How many test pairs are in the training events too, and so are left out."""
        return int(self.truth.seen.nnz - self._unseen(self.truth.seen).nnz)

    def _unseen(self, test: Sparse) -> Sparse:
        """The entries of a matrix of test pairs that training has no event of."""
        return keeping(test, ~has_entries(self.graph.seen, row_numbers(test), test.indices))

    @cached_property
    def users(self) -> Array:
        """The users with something to find, or a sample of them. Guests get no lists."""
        users = np.flatnonzero(np.diff(self.relevant.indptr))
        users = users[~np.isin(users, guests(self.graph.users))]
        if not len(users):
            raise RecgraphError(
                "No test event is a like of an unseen item, so nothing can be found."
            )
        return np.sort(np.random.default_rng(self.seed).permutation(users)[: self.sample])

    def rank(self, method: Method, diversity: float = 0, novelty: float = 0) -> Outcome:
        """Fit a method, and rank for every test user through the code that serves users."""
        graph, users, start = self.graph, self.users, perf_counter()
        model = method.fit(graph)
        fitted = perf_counter()
        # New items compete among themselves: no method puts them above the established ones.
        allowed = (
            np.diff(self.truth.seen.tocsc().indptr) > 0 if self.split.kind == "cold-items" else None
        )
        fallback = graph.item_degree if self.fallback else None
        ranker, lists = (
            Ranker(graph, model, self.n, allowed, fallback, False, diversity, novelty),
            [],
        )
        with progress(f"Evaluating {method.name}", len(users), "users") as bar:
            for block in self.workers.map(Ranker.rank_users, ranker, ranker.blocks(users)):
                lists.append(block.items)
                bar.update(len(block.items))
        times = {
            "fit_seconds": fitted - start,
            "query_ms": 1e3 * (perf_counter() - fitted) / len(users),
        }
        outcome = self.judge(np.concatenate(lists))
        outcome.record.update(times)
        return outcome

    def judge(self, lists: Array) -> Outcome:
        """Measure lists, which are in the order of `users`. The headline is for warm users."""
        relevant = self.relevant[self.users]
        measures, wanted = accuracy(lists, relevant, self.n), np.diff(relevant.indptr)
        warm = self.graph.user_degree[self.users] > 0
        headline = ~warm if self.split.kind == "cold-users" else warm

        def mean(name: str, who: Array) -> float | None:
            weights = wanted[who] if self.pooled and name == "recall" else None
            return float(np.average(measures[name][who], weights=weights)) if who.any() else None

        record: Figures = {name: mean(name, headline) for name in measures}
        record |= beyond_accuracy(lists[headline], self.graph)
        record |= {"users": int(headline.sum()), "cold_users": int((~warm).sum())}
        record |= {f"cold_{name}": mean(name, ~warm) for name in _FOR_COLD_USERS}
        return Outcome(record, self.users[headline], measures["ndcg"][headline])

    def predict(self, method: Predictor) -> Outcome:
        """Fit a predictor, and measure its error over the test ratings of new pairs."""
        ratings, known = rated(self.truth), np.diff(rated(self.graph).indptr) > 0
        trained = has_entries(rated(self.graph), row_numbers(ratings), ratings.indices)
        if trained.all():
            raise RecgraphError("Every test rating is of a pair that training has a rating of.")
        ratings = keeping(ratings, ~trained)
        users, start = row_numbers(ratings), perf_counter()
        model = method.fit(self.graph)
        fitted = perf_counter()
        errors = self.graph.log.clipped(model.predict(users, ratings.indices)[0]) - ratings.data
        times = {
            "fit_seconds": fitted - start,
            "query_ms": 1e3 * (perf_counter() - fitted) / len(users),
        }
        warm = known[users]
        headline = ~warm if self.split.kind == "cold-users" else warm

        def root_mean_square(who: Array) -> float | None:
            return float(np.sqrt(np.mean(errors[who] ** 2))) if who.any() else None

        some, which, counts = np.unique(users[headline], return_inverse=True, return_counts=True)
        record: Figures = {
            "rmse": root_mean_square(headline),
            "mae": float(np.abs(errors[headline]).mean()) if headline.any() else None,
            "users": len(some),
            "cold_users": len(np.unique(users[~warm])),
            "cold_rmse": root_mean_square(~warm),
        }
        # Each user's part in the mean squared error, scaled so that these average to it. One
        # user's errors are not independent, so intervals and tests go by user.
        overall = (record["rmse"] or 0) ** 2
        excess = np.bincount(which, errors[headline] ** 2 - overall, len(some))
        return Outcome(record | times, some, overall + excess * len(some) / max(1, counts.sum()))
