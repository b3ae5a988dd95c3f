"""Lists that another system made, in the form that a trial judges."""

from collections.abc import Mapping

import numpy as np

from ..errors import RecgraphError
from ..rows import Rows
from ..support.arrays import Array
from ..support.ids import id_text
from .trial import Trial


def read_lists(source: object) -> dict[str, list[str]]:
    """Each user's items, best first: from a mapping, or from a table of users and items.

    A table is ordered by its `rank` column, or else by its score, or else by its rows.
    """
    if isinstance(source, Mapping):
        return {id_text(user): list(map(id_text, items)) for user, items in source.items()}
    from ..ingest import read_sources

    source = source.to_arrow() if isinstance(source, Rows) else source
    reading, sign = read_sources([source]), -1
    if any("rank" in map(str.lower, tally.unused) for tally in reading.tallies):
        reading, sign = read_sources([source], options={"columns": {"rating": "rank"}}), 1
    events = reading.dataset.events
    order = np.argsort(sign * np.nan_to_num(events["rating"].to_numpy()), kind="stable")
    lists: dict[str, list[str]] = {}
    for row in events.select(["user", "item"]).take(order).to_pylist():
        lists.setdefault(row["user"], []).append(row["item"])
    return lists


def numbered(lists: Mapping[str, list[str]], trial: Trial, name: str) -> Array:
    """A row for each test user. A missing list, a repeat or an unknown id is a miss."""
    graph = trial.graph
    numbers = {item: number for number, item in enumerate(graph.items.ids.all)}
    found = np.full((len(trial.users), min(trial.n, len(numbers))), -1)
    for line, user in zip(found, graph.users.ids.take(trial.users), strict=True):
        items = lists.get(user, [])[: len(line)]
        for place, item in reversed(list(enumerate(items))):
            line[line == numbers.get(item, -1)] = -1
            line[place] = numbers.get(item, -1)
    if (found < 0).all():
        raise RecgraphError(f"The lists in {name} name none of the test's users and items.")
    return found
