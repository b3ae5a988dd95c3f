"""A Dataset's attributes and times as the columns of a file."""

import json

import pyarrow as pa
import pyarrow.compute as pc

from ...data.schema import TEXT, decode_attributes
from .bundle import Column


def attribute_values(nodes: pa.Table) -> dict[str, list[object]]:
    """Each attribute's value for every node, or None. The title comes first."""
    records = list(map(decode_attributes, nodes["attributes"].to_pylist()))
    names = sorted(set().union(*records), key=lambda name: (name != "title", name))
    return {name: [record.get(name) for record in records] for name in names}


def value_types(values: list[object]) -> set[tuple[type, bool]]:
    """The types among an attribute's values, each with whether it stands in a list."""
    return {
        (type(value[0]), True) if isinstance(value, list) else (type(value), False)
        for value in values
        if value is not None
    }


def as_json(value: object) -> str | None:
    """A value as JSON, unless it is missing."""
    return None if value is None else json.dumps(value, ensure_ascii=False)


def iso_times(times: Column) -> Column:
    """Times in ISO 8601, with fractions of a second only if there are any."""
    whole = not pc.max(pc.subsecond(times)).as_py()
    texts = times.cast(pa.timestamp("s") if whole else pa.timestamp("us")).cast(TEXT)
    with_t = pc.binary_replace_slice(texts, 10, 11, "T")
    return pc.binary_replace_slice(with_t, 99, 99, "Z")
