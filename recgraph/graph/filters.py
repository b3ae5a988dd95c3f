"""Which items a list may hold: `--where`, `--exclude` and `--only`."""

import operator
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ..errors import RecgraphError, UsageError, unknown
from ..support.arrays import Array
from ..support.ids import Ids, as_list
from .lookup import find
from .nodes import Nodes

Where = Mapping[str, Any] | Iterable[str] | str | None
_ORDERS: dict[str, Any] = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


def allowed_items(items: Nodes, where: Where, exclude: Ids, only: Ids) -> Array | None:
    """A mask over the items, or None where all are allowed."""
    excluded, conditions = as_list(exclude), parse_conditions(where)
    if not excluded and not conditions and only is None:
        return None
    allowed = np.full(len(items), only is None)
    allowed[[find(items, item) for item in as_list(only)]] = True
    allowed[[find(items, item) for item in excluded]] = False
    # Several `=` on one attribute are alternatives. Everything else must hold together.
    alternatives: dict[str, Array] = defaultdict(lambda: np.zeros(len(items), bool))
    for name, sign, value in conditions:
        if sign == "=":
            alternatives[attribute_name(items, name)] |= matching(items, name, sign, value)
        else:
            allowed &= matching(items, name, sign, value)
    return np.logical_and.reduce([allowed, *alternatives.values()])


def parse_conditions(where: Where) -> list[tuple[str, str, str]]:
    """(attribute, sign, value) for each of `genre=Comedy`, `year>=1990` or a mapping's pairs."""
    if isinstance(where, Mapping):
        return [(name, "=", str(each)) for name, value in where.items() for each in as_list(value)]
    conditions = []
    for text in as_list(where):
        match = re.fullmatch(r"(.+?)(!=|>=|<=|=|>|<)(.+)", str(text), re.DOTALL)
        if not match:
            raise UsageError(f"{text!r} is not a condition like genre=Comedy or year>=1990.")
        conditions.append((match[1].strip(), match[2], match[3].strip()))
    return conditions


def attribute_name(nodes: Nodes, name: str) -> str:
    """The attribute that `name` means, in any letter case, singular or plural."""
    names = {each.casefold(): each for each in nodes.attribute_names}
    if name in nodes.attribute_names:
        return name
    for spelling in (name.casefold(), name.casefold() + "s"):
        if spelling in names:
            return names[spelling]
    if not names:
        raise RecgraphError(f"No {nodes.noun} has attributes, so none has {name!r}.")
    raise RecgraphError(unknown(f"{nodes.noun} attribute", name, nodes.attribute_names))


def matching(nodes: Nodes, name: str, sign: str, value: str) -> Array:
    """A mask of the nodes that meet one condition."""
    facet = nodes.facet(attribute_name(nodes, name))
    number = _number(value)
    if sign in _ORDERS:
        # Against a number every value must be one: as text, 9 would come after 10.
        keys = {each: str(each) if number is None else _number(each) for each in facet}
        for each, key in keys.items():
            if key is None:
                raise RecgraphError(f"{name} cannot be compared with {value}: one is {each!r}.")
            if number is None and not isinstance(each, str):
                raise UsageError(f"{name} is a number, so it cannot be compared with {value!r}.")
        operand = value if number is None else number
        hits = [each for each, key in keys.items() if _ORDERS[sign](key, operand)]
    else:
        hits = [e for e in facet if str(e).casefold() == value.casefold() or e == number]
        if not hits:
            raise RecgraphError(unknown(name, value, sorted(map(str, facet))))
    mask = np.zeros(len(nodes), bool)
    for hit in hits:
        mask[facet[hit]] = True
    return ~mask if sign == "!=" else mask


def _number(text: Any) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
