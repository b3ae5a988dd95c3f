"""Drafting a schema from what a graph has."""

import json
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from ..data.kinds import default_kind_weight, is_usual_kind
from ..data.metadata import usual_scale
from ..errors import RecgraphError, UsageError, option, unknown
from ..support.clock import EPOCH_UNITS
from .connection import Connection
from .mapping import VALUES
from .own_names import SAVED_TYPES
from .probing import Probe
from .routes import Route, Step, routes_in, steps_from
from .schema import TAKEN_NAMES, Schema
from .survey import Link, Survey, listed
from .syntax import escaped
from .times import MIXED
from .vocabulary import EVENTS, FRIENDS, credit_of, likely_key, suggests, words

#: The keys of one TOML table.
Table = dict[str, str | list[str]]


def draft(connection: Connection, user: str | None, item: str | None) -> str:
    """The text of a schema. `user` and `item` are labels, where the caller has chosen them."""
    survey = Survey(connection)
    for label in filter(None, (user, item)):
        if label not in survey.labels:
            raise UsageError(unknown("label", label, survey.labels))
    routes = routes_in(survey)
    wanted = [r for r in routes if user in (None, r.user) and item in (None, r.item)]
    if not wanted:
        raise RecgraphError(
            f"Nothing in Neo4j at {connection.place} leads from users to items, in up to three "
            f"steps. The graph has: {listed(list(map(str, survey.links)))}."
        )
    made = _Draft(survey, routes, wanted[0])
    made.measure(connection)
    return made.text()


