"""The `export` command. The formats are in `output/export/`."""

from pathlib import Path

from ..output import export as formats
from ..rows import Rows
from ..stores.base import Store
from ..support.progress import progress


def export(store: Store, destination: str | Path, to: str | None) -> Rows:
    """Write everything that a store holds."""
    with progress("Exporting"):
        return formats.export(store.read()[0], Path(destination).expanduser(), to)
