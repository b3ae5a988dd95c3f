"""A write as data: what every route hands to a store."""

from dataclasses import dataclass, field
from typing import Literal

from .schema import Dataset

Counts = Literal["add", "replace"]


@dataclass(frozen=True, eq=False)
class Change:
    """Rows to write, or things to delete or merge. A store takes all of it, or none.

    A written row takes the place of the stored row with the same keys, except that a missing
    rating leaves the stored one. With `replace`, everything else goes. `counts` says what an
    untimed event's count, or one of the other sign, does to a different stored one. Where it is
    None, that is refused.
    """

    written: Dataset = field(default_factory=Dataset)
    replace: bool = False
    counts: Counts | None = None
    removed_users: tuple[str, ...] = ()
    removed_items: tuple[str, ...] = ()
    #: A user and an item, of which only the events between the two go.
    removed_pairs: tuple[tuple[str, str], ...] = ()
    #: A user who disappears, and the user who gets all that they had.
    merged_users: tuple[tuple[str, str], ...] = ()

    @property
    def erases(self) -> bool:
        """Whether it takes away data, which no cache or reused model may then keep."""
        removed = self.removed_users or self.removed_items or self.removed_pairs
        return bool(self.replace or removed or self.merged_users)
