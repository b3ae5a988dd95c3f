"""One split made ready, and the measuring of one method on it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from time import perf_counter

import numpy as np

from ..errors import RecgraphError, option
from ..graph.bipartite import Graph
from ..graph.lookup import guests
from ..graph.weighting import Weighting
from ..methods.auto import resolved
from ..methods.popular import for_everyone
from ..methods.ratings.baseline import rated
from ..methods.shared.base import Method, Predictor
from ..ranking.ranker import Ranker
from ..support.arrays import Array, Sparse, keeping, one_each, row_numbers
from ..support.cluster import Workers
from ..support.locks import cached_property
from ..support.progress import progress
from .metrics import Figures, accuracy, beyond_accuracy, has_entries
from .outcome import Outcome
from .splits import STEPWISE, NothingToTestError, Split
from .steps import Steps, rank_steps


@dataclass(frozen=True, eq=False)
class Trial:
    """Methods are fitted on `graph`, which is made from the training events and nothing else.

    A case is one user or, under a stepwise split, one test event. `judging` says which test pairs
    are likes. It stays the same when `weighting` is varied.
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
    include_seen: bool = False

    def reweighted(self, weighting: Weighting) -> "Trial":
        """The same test of a graph under another weighting."""
        if weighting == self.weighting:
            return self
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
    def users(self) -> Array:
        """The user of each case."""
        return self._steps.users if self._steps else self._chosen(row_numbers(self._likes_to_find))

    @cached_property
    def relevant(self) -> Sparse:
        """What is to be found, in a row a case."""
        if self._steps:
            return one_each(self._steps.items, len(self.graph.items))
        return self._likes_to_find[self.users]

    @cached_property
    def repeats(self) -> int:
        """How many test pairs are left out because their user had seen the item before."""
        if self._steps:
            return self._steps.repeats
        if self.include_seen:
            return 0
        return int(self.truth.seen.nnz - self._unseen(self.truth.seen).nnz)

    @property
    def is_sampled(self) -> bool:
        """Whether it tests as many users as `sample` allows, and so may have left some out."""
        return self.sample is not None and len(np.unique(self.users)) == self.sample

    def rank(self, method: Method, diversity: float = 0, novelty: float = 0) -> Outcome:
        """Fit a method, and rank for every case through the code that serves users."""
        graph, count, start = self.graph, len(self.users), perf_counter()
        chosen, filler = resolved(method, graph, self.include_seen)
        model = chosen.fit(graph)
        fitted = perf_counter()
        # New items compete among themselves: no method puts them above the established ones.
        allowed = (
            np.diff(self.truth.seen.tocsc().indptr) > 0 if self.split.kind == "cold-items" else None
        )
        fallback = for_everyone(filler.fit(graph), graph) if self.fallback else None
        rules = self.include_seen, diversity, novelty
        ranker, blocks = Ranker(graph, model, self.n, allowed, fallback, *rules), []
        with progress(f"Evaluating {method.name}", count, "lists") as bar:
            for block in self._ranked(ranker):
                blocks.append(block)
                bar.update(len(block[0]))
        times = _times(start, fitted, count)
        outcome = self.judge(*map(np.concatenate, zip(*blocks, strict=True)))
        named = () if chosen is method else (chosen.spec,)
        return replace(outcome, others=outcome.others | times, chosen=named)

    def judge(self, lists: Array, warm: Array | None = None) -> Outcome:
        """Measure a list for each case. Unless `warm` says, a warm user has a training like."""
        warm = self.graph.user_degree[self.users] > 0 if warm is None else warm
        headline = ~warm if self.split.kind == "cold-users" else warm
        weights = {"recall": np.diff(self.relevant.indptr)} if self.pooled else {}
        others = beyond_accuracy(lists[headline], self.graph) if headline.any() else {}
        values = accuracy(lists, self.relevant, self.n)
        return Outcome(self.users, warm, headline, values, weights, others)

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
        times, warm = _times(start, fitted, len(users)), known[users]
        headline = ~warm if self.split.kind == "cold-users" else warm
        return Outcome(users, warm, headline, {"rmse": errors**2, "mae": np.abs(errors)}, {}, times)

    def _ranked(self, ranker: Ranker) -> Iterator[tuple[Array, Array]]:
        """For each block of cases, their lists and which of them are warm."""
        if steps := self._steps:
            yield from self.workers.map(rank_steps, (ranker, steps), steps.blocks(ranker))
            return
        blocks = ranker.blocks(self.users)
        ranked = self.workers.map(Ranker.rank_users, ranker, blocks)
        for users, lists in zip(blocks, ranked, strict=True):
            yield lists.items, self.graph.user_degree[users] > 0

    @cached_property
    def _steps(self) -> Steps | None:
        if self.split.kind not in STEPWISE:
            return None
        steps = Steps.of(self.split, self.judging or self.weighting, self.include_seen)
        return steps.of_users(self._chosen(steps.users))

    @cached_property
    def _likes_to_find(self) -> Sparse:
        likes = self.truth.likes
        return (likes if self.include_seen else self._unseen(likes)).sorted_indices()

    def _unseen(self, test: Sparse) -> Sparse:
        """The entries of a matrix of test pairs that training has no event of."""
        return keeping(test, ~has_entries(self.graph.seen, row_numbers(test), test.indices))

    def _chosen(self, users: Array) -> Array:
        """Those to test of the users with something to find. Guests are, only if all are guests."""
        users, unnamed = np.unique(users), guests(self.graph.users)
        if len(unnamed) < len(self.graph.users):
            users = users[(users < unnamed.start) | (users >= unnamed.stop)]
        if not len(users):
            if self.include_seen or not self.truth.likes.nnz:
                raise NothingToTestError("No test event is a user's like, so nothing can be found.")
            raise NothingToTestError(
                "No test event is a like of an unseen item, so nothing can be found. "
                f"To count repeats, use {option('include_seen', True)}."
            )
        return np.sort(np.random.default_rng(self.seed).permutation(users)[: self.sample])


def _times(start: float, fitted: float, cases: int) -> Figures:
    return {"fit_seconds": fitted - start, "query_ms": 1e3 * (perf_counter() - fitted) / cases}
