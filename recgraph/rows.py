"""What every call returns: a table kept as columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, overload

from .output.tables import Columns, table_html, table_text, values_of

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl
    import pyarrow as pa
    from pandas._typing import Dtype


class Row(SimpleNamespace, Mapping[str, Any]):
    """One row. Its fields are attributes (`row.item`) and keys (`row["item"]`)."""

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))


class Rows(Sequence[Row]):
    """A sequence of rows. `notices` holds what the command line would tell the user besides.

    >>> rows = Rows({"item": ["a", "b"], "score": [2.0, 1.0]})
    >>> len(rows), rows[0].item, rows.columns["score"]
    (2, 'a', [2.0, 1.0])
    """

    def __init__(self, columns: Columns, notices: Iterable[str] = ()) -> None:
        self.columns = dict(columns)
        self.notices = list(notices)

    @classmethod
    def of(
        cls,
        records: Iterable[Mapping[str, object]],
        notices: Iterable[str] = (),
        fields: Iterable[str] = (),
    ) -> "Rows":
        """From one mapping a row. `fields` come first, and are there even with no rows."""
        records = list(records)
        names = dict.fromkeys(chain(fields, *records))
        return cls({name: [record.get(name) for record in records] for name in names}, notices)

    @classmethod
    def join(cls, parts: Iterable["Rows"]) -> "Rows":
        """Blocks with the same fields, one after another."""
        import numpy as np

        parts = list(parts)
        columns = {
            name: np.concatenate([part.columns[name] for part in parts])
            for name in parts[0].columns
        }
        return cls(columns, [notice for part in parts for notice in part.notices])

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    @overload
    def __getitem__(self, which: int) -> Row: ...
    @overload
    def __getitem__(self, which: slice) -> "Rows": ...
    def __getitem__(self, which: int | slice) -> "Row | Rows":
        if isinstance(which, slice):
            return Rows({name: part[which] for name, part in self.columns.items()}, self.notices)
        number = range(len(self))[which]
        return Row(**self[number : number + 1].to_dicts()[0])

    def __iter__(self) -> Iterator[Row]:
        return (Row(**dict(zip(self.columns, row, strict=True))) for row in self.tuples())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return "\n".join([table_text(self[:30].columns).rstrip(), *self._notes_after(30)])

    def _repr_html_(self) -> str:
        return table_html(self[:60].columns, self._notes_after(60))

    def _notes_after(self, shown: int) -> list[str]:
        if len(self) > shown:
            return [f"… and {len(self) - shown:,} more rows", *self.notices]
        return self.notices

    def tuples(self) -> Iterator[tuple[Any, ...]]:
        """Each row's values, as plain Python objects."""
        return zip(*map(values_of, self.columns.values()), strict=True)

    def to_dicts(self) -> list[dict[str, Any]]:
        """One dict a row."""
        return [dict(zip(self.columns, row, strict=True)) for row in self.tuples()]

    def to_arrow(self) -> "pa.Table":
        """A pyarrow Table."""
        import pyarrow as pa

        return pa.table({name: pa.array(column) for name, column in self.columns.items()})

    def to_pandas(self, ids: "Dtype | None" = None) -> "pd.DataFrame":
        """A pandas DataFrame. Ids are text, unless `ids` gives them a type such as `int`."""
        import pandas as pd

        frame = pd.DataFrame(self.columns)
        names = [name for name in ("user", "item", "source") if name in self.columns]
        return frame if ids is None else frame.astype(dict.fromkeys(names, ids))

    def to_polars(self) -> "pl.DataFrame":
        """A polars DataFrame."""
        import polars as pl

        return pl.DataFrame(self.to_arrow())
