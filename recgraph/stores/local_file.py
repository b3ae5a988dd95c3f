"""What stores in one file share: a lock, and a revision that is read without opening the file."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from ..errors import RecgraphError
from .base import Store

_PATIENCE = 3600  # seconds to wait for another process's load


class FileStore(Store):
    """Two hidden files lie beside the store: the lock, and a token that each write renews."""

    def __init__(self, path: Path) -> None:
        self.shown = path
        self.path = path.resolve()
        self.identity = str(self.path)

    def exists(self) -> bool:
        """Whether there is anything at the path. An empty file holds nothing to lose."""
        if self.path.is_dir():
            raise RecgraphError(f"{self.shown} is a folder, and a store is a file.")
        return self.path.exists() and self.path.stat().st_size > 0

    def revision(self) -> str:
        if not self.exists():
            raise RecgraphError(
                f"There is no store at {self.shown}. Make one with `recgraph load` "
                "(try `recgraph load demo`), or name another with --db."
            )
        try:
            token = self._beside("revision").read_bytes().hex()
        except FileNotFoundError:
            token = ""
        # The token covers a commit that has reached only the log; the rest, a file copied over.
        file = self.path.stat()
        return f"{token} {file.st_ino} {file.st_size} {file.st_mtime_ns} {file.st_ctime_ns}"

    @contextmanager
    def reading(self) -> Iterator[str]:
        """Keep writers out, and yield the revision."""
        self.revision()
        with self._lock() if os.access(self.path.parent, os.W_OK) else nullcontext():
            yield self.revision()

    @contextmanager
    def writing(self) -> Iterator[str | None]:
        """Keep everyone else out, retire the revision, and yield it. A new store has none."""
        if not self.path.parent.is_dir():
            raise RecgraphError(f"Cannot write {self.shown}: its folder does not exist.")
        self.exists()
        try:
            with self._lock():
                before = self.revision() if self.exists() else None
                self._beside("revision").write_bytes(secrets.token_bytes(16))
                yield before
        except OSError as error:
            raise RecgraphError(f"Cannot write {self.shown}: {error.strerror or error}.") from error

    def _lock(self) -> Any:
        from filelock import FileLock

        return FileLock(self._beside("lock"), timeout=_PATIENCE, poll_interval=0.01)

    def _beside(self, purpose: str) -> Path:
        return self.path.with_name(f".{self.path.name}.{purpose}")
