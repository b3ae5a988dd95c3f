"""From the JSON of a write to what is stored, by the rules of `add` and `load`."""

from ..api.add import checked_event
from ..data.normalize import Event, node_id
from ..data.schema import Dataset
from ..errors import InputError, InvalidValueError, unknown
from ..recommender import Recommender
from ..support import limits

MOST_RECORDS = 10_000


def events_of(body: object) -> list[Event]:
    """An event or a list of them. One that is wrong refuses them all."""
    events = []
    for number, record in enumerate(_records(body, "an event"), 1):
        try:
            events.append(_event(record))
        except InvalidValueError as error:
            which = f"event {number}" if isinstance(body, list) else "this event"
            raise InvalidValueError(f"Cannot add {which}: {error} Nothing was written.") from None
    return events


def nodes_of(body: object, side: str) -> Dataset:
    """An object or a list of them, each with an `id` and attributes, as "users" or "items".

    Of two values for one attribute of one id, the later counts.
    """
    noun, records = side.removesuffix("s"), _records(body, f"one of the {side}")
    if len(set().union(*records)) > limits.COLUMNS:
        raise InputError(f"The {side} have more than {limits.COLUMNS:,} different attributes.")
    # An id gets one row, since a load would make a list of the values that two rows give it.
    rows: dict[str, dict[str, object]] = {}
    for number, record in enumerate(records, 1):
        attributes = dict(record)
        name = attributes.pop("id" if "id" in record else noun, None)
        if isinstance(name, bool) or not isinstance(name, str | int | float):
            raise InputError(f'Each of the {side} needs an "id" that is a text or a number.')
        try:
            name = node_id(name, noun)  # A load would pass over this row, and store the others.
        except InvalidValueError as error:
            raise InputError(f"Cannot set {noun} {number}: {error} Nothing was written.") from None
        given = {key: value for key, value in attributes.items() if value is not None}
        rows.setdefault(name, {"id": name}).update(given)
    if not rows:
        return Dataset()
    with Recommender() as scratch:
        scratch.load(list(rows.values()), as_=side, columns={noun: "id"})
        return scratch._store.read()[0]


def _records(body: object, what: str) -> list[dict[str, object]]:
    records: list[object] = body if isinstance(body, list) else [body]
    objects = [record for record in records if isinstance(record, dict)]
    if len(objects) < len(records):
        raise InputError(f"The body must be a JSON object for {what}, or a list of such objects.")
    if len(records) > MOST_RECORDS:
        raise InputError(f"A request takes at most {MOST_RECORDS:,} objects. Use `recgraph load`.")
    return objects


def _event(record: dict[str, object]) -> Event:
    given = {name: value for name, value in record.items() if value is not None}
    for name, value in given.items():
        if name not in Event._fields:
            raise InvalidValueError(unknown("field", name[:100], Event._fields))
        if isinstance(value, list | dict):
            raise InvalidValueError(f"the {name} must be a text or a number.")
    return checked_event(given.pop("user", None), given.pop("item", None), **given)
