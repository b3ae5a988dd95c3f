"""A split as files, for another system to be trained and tested on the same events."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import triu

from ..data.schema import SCHEMAS, Dataset, table
from ..errors import RecgraphError
from ..graph.log import Log
from ..graph.nodes import Nodes
from ..graph.strings import Strings
from ..output.export import export
from ..output.export.bundle import manifest_of
from ..support.arrays import Array, Sparse
from ..support.clock import NO_TIME
from .splits import Split


def write_splits(splits: Iterable[Split], folder: Path, numbered: bool) -> str:
    """Export each side of each split, and give a notice that names the files."""
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise RecgraphError(f"Cannot write to {folder}: {error.strerror}.") from None
    names = []
    for number, split in enumerate(splits, 1):
        sides = {"train": split.train, "validation": split.validation, "test": split.test}
        for side, log in sides.items():
            if log is not None:
                names.append(f"{side}-{number}.csv" if numbered else f"{side}.csv")
                path = folder / names[-1]
                if path.exists() and not manifest_of(path, True).exists():
                    raise RecgraphError(
                        f"{path} is in the way, and is no part of an earlier split."
                    )
                export(_dataset(log, whole=side == "train"), path, None)
    listed = ", ".join(names) if len(names) < 5 else f"{names[0]} to {names[-1]}"
    return f"Wrote {listed} in {folder}."


def _dataset(log: Log, whole: bool) -> Dataset:
    """A log's events and, with `whole`, all that else it has."""
    events, users, items = log.events, log.users.ids, log.items.ids
    baskets = Strings.of(name.partition("\0")[2] for name in log.baskets.all)
    columns: dict[str, pa.Array[Any]] = {
        "user": _texts(users, events.user),
        "item": _texts(items, events.item),
        "kind": _texts(Strings.of(log.kinds), events.kind),
        "rating": pa.array(events.rating.copy(), from_pandas=True),
        "count": pa.array(events.count.copy()),
        "time": pa.array(events.time.copy(), pa.timestamp("us"), mask=events.time == NO_TIME),
        "text": _texts(log.texts, events.text),
        "basket": _texts(baskets, events.basket),
        "position": pa.array(events.position.copy(), from_pandas=True),
    }
    rows = pa.table(columns, schema=SCHEMAS["events"])
    if not whole:
        own = _bare(users, events.user), _bare(items, events.item)
        return Dataset(rows, *own, metadata=log.metadata)
    edges = _pairs("friends", log.friends, users), _pairs("links", log.links, items)
    return Dataset(rows, _nodes(log.users), _nodes(log.items), *edges, log.metadata)


def _bare(ids: Strings, numbers: Array) -> pa.Table:
    """Some nodes without their attributes."""
    return table("users", [(name,) for name in ids.take(np.unique(numbers))])


def _texts(names: Strings, numbers: Array) -> "pa.Array[pa.StringScalar]":
    """The text of each number, and null for -1."""
    return pa.array(np.append(names.all, np.array([None]))[numbers], pa.string())


def _nodes(nodes: Nodes) -> pa.Table:
    attributes = (text or None for text in nodes.attributes.all)
    return table("users", list(zip(nodes.ids.all, attributes, strict=True)))


def _pairs(name: str, edges: Sparse, ids: Strings) -> pa.Table:
    once = triu(edges, format="coo")
    columns = ids.take(once.row), ids.take(once.col), once.data
    return table(name, list(zip(*columns[: len(SCHEMAS[name])], strict=True)))
