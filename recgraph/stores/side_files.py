"""The hidden files beside a store: its lock, the stamp of its last write, and its log."""

import logging
import os
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..errors import StoreBusyError
from ..support.files import PLAIN_FILE, take_after, try_lock, unlock

_PATIENCE = 3600  # seconds to wait for another process's load
_SILENT_WAIT = 1.0
_TOKEN = 32  # characters
#: Stands for the file's fingerprint while a write is under way, and after one that was killed.
WRITING = "-" * _TOKEN


class Stamp(NamedTuple):
    """Tokens of the last write and the last erasure, and the file's fingerprint after them."""

    write: str = ""
    erasures: str = ""
    fingerprint: str = ""


@lru_cache(16)
def _parsed(stamp: bytes) -> Stamp:
    parts = stamp.decode("ascii", "replace").split(" ")
    return Stamp(*parts) if list(map(len, parts)) == [_TOKEN] * 3 else Stamp(stamp.hex())


def new_token() -> str:
    """A token for a stamp."""
    return secrets.token_hex(_TOKEN // 2)


def wait_until(attempt: Callable[[], bool], seconds: float, waiting_for: str) -> bool:
    """Try until it works or the time is up. A wait that a person would notice is explained."""
    start, explained = time.monotonic(), False
    while not attempt():
        waited = time.monotonic() - start
        if waited >= seconds:
            return False
        if waited > _SILENT_WAIT and not explained:
            logging.getLogger("recgraph").warning("Waiting for %s…", waiting_for)
            explained = True
        time.sleep(0.01)
    return True


class SideFiles:
    """Each has the owner and the permissions of the store, so whoever may use one may use all."""

    def __init__(self, store: Path) -> None:
        self._store = store
        self._lock, self._stamp, self.log = (
            store.with_name(f".{store.name}.{purpose}")
            for purpose in ("lock", "revision", "changes")
        )
        self._stamp_name = os.fsencode(self._stamp)  # Every query opens it.

    @property
    def log_path(self) -> str:
        """The log's path as a store records it, so as to find the log after a move."""
        return os.fsencode(self.log).decode(errors="replace")

    def stamp(self) -> Stamp:
        """The stamp. It is empty where there is none, and has only a first part from version 1."""
        try:
            descriptor = os.open(self._stamp_name, os.O_RDONLY | PLAIN_FILE)
        except OSError:
            return Stamp()
        try:
            found = os.read(descriptor, 4 * _TOKEN)
        finally:
            os.close(descriptor)
        return _parsed(found)

    def set_stamp(self, stamp: Stamp) -> None:
        """Write the stamp in place and at once, since it is read with no lock."""
        flags = os.O_WRONLY | os.O_CREAT | PLAIN_FILE
        try:
            descriptor = os.open(self._stamp, flags, 0o666)
        except PermissionError:  # It was made before the store was shared or handed over.
            self._stamp.unlink(missing_ok=True)
            descriptor = os.open(self._stamp, flags, 0o666)
        with open(descriptor, "wb") as file:
            self._take_after_store(descriptor)
            file.write(" ".join(stamp).encode())
            file.truncate()

    @contextmanager
    def locked(self, to_write: bool) -> Iterator[bool]:
        """Hold the lock. A reader who cannot open it goes without, and gets False."""
        try:
            descriptor = self._open_lock(create=to_write or os.access(self._store, os.W_OK))
        except OSError:
            if to_write:
                raise
            descriptor = None
        if descriptor is None:
            yield False
            return
        try:
            other = f"another recgraph, which is using {self._store}"
            if not wait_until(lambda: try_lock(descriptor), _PATIENCE, other):
                raise StoreBusyError(
                    f"{self._store} is in use by another recgraph. Try again later."
                )
            self._take_after_store(descriptor)
            yield True
        finally:
            unlock(descriptor)
            os.close(descriptor)

    def is_locked(self) -> bool:
        """Whether anyone holds the lock now."""
        try:
            descriptor = self._open_lock(create=False)
        except OSError:
            return False
        try:
            return not try_lock(descriptor)
        finally:
            unlock(descriptor)
            os.close(descriptor)

    def drop_earlier_log(self, path: str | None) -> None:
        """Delete the log that the store kept under an earlier name, or in an earlier folder."""
        if not path or path == self.log_path:
            return
        name = Path(path).name
        # The path comes from the store's own bytes, so it is trusted only to name a log.
        if name.startswith(".") and name.endswith(".changes"):
            for log in {Path(path), self.log.with_name(name)} - {self.log}:
                with suppress(OSError, ValueError):
                    log.unlink()

    def _open_lock(self, create: bool) -> int:
        try:
            return os.open(
                self._lock, os.O_RDWR | PLAIN_FILE | (os.O_CREAT if create else 0), 0o666
            )
        except OSError as error:
            # Only NFS needs the right to write a file in order to lock it.
            with suppress(FileNotFoundError):
                return os.open(self._lock, os.O_RDONLY | PLAIN_FILE)
            raise error

    def _take_after_store(self, descriptor: int) -> None:
        with suppress(FileNotFoundError):
            take_after(descriptor, self._store.stat())
