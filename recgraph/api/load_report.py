"""What `load` returns: its figures, and a few lines by which a person can check it."""

from collections.abc import Iterable, Mapping
from datetime import time

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..data.kinds import default_kind_weight
from ..data.metadata import like_threshold, scale_in_words, threshold_in_words
from ..data.schema import Dataset, decode_attributes
from ..ingest import Reading
from ..output.tables import printable, table_text
from ..rows import Rows
from ..stores.base import Written
from ..support.ids import GUEST

_EXAMPLES = 3
_KINDS_SHOWN = 12


class LoadReport(Rows):
    """One row of figures. `summary` says the gist in words, and `next_command` is one to try."""

    def __init__(self, reading: Reading, written: Written, notices: Iterable[str]) -> None:
        dataset = reading.dataset
        weights = _kind_weights(dataset.events, written)
        record = _record(reading, written, weights)
        super().__init__(Rows.of([record]).columns, notices)
        size = len(dataset.events)
        places = sorted({n * (size - 1) // (_EXAMPLES - 1) for n in range(_EXAMPLES) if size})
        self.summary = _totals(record, weights) + [f"  {_in_words(dataset, n)}" for n in places]
        self.next_command = _next_command(dataset.events.slice(size // 2, 1).to_pylist())


def _totals(record: Mapping[str, object], weights: Mapping[str, float]) -> list[str]:
    def counted(name: str, noun: str = "") -> str:
        return f"{record[name]:,} {noun or name[:-1]}{'' if record[name] == 1 else 's'}"

    held = [counted(name) for name in ("users", "guests", "items") if record.get(name)]
    lines = [f"The store holds {', '.join(held)} and {counted('events')}."]
    if not record["rows_read"]:
        return lines
    changes = [f"{record['added']:,} new"]
    for name, outcome in (
        ("replaced", "changed"),
        ("repeats_merged", "merged as repeats"),
        ("rows_skipped", "skipped"),
    ):
        if record[name]:
            changes.append(f"{record[name]:,} {outcome}")
    lines.append(f"Read {counted('rows_read', 'row')} of events: {', '.join(changes)}.")
    meaning = [f"Kinds and their weights: {record['kind_weights']}."]
    if len(weights) > _KINDS_SHOWN:
        meaning = [f"There are {len(weights):,} kinds."]
    if record["scale"]:
        meaning.append(f"On the scale of {record['scale']}, likes are {record['likes']}.")
    if record["dislikes"] == record["events_stored"] or max(weights.values(), default=0) <= 0:
        meaning.append("No event of this load is a like.")
    elif record["dislikes"]:
        meaning.append(f"That makes {counted('dislikes')}.")
    return [*lines, " ".join(meaning), "For example:"] if record["events_stored"] else lines


def _in_words(dataset: Dataset, row: int) -> str:
    """An event as a sentence."""
    one = dataset.events.slice(row, 1)
    [event] = one.to_pylist()
    place = pc.index(dataset.items["id"], one["item"][0]).as_py()
    title = decode_attributes(dataset.items["attributes"][place].as_py()).get("title")
    item = f"item {event['item']}" + (f" ({title})" if title not in (None, event["item"]) else "")
    who = "A guest" if event["user"].startswith(GUEST) else f"User {event['user']}"
    if event["rating"] is not None:
        did = f"gave {item} a rating of {event['rating']:g}"
    elif event["kind"] == "interacted":
        did = f"interacted with {item}"
    else:
        did = f"has the event {event['kind']!r} with {item}"
    details = [f"a count of {event['count']:g}"] if event["count"] != 1 else []
    if event["basket"] is not None:
        details.append(f"in basket {event['basket']}")
    if event["position"] is not None:
        details.append(f"at position {event['position']:g}")
    if moment := event["time"]:
        clock = "" if moment.time() == time() else f" at {moment:%H:%M} UTC"
        details.append(f"on {moment.date()}{clock}")
    return printable(", ".join([f"{who} {did}", *details])[:300]) + "."


def _next_command(events: list[dict[str, object]]) -> list[str]:
    """The words of a command that has something to show for one of these events."""
    if not events:
        return ["stats"]
    user, item = str(events[0]["user"]), str(events[0]["item"])
    if user.startswith((GUEST, "-")):
        return ["similar", "--item", item]
    return ["recommend", user]


def _kind_weights(events: pa.Table, written: Written) -> dict[str, float]:
    saved = written.metadata.defaults.get("weighting", {}).get("kind_weight", {})
    kinds = sorted(map(str, pc.unique(events["kind"]).to_pylist()))
    return {kind: saved.get(kind, default_kind_weight(kind)) for kind in kinds}


def _record(reading: Reading, written: Written, weights: Mapping[str, float]) -> dict[str, object]:
    events, metadata = reading.dataset.events, written.metadata
    of_events = [tally for tally in reading.tallies if tally.holds == "events"]
    read = reading.copied + sum(tally.rows for tally in of_events)
    skipped = sum(tally.skipped for tally in of_events)
    saved = metadata.defaults.get("weighting", {})
    threshold = saved.get("min_rating", like_threshold(metadata.scale))
    report: dict[str, object] = {
        "dataset": metadata.name,
        "users": written.users - written.guests,
        **({"guests": written.guests} if written.guests else {}),
        "items": written.items,
        "events": written.events,
        "rows_read": read,
        "events_stored": len(events),
        "repeats_merged": read - skipped - len(events),
        "rows_skipped": skipped,
        "added": written.added,
        "replaced": written.replaced,
        "scale": metadata.scale and scale_in_words(metadata.scale),
        "likes": metadata.scale and threshold_in_words(threshold),
        "dislikes": _dislikes(events, threshold, weights),
        "kind_weights": ", ".join(f"{kind}={each:g}" for kind, each in weights.items()) or None,
    }
    rows: dict[str, int] = {}
    for tally in reading.tallies:
        if tally.holds != "events":
            name = f"{tally.holds[:-1]}_rows"
            rows[name] = rows.get(name, 0) + tally.rows
    return report | rows


def _dislikes(events: pa.Table, threshold: float, weights: Mapping[str, float]) -> int:
    """How many events count against their item: by their rating, their kind or their count."""
    # Arrow's own filters and `to_numpy` would import pandas, and so slow a load by a third.
    total = 0
    for batch in events.select(["kind", "rating", "count"]).to_batches():
        strength = np.ones(1)
        if min(weights.values()) <= 0:
            kinds = batch["kind"].dictionary_encode()
            of_kinds = np.array([weights[str(kind)] for kind in kinds.dictionary.to_pylist()])
            strength = of_kinds[np.from_dlpack(kinds.indices).astype(int)]
        against = (strength < 0) | (np.from_dlpack(batch["count"]) <= 0)
        if batch["rating"].null_count < len(batch):
            is_rated = np.from_dlpack(batch["rating"].is_valid().cast(pa.uint8())) > 0
            against[is_rated] |= np.from_dlpack(batch["rating"].drop_null()) < threshold
        total += int((against & (strength != 0)).sum())
    return total


def preview(dataset: Dataset) -> list[str]:
    """The first rows of each table, for a dry run."""
    tables = dataset.tables()
    tables |= {side: tables[side].drop_null() for side in ("users", "items")}
    return [
        f"The first {name}:\n{table_text(Rows.of(rows[:5].to_pylist()).columns).rstrip()}"
        for name, rows in tables.items()
        if len(rows)
    ]
