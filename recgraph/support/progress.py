"""Progress on standard error, shown only where a person is watching."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from time import monotonic
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BEFORE_A_BAR = 0.3
_SECONDS_BETWEEN_DRAWINGS = 0.1


@contextmanager
def progress(doing: str, total: int | None = None, unit: str = "") -> Iterator[Bar]:
    """A bar if there is a total, or else a status line. Either is erased at the end."""
    with closing(Bar(doing, total, unit)) as bar:
        if total is None:
            bar.draw()
        yield bar


class Bar:
    """One line of a terminal. Quick work draws no bar, and so does not wait for rich's import."""

    def __init__(self, doing: str, total: int | None, unit: str) -> None:
        self.doing, self.total, self.unit = doing, total, unit
        self._done = 0.0
        self._next_drawing = monotonic() + _SECONDS_BEFORE_A_BAR
        self._display: Progress | None = None

    def update(self, n: float = 1, /) -> None:
        """Count `n` more units as done."""
        self._done += n
        if monotonic() >= self._next_drawing:
            self.draw()

    def reset(self) -> None:
        """Count from nothing again. pooch asks this of a download's bar."""
        self._done = 0.0

    def draw(self) -> None:
        """Show the present count, if standard error is a terminal."""
        self._next_drawing = monotonic() + _SECONDS_BETWEEN_DRAWINGS
        if sys.stderr is None or not sys.stderr.isatty():
            return
        self._display = self._display or self._started()
        self._display.update(self._display.task_ids[0], completed=self._done, refresh=True)

    def close(self) -> None:
        """Erase the line."""
        if self._display:
            self._display.stop()
            self._display = None

    def _started(self) -> Progress:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

        label = TextColumn("{task.description}…", markup=False)
        count = TextColumn("{task.completed:,.0f} of {task.total:,.0f} " + self.unit)
        columns = [label, BarColumn(), count, TimeRemainingColumn()] if self.total else [label]
        # With no thread and no redirection, a bar is safe across a fork and in a host program.
        display = Progress(
            *columns,
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        if not display.console.is_interactive:  # A dumb terminal cannot erase a line.
            display.disable = True
        display.add_task(self.doing, total=self.total)
        display.start()
        display.console.show_cursor()  # A killed process would leave it hidden.
        return display
