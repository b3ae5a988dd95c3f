"""The verbs of a reason: whether people liked an item, bought it or only viewed it."""

import re
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from ..data.kinds import is_glance
from ..graph.bipartite import Graph

LIKED = "liked"
# Where a user did several things with an item, the reason has the first of these.
_VERBS = {
    "bought": "purchas|buy|bought|order|transaction|sale|sold|paid|购买|下单",
    "chose": "cart|basket|checkout|wish|加购",
    "watched": "watch|观看",
    "played": "play|listen|stream|播放",
    "read": "^read",
}
_BY_STRENGTH = ("bought", LIKED, *list(_VERBS)[1:], "viewed")
_UNNAMED = "interacted"


def reworded(words: str, graph: Graph, user: int, source: int | None) -> str:
    """A reason's words with the verbs of what happened, in the place of "liked".

    `source` is the item of "you liked", if there is one, and `user` is -1 for a cart alone.
    """
    common = common_verb(graph)
    if common == LIKED and len(graph.log.kinds) == 1:
        return words
    # An item in a cart has been chosen, and not yet bought.
    own = _own_verb(graph, user, source) or (LIKED if common == LIKED else "chose")
    return re.sub(r"\b(you )?liked\b", lambda found: f"you {own}" if found[1] else common, words)


def common_verb(graph: Graph) -> str:
    """One verb for all the likes of a graph."""
    verbs = _verbs(graph, graph.log.kinds)
    if not verbs or LIKED in verbs:
        return LIKED
    return verbs.pop() if len(verbs) == 1 else "chose"


def _own_verb(graph: Graph, user: int, item: int | None) -> str | None:
    if user < 0 or item is None or graph.items.noun != "item":
        return None
    events = graph.log.events
    [start], [stop] = events.ranges(np.array([user]))
    numbers = set(events.kind[start:stop][events.item[start:stop] == item].tolist())
    verbs = _verbs(graph, [graph.log.kinds[number] for number in numbers])
    return min(verbs, key=_BY_STRENGTH.index, default=None)


def _verbs(graph: Graph, kinds: Iterable[str]) -> set[str]:
    """The verbs of those among some kinds that make a like."""
    log = graph.log
    # Lines of baskets with quantities are sales, even where no column says so.
    has_quantities = len(log.baskets) > 0 and log.events.count.strides != (0,)
    return {
        "bought" if kind == _UNNAMED and has_quantities else _verb_of(kind)
        for kind in kinds
        if graph.weighting.weight_of(kind) > 0
    }


@lru_cache(1024)
def _verb_of(kind: str) -> str:
    """What a user did in an event of this kind.

    >>> [_verb_of(kind) for kind in ("purchase", "page_view", "add_to_cart", "review")]
    ['bought', 'viewed', 'chose', 'liked']
    """
    if is_glance(kind):
        return "viewed"
    return next((verb for verb, names in _VERBS.items() if re.search(names, kind)), LIKED)
