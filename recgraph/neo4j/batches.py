"""From a batch of events as Neo4j sends it, in long lists, to a table."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from ..data.schema import NUMBER, SCHEMAS, TEXT, TIME
from ..errors import RecgraphError, UsageError
from ..support.clock import parse_instant
from ..support.ids import id_text
from .mapping import VALUES, Event

_FORMS: dict[str, pa.DataType] = {
    "rating": NUMBER,
    "count": NUMBER,
    "position": NUMBER,
    "time": pa.int64(),
}


def as_id(stored: object) -> str:
    """An id as text. Other programs may write a number."""
    return stored if isinstance(stored, str) else id_text(stored)


def events_in(batch: Mapping[str, list[Any]], source: Event) -> pa.Table:
    """The events of one batch, whose lists `reads` describes."""
    size = len(batch["owners"])
    user = _converted("user", batch["users"]).take(pa.array(batch["owners"], pa.int32()))
    kinds = [source.types.get(each) for each in batch["types"]] if source.types else [*source.kinds]
    item, kind = _column("item", batch["items"], size), _column("kind", kinds, size)
    rating, count, time, *rest = (_column(name, batch[name], size) for name in VALUES)
    columns = [user, item, kind, rating, count.fill_null(1), time.cast(TIME), *rest]
    events = pa.table(columns, schema=SCHEMAS["events"])
    if user.null_count or kind.null_count:  # These were deleted during the scan.
        return events.filter(pc.and_(user.is_valid(), kind.is_valid()))
    return events


def _column(name: str, values: list[Any], size: int) -> "pa.Array[Any]":
    column = _converted(name, values or [None])
    return pa.repeat(column[0], size) if len(column) == 1 else column


def _converted(name: str, values: list[Any]) -> "pa.Array[Any]":
    form = _FORMS.get(name, TEXT)
    try:
        return pa.array(values, form, from_pandas=form == NUMBER)
    except pa.ArrowException:  # Someone wrote another type, such as an integer id or a date.
        convert: Callable[[Any], object] = (
            as_id if form == TEXT else float if form == NUMBER else cache(_microseconds)
        )
    try:
        return pa.array([None if each is None else convert(each) for each in values], form)
    except (TypeError, ValueError, UsageError) as error:
        raise RecgraphError(f"One of the {name}s in Neo4j cannot be read: {error}") from None


def _microseconds(time: int | str) -> int:
    return time if isinstance(time, int) else parse_instant(time)
