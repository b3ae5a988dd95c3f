"""The file of a store's latest small writes, from which another process catches up.

Each entry is a line of JSON, then a `Touched`'s tables as Arrow streams, and then its size and
checksum, so that the file is read from its end. Every entry starts at the revision where the one
before it ends. The log is only a short cut: losing any of it costs a full read, and nothing else.
"""

import json
import os
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from ..data.metadata import Metadata
from ..data.schema import Dataset
from ..support.files import PLAIN_FILE, take_after
from .base import Touched
from .parts import ids_in

MOST_BYTES = 8 * 2**20
_ENDING = struct.Struct("<II4s")  # the entry's size, its checksum, and `_MARK`
_MARK = b"rgc3"


@dataclass(frozen=True)
class Entry:
    """One write. Its tables are decoded only on demand."""

    before: str
    after: str
    users: list[str]
    items: list[str]
    #: The users of whom it holds only the events that were added.
    added_to: list[str]
    metadata: str
    #: The size of each table's stream. An empty table has none.
    sizes: dict[str, int]
    streams: bytes

    def touched(self) -> Touched:
        """The write as a store reports it."""
        tables, start, streams = {}, 0, pa.py_buffer(self.streams)
        for name, size in self.sizes.items():
            tables[name] = pa.ipc.open_stream(streams.slice(start, size)).read_all()
            start += size
        current = Dataset(**tables, metadata=Metadata.from_json(self.metadata))
        return Touched(tuple(self.users), tuple(self.items), current, self.after)


def entries(path: Path, revision: str) -> Iterator[Entry]:
    """The unbroken run of writes that led to a revision, newest first."""
    with suppress(OSError), open(os.open(path, os.O_RDONLY | PLAIN_FILE), "rb") as file:
        for body in _bodies(file):
            header, _, streams = body.partition(b"\n")
            entry = Entry(**json.loads(header), streams=streams)
            if entry.after != revision:
                return
            yield entry
            revision = entry.before


def append(path: Path, before: str, touched: Touched, store: os.stat_result) -> None:
    """Log a write. When the file is full, its older half goes. The caller holds the lock."""
    entry = _encoded(before, touched)
    if len(entry) > MOST_BYTES // 4 or next(entries(path, before), None) is None:
        path.unlink(missing_ok=True)
    if len(entry) > MOST_BYTES // 4:
        return
    if path.exists() and path.stat().st_size + len(entry) > MOST_BYTES:
        entry = path.read_bytes()[-MOST_BYTES // 2 :] + entry  # A cut entry is never reached.
        path.unlink()
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | PLAIN_FILE
    with open(os.open(path, flags, 0o600), "ab") as file:
        take_after(file.fileno(), store)
        file.write(entry)


def _encoded(before: str, touched: Touched) -> bytes:
    streams = {}
    for name, table in touched.current.tables().items():
        if len(table):
            sink = pa.BufferOutputStream()
            with pa.ipc.new_stream(sink, table.schema) as writer:
                writer.write_table(table.combine_chunks())
            streams[name] = sink.getvalue().to_pybytes()
    header = {
        "before": before,
        "after": touched.revision,
        "users": touched.users,
        "items": touched.items,
        "added_to": sorted({*ids_in(touched.current.events, "user")} - {*touched.users}),
        "metadata": touched.current.metadata.to_json(),
        "sizes": {name: len(stream) for name, stream in streams.items()},
    }
    body = b"".join([json.dumps(header).encode(), b"\n", *streams.values()])
    return body + _ENDING.pack(len(body), zlib.crc32(body), _MARK)


def _bodies(file: BinaryIO) -> Iterator[bytes]:
    """The entries from the end of the file, up to the first that is not whole."""
    end = file.seek(0, os.SEEK_END)
    while end > _ENDING.size:
        file.seek(end - _ENDING.size)
        size, checksum, mark = _ENDING.unpack(file.read(_ENDING.size).ljust(_ENDING.size))
        end -= _ENDING.size + size
        if mark != _MARK or end < 0:
            return
        file.seek(end)
        body = file.read(size)
        if zlib.crc32(body) != checksum:
            return
        yield body
