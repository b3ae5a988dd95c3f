"""Finding and reading the shipped Cypher files and dataset descriptions."""

from pathlib import Path
from typing import Any

from .errors import RecgraphError


def folder(name: str) -> Path:
    """`cypher` or `loaders`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file, or a clear error."""
    import tomllib

    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise RecgraphError(f"Cannot read {path}: {getattr(error, 'strerror', error)}") from None
