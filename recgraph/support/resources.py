"""Where things are: the shipped Cypher files and descriptions, and the cache."""

import os
from pathlib import Path
from typing import Any

from ..errors import RecgraphError


def folder(name: str) -> Path:
    """`cypher` or `loaders`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / name if (package / name).is_dir() else package.parent / name


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file, or a clear error."""
    import tomllib

    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise RecgraphError(f"Cannot read {path}: {getattr(error, 'strerror', error)}") from None


def cache_root() -> Path:
    """`RECGRAPH_CACHE`, or the user's cache folder."""
    if chosen := os.environ.get("RECGRAPH_CACHE"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("recgraph")
