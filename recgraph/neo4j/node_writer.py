"""The steps of a load that concern users and items: properties, values, friends and links."""

from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa

from ..data.schema import Dataset, decode_attributes, encode_attributes, table
from ..errors import InputError
from ..support.parallel import blocks
from .attribute_nodes import kept_as_nodes, memberships, node_names
from .changes import small_parts
from .database import ROWS_A_STATEMENT, Database, Step, chunks
from .layout import Layout, all_forms
from .own_names import OwnNames
from .reader import Properties, read_nodes
from .validation import check_attributes

#: Some nodes' attributes by id, and few enough for one statement.
Part = dict[str, Properties]


class NodeWriter:
    """Making it reads and checks. Its methods only give steps."""

    def __init__(
        self, database: Database, layout: Layout, dataset: Dataset, replace: bool, had_nodes: bool
    ) -> None:
        self.database, self.dataset, self.items = database, dataset, layout.mapping.items
        self.held, self.as_nodes = layout.node_attributes, kept_as_nodes(dataset.metadata.nodes)
        claimed = [name for name in self.as_nodes if name not in self.held]
        for attribute in claimed:
            self._check_unused(attribute)
        #: The attributes whose constraints may be missing, and those that need theirs no longer.
        self.constrained = dataset.metadata.nodes if layout.unfinished else claimed
        self.released = [name for name in self.held if name not in self.as_nodes]
        #: The properties of the nodes that a replace finds, by side and id.
        self.stored: dict[str, Part] = {"users": {}, "items": {}}
        #: The attributes that items have as properties, and will have as nodes.
        self.converted: list[Part] = []
        if had_nodes and replace:
            self.stored = {
                "users": read_nodes(database, layout.mapping.users),
                "items": read_nodes(database, self.items),
            }
        elif had_nodes and self.constrained:
            self.converted = _parts(self._still_properties())
        self.parts = {"users": _parts(dataset.users), "items": _parts(dataset.items)}
        for part in self.parts["users"]:
            check_attributes("user", part)
        for part in [*self.converted, *self.parts["items"]]:
            check_attributes("item", part, self.as_nodes)

    def merges(self, bare: bool = False) -> Iterator[Step]:
        """Make the missing nodes and, unless `bare`, set their properties and drop stale ones."""
        for side, parts in self.parts.items():
            for part in parts:
                rows = [
                    (node, {} if bare else self._properties(side, node, attributes))
                    for node, attributes in part.items()
                ]
                yield self.database.text(f"merge-{side}"), {"rows": rows}

    def relations(self) -> Iterator[Step]:
        """Link items to their values and to each other, and users to their friends."""
        for part in self.converted:
            yield from self._values(part)
        for part in self.parts["items"]:
            yield from self._values(part)
        # A property goes only when its nodes are there, so an interruption cannot lose it.
        for part in self.converted:
            rows = [(node, dict.fromkeys(attributes)) for node, attributes in part.items()]
            yield self.database.text("merge-items"), {"rows": rows}
        for name in ("friends", "links"):
            links = [list(row.values()) for row in getattr(self.dataset, name).to_pylist()]
            for chunk in chunks(links):
                yield self.database.text(f"merge-{name}"), {"rows": chunk}

    def clearing(self) -> Iterator[Step]:
        """Unlink the old items from the values of attributes that a replace does not give them."""
        new = {node: values for part in self.parts["items"] for node, values in part.items()}
        for attribute in self.held:
            stays = attribute in self.as_nodes
            old = self.stored["items"]
            items = [n for n in old if not stays or new.get(n, {}).get(attribute) is None]
            yield from unlinking(self.database, attribute, all_forms(items))
            yield self.database.text("delete-values", OwnNames(attribute=attribute)), {}

    def deletions(self) -> Iterator[Step]:
        """Delete the old users and items that a replace does not name."""
        users, items = (
            all_forms(self.stored[side].keys() - {n for part in self.parts[side] for n in part})
            for side in ("users", "items")
        )
        rows = [*((user, None) for user in users), *((None, item) for item in items)]
        for chunk in chunks(rows):
            yield self.database.text("delete-nodes"), {"rows": chunk}

    def _properties(self, side: str, node: str, attributes: Properties) -> Mapping[str, object]:
        """What to set on a node, where None removes a property."""
        stale = {name: None for name in self.stored[side].get(node, ()) if name != "id"}
        if side == "items":
            attributes = {k: v for k, v in attributes.items() if k not in self.as_nodes}
        return stale | attributes

    def _values(self, part: Part) -> Iterator[Step]:
        for attribute in self.as_nodes:
            text = self.database.text("set-values", OwnNames(attribute=attribute))
            rows, size = [], 0
            for node, attributes in part.items():
                if attributes.get(attribute) is not None:
                    rows.append((node, memberships(attribute, attributes[attribute])))
                    size += len(rows[-1][1])
                if size >= 2 * ROWS_A_STATEMENT:
                    yield text, {"rows": rows}
                    rows, size = [], 0
            if rows:
                yield text, {"rows": rows}

    def _still_properties(self) -> pa.Table:
        rows = [
            (node, encode_attributes({k: v for k, v in found.items() if k in self.constrained}))
            for node, found in read_nodes(self.database, self.items).items()
        ]
        return table("items", rows).drop_null()

    def _check_unused(self, attribute: str) -> None:
        names = node_names(attribute)
        [used] = self.database.run("values-in-use", OwnNames(attribute=attribute))
        if used["label"] or used["type"]:
            theirs = f":{names.label} nodes" if used["label"] else f":{names.type} relationships"
            raise InputError(
                f"{self.database.shown} already has {theirs}, which are not recgraph's, so it "
                f"cannot keep the attribute {attribute!r} as nodes. Nothing was written."
            )


def unlinking(database: Database, attribute: str, items: Sequence[str | int]) -> Iterator[Step]:
    """The steps that take an attribute that is kept as nodes off some items."""
    text = database.text("set-values", OwnNames(attribute=attribute))
    for chunk in chunks(items, ROWS_A_STATEMENT // 5):
        yield text, {"rows": [(item, []) for item in chunk]}


def _parts(nodes: pa.Table) -> list[Part]:
    parts = []
    for block in blocks(len(nodes), ROWS_A_STATEMENT):
        for rows in small_parts(nodes[block]):
            ids, texts = (column.to_pylist() for column in rows.columns)
            parts.append(dict(zip(map(str, ids), map(decode_attributes, texts), strict=True)))
    return parts
