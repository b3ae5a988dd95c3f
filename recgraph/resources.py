"""Where the shipped Cypher files and dataset descriptions are."""

from pathlib import Path


def folder(name: str) -> Path:
    """`cypher` or `loaders`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name
