"""The weighting rule as Cypher: expressions over the events of one pair."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..data.kinds import is_glance
from ..graph.weighting import LEAST_WEIGHT, Weighting
from ..support.clock import SECOND
from .mapping import EventRows


@dataclass(frozen=True)
class Facts:
    """What is known of a graph's events. The defaults assume nothing.

    Reading a property is most of a traversal's cost, so one that cannot matter is left out.
    """

    #: Whether any pair has several events. None leaves it to the statement to find out.
    repeats: bool | None = None
    lowest_rating: float | None = -math.inf
    highest_rating: float | None = math.inf
    all_rated: bool = False
    least_count: float = -math.inf
    greatest_count: float = math.inf
    has_times: bool = True
    has_positions: bool = True
    has_baskets: bool = True
    #: Whether a rating or a count may be stored as text.
    has_text_numbers: bool = True

    def narrowed(self, rows: EventRows) -> EventRows:
        """The rows without the values that no event has, and with ratings and counts as numbers."""
        rating = None if self.lowest_rating is None else rows.rating
        count = None if self.least_count == self.greatest_count == 1 else rows.count
        if self.has_text_numbers:
            rating, count = (each and f"toFloatOrNull({each})" for each in (rating, count))
        return replace(
            rows,
            rating=rating,
            count=count,
            time=rows.time if self.has_times else None,
            position=rows.position if self.has_positions else None,
            basket=rows.basket if self.has_baskets else None,
        )


@dataclass(frozen=True)
class Clock:
    """The times over which events fade, in epoch seconds.

    A statement gets them as `$oldest` and `$present`. Where there is no Clock, it has found them
    by itself, as the variables `oldest` and `present`.
    """

    oldest: float
    present: float
    #: The time of the newest event, if it is known.
    newest: float = math.inf


class Rule:
    """A pair weighs above 0 if it is a like, 0 if it is only seen, and -1 if it is a dislike.

    Where pairs have several events, its expressions are aggregates.
    """

    def __init__(
        self, weighting: Weighting, rows: EventRows, facts: Facts, clock: Clock | None = None
    ) -> None:
        self.weighting, self.facts, self.clock = weighting, facts, clock
        self.rows = rows = facts.narrowed(rows)
        self.repeats = facts.repeats is not False
        self.count = f"coalesce({rows.count}, 1)" if rows.count else "1"
        weights = {test: weighting.weight_of(kind) for kind, test in rows.kinds.items()}
        self.weights = {test: weight for test, weight in weights.items() if weight != 1}
        self.refusals = [test for test, weight in weights.items() if weight < 0]
        #: Whether an event had happened by `as_of`, or nothing if all had.
        self.happened = ""
        if weighting.as_of is not None and rows.time:
            self.happened = f"coalesce({rows.time} <= {number(weighting.as_of / SECOND)}, true)"
        too_few = [
            f"NOT ({rows.kinds[kind]} AND {self.count} < {number(least)})"
            for kind, least in weighting.min_count.items()
            if kind in rows.kinds
        ]
        shown = [f"NOT {test}" for test, weight in weights.items() if weight == 0]
        #: Whether an event counts for or against its pair, or nothing if all do.
        self.counted = all_of([self.happened, *shown, *too_few])
        self.has_returns = bool(rows.count) and facts.least_count <= 0
        lowest = facts.lowest_rating
        self.has_low_ratings = bool(
            rows.rating and lowest is not None and lowest < weighting.min_rating
        )
        self.fades = bool(weighting.half_life and rows.time)
        self.binary = weighting.weight_by == "binary" and not self.fades
        #: Whether every like weighs 1.
        self.uniform = self.binary and not any(weight > 0 for weight in self.weights.values())

    @property
    def in_favor(self) -> str:
        """Whether an event's kind and count speak for its pair, or nothing if all do."""
        bought = f"{self.count} > 0" if self.has_returns else ""
        return all_of([self.counted, *(f"NOT {test}" for test in self.refusals), bought])

    @property
    def is_like(self) -> str:
        """Whether an event that is its pair's only one is a like, or nothing if all are."""
        rated_well = self._rated_well(str(self.rows.rating), self.facts.all_rated)
        return all_of([self.in_favor, rated_well if self.has_low_ratings else ""])

    @property
    def moment(self) -> str:
        """What orders one user's events, as the inside of a list. A missing value comes first."""
        values = [each for each in (self.rows.time, self.rows.position) if each]
        return ", ".join(f"coalesce({each}, -1e308)" for each in values) or "0"

    def over(self, function: str, value: str) -> str:
        """An aggregate over the events that count, or the value itself if pairs have one event."""
        value = where(self.counted, value)
        return f"{function}({value})" if self.repeats else value

    def rating(self) -> str:
        """The pair's latest rating, and of two at once the lower."""
        rating = self.rows.rating
        if not rating or not self.repeats:
            return self.over("max", rating or "null")
        rated = where(f"{rating} IS NOT NULL", f"[{self.moment}, -{rating}]")
        return f"(-{self.over('max', rated)}[-1])"

    def weight(self) -> str:
        """The whole rule. It is null for a pair that is not yet seen."""
        cases = []
        if self.happened:
            cases.append(f"WHEN NOT {'max' if self.repeats else ''}({self.happened}) THEN null")
        if self.counted and self.counted != self.happened:
            cases.append(f"WHEN NOT {'max' if self.repeats else ''}({self.counted}) THEN 0")
        if self.has_low_ratings:
            cases.append(f"WHEN {self._rated_badly(self.rating())} THEN -1")
        if self.refusals or self.has_returns:
            cases.append(f"WHEN {self._refused()} THEN -1")
        if not cases:
            return self.size()
        if len(cases) == 1 and self.uniform and not self.repeats:
            return f"CASE {cases[0]} ELSE 1 END"
        return "\n  ".join(["CASE", *cases, f"ELSE {self.size()} END"])

    def size(self) -> str:
        """What the pair weighs if it is a like."""
        weighting, strength = self.weighting, self._strength()
        if self.uniform:
            return "1"
        if self.binary:
            return self.over("max", strength)
        if weighting.half_life and self.fades:
            strength = product(strength, self._fading(weighting.half_life))
        if weighting.weight_by in ("count", "log-count"):
            size = self._total(strength)
        elif weighting.weight_by == "rating" and self.rows.rating:
            size = product(self.over("max", strength), f"coalesce({self.rating()}, 1)")
        else:
            size = self.over("max", strength)
        if weighting.weight_by != "log-count" and self._lightest() > LEAST_WEIGHT:
            return size
        # Cypher has no log1p, and 1 + x loses a tiny x.
        large = "WHEN x > 1e-6 THEN log(1 + x) " if weighting.weight_by == "log-count" else ""
        return f"[x IN [{size}]\n    | CASE {large}WHEN x > 2 ^ -100 THEN x ELSE 2 ^ -100 END][0]"

    def _rated_well(self, rating: str, is_given: bool) -> str:
        threshold = self.weighting.min_rating
        test = f"{rating} > 0" if threshold == math.ulp(0) else f"{rating} >= {number(threshold)}"
        return test if is_given else f"coalesce({test}, true)"

    def _rated_badly(self, rating: str) -> str:
        threshold = self.weighting.min_rating
        return f"{rating} <= 0" if threshold == math.ulp(0) else f"{rating} < {number(threshold)}"

    def _strength(self) -> str:
        """What one event weighs by its kind."""
        cases = "".join(f"WHEN {test} THEN {number(w)} " for test, w in self.weights.items() if w)
        return f"CASE {cases}ELSE 1 END" if cases else "1"

    def _fading(self, half_life: float) -> str:
        clock, sign = self.clock, "$" if self.clock else ""
        age = f"({sign}present - coalesce({self.rows.time}, {sign}oldest)) / {float(half_life)!r}"
        age = age.replace("e+", "e")
        if clock and clock.newest <= clock.present:
            return f"0.5 ^ ({age})"
        return f"[age IN [{age}]\n    | CASE WHEN age < -1 THEN 2 ELSE 0.5 ^ age END][0]"

    def _refused(self) -> str:
        """Whether the pair was disliked or returned, and that was not taken back."""
        reasons, against = [], list(self.refusals)
        if self.refusals:
            reasons.append(self.over("max", " OR ".join(self.refusals)))
        if self.has_returns:
            reasons.append(f"{self.over('sum', self.count)} <= 0")
            against.append(f"{self.count} <= 0")
        refused = " OR ".join(reasons)
        if not self.repeats:
            return refused
        # Of the events that speak for or against it, the last decides, and against wins a tie.
        is_against = " OR ".join(against)
        verdict = f"[{self.moment}, {is_against}]"
        if glances := [test for kind, test in self.rows.kinds.items() if is_glance(kind)]:
            verdict = where(f"{is_against} OR NOT ({' OR '.join(glances)})", verdict)
        return f"({refused})\n    AND {self.over('max', verdict)}[-1]"

    def _total(self, strength: str) -> str:
        """The sum of strength times count or, where returns outweigh it, the least purchase."""
        count = self.count
        if self.refusals and self.has_returns:
            count = f"CASE WHEN {' OR '.join(self.refusals)} THEN abs({count}) ELSE {count} END"
        amount = product(strength, count)
        total = self.over("sum", amount)
        if not (self.repeats and (self.refusals or self.has_returns)):
            return total
        least = self.over("min", where(f"{amount} > 0", amount))
        return f"CASE WHEN {total} > 0\n    THEN {total}\n    ELSE {least} END"

    def _lightest(self) -> float:
        """No like weighs less than this."""
        weighting, facts, clock = self.weighting, self.facts, self.clock
        value = {"rating": facts.lowest_rating, "count": facts.least_count}.get(weighting.weight_by)
        least = min([1.0, *(weight for weight in self.weights.values() if weight > 0)])
        if weighting.half_life and self.fades:
            span = clock.present - clock.oldest if clock else math.inf
            least *= 0.5 ** max(0, span / weighting.half_life)
        return least if value is None else least * min(1, max(0, value))


def all_of(conditions: Iterable[str]) -> str:
    """The conjunction of those conditions that are not empty."""
    return " AND ".join(filter(None, conditions))


def where(condition: str, value: str) -> str:
    """A value that is null unless a condition, which may be empty, holds."""
    return f"CASE WHEN {condition} THEN {value} END" if condition else value


def product(*factors: str) -> str:
    """The product of those factors that are not 1."""
    return " * ".join(factor for factor in factors if factor != "1") or "1"


def number(value: float) -> str:
    """A number as Cypher writes it.

    >>> number(3.0), number(0.25), number(1e300)
    ('3', '0.25', '1e300')
    """
    return repr(float(value)).removesuffix(".0").replace("e+", "e")
