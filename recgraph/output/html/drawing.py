"""Matplotlib figures as inline SVG, in which text stays text for the browser to set."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from rich.cells import cell_len, set_cell_size

from ..tables import printable

if TYPE_CHECKING:
    from matplotlib.typing import RcKeyType

INK, GREY, BLUE, ORANGE = "#1f2933", "#9aa5b1", "#2673b8", "#d9730d"
_STYLE: "dict[RcKeyType, object]" = {
    "svg.fonttype": "none",
    "svg.hashsalt": "recgraph",
    "text.parse_math": False,  # a title may hold two dollar signs
    "font.size": 10.5,
    "text.color": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "grid.color": "#e4e7eb",
    "axes.axisbelow": True,
    "legend.frameon": False,
}


@dataclass
class Picture:
    """A figure with its words."""

    heading: str
    caption: str
    svg: str = ""


@contextmanager
def drawn(picture: Picture, height: float) -> Iterator[Axes]:
    """Yield axes, and then put what was drawn on them into the picture."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser has its own fonts
        figure = Figure((10.4, height), layout="constrained")
        yield figure.add_subplot()
        out = io.StringIO()
        figure.savefig(out, format="svg", metadata={"Date": None, "Creator": None})
    picture.svg = out.getvalue()[out.getvalue().index("<svg") :]


def shortened(text: str, cells: int) -> str:
    """A label that fits. A Chinese character takes two cells."""
    text = printable(text)
    return text if cell_len(text) <= cells else set_cell_size(text, cells - 1).rstrip() + "…"
