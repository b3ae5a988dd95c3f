"""The pages of `recommend` and `explain`: the paths from a user to each item."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ...graph.bipartite import Graph
from ...ranking.reasons import Part, in_words
from ...rows import Rows
from . import write_page
from .drawing import BLUE, GREY, INK, ORANGE, Picture, drawn, shortened

MOST_ITEMS, _MOST_SOURCES = 20, 16
_REST = "everything else"


def list_page(
    path: str | Path,
    title: str,
    who: str,
    graph: Graph,
    parts: Mapping[int, list[Part]],
    rows: Rows,
) -> None:
    """`parts` holds each drawn item's contributions, in the order of the list."""
    caption = (
        "Each line to an item is as thick as that reason's share of the item's score. "
        "Orange counts against it, and grey gathers the smaller reasons."
    )
    picture = Picture("The paths", caption)
    flows = _flows(graph, parts)
    if flows:
        sources = list(dict.fromkeys(source for source, _ in flows))
        with drawn(picture, 0.8 + 0.42 * max(len(sources), len(parts))) as axes:
            _draw(axes, who, [graph.items.label(item) for item in parts], flows, sources)
    write_page(path, title, rows.notices, [picture] if flows else [], "The reasons", [rows.columns])


def _flows(graph: Graph, parts: Mapping[int, list[Part]]) -> dict[tuple[Any, int], float]:
    """The share of each (source, place in the list). A source is a key and then its label."""
    each_keeps = max(1, min(_MOST_SOURCES, 2 * _MOST_SOURCES // max(1, len(parts))))
    shares: dict[tuple[Any, int], float] = defaultdict(float)
    for place, (item, own) in enumerate(parts.items()):
        total = sum(abs(part.value) for part in own)
        for part in own:
            shares[_source(graph, item, part), place] += part.value / total
    # The first reason of every item comes before the second of any, and so on.
    ranked = [
        sorted((key for key in shares if key[1] == place), key=lambda key: -abs(shares[key]))
        for place in range(len(parts))
    ]
    wanted = (own[n][0] for n in range(each_keeps) for own in ranked if n < len(own))
    shown = list(dict.fromkeys(wanted))[:_MOST_SOURCES]
    flows: dict[tuple[Any, int], float] = defaultdict(float)
    for source in shown:
        flows.update(
            {key: shares[key] for own in ranked for key in own[:each_keeps] if key[0] == source}
        )
    for key in shares.keys() - flows.keys():
        flows[(None, _REST), key[1]] += shares[key]
    return flows


def _source(graph: Graph, item: int, part: Part) -> tuple[Any, str]:
    if part.nodes is None or part.source is None:
        words = in_words(graph, np.zeros(0, int), item, part).removeprefix("because ")
        return words, words
    if part.relation == "popular":
        return "popular", "what most people like"
    return (part.nodes.noun, part.source), part.nodes.label(part.source)


def _draw(
    axes: Any,
    who: str,
    items: list[str],
    flows: Mapping[tuple[Any, int], float],
    sources: list[Any],
) -> None:
    def heights(count: int) -> Any:
        return (np.arange(count) + 0.5) / count

    def curve(start: tuple[float, float], end: tuple[float, float], **style: Any) -> None:
        along = np.linspace(0, 1, 30)
        rise = (end[1] - start[1]) * along**2 * (3 - 2 * along)
        axes.plot(
            start[0] + (end[0] - start[0]) * along, start[1] + rise, solid_capstyle="butt", **style
        )

    def middle(source: Any) -> float:
        own = [(place, abs(share)) for (each, place), share in flows.items() if each == source]
        return sum(p * s for p, s in own) / (sum(s for _, s in own) or 1) + 99 * (source[0] is None)

    left = dict(zip(sorted(sources, key=middle), heights(len(sources)), strict=True))
    right = heights(len(items))
    named = [abs(share) for (source, _), share in flows.items() if source[0] is not None]
    thickness = min(10 / max(named, default=1), 24 / max(map(abs, flows.values())))
    for (source, place), share in flows.items():
        colour = GREY if source[0] is None else BLUE if share > 0 else ORANGE
        style = {"color": colour, "alpha": 0.25 if source[0] is None else 0.65}
        curve(
            (0.48, left[source]),
            (0.7, right[place]),
            linewidth=max(0.6, abs(share) * thickness),
            **style,
        )
    for source, height in left.items():
        total = sum(share for (each, _), share in flows.items() if each == source) / len(items)
        curve(
            (0.06, 0.5),
            (0.17, height),
            color=GREY,
            alpha=0.6,
            linewidth=max(0.4, abs(total) * thickness),
        )
        label = f"{total:.1%} " * (len(items) == 1) + shortened(
            source[1], 33 - 4 * (len(items) == 1)
        )
        axes.plot([0.17, 0.48], [height] * 2, color="#eef2f6", linewidth=20, solid_capstyle="butt")
        axes.text(0.178, height, label, va="center")
    axes.scatter([0.06, *[0.7] * len(items)], [0.5, *right], s=70, color=INK, zorder=3)
    axes.annotate(shortened(who, 16), (0.05, 0.5), ha="right", va="center", annotation_clip=False)
    for place, (label, height) in enumerate(zip(items, right, strict=True), 1):
        axes.text(
            0.715, height, f"{place}. " * (len(items) > 1) + shortened(label, 36), va="center"
        )
    axes.set(xlim=(-0.09, 1.06), ylim=(1.02, -0.02))
    axes.axis("off")
