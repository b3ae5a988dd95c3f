"""The report of what a schema matches in its graph, and of what it leaves out."""

from collections.abc import Iterator
from typing import NamedTuple

from ..rows import Rows
from .connection import Connection
from .drafting import index_statement
from .mapping import GraphMapping, Nodes, Relation
from .own_names import SAVED_TYPES
from .probing import Matched, Probe
from .schema import Schema
from .survey import Survey, listed
from .syntax import escaped, tokens, unescaped


class _Line(NamedTuple):
    part: str
    matches: str
    found: int
    note: str


def report(connection: Connection, schema: Schema) -> Rows:
    """A row for each part of a schema, and for each type that it leaves out. It reads all."""
    whole, survey = Probe(connection, schema, limit=None), Survey(connection)
    declared, notices = schema.mapping, list(whole.notices)
    lines = [_nodes(connection, noun, declared.side(noun)) for noun in ("user", "item")]
    lines += [_events(survey, matched) for matched in whole.matched]
    found = whole.mapping
    relations = {f"relation {name}": each for name, each in found.relations.items()}
    for part, relation in (relations | {"friend": found.friends, "link": found.links}).items():
        if relation:
            lines.append(_relation(connection, found, part, relation))
    lines += _left_out(survey, found)
    for nodes in (declared.users, declared.items):
        for label in nodes.labels:
            if (label, nodes.key) not in survey.indexed:
                notices.append(f"For quick lookups: {index_statement(label, nodes.key)}")
    sampled = Probe(connection, schema).mapping.sources
    if [each.time_unit for each in sampled] != [each.time_unit for each in found.sources]:
        notices.append(
            "Times are stored in more ways than the first events show. The Cypher engine and the "
            'explorations need time_unit = "mixed" to read them all.'
        )
    return Rows.of((line._asdict() for line in lines), dict.fromkeys(notices))


def _nodes(connection: Connection, noun: str, nodes: Nodes) -> _Line:
    [(total, with_id, ids, titled)] = connection.read(
        f"""MATCH {nodes.node("n")} WITH {nodes.id("n")} AS id, {nodes.title("n")} AS title
        RETURN count(*), count(id), count(DISTINCT toString(id)),
          count(CASE WHEN id IS NOT NULL THEN title END)"""
    )
    notes = []
    if with_id < total:
        notes.append(f"{total - with_id:,} with no {nodes.key} are left out")
    if ids < with_id:
        notes.append(f"{with_id - ids:,} have the {nodes.key} of another")
    if nodes.titles and titled < with_id:
        notes.append(f"{with_id - titled:,} have no {' or '.join(nodes.titles)}")
    return _Line(noun, nodes.node(), ids, "; ".join(notes))


def _events(survey: Survey, matched: Matched) -> _Line:
    source, notes = matched.source, []
    for name, summary in matched.values.items():
        if not summary.filled:
            continue
        note = name
        if name == "rating" and summary.numbers:
            note += f" from {summary.least:g} to {summary.most:g}"
        if summary.filled < matched.events:
            note += f" on {summary.filled:,}"
        notes.append(note)
    read = " ".join([source.pattern.text, source.pattern.condition, *source.values.values()])
    links = [link for link in survey.links if link.type in source.pattern.types]
    unread = {key for link in links for key in survey.properties(link)}
    unread -= set(map(unescaped, tokens(read)))
    parts = [f"has {', '.join(notes)}"] if notes else []
    if unread:
        parts.append(f"leaves out {listed(sorted(unread))}")
    part = f"event {' or '.join(source.kinds)}"
    return _Line(part, source.pattern.written({}, {}), matched.events, "; ".join(parts))


def _relation(
    connection: Connection, mapping: GraphMapping, part: str, relation: Relation
) -> _Line:
    rows, shown = mapping.related(relation, "node", "other"), relation.pattern.written({}, {})
    if not part.startswith("relation"):
        [(count,)] = connection.read(
            f"""MATCH {rows.pattern} WITH elementId(node) AS a, elementId(other) AS b
            RETURN count(DISTINCT CASE WHEN a < b THEN [a, b] WHEN b < a THEN [b, a] END)"""
        )
        return _Line(part, shown, count, "")
    [(count, owners, names)] = connection.read(
        f"""MATCH {rows.pattern} WITH node, {rows.value} AS name WHERE name IS NOT NULL
        RETURN count(*), count(DISTINCT node), count(DISTINCT name)"""
    )
    return _Line(part, shown, count, f"{names:,} names, of {owners:,} {relation.side}s")


def _left_out(survey: Survey, mapping: GraphMapping) -> Iterator[_Line]:
    """The links of a type that no pattern has, or to a label that the patterns cannot reach."""
    relations = filter(None, [*mapping.relations.values(), mapping.friends, mapping.links])
    patterns = [each.pattern for each in mapping.sources] + [each.pattern for each in relations]
    sides = {*mapping.users.labels, *mapping.items.labels}
    for link in survey.links:
        is_used = link.type in SAVED_TYPES
        for pattern in patterns:
            if link.type in pattern.types:
                is_event = len(pattern.types) == 1 and {"user", "item"} <= set(pattern.nodes)
                is_simple = is_event or any(link.type in each.types for each in mapping.sources)
                named = {escaped(link.start), escaped(link.end)} & set(tokens(pattern.text))
                ends = {link.start, link.end}
                is_used |= ends <= sides if is_simple else bool(ends & sides or named)
        if not is_used:
            yield _Line("left out", str(link), link.count, "")
