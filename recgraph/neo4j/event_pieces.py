"""The placeholders for events, pairs and likes, in the shortest form that a graph allows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from textwrap import indent

from ..graph.weighting import Weighting
from ..support.clock import SECOND
from .mapping import EventRows, GraphMapping, kind_of
from .weights import Clock, Facts, Rule, all_of, number, where

_NEWLINE = "\n"


@dataclass(frozen=True)
class EventPieces:
    """Each public method is the placeholder of its name, whose arguments are variables.

    `transposed` exchanges users and items, so that a traversal for items finds users. `values`
    are the statement's parameters.
    """

    mapping: GraphMapping
    weighting: Weighting = field(default_factory=Weighting)
    facts: Facts = field(default_factory=Facts)
    clock: Clock | None = None
    transposed: bool = False
    values: Mapping[str, object] = field(default_factory=dict)

    def scope(self) -> str:
        """What a CALL must import besides its own variables, for the rule to work inside it."""
        return ", oldest, present" if self._rule.fades and not self.clock else ""

    # Events, and the pairs that they make.

    def events(self, user: str, item: str, *bound: str) -> str:
        """A row for each event."""
        return self._rows(user, item, *bound).clause

    def event(self, name: str) -> str:
        """The kind of the event that `events` has just found, or one of its values."""
        rows = self._rule.rows
        return kind_of(rows) if name == "kind" else getattr(rows, name) or "null"

    def stored(self, name: str) -> str:
        """One of that event's values, in whatever type it is stored."""
        return getattr(_events(self.mapping), name) or "null"

    def happened(self) -> str:
        """Whether the `time` of an event is not after `as_of`."""
        as_of = self.weighting.as_of
        return "true" if as_of is None else f"coalesce(time <= {number(as_of / SECOND)}, true)"

    def as_datetime(self, seconds: str) -> str:
        """A time in epoch seconds, which may be null, as a datetime."""
        moment = f"datetime({{epochMillis: toInteger(round({seconds} * 1e3))}})"
        return where(f"{seconds} IS NOT NULL", moment).replace(" THEN", "\n  THEN")

    def rating(self) -> str:
        """The rating of a pair, over the rows of its `events`."""
        return self._rule.rating()

    def seen(self, user: str, item: str, *columns: str) -> str:
        """A row for each item that a user has seen, with the pair's `weight` and some columns."""
        return self._pairs(self._rows(user, item, user), item, columns)

    def seen_by(self, item: str, user: str, *columns: str) -> str:
        """The same from an item, with a row for each user."""
        return self._pairs(self._rows(user, item, item), user, columns)

    # Likes. A list of them holds nodes where every like weighs 1, and otherwise [node, weight].

    def likes(self, user: str) -> str:
        """Adds to each row the list `likes` of a user."""
        return self._listed(self._rows(user, "liked", user), user, "liked", "likes")

    def fans(self, item: str) -> str:
        """Adds to each row the list `fans` of an item."""
        return self._listed(self._rows("fan", item, item), item, "fan", "fans")

    def to_likes(self, user: str, item: str) -> str:
        """A row for each like of a user, where no list is needed."""
        rows = self._rows(user, item, user)
        return self._hop(rows) or f"{self.likes(user)}\n{self.each('likes', item)}"

    def to_fans(self, item: str, user: str) -> str:
        """A row for each fan of an item, where no list is needed."""
        rows = self._rows(user, item, item)
        return self._hop(rows) or f"{self.fans(item)}\n{self.each('fans', user)}"

    def each(self, likes: str, node: str) -> str:
        """A row for each like in a list."""
        if self._rule.uniform:
            return f"UNWIND {likes} AS {node}"
        return f"UNWIND {likes} AS like\nWITH *, like[0] AS {node}, like[1] AS weight"

    def weight(self) -> str:
        """The weight of the like that `each`, `to_likes` or `to_fans` has just found."""
        return "1" if self._rule.uniform else "weight"

    def entry(self, node: str) -> str:
        """That like as the entry of another list, with something else for its node."""
        return node if self._rule.uniform else f"[{node}, weight]"

    def node_of(self, like: str) -> str:
        """The node in a list's entry."""
        return like if self._rule.uniform else f"{like}[0]"

    def weight_of(self, like: str) -> str:
        """The weight in a list's entry."""
        return "1" if self._rule.uniform else f"{like}[1]"

    def degree(self, likes: str) -> str:
        """The total weight of a list."""
        if self._rule.uniform:
            return f"size({likes})"
        return f"reduce(total = 0.0, one IN {likes} | total + one[1])"

    def squares(self, likes: str) -> str:
        """The sum of a list's squared weights."""
        if self._rule.uniform:
            return f"size({likes})"
        return f"reduce(total = 0.0, one IN {likes} | total + one[1] * one[1])"

    def damping(self, likes: str) -> str:
        """ln(1 + the total weight of a list), or 1 unless the parameter `damp` is true."""
        if not self.values["damp"]:
            return "1.0"
        if self._rule.uniform:
            return f"log(1 + size({likes}))"
        # Cypher has no log1p, and 1 + x loses a tiny x.
        return (
            f"[x IN [{self.degree(likes)}]\n  | CASE WHEN x > 1e-6 THEN log(1 + x) ELSE x END][0]"
        )

    @property
    def _rule(self) -> Rule:
        return Rule(self.weighting, _events(self.mapping), self.facts, self.clock)

    def _rows(self, user: str, item: str, *bound: str) -> EventRows:
        ends = (item, user) if self.transposed else (user, item)
        return _events(self.mapping, *ends, bound)

    def _rule_for(self, rows: EventRows, repeats: bool) -> Rule:
        return Rule(self.weighting, rows, replace(self.facts, repeats=repeats), self.clock)

    def _pairs(self, rows: EventRows, end: str, columns: tuple[str, ...]) -> str:
        rule = self._rule_for(rows, self.facts.repeats is not False)
        listed = [f"{_column(rule, name, self.transposed)} AS {name}" for name in columns]
        weight = rule.weight()
        # With nothing to aggregate, the pair's events would stay apart.
        start = "WITH DISTINCT" if rule.repeats and weight == "1" and not listed else "WITH"
        line = ",\n  ".join([f"{start} {end}, {weight} AS weight", *listed])
        return "\n".join(
            [rows.clause, line, *(["WHERE weight IS NOT NULL"] if rule.happened else [])]
        )

    def _hop(self, rows: EventRows) -> str:
        """A plain MATCH, where it is known that no pair has several events."""
        if self.facts.repeats is not False:
            return ""
        rule = self._rule_for(rows, False)
        hop = _filtered(rows.clause, rule.is_like)
        return hop if rule.uniform else f"{hop}\nWITH *, {rule.size()} AS weight"

    def _listed(self, rows: EventRows, start: str, end: str, name: str) -> str:
        single, call = self._rule_for(rows, False), f"CALL ({start}{self.scope()})"
        entry = end if single.uniform else f"[{end}, {single.size()}]"
        # Where every event is a like that weighs 1, a repeat changes nothing.
        if self.facts.repeats is False or (single.uniform and not single.is_like):
            once = "" if self.facts.repeats is False else "DISTINCT "
            query = f"{_filtered(rows.clause, single.is_like)}\nRETURN {once}{entry}"
            short = f"WITH *, COLLECT {{ {query.replace(_NEWLINE, ' ')} }} AS {name}"
            return short if len(short) < 99 else f"WITH *, COLLECT {_block(query)} AS {name}"
        pairs = self._pairs(rows, end, ()).removesuffix("\nWHERE weight IS NOT NULL")
        folded = f"{pairs}\nWHERE weight > 0\nRETURN collect({self.entry(end)})"
        if self.facts.repeats:
            return f"{call} {_block(f'{folded} AS {name}')}"
        # Folding is slow, so it is done only at the nodes that turn out to need it.
        where_needed = _block(f"WITH * WHERE repeats\n{folded} AS folded")
        lines = [
            rows.clause,
            f"WITH count(*) > count(DISTINCT {end}) AS repeats,",
            f"  collect({where(single.is_like, entry)}) AS singles",
            f"CALL ({start}, repeats{self.scope()}) {where_needed}",
            f"RETURN CASE WHEN repeats THEN folded ELSE singles END AS {name}",
        ]
        return f"{call} {_block(_NEWLINE.join(lines))}"


