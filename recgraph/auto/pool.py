"""Each method's scores for the few items that could reach a list, so that blends cost little."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ..kernels.blocks import CELLS_A_BLOCK
from ..kernels.lookup import values_at
from ..kernels.product import Product
from ..methods.hybrid import LEAST_CONFIDENCE
from ..methods.shared.base import Model, scores_and_unit
from ..ranking.query import Queries
from ..ranking.top_k import best
from ..support.arrays import Array, inverse, row_numbers, scaled, with_values
from ..support.parallel import blocks, in_threads
from .holdout import Holdout, Task

_FROM_EACH = 30
_LENGTH = 15  # Lists a little longer than the usual ten make the measure steadier.
_GAINS = 1 / np.log2(np.arange(2, _LENGTH + 2))


class _Leaders(NamedTuple):
    """One model's best items for each query, and what gives its scores for any others.

    `unit` is the factor that makes each query's best score 1.
    """

    items: Array
    scores_at: Callable[[Array], Array]
    unit: Array
    confidence: Array


class _Candidates(NamedTuple):
    """For each query: its candidates, each model's scores and confidence, and which are usable."""

    items: Array
    scores: Array
    usable: Array
    confidence: Array


@dataclass(frozen=True, eq=False)
class Pool:
    """A row for each query that has something to find, and a column for each of its candidates.

    `scores` has such a table for each method, with 1 for its best. `usable` is False for a hidden
    item, and for a candidate's second column. `ideal` is the best gain that each row could have.
    """

    items: Array
    scores: Array
    usable: Array
    relevant: Array
    ideal: Array

    def ndcg(self, scores: Array) -> Array:
        """Each row's NDCG under some scores."""
        scores = np.where(self.usable, scores, 0)
        top = np.argsort(-scores, axis=1)[:, :_LENGTH]
        hits = np.take_along_axis(self.relevant & (scores > 0), top, axis=1)
        values: Array = hits @ _GAINS[: top.shape[1]] / self.ideal
        return values


def pools_of(
    holdout: Holdout,
    models: Sequence[tuple[Model, bool]],
    for_everyone: Array,
    include_seen: bool,
    is_large: bool,
) -> list[Pool]:
    """A pool for each task. Each model comes with whether it lists seen items.

    The items in `for_everyone` are candidates of every query. On a large graph each model reaches
    few of the items, so no score is held for the others.
    """
    size = 64 if is_large else max(1, min(256, CELLS_A_BLOCK // 4 // len(holdout.graph.items)))
    leaders = _sparse_leaders if is_large else _dense_leaders
    scored: dict[int, _Candidates] = {}
    pools = []
    for task in holdout.tasks:
        if id(task.asked) not in scored:

            def of_block(rows: slice, task: Task = task) -> _Candidates:
                queries = holdout.queries(task, rows, include_seen)
                found = [leaders(model, lists_seen, queries) for model, lists_seen in models]
                return _candidates(queries, found, for_everyone)

            parts = zip(*in_threads(of_block, blocks(len(task.users), size)), strict=True)
            scored[id(task.asked)] = _Candidates(*map(np.concatenate, parts))
        pools.append(_pool(holdout, task, include_seen, scored[id(task.asked)]))
    return pools


def _dense_leaders(model: Model, lists_seen: bool, queries: Queries) -> _Leaders:
    scores, unit = scores_and_unit(model, queries, lists_seen)
    scores[row_numbers(queries.hidden), queries.hidden.indices] = -1
    count = min(_FROM_EACH, scores.shape[1])
    items = np.argpartition(-scores, count - 1, axis=1)[:, :count]
    scores_at = partial(np.take_along_axis, scores, axis=1)
    return _Leaders(items, scores_at, unit, model.confidence(queries))


def _sparse_leaders(model: Model, lists_seen: bool, queries: Queries) -> _Leaders:
    scores = model.score(queries)
    scores_at: Callable[[Array], Array]
    if isinstance(scores, Product):
        reached = scaled(scores.left @ scores.right, columns=scores.scale)
        scores_at = partial(values_at, reached, np.arange(len(queries)))
    elif isinstance(scores, np.ndarray) and scores.ndim == 1:
        scores_at = scores.take
    else:
        return _dense_leaders(model, lists_seen, queries)
    items = best(scores, _FROM_EACH, queries.hidden).columns.clip(min=0)
    largest = best(scores, 1, queries.hidden if lists_seen else queries.history).scores[:, 0]
    return _Leaders(items, scores_at, inverse(largest), model.confidence(queries))


def _candidates(queries: Queries, found: list[_Leaders], for_everyone: Array) -> _Candidates:
    columns = [np.tile(for_everyone, (len(queries), 1)), *(each.items for each in found)]
    items = np.sort(np.concatenate(columns, axis=1), axis=1)
    hidden = with_values(queries.hidden, np.ones(queries.hidden.nnz))
    usable = values_at(hidden, np.arange(len(queries)), items) == 0
    usable &= np.diff(items, axis=1, prepend=-1) > 0
    scores = [each.scores_at(items) * each.unit[:, None] * usable for each in found]
    confidence = np.stack([each.confidence for each in found], axis=1)
    return _Candidates(items, np.stack(scores, axis=1).astype(np.float32), usable, confidence)


def _pool(holdout: Holdout, task: Task, include_seen: bool, candidates: _Candidates) -> Pool:
    items, scores, usable, confidence = candidates
    if not task.is_in_session:
        scores = scores * confidence[:, :, None].clip(min=LEAST_CONFIDENCE).astype(np.float32)
    queries = holdout.queries(task, slice(0, len(task.users)), include_seen)
    relevant, width = holdout.relevant(task), np.int64(len(holdout.graph.items))
    hidden = row_numbers(queries.hidden) * width + queries.hidden.indices
    wanted = np.setdiff1d(row_numbers(relevant) * width + relevant.indices, hidden)
    counts = np.bincount(wanted // width, minlength=len(items))
    rows = np.flatnonzero((counts > 0) & (np.diff(queries.history.indptr) > 0))
    found = np.isin(rows[:, None] * width + items[rows], wanted)
    ideal = _GAINS.cumsum()[np.minimum(counts[rows], _LENGTH) - 1]
    tables = np.ascontiguousarray(scores[rows].transpose(1, 0, 2))
    return Pool(items[rows], tables, usable[rows], found, ideal)
