"""What Neo4j returns, as plain values that print well."""

import json
import math
from collections.abc import Iterator, Mapping

from neo4j import Record
from neo4j.graph import Node, Path, Relationship
from neo4j.spatial import Point

from ..support.ids import id_text
from .database import Database
from .mapping import GraphMapping, own_mapping


class Drawn(dict[str, object]):
    """A node, relationship or path: nested objects in JSON, and a pattern as text."""

    def __init__(self, pattern: str, **parts: object) -> None:
        super().__init__(parts)
        self._pattern = pattern

    def __str__(self) -> str:
        return self._pattern


def as_columns(
    database: Database, keys: list[str], records: list[Record]
) -> dict[str, list[object]]:
    """A statement's records, by column."""
    ids = list(set(bare_ends([list(record) for record in records])))
    ends = {node.element_id: node for (node,) in database.run("read-nodes", ids=ids)} if ids else {}
    plain = Converter(database.foreign.mapping if database.foreign else own_mapping({}), ends).plain
    return {key: [plain(record[n]) for record in records] for n, key in enumerate(keys)}


def bare_ends(value: object) -> Iterator[str]:
    """The element ids of the nodes that came only as the ends of relationships."""
    if isinstance(value, Relationship):
        yield from (node.element_id for node in value.nodes if node is not None and not node.labels)
    elif isinstance(value, list | tuple | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from bare_ends(each)


class Converter:
    """`ends` holds whole nodes for the ids that `bare_ends` found."""

    def __init__(self, mapping: GraphMapping, ends: Mapping[str, Node]) -> None:
        self.mapping, self.ends = mapping, ends

    def plain(self, value: object) -> object:
        """Any value. Times become ISO 8601, and NaN and infinity become None."""
        if isinstance(value, Node):
            return self._node(value)
        if isinstance(value, Relationship):
            start, end = map(self._node, value.nodes)
            return Drawn(
                f"{start}-{self._label(value)}->{end}", **self._link(value), start=start, end=end
            )
        if isinstance(value, Path):
            return self._path(value)
        if hasattr(value, "iso_format"):
            text: str = value.iso_format().replace("+00:00", "Z")
            return text.replace(".000000000", "")
        if isinstance(value, Point):
            return {"srid": value.srid, "coordinates": list(value)}
        if isinstance(value, dict):
            return {key: self.plain(each) for key, each in sorted(value.items())}
        if isinstance(value, list) or hasattr(value, "to_native"):
            return list(map(self.plain, value if isinstance(value, list) else value.to_native()))
        if isinstance(value, float) and not math.isfinite(value):
            return None
        return value.hex() if isinstance(value, bytes | bytearray) else value

    def _node(self, node: Node | None) -> Drawn:
        assert node is not None
        node, mapping = self.ends.get(node.element_id, node), self.mapping
        labels, properties = (
            sorted(node.labels),
            {k: self.plain(v) for k, v in sorted(node.items())},
        )
        side = mapping.users if set(mapping.users.labels) & set(labels) else mapping.items
        key, names = side.key, (*side.titles, "title", "name")
        name = next((properties[each] for each in names if each in properties), None)
        parts = ["".join(f":{label}" for label in labels)]
        if key in properties:
            parts.append(id_text(properties[key]))
        if name is not None:
            parts.append(_json(name))
        if len(parts) == 1 and properties:
            parts.append(_json(properties))
        return Drawn(f"({' '.join(parts).strip()})", labels=labels, properties=properties)

    def _path(self, path: Path) -> Drawn:
        nodes = list(map(self._node, path.nodes))
        pattern, links = str(nodes[0]), []
        for link, before, after in zip(path.relationships, path.nodes, nodes[1:], strict=False):
            forward = link.start_node == before
            pattern += (
                f"{'' if forward else '<'}-{self._label(link)}-{'>' if forward else ''}{after}"
            )
            links.append(self._link(link) | {"forward": forward})
        return Drawn(pattern, nodes=nodes, relationships=links)

    def _link(self, link: Relationship) -> dict[str, object]:
        return {"type": link.type, "properties": self.plain(dict(link))}

    def _label(self, link: Relationship) -> str:
        ratings = (source.values.get("rating", "") for source in self.mapping.sources)
        keys = (*(rating.rpartition(".")[2].strip("`)") for rating in ratings), "score", "weight")
        numbers = [link[key] for key in keys if isinstance(link.get(key), int | float)]
        return f"[:{link.type}{''.join(f' {number:g}' for number in numbers[:1])}]"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
