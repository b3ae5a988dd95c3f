"""What items are about: their attributes, and what people wrote of them."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.sparse import csr_array

from ..graph.bipartite import Graph
from ..support.arrays import Array, Sparse


def written(graph: Graph, only_tags: bool = False) -> Iterator[tuple[int, str]]:
    """(item, text) for each event of the graph that has a text."""
    log, events = graph.log, graph.log.events
    if not len(log.texts):
        return iter(())
    which = events.text >= 0
    if only_tags:
        which &= np.array([kind.startswith("tag") for kind in log.kinds])[events.kind]
    owners = events.item if graph.items.noun == "item" else events.user
    return zip(owners[which].tolist(), log.texts.take(events.text[which]), strict=True)


def topics(graph: Graph, attributes: Iterable[str]) -> tuple[Sparse, list[str]]:
    """Items by the values of some attributes, whatever their case, and those values.

    The attribute `tags` takes in the texts of tag events too.
    """
    pairs: list[tuple[int, str]] = []
    for name in attributes:
        for value, members in graph.items.facet(name).items():
            pairs += [(member, str(value)) for member in members.tolist()]
        pairs += written(graph, only_tags=True) if name == "tags" else ()
    spelt = {text.casefold(): text for _, text in sorted(pairs, key=lambda p: p[1], reverse=True)}
    matrix, keys = incidence(((n, text.casefold()) for n, text in pairs), len(graph.items))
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
