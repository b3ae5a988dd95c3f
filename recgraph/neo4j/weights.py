"""The weighting rule as Cypher: an expression over the events `e` of one pair."""

import math
import re
from dataclasses import dataclass

from ..data.kinds import is_glance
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
_ORDER = 'coalesce(e.time, datetime("0001-01-01T00:00Z")), coalesce(e.position, -1e308)'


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
    #: From when age is counted, under the half-life that these facts were found for.
    present: float = 0

    @property
    def has_late_events(self) -> bool:
        """Whether any event comes after the present."""
        return self.newest is not None and self.newest > self.present


def weighted(text: str, weighting: Weighting, layout: Layout, facts: Facts) -> str:
    """A statement with its `/* weight */` and `/* rating */` slots filled.

    `/* if weighted */ A /* else B */` becomes the quicker B where every like weighs 1.
    """
    rule = _Rule(weighting, layout, facts)
    text = _SIFTING.sub("" if rule.weight() == "(1.0)" else r"\1", text)
    text = _CHOICE.sub(lambda choice: choice[2 if rule.uniform else 1], text)
    return _SLOT.sub(lambda slot: rule.weight() if slot[1] == "weight" else rule.rating(), text)


def has_rule(text: str) -> bool:
    """Whether a statement has a slot for the weighting rule."""
    return bool(_SLOT.search(text))


def min_rating(weighting: Weighting) -> float:
    """The like threshold as a number that Cypher can write."""
    threshold = max(weighting.min_rating, -1e300)
    return 1e-300 if threshold == math.ulp(0) else threshold


