"""The users, the items or the pairs that a file names, as the numbers of a log's nodes."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from ...errors import InputError, UnknownIdError, option
from ...graph.log import Log
from ...graph.lookup import find_some, listed_briefly
from ...graph.nodes import Nodes
from ...ingest.id_tables import IdTable, read_ids
from ...output.formulas import guarded
from ...ranking.personal import ItemsByUser
from ...rows import Rows
from ...support.arrays import Array
from ...support.ids import normal_id


class _Column(NamedTuple):
    """A column's different `texts`, each one's node or -1, and each row's place among them."""

    texts: list[str]
    numbers: Array
    rows: Array

    @classmethod
    def of(cls, cells: "pa.ChunkedArray[pa.StringScalar]", nodes: Nodes) -> Self:
        coded = cells.combine_chunks().dictionary_encode()
        texts = [str(text) for text in coded.dictionary.to_pylist()]
        ids = nodes.ids.all.tolist()
        # Our own CSV files put an apostrophe before an id that a spreadsheet would run.
        spellings = [guarded] if any("'" in text for text in texts) else []
        known = {
            spelled(name): number
            for spelled in (*spellings, normal_id, str)
            for number, name in enumerate(ids)
        }
        numbers = (known.get(text, known.get(normal_id(text), -1)) for text in texts)
        return cls(texts, np.fromiter(numbers, int, len(texts)), coded.indices.to_numpy())

    @property
    def nodes(self) -> Array:
        """Each row's node, or -1."""
        return self.numbers[self.rows]

    @property
    def share_known(self) -> float:
        return float((self.numbers >= 0).sum() / max(1, len(self.numbers)))

    def by_title(self, items: Nodes) -> "_Column":
        """Where no text is an id, they are titles. A stale id must not pass for a title."""
        if (self.numbers >= 0).any() or not len(items.titles.data):
            return self
        found, _ = find_some(items, self.texts, "")
        return self._replace(numbers=np.array([-1 if n is None else n for n in found], int))


@dataclass(frozen=True, eq=False)
class IdFile:
    """It has a column of the `listed` nodes under their noun, and perhaps one of the others."""

    label: str
    log: Log
    listed: Nodes
    columns: dict[str, _Column]

    @classmethod
    def read(cls, source: object, name: str, log: Log, listed: Nodes, notices: list[str]) -> Self:
        """The file of the option `name`. Unknown ids are passed over, with a notice."""
        source = source.to_arrow() if isinstance(source, Rows) else source
        table = read_ids(source, listed.noun)
        columns = _columns(table, log, listed)
        if table.by_spaces and len(columns) == 1:  # Then the spaces are inside of ids or titles.
            columns = _columns(read_ids(source, listed.noun, "tab"), log, listed)
        elif "second" in table.cells.column_names:
            read_as = " and then ".join(f"{noun}s" for noun in columns)
            notices.append(
                f"{table.label} has no header, so assumed that it starts with {read_as}."
            )
        if "item" in columns:
            columns["item"] = columns["item"].by_title(log.items)
        for noun in ["user"] if name == "users_file" else columns:
            texts, numbers, _ = columns[noun]
            if not texts and name != "exclude_file":  # A failed export must not empty every list.
                raise InputError(f"{option(name)} would leave nothing: {table.label} has no ids.")
            absent = [texts[place] for place in np.flatnonzero(numbers < 0).tolist()]
            if absent and len(absent) == len(texts) and name != "exclude_file":
                raise UnknownIdError(
                    f"The store has none of the {noun}s of {option(name)} in {table.label}: "
                    f"{listed_briefly(absent)}."
                )
            if absent:
                what = f"{noun}s" if len(absent) > 1 else noun
                notices.append(
                    f"Passed over the unknown {what} in {table.label}: {listed_briefly(absent)}."
                )
        return cls(table.label, log, listed, columns)

    @property
    def has_pairs(self) -> bool:
        """Whether each row has a user and an item."""
        return len(self.columns) == 2

    def mask(self) -> Array:
        """Which of the listed nodes it names."""
        numbers, mask = self.columns[self.listed.noun].numbers, np.zeros(len(self.listed), bool)
        mask[numbers[numbers >= 0]] = True
        return mask

    def pairs(self) -> ItemsByUser:
        """Each user's items."""
        users, items, ids = self.columns["user"], self.columns["item"].nodes, self.log.users.ids.all
        rows: dict[str, int] = {}
        places = [
            rows.setdefault(normal_id(text if number < 0 else ids[number]), len(rows))
            for text, number in zip(users.texts, users.numbers.tolist(), strict=True)
        ]
        entries = np.array(places, int)[users.rows][items >= 0], items[items >= 0]
        shape = len(rows) + 1, len(self.log.items)
        return ItemsByUser(rows, csr_array((np.ones(len(entries[0]), bool), entries), shape=shape))


def _columns(table: IdTable, log: Log, listed: Nodes) -> dict[str, _Column]:
    """With no header, two columns are pairs if they fit users and then items about as well."""
    sides, names = {"user": log.users, "item": log.items}, table.cells.column_names
    if "first" not in names:
        cells = table.cells.drop_null()
        return {noun: _Column.of(cells[noun], sides[noun]) for noun in names}
    alone = _Column.of(table.cells["first"].drop_null(), listed)
    if "second" in names:
        cells = table.cells.drop_null().rename_columns(list(sides))
        pairs = {noun: _Column.of(cells[noun], nodes) for noun, nodes in sides.items()}
        if 2 * min(column.share_known for column in pairs.values()) > alone.share_known:
            return pairs
    return {listed.noun: alone}
