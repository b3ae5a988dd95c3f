"""The weighting rule as Cypher: an expression over the events `e` of one pair."""

import math
import re
from dataclasses import dataclass

from ..graph.weighting import LEAST_WEIGHT, Weighting
from ..support.clock import iso
from .layout import Layout
from .mapping import escaped

_SLOT = re.compile(r"/\* (weight|rating) \*/.*?/\* end \*/", re.DOTALL)
_CHOICE = re.compile(r"/\* if weighted \*/(.*?)/\* else (.*?)\*/", re.DOTALL)
_SIFTING = re.compile(
    r"/\* unless every event is a like of its own \*/(.*?)/\* end of unless \*/", re.DOTALL
)
_COUNT = "coalesce(e.count, 1)"


@dataclass(frozen=True)
class Facts:
    """What is known of the events. The defaults assume nothing. Times are epoch milliseconds.

    Reading a property is most of a traversal's cost, so one that cannot matter is left out.
    """

    repeats: bool | None = True
    lowest_rating: float | None = -math.inf
    highest_rating: float | None = math.inf
    least_count: float | None = -math.inf
    oldest: int | None = None
    newest: int | None = None


def weighted(text: str, weighting: Weighting, layout: Layout, facts: Facts) -> str:
    """A statement with its `/* weight */` and `/* rating */` slots filled.

    `/* if weighted */ A /* else B */` becomes the quicker B where every like weighs 1.
    """
    rule = _Rule(weighting, layout, facts)
    text = _SIFTING.sub("" if rule.weight() == "(1.0)" else r"\1", text)
    text = _CHOICE.sub(lambda choice: choice[2 if rule.uniform else 1], text)
    return _SLOT.sub(lambda slot: rule.weight() if slot[1] == "weight" else rule.rating(), text)


def min_rating(weighting: Weighting) -> float:
    """The like threshold as a number that Cypher can write."""
    threshold = max(weighting.min_rating, -1e300)
    return 1e-300 if threshold == math.ulp(0) else threshold


class _Rule:
    """The weight is above 0 for a like, 0 if only seen, -1 for a dislike, null if not yet seen."""

    def __init__(self, weighting: Weighting, layout: Layout, facts: Facts) -> None:
        self.weighting, self.facts = weighting, facts
        self.present = None
        if weighting.as_of is not None:
            self.present = f'coalesce(e.time <= datetime("{iso(weighting.as_of)}"), true)'
        # Types are always quoted here, so that rendering does not take RATED for "any event".
        tests = {kind: f"e:{escaped(name, always=True)}" for name, kind in layout.kinds.items()}
        weights = {tests[kind]: w for kind, w in weighting.kind_weight.items() if w != 1}
        idle = [test for test, weight in weights.items() if weight == 0]
        idle += [
            f"({tests[k]} AND {_COUNT} < {_number(n)})" for k, n in weighting.min_count.items()
        ]
        conditions = [self.present] * bool(self.present) + [f"NOT {test}" for test in idle]
        self.counted = " AND ".join(map(str, conditions))
        cases = "".join(f"WHEN {test} THEN {_number(w)} " for test, w in weights.items() if w)
        self.strength = f"CASE {cases}ELSE 1.0 END" if cases else "1.0"
        self.negative = any(weight < 0 for weight in weights.values())
        self.fading = bool(weighting.half_life) and facts.oldest is not None
        self.now = (facts.newest or 0) if weighting.as_of is None else weighting.as_of / 1000
        self.binary = weighting.weight_by == "binary" and not self.fading
        self.uniform = self.binary and not any(weight > 0 for weight in weights.values())

    def over(self, function: str, value: str) -> str:
        """An aggregate over the events that count, or the value itself if pairs have one event."""
        value = f"CASE WHEN {self.counted} THEN {value} END" if self.counted else value
        return f"{function}({value})" if self.facts.repeats else f"({value})"

    def rating(self) -> str:
        if not self.facts.repeats:
            return self.over("max", "e.rating")
        order = '[coalesce(e.time, datetime("0001-01-01T00:00Z")), -e.rating]'
        return f"(-{self.over('max', f'CASE WHEN e.rating IS NOT NULL THEN {order} END')}[1])"

    def weight(self) -> str:
        facts, cases, dislikes = self.facts, [], []
        if self.present:
            cases.append(f"WHEN NOT {'max' * bool(facts.repeats)}({self.present}) THEN null")
        if self.counted:
            cases.append(f"WHEN {self.over('max', '1')} IS NULL THEN 0.0")
        if facts.lowest_rating is not None and facts.lowest_rating < self.weighting.min_rating:
            dislikes.append(f"{self.rating()} < $min_rating")
        if self.negative:
            dislikes.append(f"{self.over('min', self.strength)} < 0")
        if facts.least_count is not None and facts.least_count <= 0:
            dislikes.append(f"{self.over('sum', _COUNT)} <= 0")
        if dislikes:
            cases.append(f"WHEN {' OR '.join(dislikes)} THEN -1.0")
        if not cases:
            return self._size()
        return "CASE " + "\n    ".join(cases) + f"\n    ELSE {self._size()} END"

    def _size(self) -> str:
        weighting, facts, strength = self.weighting, self.facts, self.strength
        if self.binary:
            return self.over("max", strength)
        if weighting.half_life and self.fading:
            age = f"coalesce(e.time.epochMillis, {facts.oldest}) - ({self.now})"
            strength += f" * 2 ^ (({age}) / {_number(weighting.half_life * 1000)})"
        if weighting.weight_by in ("count", "log-count"):
            size = self.over("sum", f"{strength} * {_COUNT}")
        else:
            size = self.over("max", strength)
            size += f" * coalesce({self.rating()}, 1)" * (weighting.weight_by == "rating")
        if weighting.weight_by != "log-count" and self._lightest() > LEAST_WEIGHT:
            return size
        # Cypher has no log1p, and 1 + x loses a tiny x.
        large = "WHEN x > 1e-6 THEN log(1 + x) " * (weighting.weight_by == "log-count")
        least = _number(LEAST_WEIGHT)
        return f"[x IN [{size}] | CASE {large}WHEN x > {least} THEN x ELSE {least} END][0]"

    def _lightest(self) -> float:
        """No like weighs less than this."""
        weighting, facts = self.weighting, self.facts
        value = {"rating": facts.lowest_rating, "count": facts.least_count}.get(weighting.weight_by)
        least = min([1.0, *(weight for weight in weighting.kind_weight.values() if weight > 0)])
        if weighting.half_life and facts.oldest is not None:
            least *= 2 ** min(0, (facts.oldest - self.now) / (weighting.half_life * 1000))
        return least if value is None else least * min(1, max(0, value))


def _number(value: float) -> str:
    return repr(float(value)).replace("e+", "e")