class _Draft:
    def __init__(self, survey: Survey, routes: list[Route], best: Route) -> None:
        self.survey, self.user = survey, best.user
        self.user_key, self.item_key = self._key(best.user), self._key(best.item)
        self.items = [best.item]
        for route in routes:
            is_alike = (route.user, route.shape) == (best.user, best.shape)
            is_new = route.item not in (*self.items, best.user)
            if is_alike and is_new and self.item_key in survey.keys(route.item):
                self.items.append(route.item)
        between = [r for r in routes if r.user == self.user and r.item in self.items]
        # Among users who are also the items, a route from one to another is there both ways.
        chosen = [r for r in between if r.steps[0].forward or r.user != r.item or r == best]
        chosen = [route for route in chosen if not route.is_credit or best.is_credit]
        self.used = {step.link for route in chosen for step in route.steps}
        self.passed = {step.target for route in chosen for step in route.steps[:-1]}
        by_shape = {route.shape: route for route in reversed(chosen)}
        self.events = _merged(self._event(r) for r in chosen if by_shape[r.shape] == r)
        self.tables = dict(self._other_tables())
        self.scale: list[float] = []

    def measure(self, connection: Connection) -> None:
        """Run the draft on every event, for the scale of its ratings and the units of its times."""
        schema = Schema.of("The draft", tomllib.loads(self.text()))
        probe = Probe(connection, schema, limit=None)
        for table, source in zip(self.events, probe.mapping.sources, strict=True):
            if "time" in table and source.time_unit in (*EPOCH_UNITS, MIXED):
                table["time_unit"] = source.time_unit
        ratings = [each.values["rating"] for each in probe.matched if "rating" in each.values]
        ends = [end for each in ratings for end in (each.least, each.most) if end is not None]
        if ends:
            self.scale = [*usual_scale((min(ends), max(ends)), sum(r.filled for r in ratings))]

    def text(self) -> str:
        users, items = (
            self._nodes([self.user], self.user_key),
            self._nodes(self.items, self.item_key),
        )
        lines = ["# A draft. Edit it, and check it with `recgraph schema FILE.toml`."]
        if self.scale:
            lines.append(f"scale = [{self.scale[0]:g}, {self.scale[1]:g}]")
        for name, table in (("user", users), ("item", items)):
            lines.append(f"{name} = {{ {', '.join(_assignments(table))} }}")
        for table in self.events:
            lines += ["", "[[event]]", *_assignments(table)]
        for name, table in self.tables.items():
            lines += ["", f"[{name}]", *_assignments(table)]
        unused = [k for k in self.survey.links if k not in self.used and k.type not in SAVED_TYPES]
        notes = [f"Left out: {link}, of which there are {link.count:,}." for link in unused]
        keyed = {(self.user, self.user_key), *((label, self.item_key) for label in self.items)}
        notes += [
            f"For quick lookups: {index_statement(*pair)}"
            for pair in sorted(keyed - self.survey.indexed.keys())
        ]
        if notes:
            lines += ["", *("# " + "".join(filter(str.isprintable, note)) for note in notes)]
        return "\n".join(lines)

    def _key(self, label: str) -> str:
        key = self._likely_id(label)
        if key is None:
            properties = listed(list(self.survey.properties(label)))
            raise RecgraphError(
                f"No property tells the :{label} nodes apart, so none can be their id. They have: "
                f"{properties}. {option('user')} and {option('item')} choose other labels."
            )
        return key

    def _likely_id(self, label: str) -> str | None:
        survey = self.survey

        def merit(key: str) -> tuple[bool, bool, bool, bool, int]:
            parts = words(key)
            is_id = suggests(key, "id uuid key code no nr number sku isbn asin")
            is_own = is_id and set(parts[:-1]) <= set(words(label))
            is_unique = survey.indexed.get((label, key))
            return is_own, bool(is_unique), is_id, suggests(key, "name title"), -len(key)

        constrained = [
            key for (on, key), unique in survey.indexed.items() if on == label and unique
        ]
        present = [key for key in constrained if key in survey.properties(label)]
        return max(sorted({*survey.keys(label), *present}), key=merit, default=None)

    def _likely_title(self, label: str) -> str | None:
        def merit(key: str) -> tuple[bool, bool, bool, int]:
            qualifiers = set(words(key)[:-1])
            is_whole = qualifiers <= {*words(label), "company", "full", "display"}
            return not qualifiers, is_whole, properties[key].distinct > 1, -len(key)

        properties = self.survey.properties(label)
        texts = [key for key, summary in properties.items() if "STRING" in summary.types]
        named = [key for key in texts if key.lower().endswith(("name", "title"))]
        return max(named, key=merit, default=None)

    def _nodes(self, labels: list[str], key: str) -> Table:
        titles = list(dict.fromkeys(filter(None, map(self._likely_title, labels))))
        table: Table = {"label": _one_or_all(labels), "id": key}
        return table | {"title": _one_or_all(titles)} if titles else table

    def _event(self, route: Route) -> Table:
        parts, first = route.parts, route.steps[0]
        keys: dict[str, tuple[Link | str, str]] = {}
        # An order's own numbers are totals, so a count or a rating is looked for after it.
        basket = next(
            (
                s.target
                for s, later in zip(route.steps, route.steps[1:], strict=False)
                if later.fans_out
            ),
            None,
        )
        for value in VALUES:
            is_of_line = basket and value in ("rating", "count", "position")
            for part in parts[parts.index(basket) + 1 :] if basket and is_of_line else parts:
                if key := likely_key(value, self.survey.properties(part)):
                    keys.setdefault(value, (part, key))
        if basket and (key := self._likely_id(basket)):
            keys["basket"] = basket, key
        # With `types`, a property that has one of recgraph's own names is taken for that value.
        misleading = (self.survey.properties(first.link).keys() & VALUES) - keys.keys()
        if len(route.steps) == 1 and first.forward and not misleading:
            return {"types": [first.link.type]} | {value: key for value, (_, key) in keys.items()}
        variables = _variables([p for p in parts if isinstance(p, str) or p in dict(keys.values())])
        values = {v: f"{variables[part]}.{escaped(key)}" for v, (part, key) in keys.items()}
        if basket:
            values.setdefault("basket", f"elementId({variables[basket]})")
        pattern = "(user)"
        for step in route.steps:
            node = (
                f"{variables[step.target]}:{escaped(step.target)}"
                if step != route.steps[-1]
                else "item"
            )
            pattern += f"{_arrow(step, variables.get(step.link, ''))}({node})"
        return {"kind": _kind(route), "match": pattern, **values}

    def _other_tables(self) -> Iterator[tuple[str, Table]]:
        """The relations of items and of users, then friends and links."""
        taken = {*TAKEN_NAMES}
        sides = [*(("item", label) for label in self.items), ("user", self.user)]
        for side, label in sides:
            for step in steps_from(self.survey, label):
                if step.link in self.used or step.target in self.passed:
                    continue
                found = self._among(side, step, taken) or self._relation(side, step, taken)
                if found:
                    same = [k for k in self.survey.links if k.type == step.link.type]
                    ends = self.items if side == "item" else [self.user]
                    self.used |= {k for k in same for e in ends if _at(step, e) == (k.start, k.end)}
                    yield found

    def _among(self, side: str, step: Step, taken: set[str]) -> tuple[str, Table] | None:
        """The friendships or the links, of which a schema has one table each."""
        type_ = step.link.type
        if side == "user" and step.target == self.user and suggests(type_, FRIENDS):
            name, weight = "friend", None
        elif side == "item" and step.target in self.items:
            name = "link"
            weights = [k for k, s in self.survey.properties(step.link).items() if s.is_numeric]
            weight = next((key for key in weights if suggests(key, "weight score strength")), None)
        else:
            return None
        if f"[{name}]" in taken:
            return None
        taken.add(f"[{name}]")
        return name, {"type": type_, "weight": weight} if weight else {"type": type_}

    def _relation(self, side: str, step: Step, taken: set[str]) -> tuple[str, Table] | None:
        credit = credit_of(step.link.type) if side == "item" else None
        key = self._likely_title(step.target)
        if not key or (step.target in (self.user, *self.items) and not credit):
            return None
        if step.owns and not credit and self.survey.labels[step.target] > 1 and step.fans_out:
            return None  # Nodes such as an item's own photos join it to nothing.
        names = [credit, *("_".join(words(each)) for each in (step.target, step.link.type))]
        name = next((each for each in names if each and each not in taken), None)
        if name is None:
            return None
        taken.add(name)
        variable = _variables([name])[name]
        pattern = f"({side}){_arrow(step, '')}({variable}:{escaped(step.target)})"
        heading = name if name.isascii() else json.dumps(name, ensure_ascii=False)
        return f"relation.{heading}", {"match": pattern, "name": f"{variable}.{escaped(key)}"}


