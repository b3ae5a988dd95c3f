"""The `merge` command."""

from ..data.change import Change
from ..errors import UsageError
from ..graph.lookup import find_user
from ..rows import Rows
from ..state import State
from ..support.ids import Id


def merge(state: State, source: Id, into: Id) -> Rows:
    """Give one user all that another had, and erase that other."""
    users = state.for_editing().log.users
    gone, kept = (users.ids[find_user(users, name)] for name in (source, into))
    if gone == kept:
        raise UsageError(f"{gone!r} cannot be merged into itself.")
    [events] = state.apply(Change(merged_users=((gone, kept),))).removed
    return Rows.of([{"from": gone, "into": kept, "events": events}])
