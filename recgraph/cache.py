"""Graphs and fitted models on disk, as memory-mapped arrays.

An entry is a folder with one `.npy` file an array and a JSON tree that puts them together. It
lies under its store and that store's revision, so an entry is never out of date, only unused.
"""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from .support.resources import cache_root

_ENTRIES_KEPT = 32
KEPT = "kept"  # stands for a revision, for the models that `--reuse-model` keeps


class Cache:
    """The entries of one store. A cache that cannot be read or written is only a slow one."""

    def __init__(self, store: str) -> None:
        self.folder = cache_root() / "stores" / _digest(store)

    def load(self, revision: str, key: str, shared: Mapping[str, Any]) -> Any:
        """An entry, or None. `shared` names the objects that it refers to and does not hold."""
        entry = self._of(revision) / _digest(key)
        try:
            return _unpack(json.loads((entry / "tree.json").read_bytes()), entry, shared)
        except (OSError, ValueError, EOFError):
            shutil.rmtree(entry, ignore_errors=True)
            return None

    def save(self, revision: str, key: str, value: Any, shared: Mapping[str, Any]) -> None:
        """Publish an entry by renaming it, and drop what it supersedes."""
        folder = self._of(revision)
        with suppress(OSError):
            for level in (self.folder.parent, self.folder, folder):
                level.mkdir(mode=0o700, parents=True, exist_ok=True)
            current = folder, self._of(KEPT)
            stale = (
                [] if revision == KEPT else [e for e in self.folder.iterdir() if e not in current]
            )
            stale += sorted(folder.iterdir(), key=os.path.getmtime)[: 1 - _ENTRIES_KEPT]
            for each in stale:
                shutil.rmtree(each, ignore_errors=True)
            with tempfile.TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as draft:
                names = {id(each): name for name, each in shared.items()}
                tree = _pack(value, Path(draft), names, {})
                Path(draft, "tree.json").write_text(json.dumps(tree))
                os.rename(draft, folder / _digest(key))

    def discard(self, revision: str, key: str) -> None:
        """Delete one entry."""
        shutil.rmtree(self._of(revision) / _digest(key), ignore_errors=True)

    def drop(self, revision: str | None = None) -> None:
        """Delete one revision's entries, or all."""
        shutil.rmtree(self._of(revision) if revision else self.folder, ignore_errors=True)

    def _of(self, revision: str) -> Path:
        return self.folder / _digest(revision + _code_stamp())


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:24]


@cache
def _code_stamp() -> str:
    """Changes with any install or edit, so that no other version's arrays are read."""
    package = Path(__file__).parent
    files = package.rglob("*.py")
    return str(max(file.stat().st_mtime_ns for file in files))


def _pack(value: Any, folder: Path, shared: dict[int, str], saved: dict[Any, int]) -> Any:
    def pack(part: Any) -> Any:
        return _pack(part, folder, shared, saved)

    if id(value) in shared:
        return {"shared": shared[id(value)]}
    if isinstance(value, np.ndarray) and value.strides == (0,) and len(value) > 1:
        return {"repeated": pack(value[:1]), "times": len(value)}
    if isinstance(value, np.ndarray):
        memory = value.ctypes.data, value.shape, value.strides, value.dtype
        if memory not in saved:
            saved[memory] = len(saved)
            np.save(folder / f"{saved[memory]}.npy", value, allow_pickle=False)
        return {"array": saved[memory]}
    if hasattr(value, "indptr"):
        return {"csr": pack((value.data, value.indices, value.indptr)), "shape": value.shape}
    if is_dataclass(value):
        parts = {each.name: pack(getattr(value, each.name)) for each in fields(value)}
        return {"class": [type(value).__module__, type(value).__name__], "fields": parts}
    if isinstance(value, tuple):
        return {"tuple": [pack(part) for part in value]}
    return {"value": value}


def _unpack(tree: Any, folder: Path, shared: Mapping[str, Any]) -> Any:
    def unpack(part: Any) -> Any:
        return _unpack(part, folder, shared)

    match tree:
        case {"shared": name}:
            return shared[name]
        case {"array": number}:
            # Copy-on-write, because numba compiles again for arrays that are read-only.
            return np.asarray(np.load(folder / f"{number}.npy", mmap_mode="c"))
        case {"repeated": value, "times": times}:
            return np.broadcast_to(unpack(value), times)
        case {"csr": parts, "shape": shape}:
            from scipy.sparse import csr_array

            return csr_array(unpack(parts), shape=tuple(shape))
        case {"class": [module, name], "fields": parts} if module.startswith("recgraph."):
            kind = getattr(import_module(module), name)
            return kind(**{field: unpack(part) for field, part in parts.items()})
        case {"tuple": parts}:
            return tuple(map(unpack, parts))
        case {"value": value}:
            return value
    raise ValueError("not a cache entry")
