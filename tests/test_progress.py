"""Progress is drawn on a terminal, and nowhere else."""

import io
import sys

import pytest

from recgraph.support.progress import progress

ERASE_LINE, HIDE_CURSOR, SHOW_CURSOR = "\x1b[2K", "\x1b[?25l", "\x1b[?25h"


@pytest.fixture
def stderr(monkeypatch):
    """Puts a terminal of some type, or for None a file, in the place of standard error."""

    def replace(terminal):
        stream = io.StringIO()
        stream.isatty = lambda: terminal is not None
        monkeypatch.setenv("TERM", terminal or "xterm")
        monkeypatch.setattr(sys, "stderr", stream)
        monkeypatch.setattr("recgraph.support.progress._SECONDS_BEFORE_A_BAR", 0)
        return stream

    return replace


def test_a_terminal_sees_the_count_and_keeps_its_cursor_and_the_line_is_erased(stderr):
    stream = stderr("xterm")
    with progress("Reading [red].csv"), progress("Ranking", 2000, "users") as bar:
        bar.update(1500)
        drawn = stream.getvalue()
    assert "Reading [red].csv…" in drawn and "1,500 of 2,000 users" in drawn
    assert drawn.rindex(SHOW_CURSOR) > drawn.rindex(HIDE_CURSOR)
    assert stream.getvalue().endswith(ERASE_LINE)


@pytest.mark.parametrize("terminal", [None, "dumb"])
def test_nothing_is_written_where_it_could_not_be_erased(stderr, terminal):
    stream = stderr(terminal)
    with progress("Reading"), progress("Ranking", 2, "users") as bar:
        bar.update()
    assert stream.getvalue() == ""
