"""Working out what merging users does to their events, before anything is written."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..data.change import Change
from .changes import Copy, check_totals, whole
from .database import Database
from .histories import Histories, Key, Stored, read_histories
from .layout import all_forms, id_forms
from .own_names import OwnNames


class Fold(NamedTuple):
    """The relationships that one event of a merged user is made of, and the copy that is."""

    type: str
    elements: list[str]
    copy: Copy


@dataclass
class Merges:
    """What a change's merges come to."""

    #: Each user who disappears, with the one who gets what they had, in order of precedence.
    heirs: list[tuple[str | int, str]] = field(default_factory=list)
    erased: list[str] = field(default_factory=list)
    folds: list[Fold] = field(default_factory=list)
    #: How many events the first user of each merge had at its turn.
    moved: list[int] = field(default_factory=list)


def plan_merges(database: Database, names: OwnNames, change: Change) -> Merges:
    """Follow the merges in turn, so that a user may be merged into one who is merged later."""
    merges = Merges()
    members = {user: [user] for pair in change.merged_users for user in pair}
    if not members:
        return merges
    owned: dict[str, Histories] = {user: {} for user in members}
    for key, twins in read_histories(database, names, all_forms(members)).items():
        if key[1] not in change.removed_items and key[:2] not in change.removed_pairs:
            owned[key[0]][key] = twins
    touched: set[Key] = set()
    for old, new in change.merged_users:
        merges.moved.append(0 if old == new else len(owned[old]))
        if old == new:
            continue
        for key, twins in owned[old].items():
            moved: Key = (new, *key[1:])
            owned[new][moved] = owned[new].get(moved, []) + twins
            touched.add(moved)
        members[new] += members[old]
        owned[old], members[old] = {}, []
    for user, group in members.items():
        merges.heirs += [(form, user) for old in group if old != user for form in id_forms(old)]
        if not group:
            merges.erased.append(user)
    counts = []
    for events in owned.values():
        for key, twins in events.items():
            count = _count(key, twins)
            counts.append((key[0], key[1], count))
            if key in touched:
                rating = next((each.rating for each in twins if each.rating is not None), None)
                copy = twins[0].element, key[0], rating, whole(count)
                merges.folds.append(Fold(key[2], [each.element for each in twins], copy))
    check_totals(counts)
    return merges


def _count(key: Key, twins: list[Stored]) -> float:
    """Untimed counts add up. Two users' events at one instant are one event, seen twice."""
    counts = [each.amount for each in twins]
    return sum(counts) if key[3] is None else max(counts)
