"""Our own dataclasses of arrays as files: one `.npy` file an array, and a JSON tree of the rest."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

# This package's classes are the only ones that reading a file may create.
_PACKAGE = "recgraph."


def pack(value: object, folder: Path, shared: Mapping[str, object]) -> None:
    """Write a value into a folder. It refers by name to the `shared` objects that it holds.

    Raises TypeError for a value that would not come back the same.
    """
    from scipy.sparse import csr_array

    names = {id(each): name for name, each in shared.items()}
    saved: dict[object, tuple[int, object]] = {}

    def tree(part: object) -> object:
        kind = type(part)
        if id(part) in names:
            return {"shared": names[id(part)]}
        if isinstance(part, np.ndarray) and part.strides == (0,) and len(part) > 1:
            return {"repeated": tree(part[:1]), "times": len(part)}
        if isinstance(part, np.ndarray) and not part.dtype.hasobject:
            memory = part.ctypes.data, part.shape, part.strides, part.dtype
            if memory not in saved:
                saved[memory] = len(saved), part
                np.save(folder / f"{saved[memory][0]}.npy", part, allow_pickle=False)
            return {"array": saved[memory][0]}
        if isinstance(part, csr_array):
            return {"csr": tree((part.data, part.indices, part.indptr)), "shape": part.shape}
        if kind.__module__.startswith(_PACKAGE) and (is_dataclass(part) or isinstance(part, tuple)):
            parts = {name: tree(getattr(part, name)) for name in _field_names(kind)}
            return {"class": [kind.__module__, kind.__name__], "fields": parts}
        if isinstance(part, tuple | list) and kind in (tuple, list):
            return {kind.__name__: [tree(each) for each in part]}
        if isinstance(part, dict):
            return {"dict": [tree(item) for item in part.items()]}
        if isinstance(part, np.number | np.bool_):
            return {"value": part.item()}
        if part is None or kind in (bool, int, float, str):
            return {"value": part}
        raise TypeError(f"A {kind.__name__} cannot be packed.")

    (folder / "tree.json").write_text(json.dumps(tree(value)))


def unpack(folder: Path, shared: Mapping[str, object]) -> object:
    """The value in a folder, with its arrays memory-mapped."""
    from scipy.sparse import csr_array

    def value(tree: object) -> Any:
        match tree:
            case {"value": plain}:
                return plain
            case {"shared": name}:
                return shared[name]
            case {"array": int(number)}:
                # Copy-on-write, because numba compiles again for arrays that are read-only.
                return np.asarray(np.load(folder / f"{number}.npy", mmap_mode="c"))
            case {"repeated": one, "times": times}:
                return np.broadcast_to(value(one), times)
            case {"csr": parts, "shape": [height, width]}:
                return csr_array(value(parts), shape=(height, width))
            case {"class": [module, name], "fields": parts} if module.startswith(_PACKAGE):
                kind = getattr(import_module(module), name)
                return kind(**{field: value(part) for field, part in parts.items()})
            case {"tuple": parts}:
                return tuple(map(value, parts))
            case {"list": parts}:
                return list(map(value, parts))
            case {"dict": items}:
                return dict(map(value, items))
        raise ValueError("This is not a packed value.")

    return value(json.loads((folder / "tree.json").read_bytes()))


def _field_names(kind: type) -> list[str]:
    return [each.name for each in fields(kind)] if is_dataclass(kind) else vars(kind)["_fields"]
