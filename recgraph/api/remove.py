"""The `remove` command."""

from ..data.change import Change
from ..errors import RecgraphError, UnknownIdError, UsageError, option
from ..graph.lookup import find, spellings, title_keys
from ..graph.nodes import Nodes
from ..rows import Rows
from ..state import State
from ..support.ids import Id, Ids, as_list, normal_id


def remove(state: State, users: Ids, items: Ids) -> Rows:
    """Erase users or items or, given both, the events between them. Each gets a row.

    It is one change, so an unknown id stops it before anything has gone.
    """
    if users is None and items is None:
        raise UsageError("Say what to remove: a user, an item, or both.")
    log = state.for_editing().log
    user_ids, item_ids = _stored_ids(log.users, users), _stored_ids(log.items, items)
    targets: list[tuple[str | None, str | None]]
    if user_ids and item_ids:
        pairs = tuple((user, item) for user in user_ids for item in item_ids)
        change, targets = Change(removed_pairs=pairs), list(pairs)
    elif user_ids:
        change, targets = Change(removed_users=user_ids), [(user, None) for user in user_ids]
    else:
        change, targets = Change(removed_items=item_ids), [(None, item) for item in item_ids]
    removed = state.apply(change).removed
    if change.removed_pairs and not any(removed):
        who, what = (" or ".join(map(repr, ids)) for ids in (user_ids, item_ids))
        raise RecgraphError(f"User {who} has no event with item {what}.")
    return Rows.of(
        {"user": user, "item": item, "events": events}
        for (user, item), events in zip(targets, removed, strict=True)
    )


def _stored_ids(nodes: Nodes, given: Ids) -> tuple[str, ...]:
    names = as_list(given)
    if given is not None and not names:
        # Taken for no option at all, an empty list of items would erase the users whole.
        raise UsageError(f"{option(nodes.noun)} is empty, so nothing was removed.")
    numbers = (
        n for name in names for n in spellings(nodes, name) or [_by_whole_title(nodes, name)]
    )
    return tuple(dict.fromkeys(nodes.ids[number] for number in numbers))


def _by_whole_title(nodes: Nodes, name: Id) -> int:
    """An id that has gone already must not take along an item whose title is or holds that id."""
    number, text = find(nodes, name), normal_id(name)
    if text.isdigit() or title_keys(text)[:1] != title_keys(nodes.titles[number])[:1]:
        raise UnknownIdError(
            f"No item has the id {text!r}, so nothing was removed. To remove "
            f"{nodes.label(number)}, give its id, {nodes.ids[number]!r}."
        )
    return number