def index_statement(label: str, key: str) -> str:
    """The Cypher that indexes an id."""
    return f"CREATE INDEX FOR (n:{escaped(label)}) ON n.{escaped(key)}"


def _kind(route: Route) -> str:
    """The name along a route that best says what the user did, on which its weight depends."""
    first, last = route.steps[0], route.steps[-1]
    is_telling = first.forward and suggests(first.link.type, EVENTS)
    early = first.link.type if is_telling or first == last else first.target
    early, late = ("_".join(words(name)) for name in (early, last.link.type))
    # A session may hold views and purchases, and an order may hold returns.
    if default_kind_weight(late) != 1 or (is_usual_kind(late) and not suggests(early, EVENTS)):
        return late
    return early


def _at(step: Step, label: str) -> tuple[str, str]:
    """The ends of a step's link, had it left from another label."""
    link = replace(step.link, start=label) if step.forward else replace(step.link, end=label)
    return link.start, link.end


def _merged(events: Iterable[Table]) -> list[Table]:
    """Events that are single relationships share a table where they can, and so share a MATCH."""
    merged: list[Table] = []
    for event in events:
        for other in merged:
            shared = event.keys() & other.keys()
            if "types" in shared and all(event[key] == other[key] for key in shared - {"types"}):
                other |= event | {"types": [*other["types"], *event["types"]]}
                break
        else:
            merged.append(event)
    return merged


def _variables(parts: Iterable[Link | str]) -> dict[Link | str, str]:
    """A short variable for each part: `r` or its initial, and a number if that is taken."""
    variables: dict[Link | str, str] = {}
    for number, part in enumerate(parts, 1):
        initial = part[0].lower() if isinstance(part, str) else "r"
        initial = initial if initial.isascii() and initial.isalpha() else "x"
        variables[part] = f"{initial}{number}" if initial in variables.values() else initial
    return variables


def _arrow(step: Step, variable: str) -> str:
    body = f"-[{variable}:{escaped(step.link.type)}]-"
    return f"{body}>" if step.forward else f"<{body}"


def _one_or_all(names: list[str]) -> str | list[str]:
    return names[0] if len(names) == 1 else names


def _assignments(table: Mapping[str, object]) -> list[str]:
    return [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in table.items()]