@lru_cache(256)
def _events(
    mapping: GraphMapping, user: str = "user", item: str = "item", bound: tuple[str, ...] = ()
) -> EventRows:
    """Writing out a pattern takes longer than the rest of composing a statement."""
    return mapping.events(user, item, bound)


def _column(rule: Rule, name: str, transposed: bool) -> str:
    """One of the things that can be said of a pair besides its weight."""
    rows = rule.rows

    def greatest(condition: str, value: str | None) -> str:
        value = where(condition, value or "null")
        return f"max({value})" if rule.repeats else value

    def gathered(condition: str, value: str) -> str:
        if rule.repeats:
            return f"collect(DISTINCT {where(condition, value)})"
        return f"[x IN [{where(condition, value)}] WHERE x IS NOT NULL]"

    match name:
        case "rating":
            return rule.rating()
        case "events":
            return f"count({where(rule.happened, '1')})" if rule.repeats else "1"
        case "latest":
            return greatest(rule.happened, rows.time)
        case "latest_like":
            return greatest(rule.in_favor, rows.time)
        case "moments":
            return gathered(rule.in_favor, f"[{'' if rows.time else '0, '}{rule.moment}]")
        case "baskets" if rows.basket and not transposed:
            bought = f"{rule.count} > 0" if rule.has_returns else ""
            return gathered(all_of([rule.happened, bought]), f"toString({rows.basket})")
        case "baskets":  # Where there are no baskets, all of a user's likes are one.
            return gathered("", '""')
    raise KeyError(name)


def _filtered(clause: str, condition: str) -> str:
    if not condition:
        return clause
    return f"{clause}{' ' if clause.startswith('MATCH') else _NEWLINE + 'WITH * '}WHERE {condition}"


def _block(lines: str) -> str:
    return "{\n" + indent(lines, "  ") + "\n}"
