"""The nodes that one request names, which are all that the Cypher engine need look up."""

from typing import NamedTuple

from ...graph.lookup import find_id
from ...request import WEIGHTING, Request
from ...snapshots.snapshot import Snapshot
from ...state import State
from ...support.ids import Id, Ids, as_list, id_text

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
    """The nodes that a request names by id or by exact title, and otherwise every node."""
    outline = state.outline()
    saved = outline.live.metadata.defaults
    given = [name for name in Request.declared() if request.is_given(name)]
    if named is None or saved.get("where") or not set(given) <= set(_NEEDING_NO_ATTRIBUTES):
        return outline
    users, items = as_list(named.user), as_list(named.items)
    asker = named.user if items else None
    (users if named.lists_users else items).extend(as_list(request.exclude) + as_list(request.only))
    hidden = saved.get("exclude", ())
    found = outline.naming(users, [*items, *hidden], asker)
    if not named.may_be_new and any(find_id(found.log.users, user) is None for user in users):
        return outline
    if titles := {id_text(item) for item in items if find_id(found.log.items, item) is None}:
        from ...neo4j.outline import titled

        same = titled(outline.live, titles)
        if set(same.values()) != titles:
            return outline
        return outline.naming(users, [*items, *same, *hidden], asker)
    return found
