"""Graphs and fitted models on disk.

`stores/STORE/REVISION/ENTRY` holds one packed value, so an entry is never out of date, only unused.
A cache that cannot be read or written is only a slow one.
"""

import hashlib
import json
import math
import os
import shutil
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from .errors import RecgraphError, UsageError
from .stores.base import Store
from .stores.opening import open_store
from .support.files import replacing
from .support.resources import cache_root

_ENTRIES_KEPT = 32
_OLDER_REVISIONS_KEPT = 8
_USUAL_GIB = 10
_DAY = 86_400
_UNUSED_DAYS = 30  # There is no asking whether a server is gone for good.
_NOTE, _SIZE, _PIN, _DRAFT = "note.json", "size", ".pin", "draft-"
_REMEMBERED = "remembered.json"


@dataclass
class Stamp:
    """Which state of a store something was made from.

    `revision` and `erasures` are the store's tokens. `confirmed` is the last time at which that
    revision was known to be the current one.
    """

    revision: str
    erasures: str | None
    confirmed: float

    def is_within(self, max_age: float) -> bool:
        """Whether the revision was current at most this many seconds ago."""
        return max_age == math.inf or 0 <= time.time() - self.confirmed <= max_age


def unknown_revision() -> str:
    """Stands for the revision of data that did not hold still. It equals no other."""
    return os.urandom(16).hex()


class _Note(NamedTuple):
    """What a revision's folder says of itself. The file's time is the stamp's `confirmed`."""

    store: str
    view: str
    series: str
    code: str
    revision: str
    erasures: str | None


