"""The `remove` command."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .options import command, repeated

if TYPE_CHECKING:
    from ..recommender import Recommender
    from ..rows import Rows


@command()
@repeated("--user", metavar="USER", help="Erase this user and all that they did.")
@repeated("--item", metavar="ITEM", help="Erase this item. With --user, only the events between.")
def remove(rec: Recommender, user: tuple[str, ...] | None, item: tuple[str, ...] | None) -> Rows:
    """Erase users, items, or the events between the two.

    \b
    Example:
      recgraph remove --user horror-fan-9
    """
    return rec.remove(user, item)
