"""The nodes that one request names, which are all that the Cypher engine need look up."""

from typing import NamedTuple

from ..graph.lookup import find_id
from ..request import WEIGHTING, Request
from ..snapshots.snapshot import Snapshot
from ..state import State
from ..support.ids import Id, Ids, as_list

# With any other option, such as `where`, every node and its attributes are read.
_NEEDING_NO_ATTRIBUTES = (
    *("method", "n", "offset", "engine", "timeout", "save", "save_as", "fallback", "include_seen"),
    *("exclude", "only", "where_cypher", *WEIGHTING),
)


class Named(NamedTuple):
    """With `lists_users`, the request's filters name users too."""

    user: Id | None
    items: Ids = None
    may_be_new: bool = False
    lists_users: bool = False


def outline_for(state: State, request: Request, named: Named | None) -> Snapshot:
    """The nodes that a request names, if an index finds them all, and otherwise every node."""
    outline = state.outline()
    saved = outline.live.metadata.defaults
    given = [name for name in Request.declared() if request.is_given(name)]
    if named is None or saved.get("where") or not set(given) <= set(_NEEDING_NO_ATTRIBUTES):
        return outline
    users, items = as_list(named.user), as_list(named.items)
    asker = named.user if items else None
    (users if named.lists_users else items).extend(as_list(request.exclude) + as_list(request.only))
    found = outline.naming(users, [*items, *saved.get("exclude", ())], asker)
    needed = [(found.log.items, item) for item in items]
    needed += [] if named.may_be_new else [(found.log.users, user) for user in users]
    return found if all(find_id(*each) is not None for each in needed) else outline
