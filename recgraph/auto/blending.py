"""The search for the blend of some methods, and of the trend, that does best on a holdout."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from ..graph.trend import DAY, Trend, usual_half_life
from ..methods.hybrid import Hybrid
from ..methods.shared.base import Method
from ..methods.with_trend import WithTrend
from ..support.arrays import Array, inverse
from ..support.clock import NO_TIME
from .holdout import Holdout
from .pool import Pool, pools_of

_FEWEST_QUERIES = 40
_WEIGHTS = (0.1, 0.2, 0.35, 0.6, 1.0, 1.7, 3.0, 6.0)
_POWERS, _FLOORS = (0.15, 0.3, 0.6, 1.0), (0.01, 0.1, 1.0)
_TRENDING_CANDIDATES = 30
# One more method makes every answer slower, so it has to gain more than a new weight does.
_LEAST_GAIN, _LEAST_GAIN_OF_A_METHOD = 0.002, 0.01


class Prior(NamedTuple):
    """The settings of the trend as a prior. `days` is its half-life."""

    power: float
    floor: float
    days: int


@dataclass(frozen=True)
class Mix:
    """A weight for each method, and perhaps the trend."""

    weights: tuple[float, ...]
    prior: Prior | None = None

    @property
    def size(self) -> int:
        """How many things it has to work out."""
        return int(np.count_nonzero(self.weights)) + (self.prior is not None)

    def method(self, methods: Sequence[Method]) -> Method:
        """The method that scores so."""
        largest = max(self.weights)
        pairs = zip(methods, self.weights, strict=True)
        parts = [(method, round(weight / largest, 2)) for method, weight in pairs if weight]
        parts.sort(key=lambda part: -part[1])
        blend = Hybrid(parts) if len(parts) > 1 else parts[0][0]
        if self.prior is None:
            return blend
        power, floor, days = self.prior
        return WithTrend(blend, trend=power, trend_floor=floor, trend_half_life=f"{days}d")


@dataclass(frozen=True, eq=False)
class Judge:
    """Compares mixes on every task. `trends` has a trend for each half-life, with a best of 1."""

    pools: list[Pool]
    trends: dict[int, Array]

    def measure(self, mix: Mix) -> list[Array]:
        """For each task, each query's NDCG."""
        return [pool.ndcg(self._scores(pool, mix)) for pool in self.pools]

    def each_alone(self) -> list[Mix]:
        """A mix for each method that was scored."""
        return [Mix(tuple(weights)) for weights in np.eye(len(self.pools[0].scores)).tolist()]

    def best(self, start: Mix, others: Iterable[Mix], least_gain: float = _LEAST_GAIN) -> Mix:
        """The best of the other mixes, if it is clearly better than the one to start from."""
        before, best, lead = self.measure(start), start, 0.0
        for mix in others:
            gain, error = relative_gain(before, self.measure(mix))
            least = _LEAST_GAIN_OF_A_METHOD if mix.size > start.size else least_gain
            if gain > max(error, least, lead):
                best, lead = mix, gain
        return best

    def _scores(self, pool: Pool, mix: Mix) -> Array:
        scores: Array = np.tensordot(np.array(mix.weights, np.float32), pool.scores, 1)
        if mix.prior is None:
            return scores
        power, floor, days = mix.prior
        scores *= inverse(scores.max(axis=1))[:, None]
        scores += floor
        scores *= self.trends[days][pool.items] ** power
        return scores


def relative_gain(before: list[Array], after: list[Array]) -> tuple[float, float]:
    """The mean over the tasks of the gain in NDCG, as a share, and its standard error."""
    gains, variances = [], []
    for old, new in zip(before, after, strict=True):
        change = (new - old) / ((new.mean() + old.mean()) / 2 or 1)
        gains.append(change.mean())
        variances.append(change.var() / len(change))
    return float(np.mean(gains)), float(np.sqrt(np.sum(variances)) / len(gains))


def judge_of(
    holdout: Holdout, methods: Sequence[Method], include_seen: bool, is_large: bool
) -> Judge | None:
    """Fit the methods and score the tasks. None if there is too little to judge by."""
    graph, trends = holdout.graph, {}
    if holdout.follows_the_clock:
        times = graph.log.events.time
        usual = usual_half_life(times[times != NO_TIME]) / DAY
        for days in {max(1, round(usual * factor)) for factor in (0.4, 1, 3)}:
            values = Trend.of(graph, days * DAY).values
            trends[days] = (values * inverse(values.max())).astype(np.float32)
    leaders = [np.argsort(-trend)[:_TRENDING_CANDIDATES] for trend in trends.values()]
    for_everyone = np.unique(np.concatenate([np.zeros(0, int), *leaders]))
    models = [(method.fit(graph), method.lists_seen) for method in methods]
    pools = pools_of(holdout, models, for_everyone, include_seen, is_large)
    pools = [pool for pool in pools if len(pool.items) >= _FEWEST_QUERIES]
    return Judge(pools, dict(sorted(trends.items()))) if pools else None


def best_mix(judge: Judge, count: int, blends: bool) -> Mix:
    """Start from the best of the first `count` methods, the very first if it is close, and improve.

    Without `blends` there is one method, and no item gets a score from the trend alone.
    """
    alone = judge.each_alone()[:count]
    mix = judge.best(alone[0], alone[1:])
    for _ in range(2):
        start = mix
        mix = judge.best(mix, _with_trends(mix, list(judge.trends), _FLOORS if blends else (0.0,)))
        if blends:
            for place in range(count):
                mix = judge.best(mix, _with_weights(mix, place))
        else:
            mix = judge.best(mix, (replace(each, prior=mix.prior) for each in alone))
        if mix == start:
            break
    return mix


def _with_trends(mix: Mix, half_lives: list[int], floors: Sequence[float]) -> Iterator[Mix]:
    for settings in product(_POWERS, floors, half_lives):
        yield replace(mix, prior=Prior(*settings))


def _with_weights(mix: Mix, place: int) -> Iterator[Mix]:
    """The mix with one method left out, or at other weights beside the largest of the rest."""
    before, after = mix.weights[:place], mix.weights[place + 1 :]
    if largest := max([0, *before, *after]):
        for weight in (0, *_WEIGHTS):
            yield replace(mix, weights=(*before, weight * largest, *after))