class Cache:
    """One store's entries of one `series`, in which a newer revision takes an older one's place."""

    def __init__(self, store: Store, folder: Path, series: str) -> None:
        self.store, self.folder, self._series = store, folder, series

    @classmethod
    def of(cls, store: Store, series: str = "graph") -> "Cache | None":
        """None for a store in memory, and for a user with no home folder."""
        identity, root = store.identity, _root()
        return cls(store, root / _digest(identity), series) if identity and root else None

    def at(self, stamp: Stamp) -> "CachedRevision":
        """Where one revision's entries are or would be."""
        store, tokens = self.store, (stamp.revision, stamp.erasures)
        note = _Note(str(store.identity), store.view, self._series, _code_stamp(), *tokens)
        return CachedRevision(self, self.folder / _digest(json.dumps(note)), note, stamp)

    def revisions(self, erasures: str | None) -> list["CachedRevision"]:
        """The usable revisions, newest first. Those from before an erasure are deleted."""
        found = []
        for folder in _listed(self.folder):
            note, confirmed = _read_note(folder)
            if note and note.view != self.store.view:
                continue
            if not note or (note.erasures, note.code) != (erasures, _code_stamp()):
                _delete(folder)
            elif note.series == self._series:
                stamp = Stamp(note.revision, erasures, confirmed)
                found.append(CachedRevision(self, folder, note, stamp))
        return sorted(found, key=lambda each: -each.stamp.confirmed)

    def last_change(self) -> int:
        """A number that changes when any process adds a revision."""
        try:
            return self.folder.stat().st_mtime_ns
        except OSError:
            return 0

    def recall(self, key: str) -> tuple[int, str] | None:
        """What `remember` was given, in any process and at any revision."""
        found = self._remembered().get(self._lasting(key))
        return (found[0], found[1]) if found else None

    def remember(self, key: str, value: tuple[int, str]) -> None:
        """Keep a little that outlives the revisions. It must hold nothing of any one user's."""
        others = list(self._remembered().items())[-_ENTRIES_KEPT:]
        with suppress(OSError, RecgraphError), replacing(self.folder / _REMEMBERED) as draft:
            draft.write_text(json.dumps(dict(others) | {self._lasting(key): value}))

    def _lasting(self, key: str) -> str:
        return _digest(f"{self.store.view} {_code_stamp()} {key}")

    def _remembered(self) -> dict[str, tuple[int, str]]:
        try:
            return dict(json.loads((self.folder / _REMEMBERED).read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def unpin(self, key: str) -> bool:
        """Take back every revision's pin for an entry. Return whether there was one."""
        pinned = False
        for folder in _listed(self.folder):
            with suppress(OSError):
                (folder / (_digest(key) + _PIN)).unlink()
                pinned = True
        return pinned

    def erase(self) -> None:
        """Delete this store's entries, and those that it may have left under an earlier name."""
        _delete(self.folder)
        for folder in _revision_folders(self.folder.parent):
            note = _read_note(folder)[0]
            if not note or _is_superseded(note):
                _delete(folder)


class CachedRevision:
    """The entries that were made from one revision."""

    def __init__(self, cache: Cache, folder: Path, note: _Note, stamp: Stamp) -> None:
        self.stamp, self._cache, self._folder, self._note = stamp, cache, folder, note
        self._recorded = 0.0

    def has(self, key: str) -> bool:
        """Whether there is such an entry."""
        return os.path.isdir(self._folder / _digest(key))

    def load(self, key: str, shared: Mapping[str, object]) -> object:
        """An entry, or None. `shared` names the objects that it refers to and does not hold."""
        from .support.packing import unpack

        entry = self._folder / _digest(key)
        try:
            value = unpack(entry, shared)
        except (OSError, ValueError, EOFError, TypeError, KeyError):
            _delete(entry)
            return None
        with suppress(OSError):
            os.utime(self._folder)  # The size limit drops first what has been unused for longest.
        return value

    def save(self, key: str, value: object, shared: Mapping[str, object]) -> None:
        """Publish an entry by renaming it, and drop what it supersedes."""
        from .support.packing import pack

        folder, limit = self._folder, _size_limit()
        with suppress(OSError, TypeError):
            is_new = self._create()
            with tempfile.TemporaryDirectory(
                prefix=f"{_DRAFT}{os.getpid()}-", dir=folder, ignore_cleanup_errors=True
            ) as draft:
                pack(value, Path(draft), shared)
                size = _size_of(Path(draft))
                os.rename(draft, folder / _digest(key))
            self._trim(limit)
            if is_new or size > limit / 10_000:
                _sweep(self._cache.folder.parent, limit)
        # A user may have been erased while this was built, and must not live on here.
        if _erasures(self._cache.store) != self.stamp.erasures:
            _delete(folder)

    def record_confirmed(self) -> None:
        """Tell other processes when the revision was last current, to within a second."""
        confirmed = self.stamp.confirmed
        if confirmed > self._recorded + 1:
            self._recorded = confirmed
            with suppress(OSError):
                os.utime(self._folder / _NOTE, (confirmed, confirmed))

    def pin(self, key: str) -> bool:
        """Keep this revision for an entry's sake when newer ones come. Return whether it is."""
        if not self.is_pinned(key) and self.has(key):
            self._cache.unpin(key)
            with suppress(OSError):
                (self._folder / (_digest(key) + _PIN)).touch()
        return self.is_pinned(key)

    def is_pinned(self, key: str) -> bool:
        """Whether `pin` holds: no process has fitted a newer model since."""
        return os.path.exists(self._folder / (_digest(key) + _PIN))

    def _create(self) -> bool:
        """Make the folder, which has its note from the start. Return whether it is new."""
        if _read_note(self._folder)[0] == self._note:
            return False
        _delete(self._folder)
        root = self._cache.folder.parent
        for level in (root, self._cache.folder):
            level.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(
            prefix=f"{_DRAFT}{os.getpid()}-", dir=root, ignore_cleanup_errors=True
        ) as draft:
            Path(draft, _NOTE).write_text(json.dumps(self._note))
            os.utime(Path(draft, _NOTE), (self.stamp.confirmed, self.stamp.confirmed))
            with suppress(OSError):  # Another process may have made it meanwhile.
                os.rename(draft, self._folder)
        return True

    def _trim(self, limit: float) -> None:
        """Drop this revision's oldest entries, and the older revisions that nothing pins."""
        entries = [each for each in _without_drafts(self._folder) if each.is_dir()]
        total = 0
        for number, entry in enumerate(sorted(entries, key=os.path.getmtime, reverse=True)):
            size = _size_of(entry)
            if number < _ENTRIES_KEPT and total + size <= limit:
                total += size
            else:
                _delete(entry)
        (self._folder / _SIZE).write_text(str(total))
        room = _OLDER_REVISIONS_KEPT
        for older in self._cache.revisions(self.stamp.erasures)[1:]:
            if room and any(each.suffix == _PIN for each in _without_drafts(older._folder)):
                room -= 1
            elif older._folder != self._folder:
                _delete(older._folder)


def _sweep(root: Path, limit: float) -> None:
    """Drop dead drafts, the entries of stores that are gone, and whatever is over the limit."""
    kept = []
    for folder in _revision_folders(root):
        with suppress(OSError, ValueError):
            note, confirmed = _read_note(folder)
            used = max(confirmed, folder.stat().st_mtime)
            if not note or _is_gone(note, used):
                _delete(folder)
            elif folder / _SIZE in _without_drafts(folder):
                kept.append((used, int((folder / _SIZE).read_text()), folder))
    total = 0
    for _, size, folder in sorted(kept, reverse=True):
        if total + size <= limit:
            total += size
        else:
            _delete(folder)
    for store in _without_drafts(root):
        with suppress(OSError):
            if _listed(store) == [store / _REMEMBERED]:
                (store / _REMEMBERED).unlink()
            store.rmdir()  # Only an empty one goes.


def _is_gone(note: _Note, used: float) -> bool:
    if os.path.isabs(note.store):
        return not os.path.exists(note.store)
    return time.time() - used > _UNUSED_DAYS * _DAY


def _is_superseded(note: _Note) -> bool:
    """Whether the file that a note names is gone, is another one now, or has had an erasure."""
    return os.path.isabs(note.store) and _erasures(open_store(note.store)) != note.erasures


def _erasures(store: Store) -> str | None:
    try:
        return store.erasures()
    except (RecgraphError, OSError):
        return "gone"


def _revision_folders(root: Path) -> list[Path]:
    return [folder for store in _without_drafts(root) for folder in _listed(store)]


def _without_drafts(folder: Path) -> list[Path]:
    """What a folder holds besides drafts. Those that a killed process left are deleted."""
    paths = _listed(folder)
    for path in paths:
        if path.name.startswith(_DRAFT) and _is_abandoned(path):
            _delete(path)
    return [path for path in paths if not path.name.startswith(_DRAFT)]


def _is_abandoned(draft: Path) -> bool:
    try:
        if os.name == "posix":
            os.kill(int(draft.name.split("-")[1]), 0)  # Signal 0 only asks if the process lives.
        return time.time() - draft.stat().st_mtime > _DAY
    except (OSError, ValueError):
        return True


def _read_note(folder: Path) -> tuple[_Note | None, float]:
    try:
        with open(folder / _NOTE, "rb") as file:
            return _Note(*json.load(file)), os.fstat(file.fileno()).st_mtime
    except (OSError, ValueError, TypeError):
        return None, 0.0


def _listed(folder: Path) -> list[Path]:
    try:
        return list(folder.iterdir())
    except OSError:
        return []


def _size_of(entry: Path) -> int:
    return sum(file.stat().st_size for file in entry.iterdir())


def _delete(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def _root() -> Path | None:
    try:
        root = cache_root()
    except RuntimeError:
        return None
    # With no home folder, the usual place is left as "~/…", which would be made in the working one.
    return None if root.parts[:1] == ("~",) else root / "stores"


def _size_limit() -> float:
    given = os.environ.get("RECGRAPH_CACHE_GIB") or str(_USUAL_GIB)
    with suppress(ValueError):
        if float(given) >= 0:
            return float(given) * 2**30
    raise UsageError(f"RECGRAPH_CACHE_GIB must be a number from 0, not {given!r}.")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:24]


@cache
def _code_stamp() -> str:
    """Changes with any install or edit, so that no other version's arrays are read."""
    files = [file.stat() for file in Path(__file__).parent.rglob("*.py")]
    return f"{max(file.st_mtime_ns for file in files)} {sum(file.st_size for file in files)}"