class _Rule:
    """The weight is above 0 for a like, 0 if only seen, -1 for a dislike, null if not yet seen."""

    def __init__(self, weighting: Weighting, layout: Layout, facts: Facts) -> None:
        self.weighting, self.facts = weighting, facts
        # Types are always quoted here, so that rendering does not take RATED for "any event".
        tests = {kind: f"e:{escaped(name, always=True)}" for name, kind in layout.kinds.items()}
        weights = {test: weighting.weight_of(kind) for kind, test in tests.items()}
        self.weights = {test: weight for test, weight in weights.items() if weight != 1}
        self.glances = [test for kind, test in tests.items() if is_glance(kind)]
        self.happened = ""
        conditions = []
        if weighting.as_of is not None:
            self.happened = f'coalesce(e.time <= datetime("{iso(weighting.as_of)}"), true)'
            conditions.append(self.happened)
        conditions += [f"NOT {test}" for test, weight in weights.items() if weight == 0]
        conditions += [
            f"NOT ({tests[kind]} AND {_COUNT} < {_number(least)})"
            for kind, least in weighting.min_count.items()
            if kind in tests
        ]
        self.counted = " AND ".join(conditions)
        cases = "".join(f"WHEN {test} THEN {_number(w)} " for test, w in self.weights.items() if w)
        self.strength = f"CASE {cases}ELSE 1.0 END" if cases else "1.0"
        self.has_negative_kinds = any(weight < 0 for weight in weights.values())
        self.has_returns = facts.least_count is not None and facts.least_count <= 0
        self.fading = bool(weighting.half_life) and facts.oldest is not None
        self.binary = weighting.weight_by == "binary" and not self.fading
        self.uniform = self.binary and not any(weight > 0 for weight in self.weights.values())

    def over(self, function: str, value: str) -> str:
        """An aggregate over the events that count, or the value itself if pairs have one event."""
        value = f"CASE WHEN {self.counted} THEN {value} END" if self.counted else value
        return f"{function}({value})" if self.facts.repeats else f"({value})"

    def rating(self) -> str:
        """The pair's latest rating, and of two at once the lower."""
        if not self.facts.repeats:
            return self.over("max", "e.rating")
        latest = self.over("max", f"CASE WHEN e.rating IS NOT NULL THEN [{_ORDER}, -e.rating] END")
        return f"(-{latest}[2])"

    def weight(self) -> str:
        """The whole rule."""
        facts, cases, dislikes = self.facts, [], []
        if self.happened:
            cases.append(f"WHEN NOT {'max' if facts.repeats else ''}({self.happened}) THEN null")
        if self.counted:
            cases.append(f"WHEN {self.over('max', '1')} IS NULL THEN 0.0")
        if facts.lowest_rating is not None and facts.lowest_rating < self.weighting.min_rating:
            dislikes.append(f"{self.rating()} < $min_rating")
        if self.has_negative_kinds or self.has_returns:
            dislikes.append(self._refused())
        if dislikes:
            cases.append(f"WHEN {' OR '.join(dislikes)} THEN -1.0")
        if not cases:
            return self._size()
        return "CASE " + "\n    ".join(cases) + f"\n    ELSE {self._size()} END"

    def _refused(self) -> str:
        """Whether the pair was disliked or returned, and that was not taken back."""
        reasons, against = [], []
        if self.has_negative_kinds:
            reasons.append(f"{self.over('min', self.strength)} < 0")
            against.append(f"{self.strength} < 0")
        if self.has_returns:
            reasons.append(f"{self.over('sum', _COUNT)} <= 0")
            against.append(f"{_COUNT} <= 0")
        refused = " OR ".join(reasons)
        if not self.facts.repeats:
            return refused
        # Of the events that speak for or against it, the last decides, and against wins a tie.
        verdict = f"CASE WHEN {' OR '.join(against)} THEN [{_ORDER}, 1] "
        if self.glances:
            verdict += f"WHEN {' OR '.join(self.glances)} THEN null "
        verdict += f"ELSE [{_ORDER}, 0] END"
        return f"(({refused}) AND {self.over('max', verdict)}[2] = 1)"

    def _size(self) -> str:
        weighting, facts, strength = self.weighting, self.facts, self.strength
        if self.binary:
            return self.over("max", strength)
        if weighting.half_life and self.fading:
            time = f"coalesce(e.time.epochMillis, {facts.oldest})"
            fade = f"2 ^ (({time} - ({facts.present})) / {_number(weighting.half_life * 1000)})"
            if facts.has_late_events:
                fade = f"CASE WHEN {time} > {facts.present} THEN 2.0 ELSE {fade} END"
            strength += f" * {fade}"
        if weighting.weight_by in ("count", "log-count"):
            size = self._total(strength)
        else:
            size = self.over("max", strength)
            if weighting.weight_by == "rating":
                size += f" * coalesce({self.rating()}, 1)"
        if weighting.weight_by != "log-count" and self._lightest() > LEAST_WEIGHT:
            return size
        # Cypher has no log1p, and 1 + x loses a tiny x.
        large = "WHEN x > 1e-6 THEN log(1 + x) " if weighting.weight_by == "log-count" else ""
        least = _number(LEAST_WEIGHT)
        return f"[x IN [{size}] | CASE {large}WHEN x > {least} THEN x ELSE {least} END][0]"

    def _total(self, strength: str) -> str:
        """The sum of strength times count or, where returns outweigh it, the least purchase."""
        amount = f"{strength} * {_COUNT}"
        if self.has_negative_kinds and self.has_returns:
            amount = (
                f"{strength} * CASE WHEN {self.strength} < 0 THEN abs({_COUNT}) ELSE {_COUNT} END"
            )
        total = self.over("sum", amount)
        if not (self.facts.repeats and (self.has_negative_kinds or self.has_returns)):
            return total
        least = self.over("min", f"CASE WHEN {amount} > 0 THEN {amount} END")
        return f"CASE WHEN {total} > 0 THEN {total} ELSE {least} END"

    def _lightest(self) -> float:
        """No like weighs less than this."""
        weighting, facts = self.weighting, self.facts
        value = {"rating": facts.lowest_rating, "count": facts.least_count}.get(weighting.weight_by)
        least = min([1.0, *(weight for weight in self.weights.values() if weight > 0)])
        if weighting.half_life and facts.oldest is not None:
            least *= 2 ** min(0, (facts.oldest - facts.present) / (weighting.half_life * 1000))
        return least if value is None else least * min(1, max(0, value))


def _number(value: float) -> str:
    return repr(float(value)).replace("e+", "e")
