"""The methods, which `__init__.pyi` lists. Each is imported when it is first used."""

import lazy_loader

from .shared.specs import REGISTRY

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
REGISTRY.attach(__all__, __getattr__)
