"""Progress on standard error, shown only where a person is watching."""

from typing import Any


def progress(doing: str, total: int | None = None, unit: str = "") -> Any:
    """A context manager: a bar with `update(n)` if there is a total, or else a status line."""
    from tqdm import tqdm

    if total is None:
        return tqdm(desc=doing, bar_format="{desc}…", leave=False, disable=None)
    return tqdm(
        desc=doing,
        total=total,
        unit=f" {unit}",
        unit_scale=True,
        delay=0.3,
        leave=False,
        disable=None,
    )
