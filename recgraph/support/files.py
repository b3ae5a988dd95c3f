"""Replacing a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import RecgraphError


@contextmanager
def replacing(path: Path, tag: str = "") -> Iterator[Path]:
    """Yield a draft's path, and rename the draft to `path` if the block succeeds.

    A caller that holds a lock passes a fixed `tag`, so that a killed writer's draft is reused.
    """
    if path.exists() and not path.is_file():  # such as /dev/stdout
        yield path
        return
    if not path.parent.is_dir():
        raise RecgraphError(f"Cannot write {path}: its folder does not exist.")
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{tag or os.getpid()}.draft")
    draft.unlink(missing_ok=True)
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
