"""The modules of compiled loops. Each is imported, and numba with it, when it is first used.

An import statement in a function would do the same, but it costs a small query too much.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .compiled import lanes as lanes
    from .compiled import least_squares as least_squares
    from .compiled import product as product
    from .compiled import selection as selection
    from .compiled import top as top
    from .compiled import windows as windows
else:

    def __getattr__(name: str) -> ModuleType:
        if name not in ("lanes", "least_squares", "product", "selection", "top", "windows"):
            raise AttributeError(name)
        globals()[name] = module = import_module(f".compiled.{name}", __package__)
        return module
