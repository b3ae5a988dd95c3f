"""Progress on standard error, shown only where a person is watching."""

from contextlib import AbstractContextManager
from typing import Protocol


class Bar(Protocol):
    """What `progress` gives to its `with` block."""

    def update(self, n: float = 1, /) -> object:
        """Count `n` more units as done."""


def progress(doing: str, total: int | None = None, unit: str = "") -> AbstractContextManager[Bar]:
    """A bar if there is a total, or else a status line."""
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
