"""Replacing a file whole or not at all, and private folders that outlive no run for long."""

import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from ..errors import RecgraphError

#: For opening a file in a folder that others may write to, where it could be a link or a pipe.
PLAIN_FILE: int = sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))
_SCRATCH = "recgraph-scratch-"


@contextmanager
def replacing(path: Path, like: Path | None = None) -> Iterator[Path]:
    """Yield the path of an empty, private draft, which becomes `path` if the block succeeds.

    The file keeps its owner and permissions. A new one takes those of `like`, if that exists.
    The draft has a folder to itself, where the caller may put other files meanwhile.
    """
    if path.exists() and not path.is_file():  # such as /dev/stdout
        yield path
        return
    if not path.parent.is_dir():
        raise RecgraphError(f"Cannot write {path}: its folder does not exist.")
    path = path.resolve()
    clear_drafts(path)
    with _private_folder(path.parent, f".{path.name[:50]}.", ".draft") as folder:
        draft = folder / "draft"
        draft.touch()
        usual_mode = stat.S_IMODE(draft.stat().st_mode)
        draft.chmod(0o600)
        yield draft
        model = path if path.exists() else like
        with draft.open("rb+") as written:
            if model and model.is_file():
                shutil.copystat(model, draft)  # This brings an access control list along.
                os.utime(draft)
                take_after(written.fileno(), model.stat())
            else:
                draft.chmod(usual_mode)
            os.fsync(written.fileno())
        draft.replace(path)


def clear_drafts(path: Path) -> None:
    """Delete the drafts that killed processes left in the folder of `path`."""
    # Release 0.1 wrote a draft as a bare file.
    bare = re.compile(rf"\.{re.escape(path.name)}\.(new|\d+)\.draft(\.wal)?")
    for name in _names_in(path.parent):
        if name.startswith(".") and name.endswith(".draft"):
            _clear_if_abandoned(path.with_name(name))
        if bare.fullmatch(name):
            with suppress(OSError):
                path.with_name(name).unlink()


def scratch_folder() -> AbstractContextManager[Path]:
    """An empty, private, temporary folder. If the process is killed, a later run deletes it."""
    parent = Path(tempfile.gettempdir())
    for name in _names_in(parent):
        if name.startswith(_SCRATCH):
            _clear_if_abandoned(parent / name)
    return _private_folder(parent, _SCRATCH, "")


def take_after(descriptor: int, model: os.stat_result) -> None:
    """Give an open file another's owner, group and permissions, as far as this account may."""
    own = os.fstat(descriptor)
    if sys.platform == "win32" or own.st_nlink != 1:
        return
    if (own.st_uid, own.st_gid) != (model.st_uid, model.st_gid):
        with suppress(OSError):
            os.fchown(descriptor, -1, model.st_gid)
            os.fchown(descriptor, model.st_uid, -1)
    mode = model.st_mode & 0o777
    if os.fstat(descriptor).st_gid != model.st_gid:
        # The group's rights were meant for another group, so this one gets what everyone has.
        mode = mode & 0o707 | (mode & 0o007) << 3
    if stat.S_IMODE(own.st_mode) != mode:
        with suppress(OSError):
            os.fchmod(descriptor, mode)


if sys.platform == "win32":
    from filelock import lock_descriptor, unlock_descriptor

    def try_lock(descriptor: int) -> bool:
        """Lock an open file, unless someone else has."""
        return lock_descriptor(descriptor, blocking=False)

    def unlock(descriptor: int) -> None:
        """Let go of a file's lock."""
        unlock_descriptor(descriptor)

else:
    # filelock makes the same two calls, but importing it would slow a cached query by a sixth.
    import fcntl

    def try_lock(descriptor: int) -> bool:
        """Lock an open file, unless someone else has. The right to read it is enough."""
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True

    def unlock(descriptor: int) -> None:
        """Let go of a file's lock, even if a forked child has inherited the descriptor."""
        fcntl.flock(descriptor, fcntl.LOCK_UN)


@contextmanager
def _private_folder(parent: Path, prefix: str, suffix: str) -> Iterator[Path]:
    """A folder whose lock is held while it is in use, and which the system lets go at a kill."""
    folder = Path(tempfile.mkdtemp(suffix, prefix, parent))
    try:
        (folder / "in-use").touch(0o600)
        with (folder / "in-use").open("wb") as lock:
            try_lock(lock.fileno())
            (folder / "work").mkdir()
            try:
                yield folder / "work"
            finally:
                shutil.rmtree(folder / "work", ignore_errors=True)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _clear_if_abandoned(folder: Path) -> None:
    with suppress(OSError):
        # Until it has its inner folder it holds nothing, and its maker may not have locked it yet.
        if folder.is_symlink() or not (folder / "work").is_dir():
            return
        lock = os.open(folder / "in-use", os.O_RDWR | PLAIN_FILE)
        try:
            abandoned = try_lock(lock)
        finally:
            os.close(lock)
        if abandoned:
            shutil.rmtree(folder / "work")  # first, so that a kill now leaves it to the next run
            shutil.rmtree(folder)


def _names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []
