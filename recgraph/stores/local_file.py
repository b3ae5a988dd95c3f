"""What stores in one file share: turns, a revision that is read without opening it, and a log."""

import hashlib
import os
import stat
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..data.metadata import Metadata
from ..errors import InputError, RecgraphError, StoreBusyError, option
from ..support.files import clear_drafts
from .base import LocalStore, Touched, Written
from .side_files import WRITING, SideFiles, Stamp, new_token

# Arrow is imported inside the methods: a cached query needs only the revision.
if TYPE_CHECKING:
    from ..data.change import Change
    from ..data.schema import Dataset
    from .change_log import Entry

_SIGNS = attrgetter("st_ino", "st_size", "st_mtime_ns", "st_ctime_ns")


class Outcome(NamedTuple):
    """A change's report, what to log of it, and the file's fingerprints just before and after.

    Other programs do not take our lock, so only the store can tell what came between.
    """

    written: Written
    touched: Touched | None
    found: str | None
    left: str


class FileStore(LocalStore):
    """A revision is the token of our last write and the file's fingerprint, which shows others'."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.shown = path
        self.path = path.resolve()
        self._name = os.fsencode(self.path)  # Every query asks for its status.
        self._beside = SideFiles(self.path)

    def __reduce__(self) -> tuple[type["FileStore"], tuple[Path]]:
        return type(self), (self.path,)

    @property
    def identity(self) -> str:
        return str(self.path)

    def exists(self) -> bool:
        """Whether there is anything at the path. An empty file holds nothing to lose."""
        return self._status() is not None

    def revision(self) -> str:
        return f"{self._beside.stamp().write} {self._fingerprint()}"

    def settled_revision(self) -> str | None:
        stamp = self._beside.stamp()
        if stamp.fingerprint == WRITING and self._beside.is_locked():
            return None
        return f"{stamp.write} {self._fingerprint()}"

    def erasures(self) -> str:
        stamp, fingerprint = self._beside.stamp(), self._fingerprint()
        if stamp.fingerprint == fingerprint:
            return stamp.erasures
        if stamp.fingerprint == WRITING and self._beside.is_locked():
            return stamp.erasures
        if self._beside.stamp() != stamp:  # A write began or ended just now.
            return self.erasures()
        return _erasures(stamp, fingerprint)

    def check_writable(self) -> None:
        self.revision()
        self._check_permission()

    def apply(self, change: "Change") -> Written:
        if change.erases and not change.replace:
            self.revision()
        if not self.path.parent.is_dir():
            raise RecgraphError(f"Cannot write {self.shown}: its folder does not exist.")
        self._check_permission()
        try:
            with self._lock, self._beside.locked(to_write=True):
                return self._apply_in_turn(change)
        except OSError as error:
            raise RecgraphError(f"Cannot write {self.shown}: {error.strerror or error}.") from error

    def changes_since(self, revision: str) -> Touched | None:
        from . import parts

        now, entries = self._logged()
        changes, reached = [], now
        for entry in entries:
            if reached == revision:
                break
            changes.append(entry)
            reached = entry.before
        if reached != revision:
            return None
        touched = [entry.touched() for entry in reversed(changes)]
        metadata = touched[-1].current.metadata if touched else self._metadata()
        return parts.combined(touched, metadata, now)

    def history_of(self, user: str) -> "Dataset":
        from . import parts

        metadata = None
        for entry in self._logged()[1]:
            metadata = metadata or Metadata.from_json(entry.metadata)
            if user in entry.added_to:
                break
            if user in entry.users:
                return parts.history(parts.finder(entry.touched().current), user, metadata)
        return self._read_history(user)

    @abstractmethod
    def _apply(self, change: "Change") -> Outcome:
        """Make a change while the lock is held."""

    @abstractmethod
    def _read_history(self, user: str) -> "Dataset":
        """A user's row and events from the file itself."""

    @contextmanager
    def _reading(self) -> Iterator[None]:
        """Keep writers out."""
        self.revision()
        try:
            with self._lock, self._beside.locked(to_write=False) as locked:
                if locked:
                    with suppress(OSError):  # A reader need not have the right to.
                        self._tidy()
                yield
        except OSError as error:
            raise RecgraphError(f"Cannot read {self.shown}: {error.strerror or error}.") from error

    def _apply_in_turn(self, change: "Change") -> Written:
        with suppress(OSError):
            self._tidy()
        stamp, fingerprint = self._beside.stamp(), self._fingerprint_if_any()
        if fingerprint is None or change.erases:
            begun = Stamp(new_token(), new_token(), WRITING)
            self._beside.log.unlink(missing_ok=True)
        else:
            begun = Stamp(new_token(), _erasures(stamp, fingerprint), WRITING)
        self._beside.set_stamp(begun)
        try:
            written, touched, found, left = self._apply(change)
        except (InputError, StoreBusyError):
            # A refused write has changed nothing, so what was built from the store still holds.
            if stamp.erasures and self._fingerprint_if_any() == fingerprint:
                self._beside.set_stamp(stamp)
            raise
        before = f"{stamp.write} {found}" if found and found == fingerprint else None
        after = f"{begun.write} {left}"
        # The change is made. Without the log or the stamp, readers only have more to do.
        with suppress(OSError):
            self._log(before, touched and touched._replace(revision=after))
        with suppress(OSError):
            erasures = begun.erasures if found == fingerprint else new_token()
            self._beside.set_stamp(Stamp(begun.write, erasures, left))
        return written._replace(revisions=(before, after))

    def _log(self, before: str | None, touched: Touched | None) -> None:
        if before and touched:
            from .change_log import append

            append(self._beside.log, before, touched, self.path.stat())
        else:
            self._beside.log.unlink(missing_ok=True)

    def _tidy(self) -> None:
        """After a killed write or someone else's, clear what is left. The lock is held."""
        stamp, fingerprint = self._beside.stamp(), self._fingerprint_if_any()
        if stamp.fingerprint == fingerprint:
            return
        clear_drafts(self.path)
        self._beside.log.unlink(missing_ok=True)
        if stamp.fingerprint == WRITING and fingerprint:
            self._beside.set_stamp(Stamp(stamp.write, _erasures(stamp, fingerprint), fingerprint))

    def _logged(self) -> "tuple[str, Iterator[Entry]]":
        """The revision, and the logged writes that led to it, newest first."""
        from .change_log import entries

        stamp, fingerprint = self._beside.stamp(), self._fingerprint()
        if stamp.fingerprint == fingerprint:
            revision = f"{stamp.write} {fingerprint}"
            return revision, entries(self._beside.log, revision)
        with self._reading():  # A write may be under way, and is logged only as it ends.
            revision = self.revision()
            return revision, entries(self._beside.log, revision)

    def _metadata(self) -> Metadata:
        newest = next(self._logged()[1], None)
        return Metadata.from_json(newest.metadata) if newest else self.history_of("").metadata

    def _check_permission(self) -> None:
        # Replacing a file takes only the right to its folder, but read-only must mean read-only.
        if self.exists() and not os.access(self.path, os.W_OK):
            raise RecgraphError(f"Cannot write {self.shown}: Permission denied.")

    def _companion(self) -> os.stat_result | None:
        """The status of a second file that holds part of the data, if there is one."""
        return None

    def _fingerprint(self) -> str:
        status = self._status()
        if status is None:
            raise RecgraphError(
                f"There is no store at {self.shown}. Make one with `recgraph load` "
                f"(try `recgraph load demo`), or name another with {option('db')}."
            )
        companion = self._companion()
        if companion is None:
            return _fingerprint_of(_SIGNS(status))
        return _fingerprint_of(_SIGNS(status), _SIGNS(companion))

    def _fingerprint_if_any(self) -> str | None:
        return self._fingerprint() if self.exists() else None

    def _status(self) -> os.stat_result | None:
        try:
            status = os.stat(self._name)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise RecgraphError(f"Cannot read {self.shown}: {error.strerror}.") from error
        if stat.S_ISDIR(status.st_mode):
            raise RecgraphError(f"{self.shown} is a folder, and a store is a file.")
        return status if status.st_size else None


def _erasures(stamp: Stamp, fingerprint: str) -> str:
    """A file that is not as we left it may have lost anything, or be another store."""
    if stamp.fingerprint == fingerprint:
        return stamp.erasures
    return _digest((stamp.erasures, fingerprint))


@lru_cache(16)
def _fingerprint_of(*files: tuple[int, ...]) -> str:
    return _digest(list(files))


def _digest(value: object) -> str:
    return hashlib.blake2b(repr(value).encode(), digest_size=len(WRITING) // 2).hexdigest()
