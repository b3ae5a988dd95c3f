"""What nodes are about, as matrices: the values of their attributes, and what people wrote."""

import re
from collections.abc import Iterable, Iterator
from weakref import WeakKeyDictionary

import numpy as np
from scipy.sparse import csr_array

from ..support.arrays import Array, Sparse
from ..support.ids import as_list
from .log import Log
from .nodes import Nodes

LONGEST_VALUE = 60
_COLUMNS: WeakKeyDictionary[Nodes, dict[str, Array]] = WeakKeyDictionary()


def same_name(one: str, other: str) -> bool:
    """Whether two names differ only in letter case, in separators, or as singular and plural.

    >>> same_name("lead_actor", "Lead Actors"), same_name("countries", "country")
    (True, True)
    """
    shorter, longer = sorted((re.sub("[ _-]", "", n.casefold()) for n in (one, other)), key=len)
    plurals = [shorter + "s", re.sub("y$", "ies", shorter)]
    if shorter.endswith(("s", "x", "z", "ch", "sh", "o")):
        plurals.append(shorter + "es")
    return longer == shorter or longer in plurals


def holds_short_texts(nodes: Nodes, name: str) -> bool:
    """Whether an attribute can be a relation. A few long or numeric values do not stop it."""
    values = nodes.facet(name)
    short = sum(isinstance(value, str) and len(value) <= LONGEST_VALUE for value in values)
    return name != "title" and 2 * short > len(values)


def attribute_column(nodes: Nodes, name: str) -> Array:
    """Every node's value or None, all of one type, as a table's column needs them."""
    columns = _COLUMNS.setdefault(nodes, {})
    if name not in columns:
        held = [record.get(name) for record in nodes.records]
        types = set(map(type, nodes.facet(name)))
        convert = types.pop() if len(types) == 1 else float if types == {int, float} else str
        as_lists = any(isinstance(value, list) for value in held)
        column = np.full(len(nodes), None, object)
        for number, value in enumerate(held):
            if value is not None:
                column[number] = list(map(convert, as_list(value))) if as_lists else convert(value)
        columns[name] = column
    return columns[name]


def written(log: Log, nodes: Nodes, only_tags: bool = False) -> Iterator[tuple[int, str]]:
    """The node and the text of each event that has a text."""
    events = log.events
    if not len(log.texts):
        return iter(())
    which = events.text >= 0
    if only_tags:
        which &= np.array([kind.startswith("tag") for kind in log.kinds])[events.kind]
    owners = events.item if nodes.noun == "item" else events.user
    return zip(owners[which].tolist(), log.texts.take(events.text[which]), strict=True)


def value_matrix(log: Log, nodes: Nodes, names: Iterable[str]) -> tuple[Sparse, list[str]]:
    """Nodes by the values of some attributes, whatever their letter case, and those values.

    The items' `tags` take in the texts of tag events too.
    """
    pairs: list[tuple[int, str]] = []
    for name in names:
        for attribute in nodes.attribute_names:
            if same_name(name, attribute):
                for value, members in nodes.facet(attribute).items():
                    pairs += [(member, str(value)) for member in members.tolist()]
        if nodes.noun == "item" and same_name(name, "tag"):
            pairs += written(log, nodes, only_tags=True)
    spelt = {text.casefold(): text for text in sorted({text for _, text in pairs}, reverse=True)}
    matrix, keys = incidence(((node, text.casefold()) for node, text in pairs), len(nodes))
    matrix.data[:] = 1
    return matrix, [spelt[key] for key in keys]


def incidence(pairs: Iterable[tuple[int, str]], rows: int) -> tuple[Sparse, Array]:
    """How often each (row, word) comes, and the words of the columns, sorted."""
    numbers: dict[str, int] = {}
    coded = np.fromiter(
        ((row, numbers.setdefault(word, len(numbers))) for row, word in pairs), (np.int32, 2)
    )
    words = np.array(list(numbers), object)
    order = np.argsort(words)
    entries = coded[:, 0], np.argsort(order).astype(np.int32)[coded[:, 1]]
    return csr_array((np.ones(len(coded)), entries), shape=(rows, len(words))), words[order]
