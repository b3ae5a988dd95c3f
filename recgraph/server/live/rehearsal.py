"""Asking an edition one question of each kind, so that it holds what answers will need.

The commands decide which models those are, and so no list of them is kept here.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations

import numpy as np

from ...errors import RecgraphError
from ...graph.bipartite import Graph
from ...graph.nodes import Nodes
from ...recommender import Recommender
from ...support.arrays import Array
from .histories import Histories
from .recent import Recent
from .view import Edition, View

Question = Callable[[], object]


def rehearse_usual(edition: Edition, methods: Sequence[str], strict: bool = False) -> None:
    """Lists for a user, a cart and a stranger, and similar items.

    With `strict`, a method that cannot be fitted is an error. Otherwise its requests get that.
    """
    rec, graph = _stage(edition)
    user, item = _typical(graph.users, graph.user_degree), _typical(graph.items, graph.item_degree)
    for method in (None, *methods):
        with suppress(*([] if strict else [RecgraphError])):
            rec.recommend(user, 1, method, new_user=user is None)
        _ask(partial(rec.recommend, None, 1, method, new_user=True))
        if item is not None:
            _ask(partial(rec.recommend, None, 1, method, items=[item]))
            _ask(partial(rec.recommend, user, 1, method, items=[item]))
            _ask(partial(rec.similar, item, None, 1, method))


def rehearse_rare(edition: Edition, methods: Sequence[str], predictors: Sequence[str]) -> None:
    """Every other kind of question."""
    rec, graph = _stage(edition)
    user, item = _typical(graph.users, graph.user_degree), _typical(graph.items, graph.item_degree)
    if user is None or item is None:
        return
    for method in (None, *methods):
        _ask(partial(rec.recommend, user, 1, method, items=[item], explain=True))
        _ask(partial(rec.recommend, user, 1, method, include_seen=True))
        _ask(partial(rec.similar, None, user, 1, method))
        _ask(partial(rec.audience, item, 1, method))
    for predictor in (None, *predictors):
        _ask(partial(rec.predict, user, [item], predictor))
    for question in _cold_starts(rec, graph, user):
        _ask(question)


def rehearse_again(edition: Edition, works: Iterable[Callable[[View], object]]) -> None:
    """The work of earlier requests."""
    view = _fitting(edition)
    for work in works:
        _ask(partial(work, view))


def _cold_starts(rec: Recommender, graph: Graph, user: str) -> Iterator[Question]:
    for item in _described(graph.items, graph.item_degree == 0):
        yield partial(rec.similar, item, None, 1)
    for idle in _described(graph.users, graph.user_degree == 0):
        yield partial(rec.recommend, idle, 1, new_user=True)
    stated: dict[str, object] = {}
    for name in graph.users.attribute_names[:1]:
        stated["profile"] = {name: next(iter(graph.users.facet(name)))}
    for name in {"genres", "tags"}.intersection(graph.items.attribute_names):
        stated["interests"] = [next(iter(graph.items.facet(name)))]
    if graph.friends.nnz:
        stated["friends"] = [user]
    recommend: Callable[..., object] = rec.recommend
    for size in range(1, len(stated) + 1):
        for given in combinations(stated.items(), size):
            yield partial(recommend, None, 1, **dict(given))


def _fitting(edition: Edition) -> View:
    nothing = Recent()
    return View.of(edition, nothing, Histories(edition.base, nothing)).varied(may_fit=True)


def _stage(edition: Edition) -> tuple[Recommender, Graph]:
    view = _fitting(edition)
    return view.recommender, view.graph(view.weighting({}))


def _typical(nodes: Nodes, degree: Array) -> str | None:
    """A node of the median degree among those with any like."""
    active = np.flatnonzero(degree)
    if not len(active):
        return None
    return nodes.ids[
        int(active[np.argpartition(degree[active], len(active) // 2)[len(active) // 2]])
    ]


def _described(nodes: Nodes, which: Array) -> list[str]:
    """The first of some nodes that has attributes, if any has."""
    found = np.flatnonzero(which & (np.diff(nodes.attributes.offsets) > 0))
    return [nodes.ids[number] for number in found[:1].tolist()]


def _ask(question: Question) -> None:
    with suppress(RecgraphError):  # Whoever asks the same will be told why not.
        question()
