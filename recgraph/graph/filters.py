"""What a list may hold: `where`, `exclude`, `only` and their kin, and a store's saved filters."""

import operator
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..errors import RecgraphError, UsageError, unknown
from ..request import Request, Where
from ..support.arrays import Array
from ..support.ids import as_list
from .attributes import same_name
from .lookup import find_id, find_some, guests
from .nodes import Nodes

_ORDERS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_LAST_SAVED: WeakKeyDictionary[Nodes, tuple[object, Array]] = WeakKeyDictionary()


class Condition(NamedTuple):
    """Such as year >= 1990."""

    attribute: str
    sign: str
    value: str


class NoSuchValueError(RecgraphError):
    """No node has the attribute, or the value, that a condition names."""


def allowed_nodes(
    nodes: Nodes, request: Request, saved: Mapping[str, Sequence[str]], is_current: bool
) -> tuple[Array | None, list[str]]:
    """A mask over the nodes, or None where all are allowed, and notices of unknown ids.

    The `saved` defaults hide items whatever the request says, and guests are never listed.
    """
    masks: list[Array] = []
    notices: list[str] = []
    if conditions := parse_conditions(request.where):
        masks.append(meeting(nodes, conditions))
    masks += [meeting(nodes, [condition]) for condition in parse_conditions(request.where_all)]
    if request.only is not None:
        numbers, notices = find_some(
            nodes, as_list(request.only), "to choose among", True, is_current
        )
        masks.append(_mask(nodes, numbers))
    if excluded := as_list(request.exclude):
        numbers, unknown_ids = find_some(nodes, excluded, "to leave out", False, is_current)
        masks.append(~_mask(nodes, numbers))
        notices += unknown_ids
    if nodes.noun == "user":
        if guests(nodes):
            masks.append(~_mask(nodes, guests(nodes)))
    elif saved.get("where") or saved.get("exclude"):
        masks.append(_not_hidden(nodes, saved.get("where", ()), saved.get("exclude", ())))
    return np.logical_and.reduce(masks) if masks else None, notices


def _not_hidden(items: Nodes, where: Sequence[str], exclude: Sequence[str]) -> Array:
    """The mask of the saved filters. Every list needs it, so it is kept until they change."""
    filters, mask = _LAST_SAVED.get(items, (None, np.zeros(0, bool)))
    if filters != (where, exclude):
        mask = meeting(items, parse_conditions(where), may_match_none=True)
        mask &= ~_mask(items, [find_id(items, name) for name in exclude])
        _LAST_SAVED[items] = (where, exclude), mask
    return mask


def meeting(nodes: Nodes, conditions: list[Condition], may_match_none: bool = False) -> Array:
    """A mask of the nodes that meet some conditions.

    Several `=` on one attribute are alternatives, and everything else must hold together. A value
    that no node has is taken for a typo, unless the conditions were checked when they were saved.
    """
    allowed = np.ones(len(nodes), bool)
    alternatives: dict[str, Array] = defaultdict(lambda: np.zeros(len(nodes), bool))
    for name, sign, value in conditions:
        try:
            name = attribute_name(nodes, name)
            mask = matching(nodes, name, sign, value, may_match_none)
        except NoSuchValueError:
            if not may_match_none:
                raise
            mask = np.full(len(nodes), sign == "!=")
        if sign == "=":
            alternatives[name] |= mask
        else:
            allowed &= mask
    for mask in alternatives.values():
        allowed &= mask
    return allowed


def parse_conditions(where: Where) -> list[Condition]:
    """The conditions in texts such as `genre=Comedy` and `year>=1990`, or in a mapping's pairs."""
    if isinstance(where, Mapping):
        if empty := [name for name, values in where.items() if not as_list(values)]:
            raise UsageError(f"The condition on {empty[0]!r} has no value.")
        pairs = ((name, each) for name, values in where.items() for each in as_list(values))
        return [Condition(name, "=", str(each)) for name, each in pairs]
    conditions = []
    for text in as_list(where):
        match = re.fullmatch(r"(.+?)(!=|>=|<=|=|>|<)(.+)", str(text), re.DOTALL)
        if not match:
            raise UsageError(f"{text!r} is not a condition like genre=Comedy or year>=1990.")
        conditions.append(Condition(match[1].strip(), match[2], match[3].strip()))
    return conditions


def attribute_name(nodes: Nodes, name: str) -> str:
    """The attribute that `name` means, in any letter case, singular or plural."""
    if name in nodes.attribute_names:
        return name
    alike = [each for each in nodes.attribute_names if same_name(each, name)]
    if alike:
        return min(alike, key=lambda each: each.casefold() != name.casefold())
    if not nodes.attribute_names:
        raise NoSuchValueError(f"No {nodes.noun} has attributes, so none has {name!r}.")
    raise NoSuchValueError(unknown(f"{nodes.noun} attribute", name, nodes.attribute_names))


def matching(nodes: Nodes, name: str, sign: str, value: str, lenient: bool = False) -> Array:
    """A mask of the nodes that meet one condition. With `lenient`, an odd value only fails it."""
    facet, number = nodes.facet(attribute_name(nodes, name)), _number(value)
    if sign in _ORDERS:
        hits = []
        for each in facet:
            with suppress(*([RecgraphError] if lenient else [])):
                if _is_in_order(each, Condition(name, sign, value)):
                    hits.append(each)
    else:
        hits = [e for e in facet if str(e).casefold() == value.casefold() or e == number]
        if not hits:
            raise NoSuchValueError(unknown(name, value, sorted(map(str, facet))))
    mask = np.zeros(len(nodes), bool)
    for hit in hits:
        mask[facet[hit]] = True
    return ~mask if sign == "!=" else mask


def _is_in_order(held: object, condition: Condition) -> bool:
    """Against a number every value must be one, since as text 9 would come after 10."""
    name, sign, value = condition
    bound = _number(value)
    if bound is None:
        if not isinstance(held, str):
            raise UsageError(f"{name} is a number, so it cannot be compared with {value!r}.")
        return bool(_ORDERS[sign](held, value))
    number = _number(str(held)) if isinstance(held, str) else held
    if not isinstance(number, int | float):
        raise RecgraphError(f"{name} cannot be compared with {value}: one is {held!r}.")
    return bool(_ORDERS[sign](number, bound))


def _mask(nodes: Nodes, numbers: Sequence[int | None]) -> Array:
    mask = np.zeros(len(nodes), bool)
    mask[[number for number in numbers if number is not None]] = True
    return mask


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
