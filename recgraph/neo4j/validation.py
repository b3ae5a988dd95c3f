"""Refusing, before the first write, what Neo4j would reject half way through a load.

A dataset that is copied from another store has passed none of the checks on files.
"""

import json
from collections.abc import Iterable, Mapping

import numpy as np
import pyarrow.compute as pc

from ..data.normalize import RESERVED_KINDS
from ..data.schema import REFERENCES, Dataset
from ..errors import InputError
from .attribute_nodes import memberships
from .syntax import NAME_LENGTH, is_name

Attributes = Mapping[str, Mapping[str, object]]
_INDEXED_BYTES = 8_000  # An index takes a little more, and how much depends on the version.


def check_types(types: Mapping[str, str], written_kinds: Iterable[str]) -> None:
    """Check the relationship types that the written kinds get, among those of all kinds."""
    kinds_of: dict[str, list[str]] = {}
    for kind, name in types.items():
        kinds_of.setdefault(name, []).append(kind)
    for kind in written_kinds:
        name = types[kind]
        _check_name(name, f"the kind {_shown(kind)}")
        if name.lower() in RESERVED_KINDS:
            raise InputError(f"{kind!r} cannot be a kind of event: the graph uses that name.")
        if len(kinds_of[name]) > 1:
            twins = " and ".join(map(repr, kinds_of[name]))
            raise InputError(f"The kinds {twins} would have the same name in upper case.")


def check_tables(dataset: Dataset) -> None:
    """Check that every row has its keys, and names nodes that can be made."""
    events = dataset.events
    for column in ("kind", "count"):
        if events[column].null_count:
            raise InputError(f"An event has no {column}, so nothing was written.")
    for column in ("rating", "count", "position"):
        if not np.isfinite(events[column].drop_null().to_numpy()).all():
            raise InputError(f"An event's {column} is not a finite number, so nothing was written.")
    tables = dataset.tables()
    for side, references in REFERENCES.items():
        ids = tables[side]["id"]
        if ids.null_count:
            raise InputError(f"One of the {side} has no id, so nothing was written.")
        if len(ids):
            longest = ids[int(pc.binary_length(ids).to_numpy().argmax())].as_py()
            _check_indexed(longest, f"the id of one of the {side}")
        for name, column in references:
            named = pc.unique(tables[name][column])
            missing = named.filter(pc.invert(pc.is_in(named, ids.combine_chunks())))
            if len(missing):
                raise InputError(
                    f"The {name} name {_shown(missing[0].as_py())}, which is not among the {side}, "
                    "so nothing was written."
                )


def check_attributes(noun: str, nodes: Attributes, as_nodes: Iterable[str] = ()) -> None:
    """Check the names and values of attributes, of which `as_nodes` get an index."""
    indexed = set(as_nodes)
    for node, attributes in nodes.items():
        for name, value in attributes.items():
            if not is_name(name) or name == "id" or not _is_property(value) or name in indexed:
                _check_attribute(f"{noun} {_shown(node)}", name, value)


def _check_attribute(owner: str, name: str, value: object) -> None:
    what = f"the attribute {_shown(name)} of {owner}"
    _check_name(name, what)
    if name == "id":
        raise InputError(f"Neo4j cannot keep {what}: that name is for the id. Rename it.")
    if not _is_property(value):
        raise InputError(
            f"Neo4j cannot keep {what}, which is {json.dumps(value)[:60]}. A value must be text, "
            "a number, a truth value, or a list of one of those."
        )
    if isinstance(value, str | list):
        for each, _ in memberships(name, value):
            _check_indexed(each, f"a value of {what}")


def _check_name(name: str, what: str) -> None:
    if not is_name(name):
        raise InputError(
            f"Neo4j cannot keep {what}: a name must have from 1 to {NAME_LENGTH:,} characters, "
            "and no NUL among them. Nothing was written."
        )


def _check_indexed(value: object, what: str) -> None:
    size = len(value.encode()) if isinstance(value, str) else 0
    if size > _INDEXED_BYTES:
        raise InputError(
            f"Neo4j cannot index {what}, {_shown(value)}: it has {size:,} bytes, and the most is "
            f"{_INDEXED_BYTES:,}. Nothing was written."
        )


def _is_property(value: object) -> bool:
    if isinstance(value, list):
        forms = set(map(type, value))
        if forms <= {float}:
            return True
        return forms in ({str}, {bool}, {int}, {int, float}) and all(map(_is_property, value))
    if isinstance(value, str):
        # JSON can spell half of a surrogate pair, which has no form in UTF-8.
        return value.isascii() or value.encode(errors="replace").decode() == value
    if isinstance(value, int):
        return -(2**63) <= value < 2**63
    return value is None or isinstance(value, float)


def _shown(text: object) -> str:
    return repr(text[:40] + "…" if isinstance(text, str) and len(text) > 40 else text)
